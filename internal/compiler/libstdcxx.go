package compiler

import (
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/colorgo/colorgo/rt"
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
	if j.language() != "c++" && j.language() != "c++-module" {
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

// runFrontEnd runs a job that reads source, with the header in place.
func (d *driver) runFrontEnd(j job) (int, error) {
	if !usesLibstdcxx(j) {
		return d.run(j)
	}
	folder, err := writeStringHeader()
	if err != nil {
		return 0, err
	}
	status, err := d.run(insertOptions(j, "-isystem", folder))
	if err != nil {
		return 0, err
	}
	return status, forgetStringHeader(j.value("-dependency-file"), folder)
}

// writeStringHeader returns the folder to search first. The interface of a module names the headers
// that it was made from, so this one must last, and have the same date whenever it is written.
func writeStringHeader() (string, error) {
	cache, err := rt.CacheFolder()
	if err != nil {
		return "", err
	}
	folder := filepath.Join(cache, fmt.Sprintf("include-%x", crc32.ChecksumIEEE([]byte(stringHeader))))
	path := filepath.Join(folder, stringHeaderName)
	if isFile(path) {
		return folder, nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	draft, err := os.CreateTemp(folder, "draft-")
	if err != nil {
		return "", err
	}
	defer os.Remove(draft.Name())
	_, err = draft.WriteString(stringHeader)
	date := time.Unix(1, 0)
	if err := errors.Join(err, draft.Chmod(0o644), draft.Close(), os.Chtimes(draft.Name(), date, date)); err != nil {
		return "", err
	}
	return folder, os.Rename(draft.Name(), path)
}

// forgetStringHeader takes the header out of a dependency file, which may outlast the cache.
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
