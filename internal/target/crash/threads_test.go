package crash

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

// People paste only a part of what gdb printed, and older versions say less.
func TestCrashingThread(t *testing.T) {
	for _, c := range []struct{ name, fixture, cut, instead, want string }{
		{"older gdb", "segv", `Thread 3 "threads" received`, "Program received", "fault (threads.c:9)"},
		{"the frame alone", "segv", `(?s)Thread 3 "threads" received(.*)\[Switching[^\n]*`, "Program received$1", "fault (threads.c:9)"},
		{"stacks alone", "segv", `(?s).*\nThread 4`, "Thread 4", "fault (threads.c:9)"},
		{"an abort's stacks alone", "ascending-full-abort", `(?s).*\nThread 1`, "Thread 1", "fault (threads.c:10)"},
		{"a core, by its order", "core", `(?s)#0[^\n]*\n9.*\[Current thread[^\n]*`, "", "fault (threads.c:9)"},
		{"a second inferior", "segv", `Thread (\d) `, "Thread 2.$1 ", "fault (threads.c:9)"},
		{"two at work", "segv", `(?s).*\n(Thread 4.*?)__libc_pause`, "${1}crc32", "does not say which crashed"},
		{"cut short", "segv", `(?s)Thread 3 \(.*`, "", "thread 3 crashed, but its stack is not in the report"},
	} {
		data, err := os.ReadFile("testdata/gdb-threads-" + c.fixture + ".txt")
		if err != nil {
			t.Fatal(err)
		}
		_, whole, _ := strings.Cut(string(data), divider)
		text := regexp.MustCompile(c.cut).ReplaceAllString(whole, c.instead)
		if got := describe(text); text == whole || !strings.Contains(got, c.want) || strings.Contains(got, "idle") {
			t.Errorf("%s: got\n%swant %s", c.name, got, c.want)
		}
	}
}
