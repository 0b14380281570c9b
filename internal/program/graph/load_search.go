package graph

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// needs is what a file tells the dynamic linker.
type needs struct {
	libraries      []string
	rpath, runpath []string
	// text is the table of these strings, which also holds the names of the file's dynamic symbols.
	text []byte
}

// searchOrder returns the folders that the dynamic linker tries before the system's,
// and those that the libraries found there inherit.
func (n needs) searchOrder(inherited []string) (folders, handedOn []string) {
	var environment []string
	if list := os.Getenv("LD_LIBRARY_PATH"); list != "" {
		environment = strings.Split(strings.ReplaceAll(list, ";", ":"), ":")
	}
	if n.runpath != nil {
		return slices.Concat(environment, n.runpath), inherited
	}
	handedOn = slices.Concat(n.rpath, inherited)
	return slices.Concat(handedOn, environment), handedOn
}

// expandFolders splits a search path of the file at path.
func expandFolders(list, path string) []string {
	if strings.Contains(list, "ORIGIN") {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			path = resolved
		}
		list = strings.NewReplacer("$ORIGIN", filepath.Dir(path), "${ORIGIN}", filepath.Dir(path)).Replace(list)
	}
	return strings.Split(list, ":")
}

func systemFolders() []string {
	return []string{
		"/usr/local/lib", "/usr/local/lib64", "/usr/local/lib/x86_64-linux-gnu",
		"/lib/x86_64-linux-gnu", "/usr/lib/x86_64-linux-gnu", "/lib64", "/usr/lib64", "/lib", "/usr/lib",
	}
}

// preloadVariable returns the variable, if any, that makes the dynamic linker load what no file asks for.
func preloadVariable() string {
	for _, variable := range []string{"LD_PRELOAD", "LD_AUDIT"} {
		if os.Getenv(variable) != "" {
			return variable
		}
	}
	return ""
}

// findLibrary returns "" if no folder has the library. Like the dynamic linker, it passes over those for other machines.
func findLibrary(name string, folders []string) string {
	if strings.Contains(name, "/") {
		folders = []string{""}
	}
	for _, folder := range folders {
		path := filepath.Join(folder, name)
		if file, err := openELF(path); err == nil {
			file.close()
			return path
		}
	}
	return ""
}
