package cmd

import (
	"errors"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"colorgo": Main, "colorgo-cc": Main, "colorgo-c++": Main})
}

// TestScripts runs the user stories in testdata/script.
func TestScripts(t *testing.T) {
	cache := t.TempDir() // shared, so that the runtime is compiled once
	testscript.Run(t, testscript.Params{
		Dir:       filepath.Join("testdata", "script"),
		Cmds:      map[string]func(*testscript.TestScript, bool, []string){"status": expectStatus},
		Condition: condition,
		Setup: func(env *testscript.Env) error {
			env.Setenv("XDG_CACHE_HOME", cache)
			return nil
		},
	})
}

// expectStatus implements "status CODE PROGRAM ARGS...", an exec that must exit with CODE.
func expectStatus(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: status CODE PROGRAM [ARGS...]")
	}
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	err = ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if got != want {
		ts.Fatalf("exit status %d, want %d", got, want)
	}
}

// condition implements [mounts], which holds if a script can mount a file system of its own.
func condition(name string) (bool, error) {
	if name != "mounts" {
		return false, errors.New("unknown condition " + name)
	}
	return exec.Command("unshare", "-rm", "mount", "-t", "tmpfs", "none", "/mnt").Run() == nil, nil
}
