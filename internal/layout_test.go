package internal

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/colorgo/colorgo/"

// mayImport lists, for each library, all that it and its subpackages may import of this module.
// The solver stack knows nothing of LLVM or the search, and the compiler nothing of solving.
var mayImport = map[string][]string{
	"expr":     {"expr", "internal/word"},
	"bitblast": {"expr"},
	"solvers":  {"solvers", "expr", "bitblast", "internal/word", "internal/exprtest"},
	"ir":       {"ir"},
	"rt":       {"rt"},
	"pass":     {"pass", "ir", "rt", "internal/program/graph"},
}

// layers orders the other packages. Each may import the libraries, its own subpackages and earlier layers.
var layers = [][]string{
	{"internal/program/libc"},
	{"internal/word", "internal/program/graph", "internal/search/mutate", "internal/bench/plot", "internal/textfile", "internal/program/symbolizer"},
	{"internal/program/flow", "internal/trace", "internal/target", "internal/compiler"},
	{"internal/program/reachability", "internal/target/crash"},
	{"internal/program/colour", "internal/executor"},
	{"internal/search"},
	{"internal/report"},
}

func within(dir string, roots []string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return dir == root || strings.HasPrefix(dir, root+"/") })
}

// layerOf puts a package that is not listed above all that are.
func layerOf(dir string) int {
	if top, _, _ := strings.Cut(dir, "/"); mayImport[top] != nil {
		return -1
	}
	if layer := slices.IndexFunc(layers, func(roots []string) bool { return within(dir, roots) }); layer >= 0 {
		return layer
	}
	return len(layers)
}

func allowed(from, to string) bool {
	if top, _, _ := strings.Cut(from, "/"); mayImport[top] != nil {
		return within(to, mayImport[top])
	}
	if within(to, []string{"cmd"}) {
		return !strings.HasPrefix(from, "internal/")
	}
	return layerOf(from) == len(layers) || layerOf(to) < layerOf(from) || within(from, []string{to}) || within(to, []string{from})
}

func TestImportsRunOneWay(t *testing.T) {
	root, imports := os.DirFS(".."), 0
	err := fs.WalkDir(root, ".", func(file string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(file) != ".go" || strings.HasSuffix(file, "_test.go") {
			return err
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), path.Join("..", file), nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range parsed.Imports {
			name, _ := strconv.Unquote(spec.Path.Value)
			if to, ours := strings.CutPrefix(name, module); ours {
				if imports++; !allowed(path.Dir(file), to) {
					t.Errorf("%s may not import %s", file, to)
				}
			}
		}
		return nil
	})
	if err != nil || imports == 0 {
		t.Fatalf("found %d imports: %v", imports, err)
	}
}
