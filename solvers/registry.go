package solvers

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
)

// Factory makes a back end. Its argument is what follows the first colon of the spec, or "".
type Factory func(argument string) (Solver, error)

// Backend is an entry of the registry.
type Backend struct {
	Name    string
	Summary string // one line for help texts
	factory Factory
}

var registered struct {
	sync.Mutex
	backends []Backend
}

func builtIn() []Backend {
	return []Backend{
		{"auto", "all the layers; auto:-cache:-search switches some off", newAuto},
		{"gini", "bit-blasting and the gini SAT solver alone", withoutArgument(newGini)},
		{"z3", "Z3 in this process, with push and pop", withoutArgument(newZ3)},
		{"smtlib", "smtlib:COMMAND, an SMT-LIB solver as a long-lived process", newProcess},
		{"cvc5", "short for smtlib:cvc5 --incremental", alias(newProcess, "cvc5 --incremental")},
		{"dimacs", "dimacs:COMMAND, bit-blasting and a SAT solver that reads DIMACS on stdin", newDimacs},
		{"cadical", "short for dimacs:cadical", alias(newDimacs, "cadical")},
		{"layers", "layers:SPEC, the word-level layers in front of any back end", newLayers},
		{"race", "race:SPEC+SPEC..., the first answer of several", newRace},
		{"check", "check:SPEC+SPEC..., an error if they disagree", newCrossCheck},
	}
}

// Backends lists the registry: the built-in back ends, and then the others in the order of registration.
func Backends() []Backend {
	registered.Lock()
	defer registered.Unlock()
	return append(builtIn(), registered.backends...)
}

// Register adds a back end that [New], and so every --solver flag, can choose. It panics if the
// name is taken or cannot be written in a spec. A back end that holds processes should be an [io.Closer].
func Register(name, summary string, factory Factory) {
	registered.Lock()
	defer registered.Unlock()
	taken := slices.ContainsFunc(append(builtIn(), registered.backends...), func(b Backend) bool { return b.Name == name })
	if taken || name == "" || strings.ContainsAny(name, ":+, ") {
		panic(fmt.Sprintf("solvers: cannot register the name %q", name))
	}
	registered.backends = append(registered.backends, Backend{name, summary, factory})
}

// New returns the solver that spec describes: NAME or NAME:ARGUMENT, where "" means "auto".
// Whatever the back end, its models are checked and its panics become errors.
func New(spec string) (Solver, error) {
	name, argument, _ := strings.Cut(spec, ":")
	if spec == "" {
		name = "auto"
	}
	var names []string
	for _, b := range Backends() {
		if names = append(names, b.Name); b.Name != name {
			continue
		}
		s, err := b.factory(argument)
		if err != nil {
			return nil, fmt.Errorf("solver %s: %w", name, err)
		}
		return newGuard(cmp.Or(spec, name), s), nil
	}
	return nil, fmt.Errorf("unknown solver %q: choose from %s", name, strings.Join(names, ", "))
}

// Close ends any processes and goroutines that s started.
func Close(s Solver) error {
	if c, ok := s.(io.Closer); ok {
		return c.Close()
	}
	return nil
}

func closeAll(all []Solver) (err error) {
	for _, s := range all {
		err = errors.Join(err, Close(s))
	}
	return err
}

// newSeveral makes the solvers of "SPEC+SPEC...".
func newSeveral(specs string) ([]Solver, error) {
	parts := strings.Split(specs, "+")
	if len(parts) < 2 || slices.Contains(parts, "") {
		return nil, errors.New("name two or more solvers, as in gini+z3")
	}
	var all []Solver
	for _, spec := range parts {
		s, err := New(spec)
		if err != nil {
			return nil, errors.Join(err, closeAll(all))
		}
		all = append(all, s)
	}
	return all, nil
}

func withoutArgument(construct func() (Solver, error)) Factory {
	return func(argument string) (Solver, error) {
		if argument != "" {
			return nil, fmt.Errorf("takes no argument, but got %q", argument)
		}
		return construct()
	}
}

func alias(factory Factory, argument string) Factory {
	return withoutArgument(func() (Solver, error) { return factory(argument) })
}
