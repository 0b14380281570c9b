package compiler

import (
	"os"
	"slices"
	"strings"
)

// A request is the little that we need to know of a command line before asking clang for its plan.
type request struct {
	args          []string // with response files expanded and libFuzzer taken out
	makesNoCode   bool     // it only preprocesses, checks or prints
	verbose       bool
	wantsBitcode  bool
	wantsHarness  bool
	usedArgsFiles bool
}

func readRequest(args []string) request {
	expanded := expandResponseFiles(args, 0)
	r := request{usedArgsFiles: !slices.Equal(args, expanded)}
	for i := 0; i < len(expanded); i++ {
		arg := expanded[i]
		switch arg {
		case "-Xlinker", "-Xclang", "-Xassembler", "-Xpreprocessor", "-mllvm", "-o":
			r.args = append(r.args, expanded[i:min(i+2, len(expanded))]...)
			i++
			continue
		case "-E", "-M", "-MM", "-fsyntax-only", "-###", "--version", "--help":
			r.makesNoCode = true
		case "-v", "--verbose":
			r.verbose = true
		case "-emit-llvm":
			r.wantsBitcode = true
		}
		if kept, ok := r.withoutFuzzer(arg); ok {
			r.args = append(r.args, kept)
		}
	}
	return r
}

// withoutFuzzer takes libFuzzer out of a list of sanitizers, and reports whether anything is left.
func (r *request) withoutFuzzer(arg string) (string, bool) {
	option, list, _ := strings.Cut(arg, "=")
	names := strings.Split(list, ",")
	if option == "-fno-sanitize" && (slices.Contains(names, "fuzzer") || slices.Contains(names, "all")) {
		r.wantsHarness = false
	}
	if option != "-fsanitize" {
		return arg, true
	}
	r.wantsHarness = r.wantsHarness || slices.Contains(names, "fuzzer")
	names = slices.DeleteFunc(names, func(name string) bool { return name == "fuzzer" || name == "fuzzer-no-link" })
	return option + "=" + strings.Join(names, ","), len(names) > 0
}

// expandResponseFiles replaces each @FILE with its words. One that cannot be
// read, or that includes itself, is left for the tool to complain of.
func expandResponseFiles(args []string, depth int) []string {
	const deepest = 16
	var expanded []string
	for _, arg := range args {
		if path, ok := strings.CutPrefix(arg, "@"); ok && depth < deepest {
			if text, err := os.ReadFile(path); err == nil {
				words := splitWords(strings.TrimPrefix(string(text), byteOrderMark))
				expanded = append(expanded, expandResponseFiles(words, depth+1)...)
				continue
			}
		}
		expanded = append(expanded, arg)
	}
	return expanded
}

// splitWords splits text at white space, with the quotes and backslashes of GNU response files.
func splitWords(text string) []string {
	var words []string
	var word []byte
	var quote byte
	inWord := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text):
			i++
			word, inWord = append(word, text[i]), true
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote, inWord = c, true
		case quote != 0 || !strings.ContainsRune(" \t\r\n", rune(c)):
			word, inWord = append(word, c), true
		case inWord:
			words = append(words, string(word))
			word, inWord = word[:0], false
		}
	}
	if inWord {
		words = append(words, string(word))
	}
	return words
}

func quoteWord(word string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(word) + `"`
}

func writeResponseFile(path string, args []string) error {
	var text strings.Builder
	for _, arg := range args {
		text.WriteString(quoteWord(arg) + "\n")
	}
	return os.WriteFile(path, []byte(text.String()), 0o600)
}
