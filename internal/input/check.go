package input

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"
)

// longestName leaves room for an extension in a file name of 255 bytes.
const longestName = 180

func (p Part) check() error {
	switch {
	case p.Kind == Message && slices.Contains(Messages(), p):
	case p.Kind != File && p.Kind != Argument && p.Kind != Option && p.Kind != Variable:
		return errors.New("this version of colorgo has no such kind of part")
	case len(p.fileName()) > longestName:
		return errors.New("that is too long")
	case p.Kind == Option:
		return checkOption(p.Name)
	case p.Kind == Variable:
		return checkVariable(p.Name)
	case p.Name == "" || nameLength(p.Name) != len(p.Name):
		return errors.New("a name has letters, digits, _ and -, and begins with a letter or _")
	case p.Name == MainName:
		return errors.New("that is the name of the file at @@; choose another")
	}
	return nil
}

func checkOption(text string) error {
	switch {
	case strings.TrimSpace(text) == "":
		return errors.New("give the option's text, as in --option=-v or --option=--level=@@")
	case strings.Contains(text, "\x00") || !utf8.ValidString(text):
		return errors.New("an option must be UTF-8 text without a zero byte")
	case strings.Count(text, Mark) > 1:
		return errors.New("an option can hold one @@; use --argument NAME and @NAME@ for more")
	}
	return nil
}

func checkVariable(name string) error {
	switch {
	case name == "" || nameLength(name) != len(name) || strings.Contains(name, "-"):
		return errors.New("give only the variable's name, of letters, digits and _; the search chooses its value")
	case strings.HasPrefix(name, "LD_") || name == "GLIBC_TUNABLES" || strings.HasSuffix(name, "SAN_OPTIONS") || name == "COLORGO_CONTROL" || name == MessagesVariable:
		return errors.New("that variable is read before the program starts, so it cannot be searched")
	}
	return nil
}

// nameLength returns the length of the name that text begins with, or zero.
func nameLength(text string) int {
	for i := range len(text) {
		if c := text[i]; !isLetter(c) && (i == 0 || !isDigit(c) && c != '-') {
			return i
		}
	}
	return len(text)
}

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_' }
func isDigit(c byte) bool  { return c >= '0' && c <= '9' }
