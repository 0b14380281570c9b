package report

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/colorgo/colorgo/internal/search"
)

// WriteText tells a report as it is shown when a search ends. dir is the output folder.
func (r *Report) WriteText(w io.Writer, dir string) {
	for i := range r.Targets {
		t := &r.Targets[i]
		fmt.Fprintf(w, "%s: %s\n", t.Target, strings.ReplaceAll(string(t.Status), "-", " "))
		switch {
		case t.Found():
			input := filepath.Join(dir, t.Input)
			fmt.Fprintf(w, "  input:  %s\n  replay: %s\n", input, ReplayCommand(r.Command, input))
		case t.Status == search.Unreachable:
			fmt.Fprintln(w, "  No path of calls and branches leads there from the program's start.")
			continue
		case t.Blocked != nil && len(t.Blocked.Stack) > 0:
			at := t.Blocked.Stack[0]
			fmt.Fprintf(w, "  blocked at %s:%d (%s) %s\n", filepath.Base(at.File), at.Line, t.Blocked.Cause, t.Blocked.Condition)
		}
		spent := time.Duration(t.Seconds * float64(time.Second)).Round(10 * time.Microsecond)
		fmt.Fprintf(w, "  spent:  %v, %d executions, %d queries\n", spent, t.Executions, t.Queries)
	}
}

// ReplayCommand is a shell command that runs the program on a saved input.
func ReplayCommand(command []string, input string) string {
	words, redirect := make([]string, len(command)), " < "+shellQuote(input)
	for i, word := range command {
		if i > 0 && strings.Contains(word, "@@") {
			word, redirect = strings.ReplaceAll(word, "@@", input), ""
		}
		words[i] = shellQuote(word)
	}
	return strings.Join(words, " ") + redirect
}

func shellQuote(word string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%"
	if word != "" && strings.Trim(word, plain) == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
