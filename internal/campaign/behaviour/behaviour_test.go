package behaviour

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/colorgo/colorgo/internal/executor"
)

func TestAHangOfOneVersionIsADifference(t *testing.T) {
	dir := t.TempDir()
	hangs, ends := filepath.Join(dir, "hangs"), filepath.Join(dir, "ends")
	for path, body := range map[string]string{hangs: "exec sleep 60", ends: "exit 3"} {
		if err := os.WriteFile(path, []byte("#!/bin/sh\n"+body+"\n"), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	got, err := Compare(executor.Config{Program: ends, TimeLimit: time.Second}, hangs, ends)
	if want := "the old version does not finish, the new one exits with 3"; got.Difference != want || err != nil {
		t.Errorf("got %q and %v, want %q", got.Difference, err, want)
	}
}
