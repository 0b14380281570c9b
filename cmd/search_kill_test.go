package cmd

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/colorgo/colorgo/internal/campaign/output"
)

// TestKilledSearchLosesNothing kills a search at random moments, and resumes it each time.
func TestKilledSearchLosesNothing(t *testing.T) {
	t.Parallel()
	const kills, doors, seed = 50, 12, 1
	s := newKilledSearch(t, doors)
	random := rand.New(rand.NewPCG(seed, 0))
	// Moments are drawn from the time that a whole search takes, so that they fall in every phase on any machine.
	span := s.finish()
	for killed := 0; killed < kills; {
		if len(s.reported) == doors {
			s.startOver()
		}
		if s.killAfter(time.Duration(random.Int64N(int64(span)))) {
			killed++
		} else {
			span = span * 3 / 4
		}
	}
	s.finish()
}

type killedSearch struct {
	*testing.T
	dir     string
	targets []string
	// reported holds the names of the targets that the folder has ever called reached.
	reported map[string]bool
}

// newKilledSearch builds a program in which door i opens to the input "i;".
func newKilledSearch(t *testing.T, doors int) *killedSearch {
	s := &killedSearch{T: t, dir: t.TempDir(), reported: map[string]bool{}}
	source := "#include <stdio.h>\n#include <string.h>\nint main(void) { char in[8] = {0}; fread(in, 1, 7, stdin);\n"
	for i := range doors {
		source += fmt.Sprintf("if (!memcmp(in, \"%03d;\", 4))\n puts(\"%[1]d\");\n", i)
		s.targets = append(s.targets, fmt.Sprintf("--target=doors.c:%d", 5+2*i))
	}
	if err := os.WriteFile(filepath.Join(s.dir, "doors.c"), []byte(source+"}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if text, err := s.colorgo("cc", "-g", "doors.c", "-o", "doors").CombinedOutput(); err != nil {
		t.Fatalf("build: %v\n%s", err, text)
	}
	return s
}

func (s *killedSearch) colorgo(args ...string) *exec.Cmd {
	command := exec.Command("colorgo", args...)
	command.Dir, command.Env = s.dir, append(os.Environ(), "XDG_CACHE_HOME="+s.dir)
	return command
}

func (s *killedSearch) search() *exec.Cmd {
	args := append([]string{"reach", "--out", "out", "--resume", "--jobs", "2"}, s.targets...)
	return s.colorgo(append(args, "--", "./doors")...)
}

func (s *killedSearch) startOver() {
	clear(s.reported)
	if err := os.RemoveAll(filepath.Join(s.dir, "out")); err != nil {
		s.Fatal(err)
	}
}

// finish resumes the search, lets it reach every target, and returns how long that took.
func (s *killedSearch) finish() time.Duration {
	began := time.Now()
	if text, err := s.search().CombinedOutput(); err != nil {
		s.Fatalf("search: %v\n%s", err, text)
	}
	took := time.Since(began)
	if s.check(); len(s.reported) != len(s.targets) {
		s.Errorf("%d of %d targets are reached", len(s.reported), len(s.targets))
	}
	if left, _ := filepath.Glob(filepath.Join(s.dir, "out", ".tmp*")); len(left) > 0 {
		s.Errorf("temporary files are left: %v", left)
	}
	return took
}

// killAfter resumes the search, kills it, and checks what is left. It reports whether the kill came in time.
func (s *killedSearch) killAfter(delay time.Duration) bool {
	var stderr strings.Builder
	command := s.search()
	command.Stderr = &stderr
	if err := command.Start(); err != nil {
		s.Fatal(err)
	}
	defer time.AfterFunc(delay, func() { _ = command.Process.Kill() }).Stop()
	exit, failed := errors.AsType[*exec.ExitError](command.Wait())
	if failed && exit.Exited() {
		s.Fatalf("the search did not resume: %v\n%s", exit, &stderr)
	}
	s.check()
	return failed
}

// check demands that whatever was reported once is still there, with an input that opens its door.
func (s *killedSearch) check() {
	out := filepath.Join(s.dir, "out")
	if len(s.reported) == 0 && !output.IsFolder(out) { // it was killed before it began
		return
	}
	saved, err := output.Read(out)
	if err != nil {
		s.Fatal(err)
	}
	for i, target := range saved.Report.Targets {
		if !target.Found() {
			if s.reported[target.Target] {
				s.Fatalf("%s was reached, and is now %s", target.Target, target.Status)
			}
			continue
		}
		s.reported[target.Target] = true
		if input, err := saved.Input(target.Input); !bytes.HasPrefix(input, fmt.Appendf(nil, "%03d;", i)) {
			s.Fatalf("%s has the input %q (%v)", target.Target, input, err)
		}
	}
}
