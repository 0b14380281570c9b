package repro

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/colorgo/colorgo/internal/compiler"
	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/target"
	"github.com/colorgo/colorgo/internal/target/crash"
)

const source = `#include <assert.h>
#include <stdlib.h>
volatile int s;
/* 4 */
void two(int a, int b) {
  s = 2;
  if (a < 3) s = 100 / a; /* 7 */
  s = 3;
  if (b < 3) s = 200 / b; /* 9 */

}
void check(int a) {
  assert(a); /* 13 */
  s = a;
}
void drop(char *p) { free(p); } /* 16 */
void twice(int a) {
  two(a, 1); /* 18 */
  s = 1;
  two(1, a); if (a) s = 2; /* 20 */
}
int run(int a, int b) {
  two(a, b); /* 23 */
  twice(a);
  check(a); /* 25 */
  char *p = malloc(1);
  drop(p); /* 27 */
  free(p);
  p = malloc(2); /* 29 */
  return *p;
}
int main(void) {
  return run(1,
             2); /* 34 */
}
`

func finderOfSource(t *testing.T) *target.Finder {
	dir := t.TempDir()
	file, built := filepath.Join(dir, "a.c"), filepath.Join(dir, "a")
	if err := os.WriteFile(file, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	if status, err := compiler.Run(compiler.C, []string{"-g", file, "-o", built}); status != 0 || err != nil {
		t.Fatal(status, err)
	}
	program, err := graph.Read(built)
	if err != nil {
		t.Fatal(err)
	}
	return target.NewFinder(program)
}

// stack spells frames such as "two:7 run:23" as a sanitizer does.
func stack(frames string) (text string) {
	for i, frame := range strings.Fields(frames) {
		name, line, inProgram := strings.Cut(frame, ":")
		if text += fmt.Sprintf("#%d 0x1 in %s", i, name); inProgram {
			text += " /ci/a.c:" + line
		}
		text += "\n"
	}
	return text
}

func planOf(t *testing.T, finder *target.Finder, text string) *Plan {
	report, err := crash.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	plan, err := NewPlan(report, finder)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

const division = "==1==ERROR: AddressSanitizer: FPE on unknown address\n"

func TestPlans(t *testing.T) {
	finder := finderOfSource(t)
	t.Run("lines", func(t *testing.T) { testLines(t, finder) })
	t.Run("deaths", func(t *testing.T) { testDeaths(t, finder) })
}

// Each report is from another version of the source.
func testLines(t *testing.T, finder *target.Finder) {
	const doubt = ""
	gdb := func(line int, text string, caller int) string {
		return fmt.Sprintf("Program received signal SIGFPE\n0x1 in two () at a.c:%d\n%[1]d\t%s\n#0  0x1 in two () at a.c:%[1]d\n#1  0x1 in run () at a.c:%[3]d\n", line, text, caller)
	}
	assertion := func(line int) string { return fmt.Sprintf("p: a.c:%d: check: Assertion `a' failed.", line) }
	for _, c := range []struct{ name, report, want string }{
		{"a call's last line, as the only caller", division + stack("run:30 main:34"), "a.c:30"},
		{"the same", division + stack("two:7 run:23"), "a.c:7"},
		{"a line added above", division + stack("two:8 run:22"), "a.c:9"},
		{"lines added above", division + stack("two:3 run:19"), "a.c:7"},
		{"a line added below", division + stack("two:7 run:22"), "a.c:7"},
		{"two added, above or below", division + stack("two:7 run:21"), doubt},
		{"blanked", division + stack("two:10 run:23"), doubt},
		{"blanked, with no caller", division + stack("two:10"), doubt},
		{"removed, and the next has moved up", division + stack("two:9 run:24"), doubt},
		{"removed after another", division + stack("two:8 run:24"), doubt},
		{"removed from the end", division + stack("two:13"), doubt},
		{"its function removed", division + stack("gone:4 run:23"), doubt},
		{"one shift fits two calls", division + stack("two:8 twice:19"), "a.c:9"},
		{"either of two calls", division + stack("two:7 twice:19"), doubt},
		{"its call removed", division + stack("two:7 twice:19 run:24"), doubt},
		{"a call's last line", division + stack("two:7 run:23 main:34"), "a.c:7"},
		{"split by GCC", division + stack("two:7 two:5 run:23"), "a.c:7"},
		{"quoted, and moved up", gdb(10, "if (b < 3) s = 200 / b; /* 9 */", 24), "a.c:9"},
		{"quoted, and replaced", gdb(7, "s = 300 / (a + b);", 23), doubt},
		{"an assertion moved down", assertion(10), "a.c:13"},
		{"an assertion removed", assertion(14), doubt},
	} {
		plan, got := planOf(t, finder, c.report), doubt
		if plan.lost == nil {
			got = plan.locator.listLines(plan.Target.Place().Probes)
		} else if plan.matches(target.Death{Signal: int(syscall.SIGFPE)}) || len(plan.Notes) == 0 {
			t.Errorf("%s: a doubt lets a run match, or goes unsaid", c.name)
		}
		if got != c.want {
			t.Errorf("%s: the place is %q, want %q", c.name, got, c.want)
		}
	}
}

func testDeaths(t *testing.T, finder *target.Finder) {
	use := func(freed, allocated string) string {
		return "==1==ERROR: AddressSanitizer: heap-use-after-free\n" + stack("run:30") +
			"freed by thread T0 here:\n" + stack("free "+freed) + "previously allocated by thread T0 here:\n" + stack("malloc "+allocated)
	}
	aborted := func(stderr string) target.Death {
		return target.Death{Stderr: []byte(stderr), Signal: int(syscall.SIGABRT)}
	}
	unsure := func(death target.Death) target.Death { death.LineUnknown = true; return death }
	divided, freedByDrop := division+stack("two:7 run:23"), use("drop:16 run:27", "run:26")
	for _, c := range []struct {
		name, report string
		death        target.Death
		difference   string
	}{
		{"a known line", divided, target.Death{Signal: int(syscall.SIGFPE)}, ""},
		{"an unknown line", divided, unsure(target.Death{Signal: int(syscall.SIGFPE)}), "does not show on which line"},
		{"a sanitizer's line", divided, unsure(aborted(divided)), ""},
		{"a sanitizer's other line", divided, unsure(aborted(division + stack("two:9 run:23"))), "crashed at two (a.c:9)"},
		{"a sanitizer's frame without a line", divided, unsure(aborted(division + stack("two run:23"))), "does not show on which line"},
		{"the same free", freedByDrop, aborted(freedByDrop), ""},
		{"a frame lost to a tail call", use("run:27", "run:26"), aborted(freedByDrop), ""},
		{"another free", freedByDrop, aborted(use("run:28", "run:26")), "freed at run (a.c:28), where the report has drop (a.c:16)"},
		{"an unknown free", freedByDrop, aborted(use("", "run:26")), "freed at a place that it does not show"},
		{"another allocation", freedByDrop, aborted(use("drop:16 run:27", "run:29")), "allocated at run (a.c:29)"},
	} {
		plan := planOf(t, finder, c.report)
		matches, said := plan.matches(c.death), strings.Join(plan.Differences(), "\n")
		if matches != (c.difference == "") || !strings.Contains(said, c.difference) {
			t.Errorf("%s: matches is %v, with %q; want %q", c.name, matches, said, c.difference)
		}
	}
}
