package solverbench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/colorgo/colorgo/internal/bench/plot"
)

// maxListed bounds the disagreements and the errors of one back end in a table.
const maxListed = 5

// WriteTable writes the report for people.
func (report *Report) WriteTable(w io.Writer) error {
	var out bytes.Buffer
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "solver\tdecided\tdisagreements\terrors\tmedian\tp95\tp99\ttotal")
	for _, r := range report.Solvers {
		fmt.Fprintf(table, "%s\t%d/%d\t%d\t%d\t%s\t%s\t%s\t%s\n", r.Solver, r.Decided, report.Queries,
			len(r.Disagreements), len(r.Errors), brief(r.Median), brief(r.P95), brief(r.P99), brief(r.Total))
	}
	fmt.Fprintln(table, "\nsolver\tlayer\tshare\tsat\tunsat\tunknown\tmean\ttotal")
	for _, r := range report.Solvers {
		for _, l := range r.Layers {
			fmt.Fprintf(table, "%s\t%s\t%.1f%%\t%d\t%d\t%d\t%s\t%s\n", r.Solver, l.Layer, 100*float64(l.Queries())/float64(report.Queries),
				l.Sat, l.Unsat, l.Unknown, brief(l.Time/time.Duration(l.Queries())), brief(l.Time))
		}
	}
	table.Flush()
	for _, r := range report.Solvers {
		for _, file := range r.Disagreements[:min(len(r.Disagreements), maxListed)] {
			fmt.Fprintf(&out, "%s disagrees on %s\n", r.Solver, file)
		}
		for _, failure := range r.Errors[:min(len(r.Errors), maxListed)] {
			fmt.Fprintf(&out, "%s failed on %s\n", r.Solver, failure)
		}
	}
	_, err := out.WriteTo(w)
	return err
}

// brief rounds to three digits.
func brief(d time.Duration) string {
	unit := time.Duration(1)
	for d/unit >= 1000 {
		unit *= 10
	}
	return d.Round(unit).String()
}

// WriteJSON writes the report for programs.
func (report *Report) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(report)
}

// WriteBenchstat writes a line for each repetition in Go's benchmark format, for "benchstat -col /solver".
func (report *Report) WriteBenchstat(w io.Writer) error {
	var out bytes.Buffer
	for _, r := range report.Solvers {
		for _, samples := range r.repetitions {
			var times []time.Duration
			var total time.Duration
			for _, s := range samples {
				times, total = append(times, s.took), total+s.took
			}
			slices.Sort(times)
			fmt.Fprintf(&out, "BenchmarkSolve/solver=%s\t%d\t%.1f ns/op\t%d median-ns\t%d p95-ns\t%d p99-ns\n",
				strings.NewReplacer(" ", "_", "/", "_").Replace(r.Solver), len(times), float64(total)/float64(len(times)),
				percentile(times, 50), percentile(times, 95), percentile(times, 99))
		}
	}
	_, err := out.WriteTo(w)
	return err
}

// WriteCactus writes a cactus plot in SVG.
func (report *Report) WriteCactus(w io.Writer) error {
	cactus := plot.Cactus{
		Title:  "Time for each decided query, fastest first",
		XTitle: "queries decided, each within the time on the left",
		Total:  report.Queries,
	}
	for _, r := range report.Solvers {
		cactus.Series = append(cactus.Series, plot.Series{Name: r.Solver, Times: r.decided})
	}
	return cactus.Write(w)
}
