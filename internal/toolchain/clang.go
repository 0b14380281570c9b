// Package toolchain finds clang, and builds the part of the runtime that plain programs need.
package toolchain

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

const oldestClang = 14

// FindClang returns the path of the clang to use: $COLORGO_CLANG, or clang, or the newest clang-N.
func FindClang() (string, error) {
	if name := os.Getenv("COLORGO_CLANG"); name != "" {
		path, err := exec.LookPath(name)
		if err != nil {
			return "", fmt.Errorf("COLORGO_CLANG is %q, which is not a program that can be run", name)
		}
		return path, nil
	}
	if path, err := exec.LookPath("clang"); err == nil {
		return path, nil
	}
	best, newest := "", oldestClang-1
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		entries, _ := os.ReadDir(folder) // PATH often names folders that do not exist
		for _, entry := range entries {
			suffix, ok := strings.CutPrefix(entry.Name(), "clang-")
			version, err := strconv.Atoi(suffix)
			if !ok || err != nil || version <= newest {
				continue
			}
			if path, err := exec.LookPath(entry.Name()); err == nil {
				best, newest = path, version
			}
		}
	}
	if best == "" {
		return "", errors.New("no clang found: install clang 14 or later (apt-get install clang), or set COLORGO_CLANG")
	}
	return best, nil
}
