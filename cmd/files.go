package cmd

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/spf13/cobra"
)

// maxTextSize bounds a crash report, a diff, a list, a dictionary or a SARIF log.
const maxTextSize = 256 << 20

// parseFile reads a file, or stdin for "-", and names it in any error.
func parseFile[T any](command *cobra.Command, path string, parse func([]byte) (T, error)) (parsed T, err error) {
	source := command.InOrStdin()
	if path == "-" {
		path = "stdin"
	} else {
		file, err := os.Open(path)
		if err != nil {
			return parsed, err
		}
		defer file.Close()
		source = file
	}
	data, err := io.ReadAll(io.LimitReader(source, maxTextSize+1))
	if err != nil {
		return parsed, err
	}
	if len(data) > maxTextSize {
		return parsed, fmt.Errorf("%s: it is longer than %d MiB, the most that colorgo reads; cut it down to the part that matters", path, maxTextSize>>20)
	}
	if parsed, err = parse(data); err != nil {
		return parsed, fmt.Errorf("%s: %w", path, err)
	}
	return parsed, nil
}

// findProgram returns the path of a flag's program, which may be in the current folder.
func findProgram(flag, name string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil && !strings.Contains(name, "/") {
		path, err = exec.LookPath("./" + name)
	}
	if err != nil {
		return "", fmt.Errorf("%s %s: %w", flag, name, errors.Unwrap(err))
	}
	return path, nil
}
