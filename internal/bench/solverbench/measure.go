package solverbench

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/solvers"
)

// Config says what to measure.
type Config struct {
	Specs   []string
	Count   int            // repetitions, at least one
	Timeout time.Duration  // for each query; zero is none
	Budget  solvers.Budget // for each query; zero is none
	// CPUTime counts only the calling thread's time. That holds up on a busy machine,
	// but misses what other processes and goroutines do.
	CPUTime bool
}

// Report compares back ends on one corpus.
type Report struct {
	Version int       `json:"version"`
	Queries int       `json:"queries"`
	Solvers []*Result `json:"solvers"`
}

// Result is how one back end did. Times are in nanoseconds.
type Result struct {
	Solver  string `json:"solver"`
	Decided int    `json:"decided"`
	// Disagreements names the files on which another back end or repetition gave the opposite verdict.
	Disagreements []string      `json:"disagreements"`
	Errors        []string      `json:"errors"`
	Median        time.Duration `json:"median"`
	P95           time.Duration `json:"p95"`
	P99           time.Duration `json:"p99"`
	Total         time.Duration `json:"total"`
	Layers        solvers.Stats `json:"layers"`
	Slowest       []SlowQuery   `json:"slowest"`

	repetitions [][]sample
	unplaced    error           // from before the first query, or after the last
	decided     []time.Duration // sorted
}

// SlowQuery is a place to start profiling.
type SlowQuery struct {
	File   string        `json:"file"`
	Layer  string        `json:"layer"`
	Status string        `json:"status"`
	Time   time.Duration `json:"time"`
}

const slowestListed = 10

type sample struct {
	answer solvers.Answer
	err    error
	took   time.Duration
}

// Measure replays the corpus. Back ends take turns, so that a drift in the machine's speed touches all alike.
func Measure(corpus *Corpus, config Config) (*Report, error) {
	report := &Report{Version: 1, Queries: len(corpus.files)}
	for _, spec := range config.Specs {
		report.Solvers = append(report.Solvers, &Result{Solver: spec, Disagreements: []string{}, Errors: []string{}})
	}
	for range config.Count {
		for _, r := range report.Solvers {
			if err := r.replay(corpus, config); err != nil {
				return nil, err
			}
		}
	}
	for _, r := range report.Solvers {
		r.summarise(corpus.files)
	}
	report.compare(corpus.files)
	return report, nil
}

// replay adds a repetition.
func (r *Result) replay(corpus *Corpus, config Config) error {
	solver, err := solvers.New(r.Solver)
	if err != nil {
		return err
	}
	if config.CPUTime {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
	}
	pool := expr.NewPool()
	others := []error{warmUp(solver, 0, config)}
	samples := make([]sample, 0, len(corpus.files))
	runtime.GC()
	for _, run := range corpus.runs {
		for _, q := range run.copyInto(pool) {
			q.Budget = config.Budget
			s := ask(solver, q, config)
			if config.Timeout > 0 && s.took >= config.Timeout && s.answer.Status == solvers.Unknown {
				// Stopping a back end, and starting it again, are not solving.
				s.took = config.Timeout
				others = append(others, warmUp(solver, uint64(len(samples)+1), config))
			}
			samples = append(samples, s)
		}
	}
	r.repetitions = append(r.repetitions, samples)
	r.unplaced = cmp.Or(r.unplaced, errors.Join(append(others, solvers.Close(solver))...))
	return nil
}

// warmUp keeps the start of a process or of Z3 out of the timing. Its query is easy for a complete
// back end, but passes the layers in front of one, and their cache too as long as the number is new.
func warmUp(solver solvers.Solver, number uint64, config Config) error {
	pool := expr.NewPool()
	x, y := pool.Binary(expr.Xor, pool.Var(0, 32), pool.Const(number, 32)), pool.Var(1, 32)
	q := solvers.Query{Pool: pool, Path: []expr.Node{pool.Binary(expr.Ult, y, x)}, Goal: pool.Binary(expr.Ult, x, y)}
	return ask(solver, q, config).err
}

func ask(solver solvers.Solver, q solvers.Query, config Config) sample {
	ctx := context.Background()
	if config.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, config.Timeout)
		defer cancel()
	}
	clock := wallClock
	if config.CPUTime {
		clock = threadClock
	}
	start := clock()
	answer, err := solver.Solve(ctx, q)
	took := clock() - start
	answer.Changes = nil
	return sample{answer, errors.Join(append(answer.Failures, err)...), took}
}

var epoch = time.Now()

func wallClock() time.Duration { return time.Since(epoch) }

func threadClock() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &now) // Linux always has this clock
	return time.Duration(now.Nano())
}

func (r *Result) summarise(files []string) {
	var times []time.Duration
	for i, file := range files {
		var repeats []sample
		for _, samples := range r.repetitions {
			repeats = append(repeats, samples[i])
		}
		if at := slices.IndexFunc(repeats, func(s sample) bool { return s.err != nil }); at >= 0 {
			r.Errors = append(r.Errors, file+": "+repeats[at].err.Error())
		}
		slices.SortFunc(repeats, func(a, b sample) int { return int(a.took - b.took) })
		s := repeats[(len(repeats)-1)/2]
		times = append(times, s.took)
		r.Total += s.took
		r.Layers.Add(s.answer, s.took)
		r.Slowest = append(r.Slowest, SlowQuery{file, s.answer.Layer, s.answer.Status.String(), s.took})
		if s.answer.Status != solvers.Unknown {
			r.decided = append(r.decided, s.took)
		}
	}
	if r.unplaced != nil && len(r.Errors) == 0 { // otherwise it is most likely the same again
		r.Errors = append(r.Errors, "starting or closing: "+r.unplaced.Error())
	}
	slices.Sort(times)
	slices.Sort(r.decided)
	slices.SortStableFunc(r.Layers, func(a, b solvers.LayerStats) int { return b.Queries() - a.Queries() })
	slices.SortStableFunc(r.Slowest, func(a, b SlowQuery) int { return int(b.Time - a.Time) })
	r.Slowest = r.Slowest[:min(len(r.Slowest), slowestListed)]
	r.Decided = len(r.decided)
	r.Median, r.P95, r.P99 = percentile(times, 50), percentile(times, 95), percentile(times, 99)
}

// percentile uses the nearest rank.
func percentile(sorted []time.Duration, percent int) time.Duration {
	return sorted[(len(sorted)*percent+99)/100-1]
}

func (report *Report) compare(files []string) {
	for i, file := range files {
		someone := func(status solvers.Status) bool {
			return slices.ContainsFunc(report.Solvers, func(r *Result) bool { return r.said(i, status) })
		}
		if !someone(solvers.Sat) || !someone(solvers.Unsat) {
			continue
		}
		for _, r := range report.Solvers {
			if r.said(i, solvers.Sat) || r.said(i, solvers.Unsat) {
				r.Disagreements = append(r.Disagreements, file)
			}
		}
	}
}

func (r *Result) said(query int, status solvers.Status) bool {
	return slices.ContainsFunc(r.repetitions, func(samples []sample) bool { return samples[query].answer.Status == status })
}

// Clean reports whether there was neither a disagreement nor an error.
func (report *Report) Clean() bool {
	return !slices.ContainsFunc(report.Solvers, func(r *Result) bool { return len(r.Disagreements)+len(r.Errors) > 0 })
}
