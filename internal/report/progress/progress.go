package progress

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/colorgo/colorgo/internal/report"
)

// Status is a search at one moment.
type Status struct {
	Reached, Targets int
	// Closest is a place in the source, or "".
	Closest             string
	Executions, Queries int64
	Elapsed             time.Duration
	// Left is negative if there is no deadline.
	Left time.Duration
	// InputUnread means that no run has been seen to read its input.
	InputUnread bool
}

// Display writes statuses. One goroutine owns it.
type Display struct {
	Out io.Writer
	// Width gives the columns of the terminal. It is nil if Out is not one.
	Width  func() int
	Colour bool

	last  Status
	drawn bool
}

const (
	redrawEvery = 250 * time.Millisecond
	// Plain lines come at intervals that double between these bounds.
	firstLine, rarestLine = 2 * time.Second, time.Minute
)

// Follow shows what poll returns until stop is called.
func (d *Display) Follow(poll func() Status) (stop func()) {
	done := make(chan struct{})
	var group sync.WaitGroup
	group.Go(func() {
		for {
			select {
			case <-done:
				d.erase()
				return
			case <-time.After(d.pause()):
				d.show(poll())
			}
		}
	})
	return sync.OnceFunc(func() {
		close(done)
		group.Wait()
	})
}

func (d *Display) pause() time.Duration {
	if d.Width != nil {
		return redrawEvery
	}
	return min(max(d.last.Elapsed, firstLine), rarestLine)
}

const eraseLine = "\r\x1b[K"

func (d *Display) show(s Status) {
	parts := d.parts(s)
	d.last = s
	if d.Width == nil {
		fmt.Fprintf(d.Out, "colorgo: %v: %s\n", s.Elapsed.Round(time.Second), strings.Join(parts, ", "))
		return
	}
	line := report.Clip(strings.Join(parts, " · "), d.Width()-1) // a line that wraps cannot be erased
	if rest, whole := strings.CutPrefix(line, parts[0]); whole && d.Colour {
		line = "\x1b[1;36m" + parts[0] + "\x1b[0m" + rest
	}
	fmt.Fprint(d.Out, eraseLine+line)
	d.drawn = true
}

func (d *Display) erase() {
	if d.drawn {
		fmt.Fprint(d.Out, eraseLine)
	}
}

func (d *Display) parts(s Status) []string {
	parts := []string{fmt.Sprintf("%d/%d reached", s.Reached, s.Targets)}
	if s.InputUnread {
		parts = append(parts, "input not read so far (is @@ missing?)")
	}
	if s.Closest != "" {
		parts = append(parts, "closest "+report.Plain(s.Closest))
	}
	interval := max(s.Elapsed-d.last.Elapsed, time.Millisecond)
	rate := float64(s.Executions-d.last.Executions) / interval.Seconds()
	parts = append(parts, rounded(rate)+" exec/s", report.Count(s.Queries, "query", "queries"))
	if s.Left < 0 {
		return append(parts, "no time limit")
	}
	return append(parts, fmt.Sprintf("%v left", s.Left.Round(time.Second)))
}

func rounded(rate float64) string {
	switch {
	case rate >= 1e6:
		return fmt.Sprintf("%.1fM", rate/1e6)
	case rate >= 1e4:
		return fmt.Sprintf("%.0fk", rate/1e3)
	}
	return fmt.Sprintf("%.0f", rate)
}
