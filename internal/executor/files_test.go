package executor

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"
)

// startInFolder runs testdata/files.c in a folder that holds the user's file "own".
func startInFolder(t *testing.T, config Config) *Executor {
	if config.Program = build(t, "files.c"); config.Dir == "" {
		config.Dir = t.TempDir()
	}
	if err := os.WriteFile(filepath.Join(config.Dir, "own"), []byte("precious"), 0o644); err != nil {
		t.Fatal(err)
	}
	e := start(t, config)
	if e.workspace.interceptor.listener < 0 {
		t.Skip("this kernel or container has no seccomp notifications")
	}
	colours := make([]uint8, numBlocks)
	colours[blockCheck] = 1
	e.Aim(colours, []bool{true}, nil)
	return e
}

func wantFiles(t *testing.T, what, dir string, want ...string) {
	t.Helper()
	var got []string
	_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, _ fs.DirEntry, _ error) error {
		got = append(got, path)
		return nil
	})
	if !slices.Equal(got[1:], want) {
		t.Errorf("after %s the folder holds %v, want %v", what, got[1:], want)
	}
}

func TestNoRunSeesOrLeavesWhatAnotherCreated(t *testing.T) {
	deeds := []string{"lock", "lock stop", "lock crash", "lock hang", "temporary", "tree", "socket", "child", "lock"}
	for _, fork := range []bool{false, true} {
		t.Run(fmt.Sprint("fork=", fork), func(t *testing.T) {
			e := startInFolder(t, Config{ForkEachRun: fork, TimeLimit: 200 * time.Millisecond})
			for done := 0; done < len(deeds); {
				for _, result := range runBatch(t, e, Guided, deeds[done:]...) {
					if result.Outcome == Exited && result.Status != 0 || deeds[done] == "lock stop" && result.Outcome != Stopped {
						t.Errorf("%s: %+v", deeds[done], result)
					}
					done++
				}
			}
			wantFiles(t, "a batch", e.workspace.dir, "own")
		})
	}
}

func TestFreshRunsLeaveNothing(t *testing.T) {
	e := startInFolder(t, Config{Args: []string{"@@"}})
	for _, deed := range []string{"lock crash", "tree", "beside", "consume"} {
		path := save(t, deed)
		_, _, guidedErr := e.Confirm(path)
		alone, aloneErr := e.RunAlone(path, false)
		_, plainErr := ReplayWith(e.config, path)
		if guidedErr != nil || aloneErr != nil || plainErr != nil || alone.Outcome == Exited && alone.Status != 0 {
			t.Errorf("%s: %+v, %v, %v, %v", deed, alone.Result, guidedErr, aloneErr, plainErr)
		}
		wantFiles(t, deed, e.workspace.dir, "own")
		wantFiles(t, deed, filepath.Dir(path), filepath.Base(path))
	}
}

func TestUsersFilesAreNeverLost(t *testing.T) {
	for deed, want := range map[string]string{"move": "moved", "relink": "moved", "mark stop": "own", "append": "own"} {
		t.Run(deed, func(t *testing.T) {
			e := startInFolder(t, Config{})
			wantEnding(t, deed, run(t, e, deed, Guided), Exited, 0)
			wantFiles(t, deed, e.workspace.dir, want)
			if content, _ := os.ReadFile(filepath.Join(e.workspace.dir, want)); string(content) != "precious" {
				t.Errorf("after %s the user's file holds %q", deed, content)
			}
		})
	}
}

func TestReplaySeesNoLockOfAnotherJob(t *testing.T) {
	dir, path := t.TempDir(), save(t, "lock")
	other, e := startInFolder(t, Config{Dir: dir}), startInFolder(t, Config{Dir: dir})
	var group sync.WaitGroup
	group.Go(func() {
		for {
			if _, err := other.Run([]byte("lock nap"), Lean); err != nil {
				return
			}
		}
	})
	for i := range 20 {
		if alone, err := e.RunAlone(path, false); err != nil || alone.Status != 0 {
			t.Errorf("replay %d: %+v, %v", i, alone.Result, err)
		}
	}
	other.Interrupt()
	group.Wait()
	other.Close()
	e.Close()
	wantFiles(t, "both jobs", dir, "own")
}

func TestProcessorTimeDoesNotAddUp(t *testing.T) {
	e := startInFolder(t, Config{})
	results := runBatch(t, e, Lean, slices.Repeat([]string{"clock"}, 40)...)
	// A run that waits for a processor counts that time, so a busy machine may spoil some.
	spoilt := slices.DeleteFunc(results[20:], func(r Result) bool { return r.Outcome == Exited && r.Status == 0 })
	if len(spoilt) > 10 || e.Stats().Runners > 4 {
		t.Errorf("%d of 20 late runs saw a late clock, in %d runners", len(spoilt), e.Stats().Runners)
	}
}

func TestBacktraceOfARunAlone(t *testing.T) {
	e := start(t, Config{})
	for _, deed := range []string{"segv", "abort", "recurse"} {
		alone, err := e.RunAlone(save(t, deed), true)
		own := slices.DeleteFunc(alone.Stack, func(f Frame) bool { return f.File != e.path })
		if err != nil || alone.Outcome != Crashed || len(own) < 2 {
			t.Errorf("%s: %+v, %v", deed, alone, err)
		}
	}
}
