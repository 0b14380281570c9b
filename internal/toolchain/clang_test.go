package toolchain

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFindClangTakesTheNewest(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("PATH", folder)
	t.Setenv("COLORGO_CLANG", "")
	install := func(name string) {
		if err := os.WriteFile(filepath.Join(folder, name), nil, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	install("clang-9")
	if _, err := FindClang(); err == nil || !strings.Contains(err.Error(), "no clang") {
		t.Errorf("with only an old clang: %v", err)
	}
	for _, name := range []string{"clang-14", "clang-22", "clang-tidy-30", "clang-19"} {
		install(name)
	}
	if got, err := FindClang(); err != nil || filepath.Base(got) != "clang-22" {
		t.Errorf("got %q, %v; want clang-22", got, err)
	}
}
