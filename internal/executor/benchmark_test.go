package executor

import (
	"fmt"
	"testing"
	"time"
)

// BenchmarkExecutions times one run of a program that does next to nothing.
func BenchmarkExecutions(b *testing.B) {
	for _, c := range []struct {
		name, source string
		blocks       int
		flags        []string
		config       Config
	}{
		{name: "harness", source: "harness.c", blocks: numBlocks},
		{name: "harness-100k-blocks", source: "harness.c", blocks: 100_000},
		{name: "stdin", source: "program.c", blocks: numBlocks},
		{name: "file", source: "program.c", blocks: numBlocks, config: Config{Args: fileArgs}},
		{name: "file-fork", source: "program.c", blocks: numBlocks, config: Config{Args: fileArgs, ForkEachRun: true}},
		{name: "harness-asan", source: "harness.c", blocks: numBlocks, flags: []string{asan}},
		{name: "file-asan", source: "program.c", blocks: numBlocks, flags: []string{asan}, config: Config{Args: fileArgs}},
	} {
		b.Run(c.name, func(b *testing.B) {
			c.config.Program = build(b, c.source, append(c.flags, "-O2", fmt.Sprint("-DBLOCKS=", c.blocks))...)
			c.config.Graph = graphByHand(c.blocks, 1)
			e := start(b, c.config)
			var batch Batch
			b.ResetTimer()
			for left := b.N; left > 0; left -= batch.Len() {
				batch.Reset()
				for i := range min(left, 256) {
					batch.Add([]byte("0123456789")[:1+i%10])
				}
				if _, err := e.RunBatch(&batch, Lean); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "runs/s")
		})
	}
}

func BenchmarkRoundTrip(b *testing.B) {
	e := start(b, Config{Program: build(b, "harness.c", "-O2")})
	for b.Loop() {
		run(b, e, "1", Traced)
	}
}

// BenchmarkShortestSearch is all that a search asks of the executor if its second input is a hit. Its peer is BenchmarkPlainRun.
func BenchmarkShortestSearch(b *testing.B) {
	config := Config{Program: build(b, "program.c", "-O2"), Args: fileArgs, Graph: graphByHand(numBlocks, 1)}
	saved := save(b, "2")
	for b.Loop() {
		e, err := Start(config)
		if err != nil {
			b.Fatal(err)
		}
		run(b, e, "1", Traced)
		run(b, e, "2", Traced)
		if _, _, err := e.Confirm(saved); err != nil {
			b.Fatal(err)
		}
		e.Close()
	}
}

func BenchmarkPlainRun(b *testing.B) {
	program, saved := build(b, "program.c", "-O2"), save(b, "2")
	for b.Loop() {
		if _, err := Replay(program, fileArgs, saved, time.Minute); err != nil {
			b.Fatal(err)
		}
	}
}
