package report

import "strings"

// ReplayCommand is a shell command that runs the program on a saved input, as the search did.
func (r *Report) ReplayCommand(input string) string {
	var words []string
	for _, setting := range r.Run.Env {
		name, value, _ := strings.Cut(setting, "=")
		words = append(words, shellQuote(name)+"="+shellQuote(value))
	}
	before, after := "", " < "+shellQuote(input)
	if r.Run.InputPath != "" {
		before, after, input = "cp "+shellQuote(input)+" "+shellQuote(r.Run.InputPath)+" && ", "", r.Run.InputPath
	}
	for i, word := range r.Command {
		if i > 0 && strings.Contains(word, "@@") {
			word, after = r.withInput(word, input), ""
		} else {
			word = shellQuote(word)
		}
		words = append(words, word)
	}
	return before + strings.Join(words, " ") + after
}

// withInput quotes an argument that holds @@.
func (r *Report) withInput(word, input string) string {
	if !r.Run.InputAsArgument {
		return shellQuote(strings.ReplaceAll(word, "@@", input))
	}
	parts := strings.Split(word, "@@")
	for i, part := range parts {
		if part != "" {
			parts[i] = shellQuote(part)
		}
	}
	return strings.Join(parts, `"$(head -z -n1 `+shellQuote(input)+` | tr -d '\0')"`) // the input ends at its first zero
}

func shellQuote(word string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%"
	if word != "" && strings.Trim(word, plain) == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
