package ir

import "strings"

// The functions in this file find the extent of things in a line that LLVM's
// printer wrote. They rely on its spacing. A string never holds a raw quote.

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }

func isNameByte(c byte) bool {
	return isLetter(c) || isDigit(c) || c == '_' || c == '.' || c == '$' || c == '-'
}

func isOpener(c byte) bool { return c == '(' || c == '[' || c == '{' || c == '<' }

func isCloser(c byte) bool { return c == ')' || c == ']' || c == '}' || c == '>' }

func isInteger(s string) bool {
	s = strings.TrimPrefix(s, "-")
	for i := range len(s) {
		if !isDigit(s[i]) {
			return false
		}
	}
	return s != ""
}

// skip returns the index after the string, bracketed group or single byte at s[i].
func skip(s string, i int) int {
	for depth := 0; i < len(s); {
		switch c := s[i]; {
		case c == '"':
			n := strings.IndexByte(s[i+1:], '"')
			if n < 0 {
				return len(s)
			}
			i += n + 1
		case isOpener(c):
			depth++
		case isCloser(c):
			depth--
		}
		i++
		if depth <= 0 {
			break
		}
	}
	return i
}

// indexOutside finds sep outside all strings and brackets, or returns -1.
func indexOutside(s, sep string) int {
	for i := 0; i < len(s); i = skip(s, i) {
		if s[i] == sep[0] && strings.HasPrefix(s[i:], sep) {
			return i
		}
	}
	return -1
}

// cutOutside is strings.Cut for a separator outside all strings and brackets.
func cutOutside(s, sep string) (before, after string) {
	if i := indexOutside(s, sep); i >= 0 {
		return s[:i], s[i+len(sep):]
	}
	return s, ""
}

// splitList splits a comma-separated list.
func splitList(s string) []string {
	var items []string
	for s = strings.TrimSpace(s); s != ""; {
		var item string
		item, s = cutOutside(s, ", ")
		items = append(items, item)
	}
	return items
}

// cutWord splits off the text up to the first space outside strings and brackets.
func cutWord(s string) (word, rest string) { return cutOutside(s, " ") }

// inside strips the brackets from a group.
func inside(group string) string { return group[1 : len(group)-1] }

// nameEnd returns the length of the keyword or the name, with its sigil, that starts s.
func nameEnd(s string) int {
	i := 0
	if s != "" && (s[0] == '%' || s[0] == '@') {
		i++
		if i < len(s) && s[i] == '"' {
			return skip(s, i)
		}
	}
	for i < len(s) && isNameByte(s[i]) {
		i++
	}
	return i
}

func keyword(s string) string { return s[:nameEnd(s)] }

// atType reports whether s starts with a type, given that it does not start with a value.
func atType(s string) bool {
	if s == "" {
		return false
	}
	switch s[0] {
	case '%', '{', '<':
		return true
	case '[':
		return len(s) > 1 && isDigit(s[1])
	}
	switch word := keyword(s); word {
	case "ptr", "void", "label", "metadata", "token", "half", "bfloat", "float", "double",
		"x86_fp80", "fp128", "ppc_fp128", "x86_mmx", "x86_amx":
		return true
	default:
		return len(word) > 1 && word[0] == 'i' && isInteger(word[1:])
	}
}

// cutType splits off the type that starts s.
func cutType(s string) (typ, rest string) {
	i := nameEnd(s)
	if i == 0 {
		i = skip(s, 0)
	}
	for {
		switch {
		case strings.HasPrefix(s[i:], "*"):
			i++
		case strings.HasPrefix(s[i:], " ("):
			i = skip(s, i+1)
		case strings.HasPrefix(s[i:], " addrspace("):
			i = skip(s, i+len(" addrspace"))
		default:
			return s[:i], strings.TrimPrefix(s[i:], " ")
		}
	}
}

func isCast(opcode string) bool {
	switch opcode {
	case "bitcast", "ptrtoint", "inttoptr", "addrspacecast", "trunc", "zext", "sext",
		"fptrunc", "fpext", "fptoui", "fptosi", "uitofp", "sitofp":
		return true
	}
	return false
}

// isBinary reports whether the opcode's second operand is written without a type.
func isBinary(opcode string) bool {
	switch opcode {
	case "add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor",
		"fadd", "fsub", "fmul", "fdiv", "frem", "icmp", "fcmp":
		return true
	}
	return false
}

// opensExpression reports whether word is followed by flags and then operands in parentheses.
func opensExpression(word string) bool {
	switch word {
	case "getelementptr", "splat", "select", "fneg", "ptrtoaddr",
		"extractelement", "insertelement", "shufflevector", "extractvalue", "insertvalue":
		return true
	}
	return isCast(word) || isBinary(word)
}

// atValue reports whether s, which follows a type, starts with a value.
func atValue(s string) bool {
	if s == "" {
		return false
	}
	if c := s[0]; !isLetter(c) {
		return c != ',' && !isCloser(c)
	}
	switch word := keyword(s); word {
	case "null", "true", "false", "undef", "poison", "zeroinitializer", "none", "c",
		"blockaddress", "dso_local_equivalent", "no_cfi":
		return true
	default:
		return opensExpression(word) || strings.HasPrefix(word, "f0x") || strings.HasPrefix(word, "u0x")
	}
}

// cutValue splits off the value that starts s. The rest keeps its leading space.
func cutValue(s string) (val, rest string) {
	i := nameEnd(s)
	switch word := s[:i]; {
	case s[0] == '%' || s[0] == '@':
	case opensExpression(word):
		i = skip(s, indexOutside(s, " (")+1)
	case word == "dso_local_equivalent" || word == "no_cfi":
		i += 1 + nameEnd(s[i+1:])
	default:
		for i < len(s) && s[i] != ' ' && s[i] != ',' && !isCloser(s[i]) {
			i = skip(s, i)
		}
	}
	return s[:i], s[i:]
}

// globalsIn lists the global names in s, each with its sigil.
func globalsIn(s string) []string {
	var names []string
	for i := 0; i < len(s); {
		switch s[i] {
		case '"':
			i = skip(s, i)
		case '@':
			name := keyword(s[i:])
			names = append(names, name)
			i += len(name)
		default:
			i++
		}
	}
	return names
}

// unquote decodes a possibly quoted name or string.
func unquote(s string) string {
	if !strings.HasPrefix(s, `"`) {
		return s
	}
	s = inside(s)
	if !strings.Contains(s, `\`) {
		return s
	}
	var out []byte
	for i := 0; i < len(s); i++ {
		switch {
		case strings.HasPrefix(s[i:], `\\`):
			out = append(out, '\\')
			i++
		case s[i] == '\\' && i+2 < len(s):
			out = append(out, hexValue(s[i+1])<<4|hexValue(s[i+2]))
			i += 2
		default:
			out = append(out, s[i])
		}
	}
	return string(out)
}

func hexValue(c byte) byte {
	if isDigit(c) {
		return c - '0'
	}
	return (c | 0x20) - 'a' + 10
}

// Quote spells s as an LLVM string, for text given to [Module.Append] and its kin.
func Quote(s string) string {
	const digits = "0123456789ABCDEF"
	out := make([]byte, 0, len(s)+2)
	out = append(out, '"')
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			out = append(out, '\\', digits[c>>4], digits[c&15])
		} else {
			out = append(out, c)
		}
	}
	return string(append(out, '"'))
}
