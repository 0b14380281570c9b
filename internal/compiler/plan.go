package compiler

import (
	"slices"
	"strings"
)

// A job is one command of clang's plan: a program and its arguments.
type job []string

// A plan is what clang -### prints.
type plan struct {
	jobs     []job
	banner   string // clang's version, which it otherwise prints only for -v
	warnings string
	failed   bool
}

func parsePlan(text string) plan {
	var p plan
	for text != "" {
		end := lineEnd(text)
		line := text[:end]
		text = text[end:]
		switch {
		case strings.HasPrefix(line, ` "`):
			p.jobs = append(p.jobs, splitWords(line))
		case strings.TrimSpace(line) == "(in-process)":
		case strings.Contains(line, "error: "):
			p.failed = true
		case strings.Contains(line, "warning: ") || strings.Contains(line, "note: "):
			p.warnings += line
		default:
			p.banner += line
		}
	}
	return p
}

// lineEnd returns the length of the first line. In a job, a quoted argument may hold a newline.
func lineEnd(text string) int {
	isJob, quoted := strings.HasPrefix(text, ` "`), false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case isJob && c == '\\':
			i++
		case isJob && c == '"':
			quoted = !quoted
		case c == '\n' && !quoted:
			return i + 1
		}
	}
	return len(text)
}

// value returns the argument after the last use of an option, or "".
func (j job) value(option string) string {
	for i := len(j) - 2; i > 0; i-- {
		if j[i] == option {
			return j[i+1]
		}
	}
	return ""
}

func (j job) has(option string) bool { return slices.Contains(j, option) }

func (j job) hasPrefix(prefix string) bool {
	return slices.ContainsFunc(j, func(arg string) bool { return strings.HasPrefix(arg, prefix) })
}

// without returns a copy with none of the given options.
func (j job) without(options ...string) job {
	return slices.DeleteFunc(slices.Clone(j), func(arg string) bool { return slices.Contains(options, arg) })
}

// withoutValued returns a copy with none of the given options, nor the argument after each.
func (j job) withoutValued(options ...string) job {
	var kept job
	for i := 0; i < len(j); i++ {
		if slices.Contains(options, j[i]) {
			i++
		} else {
			kept = append(kept, j[i])
		}
	}
	return kept
}

func (j job) with(args ...string) job { return slices.Concat(j, args) }

// codeActions are the options that make clang -cc1 generate code.
func codeActions() []string { return []string{"-emit-obj", "-S", "-emit-llvm", "-emit-llvm-bc"} }

// compiles reports whether the job turns C or C++ into code. Such a job ends with -x LANGUAGE FILE.
func (j job) compiles() bool {
	if len(j) < 5 || j[1] != "-cc1" || j[len(j)-3] != "-x" || !slices.ContainsFunc(codeActions(), j.has) {
		return false
	}
	switch j.language() {
	case "c", "c++", "cpp-output", "c++-cpp-output", "c++-module", "c++-module-cpp-output", "pcm":
		return true
	}
	return false
}

// precompiles reports whether the job makes a C++ module's interface or a precompiled header, which another may turn into code.
func (j job) precompiles() bool {
	return len(j) >= 5 && j[1] == "-cc1" && (j.has("-emit-pch") || j.has("-emit-module-interface") || j.has("-emit-reduced-module-interface"))
}

func (j job) language() string { return j[len(j)-2] }

func (j job) source() string { return j[len(j)-1] }

// links reports whether the job runs the linker, for any processor.
func (j job) links() bool {
	return len(j) > 1 && !strings.HasPrefix(j[1], "-cc1") && strings.HasPrefix(j.value("-m"), "elf")
}

// String spells the job as clang -v does, which build systems read to learn the implicit libraries.
func (j job) String() string {
	line := " " + quoteWord(j[0])
	for _, arg := range j[1:] {
		if strings.ContainsAny(arg, " \"\\$") {
			arg = quoteWord(arg)
		}
		line += " " + arg
	}
	return line
}
