package report

import (
	"fmt"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"
)

// ReplayCommand is a shell command that runs the program on a saved input, as the run that confirmed it did.
// It is one line of printable text, whatever bytes it passes.
func (r *Report) ReplayCommand(input string) string {
	if len(r.Command) == 0 { // the folder is damaged
		return ""
	}
	var sh shellLine
	program := r.Command[0]
	if r.Run.Scratch {
		sh.steps = append(sh.steps, `cd "$(mktemp -d)"`)
		if input = r.fromDir(input); strings.Contains(program, "/") {
			program = r.fromDir(program)
		}
	}
	redirection := " < " + sh.quote(input)
	if r.Run.InputPath != "" {
		sh.steps = append(sh.steps, "cp "+sh.quote(input)+" "+sh.quote(r.Run.InputPath))
		redirection, input = "", r.Run.InputPath
	}
	var words []string
	for _, setting := range r.Run.Env {
		name, value, _ := strings.Cut(setting, "=")
		words = append(words, name+"="+sh.quote(value))
	}
	if words = append(words, sh.quote(program)); strings.Contains(program, "=") && words[len(words)-1] == program {
		words[len(words)-1] = "'" + program + "'" // or it would set a variable
	}
	for _, word := range r.Command[1:] {
		switch {
		case !strings.Contains(word, "@@"):
			words = append(words, sh.quote(word))
		case r.Run.InputAsArgument:
			words, redirection = append(words, sh.withContent(word, input)), ""
		default:
			words, redirection = append(words, sh.quote(strings.ReplaceAll(word, "@@", input))), ""
		}
	}
	line := strings.Join(append(sh.steps, strings.Join(words, " ")+redirection), " && ")
	if sh.needsNewline {
		line = `nl=$(printf '\n.') && ` + line
	}
	if r.Run.Scratch {
		return "(" + line + ")"
	}
	return line
}

func (r *Report) fromDir(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(r.Run.Dir, path)
}

// shellLine gathers what must come before a command. A POSIX shell drops the newlines
// that end the output of $(...), so a dot is put after them and taken off again.
type shellLine struct {
	steps        []string
	needsNewline bool
}

// withContent quotes an argument whose @@ stands for a file's content, up to its first zero.
func (sh *shellLine) withContent(word, file string) string {
	sh.steps = append(sh.steps, `arg=$(head -z -n1 `+sh.quote(file)+` | tr -d '\0'; echo .)`)
	parts := strings.Split(word, "@@")
	for i, part := range parts {
		if part != "" {
			parts[i] = sh.quote(part)
		}
	}
	return strings.Join(parts, `"${arg%.}"`)
}

// quote has printf make the bytes that cannot be shown.
func (sh *shellLine) quote(word string) string {
	var quoted strings.Builder
	start := 0
	for at, r := range word {
		_, size := utf8.DecodeRuneInString(word[at:])
		if unicode.IsGraphic(r) && (r != utf8.RuneError || size > 1) {
			continue
		}
		if start < at {
			quoted.WriteString(shellQuote(word[start:at]))
		}
		if start = at + size; r == '\n' {
			sh.needsNewline = true
			quoted.WriteString(`"${nl%.}"`)
			continue
		}
		quoted.WriteString(`"$(printf '`)
		for _, b := range []byte(word[at:start]) {
			fmt.Fprintf(&quoted, `\%03o`, b)
		}
		quoted.WriteString(`')"`)
	}
	if start < len(word) || word == "" {
		quoted.WriteString(shellQuote(word[start:]))
	}
	return quoted.String()
}

func shellQuote(word string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%"
	if word != "" && strings.Trim(word, plain) == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
