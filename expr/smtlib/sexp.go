package smtlib

import (
	"bufio"
	"errors"
	"fmt"
	"io"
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
		s.fail("%s takes %d argument(s), not %d", s.head(), count, len(s.items)-1)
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
		case s.kind == symbol:
			out.WriteString(quote(s.text))
		case s.kind == literal:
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

func quote(name string) string {
	if name == "" || startsLiteral(name[0]) || strings.ContainsFunc(name, func(r rune) bool { return r > '~' || endsAtom(byte(r)) }) {
		return "|" + name + "|"
	}
	return name
}

func startsLiteral(c byte) bool { return c == '#' || c == ':' || '0' <= c && c <= '9' }

func endsAtom(c byte) bool {
	return c <= ' ' || c == '(' || c == ')' || c == ';' || c == '"' || c == '|'
}

// scanner reads one S-expression at a time and never beyond it, as a session needs.
type scanner struct {
	in           *bufio.Reader
	line, column int32
	hints        bool // read what follows ";!" as text, not as a comment
	text         []byte
}

func newScanner(in io.Reader) *scanner { return &scanner{in: bufio.NewReader(in), line: 1} }

// next returns io.EOF when only space is left.
func (r *scanner) next() (*sexp, error) {
	var open []*sexp
	for {
		c, err := r.skipSpace()
		if errors.Is(err, io.EOF) && len(open) > 0 {
			return nil, &Error{int(open[0].line), int(open[0].column), "this bracket is never closed"}
		} else if err != nil {
			return nil, err
		}
		s := &sexp{line: r.line, column: r.column}
		switch {
		case c == '(':
			open = append(open, s)
			continue
		case c == ')' && len(open) == 0:
			return nil, &Error{int(s.line), int(s.column), "this bracket closes nothing"}
		case c == ')':
			s, open = open[len(open)-1], open[:len(open)-1]
		default:
			if err := r.atom(s, c); err != nil {
				return nil, err
			}
		}
		if len(open) == 0 {
			return s, nil
		}
		parent := open[len(open)-1]
		parent.items = append(parent.items, s)
	}
}

func (r *scanner) read() (byte, error) {
	c, err := r.in.ReadByte()
	r.column++
	if c == '\n' {
		r.line, r.column = r.line+1, 0
	}
	return c, err
}

// peek returns zero at the end of the input.
func (r *scanner) peek() byte {
	ahead, err := r.in.Peek(1)
	if err != nil {
		return 0
	}
	return ahead[0]
}

func (r *scanner) skipSpace() (byte, error) {
	for inComment := false; ; {
		c, err := r.read()
		switch {
		case err != nil:
			return 0, err
		case inComment:
			inComment = c != '\n' && c != '\r'
		case c == ';' && r.hints && r.peek() == '!':
			_, _ = r.read()
		case c == ';':
			inComment = true
		case c > ' ':
			return c, nil
		}
	}
}

func (r *scanner) atom(s *sexp, first byte) error {
	r.text = append(r.text[:0], first)
	s.kind = symbol
	if startsLiteral(first) || first == '"' {
		s.kind = literal
	}
	if first != '"' && first != '|' {
		for !endsAtom(r.peek()) {
			c, _ := r.read()
			r.text = append(r.text, c)
		}
		s.text = string(r.text)
		return nil
	}
	for quotes := 1; quotes%2 == 1 || first == '"' && r.peek() == '"'; {
		c, err := r.read()
		if err != nil {
			return &Error{int(s.line), int(s.column), fmt.Sprintf("this %c is never closed", first)}
		}
		r.text = append(r.text, c)
		if c == first {
			quotes++
		}
	}
	s.text = string(r.text)
	if first == '|' {
		s.text = s.text[1 : len(s.text)-1]
	}
	return nil
}
