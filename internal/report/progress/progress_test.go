package progress

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
)

// follow returns what a display writes for a search that runs this long, on a simulated clock.
func follow(t *testing.T, d Display, closest string, length time.Duration) string {
	var out strings.Builder
	d.Out = &out
	synctest.Test(t, func(*testing.T) {
		started := time.Now()
		stop := d.Follow(func() Status {
			elapsed := time.Since(started)
			return Status{
				Reached: 1, Targets: 3, Closest: closest, Executions: 41 * elapsed.Milliseconds(), Queries: 1204,
				Elapsed: elapsed, Left: time.Minute - elapsed,
			}
		})
		time.Sleep(length)
		stop()
	})
	return out.String()
}

func columns(n int) func() int { return func() int { return n } }

func TestDisplay(t *testing.T) {
	const rest = " · closest a.c:4 · 41k exec/s · 1,204 queries · 1m0s left"
	tests := map[string]struct {
		display Display
		closest string
		length  time.Duration
		want    string
	}{
		"a quick search is silent": {Display{Width: columns(80)}, "a.c:4", 200 * time.Millisecond, ""},
		"a terminal's line is erased": {
			Display{Width: columns(80)}, "a.c:4", 300 * time.Millisecond, eraseLine + "1/3 reached" + rest + eraseLine,
		},
		"colour": {
			Display{Width: columns(80), Colour: true}, "a.c:4", 300 * time.Millisecond,
			eraseLine + "\x1b[1;36m1/3 reached\x1b[0m" + rest + eraseLine,
		},
		"a narrow terminal does not wrap": {
			Display{Width: columns(20)}, "a.c:4", 300 * time.Millisecond, eraseLine + "1/3 reached · cl..." + eraseLine,
		},
		"a pipe gets ever rarer lines": {Display{}, "", 9 * time.Second, `colorgo: 2s: 1/3 reached, 41k exec/s, 1,204 queries, 58s left
colorgo: 4s: 1/3 reached, 41k exec/s, 1,204 queries, 56s left
colorgo: 8s: 1/3 reached, 41k exec/s, 1,204 queries, 52s left
`},
		"names stay text": {
			Display{}, "\x1b[2J.c:4", 3 * time.Second,
			`colorgo: 2s: 1/3 reached, closest \x1b[2J.c:4, 41k exec/s, 1,204 queries, 58s left` + "\n",
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(test.want, follow(t, test.display, test.closest, test.length)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestUnreadInputIsToldAtOnce(t *testing.T) {
	if parts := new(Display).parts(Status{InputUnread: true}); !strings.Contains(parts[1], "@@") {
		t.Errorf("got %q", parts)
	}
}
