package compiler

import (
	"debug/elf"
	"encoding/binary"
	"io"
	"slices"
	"strings"

	"github.com/colorgo/colorgo/pass"
)

func isFullSection(section *elf.Section) bool {
	return strings.HasPrefix(section.Name, pass.FullSection)
}

// An object is a relocatable file, with its symbols by their numbers.
type object struct {
	*elf.File
	symbols     []elf.Symbol
	relocations map[elf.SectionIndex][]elf.Rela64 // by the section that they apply to, in order
	contents    map[elf.SectionIndex][]byte       // of lean code
}

func readObject(content io.ReaderAt) (*object, error) {
	file, err := elf.NewFile(content)
	if err != nil {
		return nil, err
	}
	symbols, err := file.Symbols()
	if err != nil {
		return nil, err
	}
	o := &object{file, append([]elf.Symbol{{}}, symbols...), map[elf.SectionIndex][]elf.Rela64{}, map[elf.SectionIndex][]byte{}}
	for i, section := range file.Sections {
		//nolint:misspell // the name is ELF's
		isRelocation := section.Type == elf.SHT_RELA && int(section.Info) < len(file.Sections) && mayRefer(file.Sections[section.Info])
		if !isRelocation && (section.Flags&elf.SHF_EXECINSTR == 0 || isFullSection(section) || section.Type == elf.SHT_NOBITS) {
			continue
		}
		data, err := section.Data()
		if err != nil {
			return nil, err
		}
		if !isRelocation {
			o.contents[elf.SectionIndex(i)] = data
			continue
		}
		var list []elf.Rela64
		for word := binary.LittleEndian.Uint64; len(data) >= 24; data = data[24:] {
			if r := (elf.Rela64{Off: word(data), Info: word(data[8:]), Addend: int64(word(data[16:]))}); int(elf.R_SYM64(r.Info)) < len(o.symbols) {
				list = append(list, r)
			}
		}
		slices.SortFunc(list, func(a, b elf.Rela64) int { return int(a.Off) - int(b.Off) })
		o.relocations[elf.SectionIndex(section.Info)] = list
	}
	return o, nil
}

// mayRefer reports whether the program can get at what a section mentions.
func mayRefer(section *elf.Section) bool {
	return section.Flags&elf.SHF_ALLOC != 0 && section.Name != ".eh_frame"
}

// A place is an offset in a section.
type place struct {
	section elf.SectionIndex
	offset  uint64
}

// spareCalls returns the symbols that the object needs from elsewhere, and whether only spare
// code refers to each. isInline tells the weak functions that other objects do not rely on.
func (o *object) spareCalls(isInline func(name string) bool) map[uint32]bool {
	spare := map[uint32]bool{}
	for _, list := range o.relocations {
		for _, r := range list {
			i := elf.R_SYM64(r.Info)
			if symbol := &o.symbols[i]; symbol.Section == elf.SHN_UNDEF && elf.ST_BIND(symbol.Info) == elf.STB_GLOBAL {
				spare[i] = true
			}
		}
	}
	// With so many sections, symbols name theirs in another table.
	if len(o.Sections) >= int(elf.SHN_LORESERVE) {
		return nil
	}
	w := walk{object: o, spare: spare, unseen: o.discardable(isInline)}
	ends := map[elf.SectionIndex][]place{}
	for start, size := range w.unseen {
		ends[start.section] = append(ends[start.section], start, place{start.section, start.offset + size})
	}
	// All is live but full bodies and the functions that can be discarded.
	for i, section := range o.Sections {
		if index := elf.SectionIndex(i); mayRefer(section) && !isFullSection(section) {
			bounds := append(ends[index], place{index, 0}, place{index, section.Size})
			slices.SortFunc(bounds, func(a, b place) int { return int(a.offset) - int(b.offset) })
			for ; len(bounds) > 1; bounds = bounds[2:] {
				w.follow(bounds[0], bounds[1].offset)
			}
		}
	}
	return spare
}

// discardable returns the sizes of the functions that are there only if something refers to them.
func (o *object) discardable(isInline func(name string) bool) map[place]uint64 {
	sizes := map[place]uint64{}
	var kept []place
	for _, symbol := range o.symbols {
		start, binding := place{symbol.Section, symbol.Value}, elf.ST_BIND(symbol.Info)
		switch {
		case o.contents[symbol.Section] == nil:
		case binding != elf.STB_LOCAL && (binding != elf.STB_WEAK || !isInline(symbol.Name)):
			kept = append(kept, start)
		case elf.ST_TYPE(symbol.Info) == elf.STT_FUNC && symbol.Size > 0 && strings.HasPrefix(o.Sections[symbol.Section].Name, ".text"):
			sizes[start] = symbol.Size
		}
	}
	for _, start := range kept {
		delete(sizes, start)
	}
	return sizes
}

// A walk follows references from live code. It errs towards too many.
type walk struct {
	*object
	spare  map[uint32]bool
	unseen map[place]uint64
}

func (w *walk) enter(start place) {
	if size, ok := w.unseen[start]; ok {
		delete(w.unseen, start)
		w.follow(start, start.offset+size)
	}
}

func (w *walk) follow(start place, end uint64) {
	list := w.relocations[start.section]
	first, _ := slices.BinarySearchFunc(list, start.offset, func(r elf.Rela64, offset uint64) int { return int(r.Off) - int(offset) })
	for _, r := range list[first:] {
		if r.Off >= end {
			break
		}
		i := elf.R_SYM64(r.Info)
		if w.spare[i] {
			w.spare[i] = false
		}
		symbol := &w.symbols[i]
		for _, addend := range []int64{r.Addend, r.Addend + 4} {
			w.enter(place{symbol.Section, symbol.Value + uint64(addend)})
		}
		if elf.ST_TYPE(symbol.Info) != elf.STT_SECTION {
			w.enter(place{symbol.Section, symbol.Value})
		}
	}
	// The assembler has resolved references within a section. Whatever looks like a call, a jump
	// or an operand relative to the instruction counts as one.
	code := w.contents[start.section]
	end = min(end, uint64(len(code)))
	for at := start.offset + 1; at < end; at++ {
		before := code[at-1]
		switch isConditional := at > 1 && code[at-2] == 0x0f && before&0xf0 == 0x80; {
		case before == 0xeb || before&0xf0 == 0x70:
			w.enter(place{start.section, at + 1 + uint64(int8(code[at]))})
		case at+4 <= end && (before == 0xe8 || before == 0xe9 || isConditional || before&0xc7 == 5) && !hasRelocation(list, at):
			w.enter(place{start.section, at + 4 + uint64(int32(binary.LittleEndian.Uint32(code[at:])))})
		}
	}
}

func hasRelocation(list []elf.Rela64, offset uint64) bool {
	_, found := slices.BinarySearchFunc(list, offset, func(r elf.Rela64, offset uint64) int { return int(r.Off) - int(offset) })
	return found
}
