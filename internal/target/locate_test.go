package target

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestLocate(t *testing.T) {
	root := t.TempDir()
	for name, text := range map[string]string{
		"p/main.c": "main\n", "p/src/util.c": "util\n", "p/src/io.c": "io\n", "p/tests/util.c": "test\n", "p/tests/main.c": "test\n",
		"p/vendor/src/io.c": "other\n", "p/io.c": "top\n", "copy/util.c": "util\n", "old/src/util.c": "older\n",
	} {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(root + "/p")
	f := finderOf([]string{root + "/p/main.c", root + "/p/src/util.c", root + "/p/src/io.c", "/gone/lib/core/sum.c"})
	for foreign, want := range map[ForeignFile][]int32{
		{Path: root + "/p/src/util.c"}:              {1},
		{Path: root + "/p/tests/util.c"}:            nil,
		{Path: root + "/copy/util.c"}:               {1},
		{Path: root + "/old/src/util.c"}:            nil,
		{Path: "util.c"}:                            {1},
		{Path: "../util.c"}:                         {1},
		{Path: "tests/util.c"}:                      nil,
		{Path: "fuzz/util.c"}:                       nil,
		{Path: "fuzz/main.c"}:                       nil,
		{Path: "io.c"}:                              nil,
		{Path: "/ci/work/src/util.c"}:               {1},
		{Path: `C:\work\src\util.c`}:                {1},
		{Path: "/ci/work/tests/util.c", Length: 5}:  nil,
		{Path: "/ci/work/fuzz/util.c"}:              nil,
		{Path: "/mount/util.c", Length: 5}:          {1},
		{Path: "/mount/util.c", Length: 6}:          {1},
		{Path: "/ci/work/vendor/src/io.c"}:          nil,
		{Path: "/ci/work/main.c"}:                   {0},
		{Path: "/ci/work/main.c", Root: "/ci/work"}: {0},
		{Path: "/ci/work/tests/main.c"}:             nil,
		{Path: "/ci/work/fuzz/main.c", Length: 99}:  nil,
		{Path: "/ci/w/fuzz/main.c", Root: "/ci/w"}:  nil,
		{Path: "/ci/lib/core/sum.c"}:                {3},
		{Path: "/ci/lib/tests/sum.c"}:               nil,
	} {
		if got, err := f.Locate(foreign); !slices.Equal(got, want) || (err == nil) != (want != nil) {
			t.Errorf("%+v: got %v, %v; want %v", foreign, got, err, want)
		}
	}
}
