package main

import (
	"bytes"
	"fmt"
	"os"

	"github.com/colorgo/colorgo/internal/executor"
)

// measureMemory traces work on each byte of a 1 MiB input. The program's own peak includes the
// trace, which lies in shared memory.
func (b *bench) measureMemory() error {
	program, peak := b.path("each_byte"), b.path("peak")
	if _, err := compile(b.colorgo, "cc", "-o", program, b.path("programs/each_byte.c")); err != nil {
		return err
	}
	if err := os.WriteFile(peak, nil, 0o644); err != nil { // a file that a run creates is removed after it
		return err
	}
	e, err := start(program, peak)
	if err != nil {
		return err
	}
	defer e.Close()
	if err := runWhole(e, bytes.Repeat([]byte("some text here.\n"), 1<<16), executor.Traced); err != nil {
		return fmt.Errorf("trace 1 MiB: %w", err)
	}
	text, err := os.ReadFile(peak)
	if err != nil {
		return err
	}
	var kibibytes int
	if _, err := fmt.Sscan(string(text), &kibibytes); err != nil {
		return err
	}
	fmt.Printf("tracing each byte of 1 MiB: %d records (cut short: %t), %d MiB resident\n",
		e.Trace().NumLabels(), e.Trace().Cut, kibibytes>>10)
	return nil
}
