package reachability

import (
	"bytes"
	"context"
	"debug/elf"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/colorgo/colorgo/internal/program/libc"
)

const dynamicLinker = "/lib64/ld-linux-x86-64.so.2"

// libraryNames checks that a program loads nothing but files, whose graphs we have, and the
// toolchain's libraries. It returns the dynamic symbols of those, or else a doubt.
func libraryNames(files []string) (names []string, doubt string) {
	if len(files) == 0 {
		return nil, "the program's files are unknown"
	}
	loaded, err := loadedFiles(files[0])
	if err != nil {
		return nil, "the libraries that the program loads could not be listed: " + err.Error()
	}
	for _, path := range loaded {
		if slices.ContainsFunc(files, func(file string) bool { return sameFile(file, path) }) {
			continue
		}
		if !libc.IsLibrary(path) {
			return nil, "the program loads " + path + ", which is not in its graph"
		}
		if names, err = appendDynamicSymbols(names, path); err != nil {
			return nil, path + " could not be read: " + err.Error()
		}
	}
	return names, ""
}

// loadedFiles asks the dynamic linker, since only it knows its cache, its preloads and its folders for
// this processor. It runs none of the program's code to answer.
func loadedFiles(program string) ([]string, error) {
	switch interpreter, err := interpreterOf(program); {
	case err != nil || interpreter == "":
		return nil, err
	case !sameFile(interpreter, dynamicLinker):
		return nil, errors.New("it has a dynamic linker of its own")
	}
	program, err := filepath.EvalSymlinks(program) // as the kernel does, for $ORIGIN
	if err == nil {
		program, err = filepath.Abs(program)
	}
	if err != nil {
		return nil, err
	}
	const patience = 10 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	listing, err := exec.CommandContext(ctx, dynamicLinker, "--list", program).Output()
	if err != nil {
		return nil, err
	}
	return parseListing(string(listing)), nil
}

// parseListing reads lines such as "libc.so.6 => /lib/libc.so.6 (0x7f00)". A line of
// another form becomes a path that names no library, and so a doubt.
func parseListing(listing string) []string {
	var paths []string
	for line := range strings.Lines(listing) {
		line = strings.TrimSpace(line)
		if at := strings.LastIndex(line, " (0x"); at >= 0 {
			line = line[:at]
		}
		if _, path, found := strings.Cut(line, " => "); found {
			paths = append(paths, path)
		} else if line != "linux-vdso.so.1" {
			paths = append(paths, line)
		}
	}
	return paths
}

// interpreterOf returns "" for a static executable.
func interpreterOf(program string) (string, error) {
	file, err := elf.Open(program)
	if err != nil {
		return "", err
	}
	defer file.Close()
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_INTERP {
			path, err := io.ReadAll(segment.Open())
			return string(bytes.TrimRight(path, "\x00")), err
		}
	}
	return "", nil
}

func appendDynamicSymbols(names []string, path string) ([]string, error) {
	file, err := elf.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	symbols, err := file.DynamicSymbols()
	for _, symbol := range symbols {
		names = append(names, symbol.Name)
	}
	return names, err
}

func sameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}
