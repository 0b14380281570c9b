package report

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/colorgo/colorgo/internal/input"
)

// ReplayCommand is a shell command that runs the program on a saved input, as the run that confirmed it did.
// It is one line of printable text, whatever bytes it passes.
func (r *Report) ReplayCommand(saved string) string {
	if len(r.Command) == 0 { // the folder is damaged
		return ""
	}
	sh, program := shellLine{format: r.Run.Format()}, r.Command[0]
	if err := sh.load(saved); err != nil {
		return "# " + Plain(err.Error())
	}
	if r.Run.Scratch {
		sh.steps = append(sh.steps, `cd "$(mktemp -d)"`)
		if saved = r.fromDir(saved); strings.Contains(program, "/") {
			program = r.fromDir(program)
		}
	}
	main, command := r.Run.Parts.Main(), r.Run.Parts.Command(r.Command[1:])
	for part := range sh.values {
		sh.paths = append(sh.paths, sh.format.Path(saved, part))
	}
	redirection := ""
	if r.Run.InputPath != "" {
		sh.steps = append(sh.steps, "cp "+sh.quote(sh.paths[main])+" "+sh.quote(r.Run.InputPath))
		sh.paths[main] = r.Run.InputPath
	} else if command.Uses(main) == 0 {
		redirection = " < " + sh.quote(sh.paths[main])
	}
	var settings, arguments []string
	for _, setting := range r.Run.Env {
		name, value, _ := strings.Cut(setting, "=")
		settings = append(settings, name+"="+sh.quote(value))
	}
	for _, word := range command.Present(sh.values) {
		switch {
		case word.Variable:
			settings = append(settings, word.Pieces[0].Text+sh.word([]input.Piece{{Part: word.OnlyIf}}))
		case r.Run.InputAsArgument && word.Pieces[0].Part == main:
			arguments = append(arguments, sh.withContent(word.Spell(func(int) string { return input.Mark }), saved))
		default:
			arguments = append(arguments, sh.word(word.Pieces))
		}
	}
	if r.Run.Parts.Has(input.Message) {
		settings = append(settings, "colorgo converse", sh.quote(saved), "--")
	}
	line := strings.Join(slices.Concat(settings, []string{sh.program(program)}, arguments), " ") + redirection
	unsets := sh.unsetAbsent()
	if line = strings.Join(append(sh.steps, line), " && "); sh.needsNewline {
		line = `nl=$(printf '\n.') && ` + line
	}
	if r.Run.Scratch || unsets {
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

	format input.Format
	// values and paths are by part.
	values []input.Value
	paths  []string
}

func (sh *shellLine) program(name string) string {
	quoted := sh.quote(name)
	if strings.Contains(name, "=") && quoted == name {
		quoted = "'" + name + "'" // or it would set a variable
	}
	if !strings.Contains(name, "/") && slices.Contains(sh.format.Layout, input.Part{Kind: input.Variable, Name: "PATH"}) {
		sh.steps = append(sh.steps, "program=$(command -v "+quoted+")")
		return `"$program"`
	}
	return quoted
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
