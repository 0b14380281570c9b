package solverbench

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/expr/smtlib"
	"github.com/colorgo/colorgo/internal/word"
	"github.com/colorgo/colorgo/solvers"
)

// Corpus is a list of queries.
type Corpus struct {
	runs  []*run
	files []string // of all queries, in order
}

// run is the queries that share a pool.
type run struct {
	name    string
	pool    *expr.Pool
	queries []solvers.Query
	known   map[uint32]bool // the variables that the last query's Current has a value for
}

// dumpName matches the names that solvers.Dump gives, and captures up to the run.
var dumpName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(.*\d{3}-\d{7})-\d{8}\.smt2$`) })

// Load reads the .smt2 files in and below dir, in the order of their names.
// With distinct, it leaves out each query that has the structure of an earlier one.
func Load(dir string, distinct bool) (*Corpus, error) {
	c := new(Corpus)
	var seen map[uint64]bool
	if distinct {
		seen = make(map[uint64]bool)
	}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.EqualFold(filepath.Ext(path), ".smt2") {
			return err
		}
		if err := c.read(path, seen); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		return nil
	})
	if err == nil && len(c.files) == 0 {
		err = fmt.Errorf("there are no .smt2 files in %s; a search writes them with --dump-queries", dir)
	}
	return c, err
}

func (c *Corpus) read(path string, seen map[uint64]bool) error {
	name := dumpName().ReplaceAllString(path, "$1")
	if len(c.runs) == 0 || c.runs[len(c.runs)-1].name != name {
		c.runs = append(c.runs, &run{name: name, pool: expr.NewPool()})
	}
	r := c.runs[len(c.runs)-1]
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	parsed, err := smtlib.ReadQueryTimed(file, r.pool, 0)
	if err != nil {
		return err
	}
	q := solvers.Query{Pool: r.pool, Goal: r.pool.Bool(true), Current: parsed.Current}
	if last := len(parsed.Assertions) - 1; last >= 0 {
		q.Path, q.Goal = parsed.Assertions[:last], parsed.Assertions[last]
	}
	if hash := structure(q); seen[hash] {
		return nil
	} else if seen != nil {
		seen[hash] = true
	}
	r.add(q)
	c.files = append(c.files, path)
	return nil
}

func structure(q solvers.Query) (hash uint64) {
	for _, condition := range q.Conditions() {
		hash += word.Mix(0, q.Pool.Hash(condition))
	}
	return hash
}

// add lets q share the previous query's assignment if they agree, since a file holds only its own variables.
func (r *run) add(q solvers.Query) {
	vars, shared := q.Vars(), len(r.queries) > 0
	for _, v := range vars {
		id := r.pool.VarID(v)
		if shared && r.known[id] && r.queries[len(r.queries)-1].Current.GetBig(id).Cmp(q.Current.GetBig(id)) != 0 {
			shared = false
		}
	}
	own := q.Current
	if shared {
		q.Current = r.queries[len(r.queries)-1].Current
	} else {
		r.known = make(map[uint32]bool)
	}
	for _, v := range vars {
		id := r.pool.VarID(v)
		q.Current.Apply(expr.BigChange(id, own.GetBig(id)))
		r.known[id] = true
	}
	r.queries = append(r.queries, q)
}

// copyInto resets pool and returns the run's queries in it.
func (r *run) copyInto(pool *expr.Pool) []solvers.Query {
	var roots []expr.Node
	for _, q := range r.queries {
		roots = append(roots, q.Conditions()...)
	}
	pool.Reset()
	roots = pool.Import(r.pool, roots...)
	copies := make([]solvers.Query, len(r.queries))
	for i, q := range r.queries {
		length := len(q.Path)
		copies[i] = solvers.Query{Pool: pool, Path: roots[:length:length], Goal: roots[length], Current: q.Current}
		roots = roots[length+1:]
	}
	return copies
}
