package smtlib

import (
	"fmt"
	"strings"
)

// Error is a fault in the text, with its place. Lines and columns count from 1.
type Error struct {
	Line, Column int
	Message      string
}

func (e *Error) Error() string {
	return fmt.Sprintf("line %d column %d: %s", e.Line, e.Column, e.Message)
}

type kind uint8

const (
	list kind = iota
	symbol
	literal // a numeral, #x or #b constant, keyword or string
)

// sexp is an atom or a list.
type sexp struct {
	text         string // a quoted symbol is without its bars
	items        []*sexp
	line, column int32
	kind         kind
	quoted       bool // the symbol was written between bars
}

// fail abandons the current command. [catch] turns that into an error, which
// spares each step of the elaboration an error result.
func (s *sexp) fail(format string, args ...any) {
	panic(&Error{int(s.line), int(s.column), fmt.Sprintf(format, args...)})
}

func catch(f func()) (err error) {
	defer func() {
		if r := recover(); r != nil {
			fault, ok := r.(*Error)
			if !ok {
				panic(r)
			}
			err = fault
		}
	}()
	f()
	return nil
}

// head returns the symbol that a list starts with, or "".
func (s *sexp) head() string {
	if len(s.items) == 0 || s.items[0].kind != symbol {
		return ""
	}
	return s.items[0].text
}

// reservedHead is head for the words of the syntax, such as let. Between bars they are ordinary symbols.
func (s *sexp) reservedHead() string {
	if len(s.items) == 0 || s.items[0].quoted {
		return ""
	}
	return s.head()
}

func (s *sexp) name() string {
	if s.kind != symbol {
		s.fail("expected a name")
	}
	return s.text
}

func (s *sexp) list() []*sexp {
	if s.kind != list {
		s.fail("expected a list")
	}
	return s.items
}

// arguments returns what follows the head of a list, which must be count items.
func (s *sexp) arguments(count int) []*sexp {
	if len(s.items) != count+1 {
		s.fail("%.60v takes %d argument(s), not %d", s.items[0], count, len(s.items)-1)
	}
	return s.items[1:]
}

// pair returns the parts of "(name value)".
func (s *sexp) pair() (string, *sexp) {
	if len(s.items) != 2 {
		s.fail("expected a name and one item in brackets")
	}
	return s.items[0].name(), s.items[1]
}

func (s *sexp) String() string {
	var out strings.Builder
	pending := []*sexp{s} // nil closes a list
	for afterOpen := true; len(pending) > 0; {
		s, pending = pending[len(pending)-1], pending[:len(pending)-1]
		if s != nil && !afterOpen {
			out.WriteByte(' ')
		}
		afterOpen = s != nil && s.kind == list
		switch {
		case s == nil:
			out.WriteByte(')')
		case s.kind == symbol && (s.quoted || strings.ContainsFunc(s.text, needsBars)):
			out.WriteString("|" + s.text + "|")
		case s.kind != list:
			out.WriteString(s.text)
		default:
			out.WriteByte('(')
			pending = append(pending, nil)
			for i := range s.items {
				pending = append(pending, s.items[len(s.items)-1-i])
			}
		}
	}
	return out.String()
}

// needsBars reports whether a simple symbol may not hold r. Such symbols are read all the same.
func needsBars(r rune) bool { return r > '~' || strings.ContainsRune("#',:[\\]`{}", r) }
