package seeds

import (
	"bytes"
	"io/fs"
	"os"
	"slices"

	"github.com/colorgo/colorgo/internal/input"
)

// badParts says what is wrong in a folder that was taken for one input. It does not unwrap, so that it keeps the file's name.
type badParts struct{ error }

func (s *Set) isInput(entries []fs.DirEntry) bool {
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return s.Format.Holds(names)
}

func (s *Set) addParts(dir string) error {
	flat, err := s.Format.Read(os.DirFS(dir), true)
	if err != nil {
		return badParts{err}
	}
	if err := s.fits(int64(len(flat))); err != nil {
		return err
	}
	s.Add(dir, flat)
	return nil
}

// Adopt returns the inputs to make of a plain file's content: one that has it as the main part, and if there are
// other files or messages, those that have it there. A flat form, as shards trade them, stays as it is.
func (s *Set) Adopt(content []byte) [][]byte {
	layout := s.Format.Layout
	if layout.Whole(content) {
		return [][]byte{content}
	}
	alone := layout.Of(content)
	if layout.Has(input.Message) && !bytes.Contains(content, []byte(input.Separator)) {
		return append(conversations(layout, content), alone)
	}
	if !layout.Has(input.File) || bytes.Contains(content, []byte(input.Separator)) {
		return [][]byte{alone}
	}
	values := layout.Split(alone)
	for i, part := range layout {
		if part.Kind == input.File {
			values[i].Content = content
		}
	}
	if everywhere := layout.Join(values); len(everywhere) <= s.maxLength {
		return [][]byte{alone, everywhere}
	}
	return [][]byte{alone}
}

// conversations sends content whole and, if it has a few lines, line by line.
func conversations(layout input.Layout, content []byte) [][]byte {
	of := func(messages [][]byte) []byte { return layout.Join(layout.WithMessages(layout.Split(nil), messages)) }
	inputs := [][]byte{of(slices.Collect(slices.Chunk(content, input.MaxText)))}
	if lines := slices.Collect(bytes.Lines(content)); len(lines) > 1 && len(lines) <= input.MaxMessages {
		inputs = append(inputs, of(lines))
	}
	return inputs
}
