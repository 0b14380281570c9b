package solvers

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/colorgo/colorgo/expr/smtlib"
)

// Dump returns a solver that writes each query to dir as SMT-LIB and then asks s. Files are called
// WRITER-RUN-QUERY.smt2, so that they sort in the order of asking. A run is one generation of a pool.
// Any number of solvers and processes may share the folder: each takes the first free writer number.
func Dump(s Solver, dir string) (Solver, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, fmt.Errorf("dump queries: %w", err)
	}
	return &dumper{solver: s, dir: dir}, nil
}

type dumper struct {
	solver             Solver
	dir                string
	version            poolVersion
	writer, run, query int
}

func (d *dumper) Close() error { return Close(d.solver) }

func (d *dumper) Solve(ctx context.Context, q Query) (Answer, error) {
	if err := validate(&q); err != nil {
		return Answer{}, err
	}
	if err := d.write(q); err != nil {
		return Answer{}, fmt.Errorf("dump queries: %w", err)
	}
	return d.solver.Solve(ctx, q)
}

func (d *dumper) write(q Query) error {
	if d.version.update(q.Pool) {
		d.run++
	}
	d.query++
	for {
		name := filepath.Join(d.dir, fmt.Sprintf("%03d-%07d-%08d.smt2", d.writer, d.run, d.query))
		file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if errors.Is(err, fs.ErrExist) && d.query == 1 {
			d.writer++ // creating its first file is what claims a number
			continue
		} else if err != nil {
			return err
		}
		err = smtlib.WriteQuery(file, smtlib.Query{Pool: q.Pool, Assertions: q.Conditions(), Current: q.Current})
		return errors.Join(err, file.Close())
	}
}
