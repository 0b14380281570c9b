package pass

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// assemblySyntax is compiled on first use, which spares every other command the time.
var assemblySyntax = sync.OnceValue(func() (syntax struct{ choice, word, harmless, pasted *regexp.Regexp }) {
	const letter = `[\w.\x{80}-\x{10ffff}]`
	syntax.choice = regexp.MustCompile(`\$\((.*?)\$\|(.*?)\$\)`)
	syntax.word = regexp.MustCompile(`%?` + letter + `+`)
	// These are a jump to a local label, a local label that LLVM makes unique, and the sign of an immediate.
	const label = `(\.L\w*|\b\d+)`
	syntax.harmless = regexp.MustCompile(`\bjmp\s+(` + label + `(\$\{:uid\})?[bf]?|\$\{\d+:l\})|` + label + `\$\{:uid\}[bf]?|[\s,]\$\$`)
	// In IR, "$" begins an operand. Next to a letter or another operand, it may be part of a name.
	syntax.pasted = regexp.MustCompile(letter + `\$|\$\{[^}]*\}(` + letter + `|\$)|\$\d+[a-zA-Z_.]|\$[(|)$]`)
	return syntax
})

// inBothDialects spells out assembly that leaves a choice between AT&T's syntax and Intel's.
func inBothDialects(text string) string {
	choice := assemblySyntax().choice
	return choice.ReplaceAllString(text, "${1}") + "\n" + choice.ReplaceAllString(text, "${2}")
}

// assemblyNames returns every word of some assembly that may be a symbol.
func assemblyNames(text string) []string {
	return slices.DeleteFunc(assemblySyntax().word.FindAllString(text, -1), func(word string) bool {
		return word[0] == '%' || '0' <= word[0] && word[0] <= '9'
	})
}

// isPlainAssembly reports whether assembly spells out each name that it uses, and calls nothing. Whatever
// is not known to be plain is not: macros, repetitions, includes, versions, sections, quoted names.
func isPlainAssembly(text string) bool {
	text = assemblySyntax().harmless.ReplaceAllString(text, " ")
	if strings.ContainsAny(text, `\"`) || strings.Contains(text, "/*") || assemblySyntax().pasted.MatchString(text) {
		return false
	}
	return !slices.ContainsFunc(assemblyNames(text), func(word string) bool { return leavesUnnamed(word) || isUnknownDirective(word) })
}

// leavesUnnamed reports whether a mnemonic may go to code that it does not name.
func leavesUnnamed(word string) bool {
	mnemonics := []string{"call", "lcall", "jmp", "ljmp", "ret", "lret", "iret", "syscall", "sysenter"}
	word = strings.ToLower(word)
	return slices.Contains(mnemonics, word) || slices.Contains(mnemonics, word[:len(word)-1]) // with a size
}

func isUnknownDirective(word string) bool {
	switch word {
	case ".", ".globl", ".global", ".hidden", ".type", ".size", ".text", ".align", ".balign", ".p2align",
		".byte", ".short", ".word", ".long", ".quad", ".att_syntax", ".intel_syntax":
		return false
	}
	return word[0] == '.' && !strings.HasPrefix(word, ".L") && !strings.HasPrefix(word, ".cfi_")
}
