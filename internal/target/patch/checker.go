package patch

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/colorgo/colorgo/internal/campaign/behaviour"
	"github.com/colorgo/colorgo/internal/campaign/output"
	"github.com/colorgo/colorgo/internal/executor"
)

const (
	// mostWaiting bounds the inputs that wait to be compared, and lastChecks the time for those that the search leaves.
	mostWaiting = 4096
	lastChecks  = 2 * time.Second
	// afterFinding lets a search go on a little, since a crash often lies just behind a difference.
	afterFinding = 2 * time.Second
)

// FailOn says which findings fail a patch.
type FailOn struct{ Crash, Difference bool }

// Checker runs the inputs that pass a change on both versions, beside the search.
type Checker struct {
	config executor.Config
	// old is "" if there is no old version.
	old    string
	failOn FailOn

	// Inputs that crash go first, since one may settle the question.
	waiting, crashing chan []byte
	enough            chan struct{}
	once              sync.Once
	stopped           atomic.Bool
	done              chan error
	// differing has the shortest input for each way in which the versions differ.
	differing map[string]Differing
}

// Differing is an input on which the versions differ.
type Differing struct {
	input      []byte
	comparison *behaviour.Comparison
}

// StartChecker returns a checker that works until Stop.
func StartChecker(config executor.Config, old string, failOn FailOn) *Checker {
	c := &Checker{
		config: config, old: old, failOn: failOn, differing: map[string]Differing{},
		waiting: make(chan []byte, mostWaiting), crashing: make(chan []byte, mostWaiting),
		enough: make(chan struct{}), done: make(chan error, 1),
	}
	go func() { c.done <- c.work() }()
	return c
}

// Enough is closed soon after a finding that settles the question.
func (c *Checker) Enough() <-chan struct{} { return c.enough }

// Offer never waits.
func (c *Checker) Offer(input []byte, crashes bool) {
	if crashes && c.failOn.Crash {
		c.settle()
	}
	queue := c.waiting
	if crashes {
		queue = c.crashing
	}
	if c.old != "" {
		select {
		case queue <- slices.Clone(input):
		default:
		}
	}
}

func (c *Checker) settle() {
	c.once.Do(func() { time.AfterFunc(afterFinding, func() { close(c.enough) }) })
}

// Stop returns the inputs on which the versions differ. Nothing may be offered after it.
func (c *Checker) Stop() (differing []Differing, err error) {
	close(c.waiting)
	defer time.AfterFunc(lastChecks, func() { c.stopped.Store(true) }).Stop()
	err = <-c.done
	for _, difference := range slices.Sorted(maps.Keys(c.differing)) {
		differing = append(differing, c.differing[difference])
	}
	return differing, err
}

func (c *Checker) next() (input []byte, ok bool) {
	if len(c.crashing) > 0 {
		return <-c.crashing, true
	}
	select {
	case input, ok = <-c.crashing:
	case input, ok = <-c.waiting:
	}
	return input, ok
}

func (c *Checker) work() error {
	for input, ok := c.next(); ok && !c.stopped.Load(); input, ok = c.next() {
		result, err := c.compare(input)
		if err != nil {
			return err
		} else if result.Difference == "" {
			continue
		}
		if best, known := c.differing[result.Difference]; !known || len(input) < len(best.input) {
			c.differing[result.Difference] = Differing{input, &result}
		}
		if c.failOn.Difference || result.New.Outcome == executor.Crashed {
			c.settle()
		}
	}
	return nil
}

func (c *Checker) compare(input []byte) (behaviour.Comparison, error) {
	dir, err := os.MkdirTemp("", "colorgo-patch-")
	if err != nil {
		return behaviour.Comparison{}, err
	}
	defer os.RemoveAll(dir)
	names, err := output.WritePatchInputs(dir, [][]byte{input}, c.config.Format())
	if err != nil {
		return behaviour.Comparison{}, err
	}
	return behaviour.Compare(c.config, c.old, filepath.Join(dir, names[0]))
}
