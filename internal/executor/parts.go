package executor

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/colorgo/colorgo/internal/input"
)

// words returns the program's name and arguments, and the variables that are parts, for an input with these values.
// paths has, by part, what a file's mark becomes.
func (c *Config) words(values []input.Value, paths []string) (argv, variables []string) {
	argv = []string{c.Program}
	for _, word := range c.Parts.Command(c.Args).Present(values) {
		text := word.Spell(func(part int) string {
			if c.Parts.Part(part).IsText() {
				return string(values[part].Content)
			}
			return paths[part]
		})
		if word.Variable {
			variables = append(variables, text)
		} else {
			argv = append(argv, text)
		}
	}
	return argv, variables
}

// commandLine returns the program's name and arguments for an empty input.
func (c *Config) commandLine(paths ...string) []string {
	argv, _ := c.words(c.Parts.Split(nil), paths)
	return argv
}

// wordsVary reports whether the runtime makes arguments or variables for each run.
func (c *Config) wordsVary() bool { return slices.ContainsFunc(c.Parts, input.Part.IsText) }

// The tables of a cg_layout, as rt/c/base/control_format.h describes them.
type (
	layoutHead  struct{ NumParts, NumPieces, WordsSize uint32 }
	declaration struct{ Kind, Name, Room uint32 }
	piece       struct {
		Text         uint32
		Part, OnlyIf int32
		EndsWord     uint32
	}
)

// partKinds is in the order of cg_part_kind.
var partKinds = []input.Kind{input.File, input.Argument, input.Option, input.Variable, input.Message}

// describeParts returns the cg_layout that tells the runtime how to deliver the parts, or nil if there is only one.
func (c *Config) describeParts(paths []string) []byte {
	if len(c.Parts) == 0 {
		return nil
	}
	command := c.Parts.Command(c.Args)
	head, pieces, declarations := layoutHead{NumParts: uint32(len(c.Parts))}, []piece{}, make([]declaration, len(c.Parts))
	for _, word := range command {
		head.NumPieces += uint32(len(word.Pieces))
	}
	var texts []byte
	textsStart := binary.Size(head) + binary.Size(declarations) + int(head.NumPieces)*binary.Size(piece{})
	store := func(text string) uint32 {
		offset := textsStart + len(texts)
		texts = append(append(texts, text...), 0)
		return uint32(offset)
	}
	for _, word := range command {
		for _, p := range word.Pieces {
			if p.Part != input.None && !c.Parts.Part(p.Part).IsText() {
				p = input.Piece{Text: p.Text + paths[p.Part], Part: input.None}
			} else if p.Part != input.None {
				head.WordsSize += input.MaxText
			}
			head.WordsSize += uint32(len(p.Text) + 1)
			pieces = append(pieces, piece{Text: store(p.Text), Part: int32(p.Part), OnlyIf: int32(word.OnlyIf)})
		}
		pieces[len(pieces)-1].EndsWord = 1
	}
	for i, part := range c.Parts {
		name := part.Name
		switch part.Kind {
		case input.File:
			name = paths[i]
		case input.Option:
			name, _, _ = strings.Cut(strings.Fields(name)[0], input.Mark)
		}
		declarations[i] = declaration{Kind: uint32(slices.Index(partKinds, part.Kind)), Name: store(name), Room: uint32(max(part.Room(), 0))}
	}
	var table []byte
	for _, item := range []any{head, declarations, pieces, texts} {
		table, _ = binary.Append(table, binary.NativeEndian, item) // they all have a fixed size
	}
	return table
}
