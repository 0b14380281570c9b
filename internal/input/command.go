package input

import (
	"fmt"
	"slices"
	"strings"
)

// Mark stands for the main part in an argument, and for its own text in an option.
const Mark = "@@"

// None stands where there is no part.
const None = -1

// Piece is constant text, followed by a part's text or path unless Part is None.
type Piece struct {
	Text string
	Part int
}

// Word is an argument, or an entry of the environment.
type Word struct {
	Pieces []Piece
	// OnlyIf is the part that must be present for the word to be, or None.
	OnlyIf   int
	Variable bool
}

// Command lists the words that a program may get beside its name: variables, then options, then arguments.
type Command []Word

// Command finds the marks in a program's arguments.
func (l Layout) Command(args []string) Command {
	var c Command
	for i, p := range l {
		if p.Kind == Variable {
			c = append(c, Word{Pieces: []Piece{{Text: p.Name + "=", Part: i}}, OnlyIf: i, Variable: true})
		}
	}
	for i, p := range l {
		if p.Kind == Option {
			for text := range strings.FieldsSeq(p.Name) {
				c = append(c, Word{Pieces: l.pieces(text, i), OnlyIf: i})
			}
		}
	}
	for _, arg := range args {
		c = append(c, Word{Pieces: l.pieces(arg, l.Main()), OnlyIf: None})
	}
	return c
}

// pieces cuts text after each mark. own is the part that "@@" stands for.
func (l Layout) pieces(text string, own int) (pieces []Piece) {
	start := 0
	for at := 0; at < len(text); at++ {
		name, isMark := markAt(text[at:])
		part := own
		if name != "" {
			part = slices.IndexFunc(l, func(p Part) bool { return p.isMarked() && p.Name == name })
		}
		if isMark && part != None {
			pieces = append(pieces, Piece{Text: text[start:at], Part: part})
			start = at + len(Mark) + len(name)
			at = start - 1
		}
	}
	if start < len(text) || len(pieces) == 0 {
		pieces = append(pieces, Piece{Text: text[start:], Part: None})
	}
	return pieces
}

// markAt reports whether text begins with "@@" or "@NAME@".
func markAt(text string) (name string, ok bool) {
	rest, ok := strings.CutPrefix(text, "@")
	length := nameLength(rest)
	return rest[:length], ok && strings.HasPrefix(rest[length:], "@")
}

// Uses counts the marks that stand for a part.
func (c Command) Uses(part int) (count int) {
	for _, word := range c {
		for _, piece := range word.Pieces {
			if piece.Part == part {
				count++
			}
		}
	}
	return count
}

// Undeclared returns the first NAME of an "@NAME@" that stands for no part, or "". One that
// follows a letter or a digit, as in an address, is taken for text.
func (c Command) Undeclared() string {
	for _, word := range c {
		for _, piece := range word.Pieces {
			for at, text := range piece.Text {
				inWord := at > 0 && (isLetter(piece.Text[at-1]) || isDigit(piece.Text[at-1]))
				if name, isMark := markAt(piece.Text[at:]); text == '@' && isMark && !inWord {
					return name
				}
			}
		}
	}
	return ""
}

// CheckCommand refuses arguments whose marks and parts do not match.
func (l Layout) CheckCommand(args []string) error {
	c := l.Command(args)
	if name := c.Undeclared(); name != "" {
		return fmt.Errorf("@%s@ is not declared; add --file %[1]s or --argument %[1]s", name)
	}
	for i, p := range l {
		if p.isMarked() && c.Uses(i) == 0 {
			return fmt.Errorf("%v: the program's arguments have no @%s@", p, p.Name)
		}
	}
	return nil
}

// Present returns the words that an input with these values gives the program.
func (c Command) Present(values []Value) Command {
	return slices.DeleteFunc(slices.Clone(c), func(w Word) bool { return w.OnlyIf != None && values[w.OnlyIf].Absent })
}

// Spell returns the word, with what spell says for each part in it.
func (w Word) Spell(spell func(part int) string) string {
	var text strings.Builder
	for _, piece := range w.Pieces {
		if text.WriteString(piece.Text); piece.Part != None {
			text.WriteString(spell(piece.Part))
		}
	}
	return text.String()
}
