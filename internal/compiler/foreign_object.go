package compiler

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"strings"

	"github.com/colorgo/colorgo/internal/graph"
)

// sectionRetained keeps a section from --gc-sections.
const sectionRetained elf.SectionFlag = 0x200000

// foreignObject returns a relocatable object with the names in its one section.
// Writing it here saves starting an assembler at every link.
func foreignObject(names []string) []byte {
	const stackNote = ".note.GNU-stack" // without it, the linker makes the stack executable
	const sectionNames = "\x00" + graph.ForeignSection + "\x00" + stackNote + "\x00.shstrtab\x00"
	nameOf := func(section string) uint32 { return uint32(strings.Index(sectionNames, section)) }
	content := strings.Join(names, "\x00") + "\x00"

	const sectionCount = 4
	headerSize, sectionSize := binary.Size(elf.Header64{}), binary.Size(elf.Section64{})
	namesAt := uint64(headerSize + sectionCount*sectionSize)
	contentAt := namesAt + uint64(len(sectionNames))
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
	sections := [sectionCount]elf.Section64{
		1: {
			Name: nameOf(graph.ForeignSection), Type: uint32(elf.SHT_PROGBITS), Flags: uint64(elf.SHF_ALLOC | sectionRetained),
			Off: contentAt, Size: uint64(len(content)), Addralign: 1,
		},
		2: {Name: nameOf(stackNote), Type: uint32(elf.SHT_PROGBITS), Off: contentAt, Addralign: 1},
		3: {Name: nameOf(".shstrtab"), Type: uint32(elf.SHT_STRTAB), Off: namesAt, Size: uint64(len(sectionNames)), Addralign: 1},
	}

	var object bytes.Buffer
	_ = binary.Write(&object, binary.LittleEndian, header) // fixed-size values into memory cannot fail
	_ = binary.Write(&object, binary.LittleEndian, sections)
	object.WriteString(sectionNames + content)
	return object.Bytes()
}
