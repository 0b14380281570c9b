package rt

import (
	"debug/elf"
	"io/fs"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// layers ranks the folders of sources. Each may use itself and the earlier ones.
var layers = []string{"base", "socket", "trace", "libc", "server", "harness"}

func checkUse(t *testing.T, user, what, owner string) {
	t.Helper()
	layerOf := func(file string) int { return slices.Index(layers, path.Base(path.Dir(file))) }
	if layerOf(user) < 0 {
		t.Fatalf("the folder of %s has no rank", user)
	}
	if layerOf(owner) > layerOf(user) {
		t.Errorf("%s may not use %s of %s", user, what, owner)
	}
}

func TestIncludesRunOneWay(t *testing.T) {
	files, _ := fs.Glob(sources, "c/*/*")
	include, checked := regexp.MustCompile(`#include "(.+)"`), 0
	for _, file := range files {
		text, _ := sources.ReadFile(file)
		for _, match := range include.FindAllStringSubmatch(string(text), -1) {
			headers, _ := fs.Glob(sources, "c/*/"+match[1])
			if len(headers) != 1 {
				t.Fatalf("%s includes %s, which names %v", file, match[1], headers)
			}
			checkUse(t, file, "the declarations", headers[0])
			checked++
		}
	}
	if checked == 0 {
		t.Fatal("found no includes")
	}
}

func TestCallsRunOneWay(t *testing.T) {
	if _, err := exec.LookPath("clang"); err != nil {
		t.Skip(err)
	}
	built, err := Build("clang")
	if err != nil {
		t.Fatal(err)
	}
	objects, _ := filepath.Glob(filepath.Join(filepath.Dir(built.Runtime), "c/*/*.o"))
	owners, users := map[string]string{}, map[string][]string{}
	for _, object := range objects {
		for _, symbol := range symbolsOf(t, object) {
			switch bind := elf.ST_BIND(symbol.Info); {
			case !strings.HasPrefix(symbol.Name, "cg_") && !strings.HasPrefix(symbol.Name, "__colorgo_"):
			case symbol.Section != elf.SHN_UNDEF && bind != elf.STB_LOCAL:
				owners[symbol.Name] = object
			case symbol.Section == elf.SHN_UNDEF && bind != elf.STB_WEAK: // a weak one only asks whether it is linked
				users[symbol.Name] = append(users[symbol.Name], object)
			}
		}
	}
	if len(users) == 0 {
		t.Fatal("found no calls")
	}
	for name, objects := range users {
		for _, user := range objects {
			checkUse(t, user, name, owners[name])
		}
	}
}

func symbolsOf(t *testing.T, object string) []elf.Symbol {
	t.Helper()
	file, err := elf.Open(object)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	symbols, err := file.Symbols()
	if err != nil {
		t.Fatal(err)
	}
	return symbols
}
