package promises

import (
	"strings"
	"testing"
)

func saysRebuild(got outcome) bool {
	return got.code == 2 && got.stdout == "" && strings.Count(got.stderr, "\n") == 1 && strings.Contains(got.stderr, "rebuild")
}

// TestReleasedBuilds also mixes them with new ones, as a build tree does when colorgo is upgraded under it.
func TestReleasedBuilds(t *testing.T) {
	t.Parallel()
	released := newProject(t, *releasedPath)
	current := tool{*currentPath, released.dir}
	released.expect(t, 0, "cc -g -c price.c -o old.o")
	released.expect(t, 0, "cc -g -shared -fPIC price.c -o libold.so")
	current.expect(t, 0, "cc -g -shared -fPIC price.c -o libnew.so")
	current.expect(t, 0, "cc -g door.c old.o -o old-object")
	current.expect(t, 0, "cc -g door.c ./libold.so -o old-library")
	released.expect(t, 0, "cc -g door.c ./libnew.so -o new-library")

	for _, program := range []string{"./door", "./checked", "./old-object", "./old-library", "./new-library"} {
		for args, want := range map[string]string{"reach" + budget: "price.c:3: reached", "graph": "the target"} {
			got := current.run(t, args+" --target price.c:3 -- "+program)
			if !saysRebuild(got) && (got.code != 0 || !strings.Contains(got.stdout, want)) {
				t.Errorf("%s on %s neither works nor says in one line to rebuild: %+v", args, program, got)
			}
		}
	}
}
