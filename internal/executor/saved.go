package executor

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/colorgo/colorgo/rt"
)

// savedInput is a saved file that has been made ready for a run, as its replay command has it.
type savedInput struct {
	path    string // absolute
	content []byte
	// name is what "@@" becomes. If copied is set it leads to the workspace's input file.
	name   string
	copied bool
	w      *workspace
}

// present reads a saved file, and copies it if the program cannot take it where it is.
func (w *workspace) present(c *Config, path string) (s *savedInput, err error) {
	s = &savedInput{name: path, w: w}
	if s.path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	if s.content, err = os.ReadFile(s.path); err != nil {
		return nil, err
	}
	switch {
	case c.InputPath != "":
		s.name, s.copied = c.InputPath, true
	case w.named && !strings.HasSuffix(path, filepath.Ext(w.inputPath)):
		s.name, s.copied = w.inputPath, true
	case w.dir != "":
		s.name = s.path
	}
	if s.copied {
		return s, restoreFile(w.inputPath, s.content)
	}
	return s, nil
}

// launch returns the launch of the program at path on this input.
func (s *savedInput) launch(c *Config, path string, variables ...string) launch {
	l := launch{env: c.environment(reportSanitizerOptions, variables...), input: s.path}
	if s.copied {
		l.input = s.w.inputPath
	}
	word := s.name
	switch c.delivery() {
	case rt.InputOnStdin:
		l.stdin = s.path
	case rt.InputInArgument:
		text, _, _ := bytes.Cut(s.content, []byte{0})
		word = string(text)
	}
	if l.argv = c.commandLine(word); c.Scratch && strings.Contains(c.Program, "/") {
		l.argv[0] = path
	}
	return l
}

func (s *savedInput) putBack() error { return restoreFile(s.path, s.content) }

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
