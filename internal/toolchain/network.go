package toolchain

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/colorgo/colorgo/rt"
)

// NetworkLibrary returns the runtime's emulated network as a shared library, which is built once and kept beside the runtime.
func NetworkLibrary() (string, error) {
	clang, err := FindClang()
	if err != nil {
		return "", err
	}
	objects, err := rt.Build(clang)
	if err != nil {
		return "", err
	}
	folder := filepath.Dir(objects.Runtime)
	library := filepath.Join(folder, "libcolorgo_network.so")
	if _, err := os.Stat(library); err == nil {
		return library, nil
	}
	sources, err := filepath.Glob(filepath.Join(folder, "c", "socket", "*.c"))
	if err != nil {
		return "", err
	}
	draft := fmt.Sprintf("%s.%d", library, os.Getpid())
	flags := []string{"-O2", "-fPIC", "-shared", "-DCG_PRELOADED", "-Wl,-z,now", "-iquote", objects.Include, "-o", draft, filepath.Join(folder, "c", "base", "kernel.c")}
	if output, err := exec.Command(clang, append(flags, sources...)...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("build the emulated network: %w\n%s", err, output)
	}
	return library, os.Rename(draft, library)
}
