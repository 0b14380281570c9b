package executor

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/colorgo/colorgo/internal/input"
	"github.com/colorgo/colorgo/rt"
)

// savedInput is a saved input that has been made ready for a run, as its replay command has it.
type savedInput struct {
	flat   []byte
	values []input.Value
	// paths has, by part, the absolute path of each file, and names what its mark becomes.
	paths, names []string
	// copied means that the main part's name leads to the workspace's input file.
	copied bool
	// folder is the absolute path of an input of several parts.
	folder string
	w      *workspace
}

// present reads a saved input, and copies its main part if the program cannot take that where it is.
func (w *workspace) present(c *Config, path string) (s *savedInput, err error) {
	format, main := c.Format(), c.Parts.Main()
	s = &savedInput{paths: make([]string, main+1), names: make([]string, main+1), w: w}
	if s.flat, err = format.Load(path); err != nil {
		return nil, err
	}
	if s.folder, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	s.values = format.Split(s.flat)
	for part := range s.values {
		if format.Part(part).Kind != input.File {
			continue
		}
		s.names[part] = format.Path(path, part)
		if s.paths[part], err = filepath.Abs(s.names[part]); err != nil {
			return nil, err
		}
		if w.dir != "" {
			s.names[part] = s.paths[part]
		}
	}
	switch {
	case c.InputPath != "":
		s.names[main], s.copied = c.InputPath, true
	case w.named && !strings.HasSuffix(s.paths[main], filepath.Ext(w.inputPath)):
		s.names[main], s.copied = w.inputPath, true
	}
	if s.copied {
		return s, restoreFile(w.inputPath, s.values[main].Content)
	}
	return s, nil
}

// launch returns the launch of the program at path on this input.
func (s *savedInput) launch(c *Config, path string, variables ...string) launch {
	l, names, main := launch{inputs: slices.Clone(s.paths)}, slices.Clone(s.names), c.Parts.Main()
	if s.copied {
		l.inputs[main] = s.w.inputPath
	}
	switch c.delivery() {
	case rt.InputOnStdin:
		l.stdin = s.paths[main]
	case rt.InputInArgument:
		text, _, _ := bytes.Cut(s.flat, []byte{0})
		names[main] = string(text)
	}
	argv, own := c.words(s.values, names)
	if c.Parts.Has(input.Message) {
		own = append(own, input.MessagesVariable+"="+s.folder)
	}
	l.argv, l.env = argv, c.environment(reportSanitizerOptions, append(own, variables...)...)
	if c.Scratch && strings.Contains(c.Program, "/") {
		l.argv[0] = path
	}
	return l
}

func (s *savedInput) putBack() (err error) {
	for part, path := range s.paths {
		if path != "" {
			err = errors.Join(err, restoreFile(path, s.values[part].Content))
		}
	}
	return err
}

func restoreFile(path string, content []byte) error {
	if now, err := os.ReadFile(path); err == nil && bytes.Equal(now, content) {
		return nil
	}
	os.Remove(path)
	if err := os.WriteFile(path, content, 0o644); err != nil {
		return fmt.Errorf("the program changed its input, which could not be put back: %w", err)
	}
	return nil
}
