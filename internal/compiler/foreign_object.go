package compiler

import (
	"bytes"
	"debug/elf"
	"encoding/binary"

	"github.com/colorgo/colorgo/internal/program/graph"
)

// sectionRetained keeps a section from --gc-sections.
const sectionRetained elf.SectionFlag = 0x200000

// foreignObject returns a relocatable object that holds the record.
// Writing it here saves starting an assembler at every link.
func foreignObject(record graph.LinkRecord) []byte {
	const sectionCount = 5
	headerSize, sectionSize := binary.Size(elf.Header64{}), binary.Size(elf.Section64{})
	header := elf.Header64{
		Type: uint16(elf.ET_REL), Machine: uint16(elf.EM_X86_64), Version: uint32(elf.EV_CURRENT),
		Ehsize: uint16(headerSize), Shoff: uint64(headerSize),
		Shentsize: uint16(sectionSize), Shnum: sectionCount, Shstrndx: sectionCount - 1,
	}
	copy(header.Ident[:], elf.ELFMAG)
	header.Ident[elf.EI_CLASS] = byte(elf.ELFCLASS64)
	header.Ident[elf.EI_DATA] = byte(elf.ELFDATA2LSB)
	header.Ident[elf.EI_VERSION] = byte(elf.EV_CURRENT)
	header.Ident[elf.EI_OSABI] = byte(elf.ELFOSABI_LINUX) // which sectionRetained belongs to

	sections, names := make([]elf.Section64, 1, sectionCount), []byte("\x00.shstrtab\x00")
	var contents []byte
	add := func(name uint32, kind elf.SectionType, flags elf.SectionFlag, content []byte) {
		sections = append(sections, elf.Section64{
			Name: name, Type: uint32(kind), Flags: uint64(flags), Addralign: 1,
			Off: uint64(headerSize + sectionCount*sectionSize + len(contents)), Size: uint64(len(content)),
		})
		contents = append(contents, content...)
	}
	named := func(name string) uint32 {
		names = append(names, name+"\x00"...)
		return uint32(len(names) - len(name) - 1)
	}
	foreign, link := record.Encode()
	add(named(graph.ForeignSection), elf.SHT_PROGBITS, elf.SHF_ALLOC|sectionRetained, foreign)
	add(named(graph.LinkSection), elf.SHT_PROGBITS, elf.SHF_ALLOC|sectionRetained, link)
	add(named(".note.GNU-stack"), elf.SHT_PROGBITS, 0, nil) // without it, the linker makes the stack executable
	add(1, elf.SHT_STRTAB, 0, names)

	var object bytes.Buffer
	_ = binary.Write(&object, binary.LittleEndian, header) // fixed-size values into memory cannot fail
	_ = binary.Write(&object, binary.LittleEndian, sections)
	object.Write(contents)
	return object.Bytes()
}
