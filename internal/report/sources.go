package report

import (
	"os"
	"strings"
	"sync"
)

// largestSource bounds a file that is read to be shown.
const largestSource = 64 << 20

// Sources reads source files, each once. The zero value is ready, also for concurrent use.
type Sources struct {
	mutex sync.Mutex
	files map[string][]string
}

// Lines returns a file's lines without their endings, or nil if it cannot be read.
func (s *Sources) Lines(path string) []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	lines, known := s.files[path]
	if !known {
		if s.files == nil {
			s.files = map[string][]string{}
		}
		lines = readLines(path)
		s.files[path] = lines
	}
	return lines
}

func readLines(path string) []string {
	// A #line directive can name anything, such as a pipe, which must not be opened.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > largestSource {
		return nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	return strings.Split(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n")
}

// Line returns one line without its indentation, or "".
func (s *Sources) Line(path string, number int32) string {
	if lines := s.Lines(path); number >= 1 && int(number) <= len(lines) {
		return strings.TrimSpace(lines[number-1])
	}
	return ""
}

// Around returns a line and [AroundLines] on each side, in the form that JSON keeps, or nil if the file cannot be read.
func (s *Sources) Around(path string, number int32) []string {
	const longest = 200
	if s.Lines(path) == nil {
		return nil
	}
	var around []string
	for n := number - AroundLines; n <= number+AroundLines; n++ {
		line := s.Line(path, n)
		around = append(around, strings.Clone(strings.ToValidUTF8(line[:min(len(line), longest)], "?")))
	}
	return around
}
