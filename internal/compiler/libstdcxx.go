package compiler

import (
	"os"
	"path/filepath"
	"strings"
)

const stringHeaderName = "bits/c++config.h"

// stringHeader wraps libstdc++'s configuration to choose its own mode in which
// std::string is instantiated in each module, where the pass can see it, and
// not taken ready-made from the shared library.
const stringHeader = `#include_next <bits/c++config.h>
#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE -1
`

func usesLibstdcxx(j job) bool {
	if j.language() != "c++" {
		return false
	}
	for i, arg := range j[:len(j)-1] {
		if arg == "-internal-isystem" || arg == "-isystem" {
			if _, err := os.Stat(filepath.Join(j[i+1], stringHeaderName)); err == nil {
				return true
			}
		}
	}
	return false
}

// writeStringHeader returns the folder to search first.
func (d *driver) writeStringHeader() (string, error) {
	folder := filepath.Join(d.scratch, "include")
	path := filepath.Join(folder, stringHeaderName)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	return folder, os.WriteFile(path, []byte(stringHeader), 0o600)
}

// forgetStringHeader takes the short-lived header out of a dependency file, or make would always rebuild.
func forgetStringHeader(dependencies, folder string) error {
	if info, err := os.Stat(dependencies); err != nil || !info.Mode().IsRegular() {
		return nil // there is none, or it went to a stream
	}
	content, err := os.ReadFile(dependencies)
	if err != nil {
		return err
	}
	name := strings.NewReplacer(" ", `\ `, "#", `\#`, "$", "$$").Replace(filepath.Join(folder, stringHeaderName))
	text := strings.NewReplacer("\n"+name+":\n", "\n", " \\\n  "+name, "", " "+name, "").Replace(string(content))
	return os.WriteFile(dependencies, []byte(text), 0o644)
}
