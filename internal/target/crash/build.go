package crash

import (
	"debug/elf"
	"slices"
)

// BuiltWith reports whether a program was linked with -fsanitize=address or -fsanitize=memory, as sanitizer says.
func BuiltWith(program, sanitizer string) (bool, error) {
	file, err := elf.Open(program)
	if err != nil {
		return false, err
	}
	defer file.Close()
	initialiser := "__" + sanitizer[:1] + "san_init"
	symbols, _ := file.DynamicSymbols() // a static program has none, and cannot have a sanitizer either
	return slices.ContainsFunc(symbols, func(s elf.Symbol) bool {
		// Our runtime mentions it weakly.
		return s.Name == initialiser && (s.Section != elf.SHN_UNDEF || elf.ST_BIND(s.Info) != elf.STB_WEAK)
	}), nil
}
