package input

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Kind says how a part gets into the program. It is spelled like the flag that declares one.
type Kind string

// The kinds.
const (
	File     Kind = "file"
	Argument Kind = "argument"
	Option   Kind = "option"
	Variable Kind = "env"
	// Message is the kind of each of the parts that --socket declares.
	Message Kind = "message"
)

// Limits, which rt/c/base/control_format.h has too.
const (
	// MaxParts and MaxFiles count the main part.
	MaxParts = 128
	MaxFiles = 8
	// MaxText is half of the longest argument that the kernel passes.
	MaxText = 64 << 10
	// MaxMessages is the number of parts that --socket declares.
	MaxMessages = 16
)

// MainName is what the main part is called.
const MainName = "input"

// Part is one way in which input gets into a program.
type Part struct {
	Kind Kind `json:"kind"`
	// Name is, for an option, its text, with "@@" where the search may put any.
	Name string `json:"name"`
}

func (p Part) String() string {
	if p.Kind == Message {
		return "--socket"
	}
	return "--" + string(p.Kind) + " " + p.Name
}

// Label is what an explanation calls the part.
func (p Part) Label() string {
	switch p.Kind {
	case Variable:
		return "$" + p.Name
	case Message:
		return p.fileName()
	}
	return p.Name
}

// Optional reports whether the part may be absent, and so has a switch.
func (p Part) Optional() bool { return p.Kind == Option || p.Kind == Variable || p.Kind == Message }

// IsText reports whether the part reaches the program as a C string.
func (p Part) IsText() bool { return p.Kind != File && p.Kind != Message }

// Room returns the most bytes that the part's content may have, or -1 for any number.
func (p Part) Room() int {
	switch {
	case p.Kind == File:
		return -1
	case p.Kind == Option && !strings.Contains(p.Name, Mark):
		return 0
	}
	return MaxText
}

// Layout lists an input's parts but the main one, whose index is the layout's length.
type Layout []Part

// Main returns the index of the main part.
func (l Layout) Main() int { return len(l) }

// Part returns any part, the main one too.
func (l Layout) Part(index int) Part {
	if index == l.Main() {
		return Part{Kind: File, Name: MainName}
	}
	return l[index]
}

// Has reports whether there is a part of a kind, beside the main one.
func (l Layout) Has(kind Kind) bool {
	return slices.ContainsFunc(l, func(p Part) bool { return p.Kind == kind })
}

// Check refuses parts that cannot be delivered, stored or told apart.
func (l Layout) Check() error {
	files := 1
	for i, p := range l {
		if err := p.check(); err != nil {
			return fmt.Errorf("%v: %w", p, err)
		}
		if slices.ContainsFunc(l[:i], func(q Part) bool { return q == p || q.isMarked() && p.isMarked() && q.Name == p.Name }) {
			return fmt.Errorf("%v: that is declared twice", p)
		}
		if p.Kind == File {
			files++
		}
	}
	switch {
	case len(l) >= MaxParts:
		return fmt.Errorf("there can be %d options, variables, arguments and files in all", MaxParts-1)
	case files > MaxFiles:
		return fmt.Errorf("--file can be given %d times", MaxFiles-1)
	}
	return nil
}

// UnmarshalJSON checks what it reads, since names from a stored folder end up in paths and in shell commands.
func (l *Layout) UnmarshalJSON(text []byte) error {
	if err := json.Unmarshal(text, (*[]Part)(l)); err != nil {
		return err
	}
	return l.Check()
}

// isMarked reports whether "@NAME@" stands for the part.
func (p Part) isMarked() bool { return p.Kind == File || p.Kind == Argument }
