package smtlib

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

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
	open         []openList
	items        []sexp // of the open lists
}

// openList is a list whose items begin at first.
type openList struct {
	first        int
	line, column int32
}

func newScanner(in io.Reader) *scanner { return &scanner{in: bufio.NewReader(in), line: 1} }

// decode reads a script in the encoding that its byte-order mark names, if it has one.
func decode(in io.Reader) io.Reader {
	return transform.NewReader(in, unicode.BOMOverride(transform.Nop))
}

// next returns io.EOF when only space is left.
func (r *scanner) next() (*sexp, error) {
	r.open, r.items = r.open[:0], r.items[:0]
	for {
		c, err := r.skipSpace()
		if errors.Is(err, io.EOF) && len(r.open) > 0 {
			return nil, &Error{int(r.open[0].line), int(r.open[0].column), "this bracket is never closed"}
		} else if err != nil {
			return nil, err
		}
		s := sexp{line: r.line, column: r.column}
		switch {
		case c == '(':
			r.open = append(r.open, openList{len(r.items), r.line, r.column})
			continue
		case c == ')' && len(r.open) == 0:
			return nil, &Error{int(s.line), int(s.column), "this bracket closes nothing"}
		case c == ')':
			s = r.closeList()
		default:
			if err := r.atom(&s, c); err != nil {
				return nil, err
			}
		}
		if len(r.open) == 0 {
			return new(s), nil
		}
		r.items = append(r.items, s)
	}
}

// closeList allocates a list's items together, since allocation is most of the cost of reading.
func (r *scanner) closeList() sexp {
	l := r.open[len(r.open)-1]
	items := slices.Clone(r.items[l.first:])
	clear(r.items[l.first:])
	r.open, r.items = r.open[:len(r.open)-1], r.items[:l.first]
	s := sexp{items: make([]*sexp, len(items)), line: l.line, column: l.column}
	for i := range items {
		s.items[i] = &items[i]
	}
	return s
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
			ahead, _ := r.in.Peek(r.in.Buffered())
			if end := slices.IndexFunc(ahead, endsAtom); end >= 0 {
				ahead = ahead[:end]
			}
			r.text, r.column = append(r.text, ahead...), r.column+int32(len(ahead))
			_, _ = r.in.Discard(len(ahead))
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
		s.text, s.quoted = s.text[1:len(s.text)-1], true
	}
	return nil
}
