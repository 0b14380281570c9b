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

// layers ranks every package under internal. Each may import the libraries and the earlier layers.
var layers = []string{
	"input toolchain",
	"word textfile filelock exprtest testcase program/libc program/symbolizer search/mutate search/language report bench/plot campaign/cpus",
	"program/graph trace target/crash search/dictionary report/progress report/webpage campaign/aflsync bench/solverbench",
	"compiler",
	"program/graph/graphtest program/flow executor target",
	"program/reachability doctor target/repro target/sarif target/hunt campaign/shard search/run search/schedule search/verdict campaign/behaviour",
	"program/distance search/run/runtest search/query search/chunk search/watch campaign/replay campaign/regression",
	"search/corpus search/frontier report/drawing",
	"search/goal",
	"search/move search/explain",
	"search",
	"campaign/convert",
	"campaign/output",
	"campaign/seeds target/patch target/cover",
	"campaign",
	"bench/overhead bench/peers differential promises",
}

func within(dir string, roots []string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return dir == root || strings.HasPrefix(dir, root+"/") })
}

// layerOf returns -1 for a package under internal that has no rank.
func layerOf(dir string) int {
	name, isInternal := strings.CutPrefix(dir, "internal/")
	if top, _, _ := strings.Cut(dir, "/"); mayImport[top] != nil {
		return -2
	} else if !isInternal {
		return len(layers)
	}
	return slices.IndexFunc(layers, func(layer string) bool { return slices.Contains(strings.Fields(layer), name) })
}

func allowed(from, to string) bool {
	if top, _, _ := strings.Cut(from, "/"); mayImport[top] != nil {
		return within(to, mayImport[top])
	}
	return layerOf(from) == len(layers) || layerOf(to) < layerOf(from)
}

func TestImportsRunOneWay(t *testing.T) {
	root, imports := os.DirFS(".."), 0
	err := fs.WalkDir(root, ".", func(file string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(file) != ".go" || strings.HasSuffix(file, "_test.go") || strings.Contains(file, "/testdata/") {
			return err
		}
		if layerOf(path.Dir(file)) == -1 {
			t.Errorf("the package of %s has no rank", file)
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
