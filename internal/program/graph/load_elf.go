package graph

import (
	"bytes"
	"debug/elf"
	"errors"
	"io/fs"
	"syscall"
	"unsafe"
)

var errDamagedELF = errors.New("it is a damaged ELF file")

// elfFile reads the few parts of an x86-64 ELF file that we need, in a handful of system calls.
// After the first fault its methods return nothing, and err is set.
type elfFile struct {
	path     string
	fd       int
	size     uint64
	header   elf.Header64
	sections []elf.Section64
	names    []byte
	err      error
}

func openELF(path string) (*elfFile, error) {
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	f := &elfFile{path: path, fd: fd}
	if err := f.readHeaders(); err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

func (f *elfFile) close() { syscall.Close(f.fd) }

func (f *elfFile) readHeaders() error {
	var status syscall.Stat_t
	if err := syscall.Fstat(f.fd, &status); err != nil {
		return err
	}
	if status.Mode&syscall.S_IFMT != syscall.S_IFREG {
		return errors.New("it is not a regular file")
	}
	f.size = uint64(status.Size)
	start := readArray[byte](f, 0, min(f.size, uint64(unsafe.Sizeof(f.header))))
	copy(asBytes(unsafe.Slice(&f.header, 1)), start)
	switch {
	case bytes.HasPrefix(start, []byte("#!")):
		return errors.New("it is a script; name the program that it runs (libtool keeps that in .libs)")
	case !bytes.HasPrefix(start, []byte(elf.ELFMAG)):
		return errors.New("it is not an ELF executable")
	case elf.Class(f.header.Ident[elf.EI_CLASS]) != elf.ELFCLASS64 || elf.Machine(f.header.Machine) != elf.EM_X86_64:
		return errors.New("it is not for x86-64")
	}
	f.sections = readArray[elf.Section64](f, f.header.Shoff, uint64(f.header.Shnum))
	f.names = f.content(f.sectionAt(uint32(f.header.Shstrndx)))
	return f.err
}

func asBytes[T any](items []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(items))), uintptr(len(items))*unsafe.Sizeof(*new(T)))
}

func readArray[T any](f *elfFile, offset, count uint64) []T {
	if offset > f.size || count > (f.size-offset)/uint64(unsafe.Sizeof(*new(T))) {
		f.err = errDamagedELF
	}
	if f.err != nil {
		return nil
	}
	items := make([]T, count)
	for rest := asBytes(items); len(rest) > 0; {
		n, _ := syscall.Pread(f.fd, rest, int64(offset))
		if n <= 0 {
			f.err = errDamagedELF
			return nil
		}
		rest, offset = rest[n:], offset+uint64(n)
	}
	return items
}

func readSection[T any](f *elfFile, s *elf.Section64) []T {
	if s == nil || elf.SectionType(s.Type) == elf.SHT_NOBITS {
		return nil
	}
	return readArray[T](f, s.Off, s.Size/uint64(unsafe.Sizeof(*new(T))))
}

func (f *elfFile) content(s *elf.Section64) []byte { return readSection[byte](f, s) }

func (f *elfFile) sectionAt(index uint32) *elf.Section64 {
	if int(index) >= len(f.sections) {
		return nil
	}
	return &f.sections[index]
}

// section returns nil if there is none of that name.
func (f *elfFile) section(name string) *elf.Section64 {
	for i := range f.sections {
		if string(stringAt(f.names, uint64(f.sections[i].Name))) == name {
			return &f.sections[i]
		}
	}
	return nil
}

func stringAt(table []byte, offset uint64) []byte {
	text, _, _ := bytes.Cut(table[min(offset, uint64(len(table))):], []byte{0})
	return text
}

// exportedNames returns what the file defines in its dynamic symbol table.
func (f *elfFile) exportedNames() [][]byte {
	table := f.section(".dynsym")
	if table == nil {
		return nil
	}
	var names [][]byte
	text := f.content(f.sectionAt(table.Link))
	for _, symbol := range readSection[elf.Sym64](f, table) {
		if elf.SectionIndex(symbol.Shndx) != elf.SHN_UNDEF {
			names = append(names, stringAt(text, uint64(symbol.Name)))
		}
	}
	return names
}

func (f *elfFile) needs() needs {
	var n needs
	table := f.section(".dynamic")
	if table == nil {
		return n
	}
	text := f.content(f.sectionAt(table.Link))
	n.text = text
	for _, entry := range readSection[elf.Dyn64](f, table) {
		switch elf.DynTag(entry.Tag) {
		case elf.DT_NEEDED:
			n.libraries = append(n.libraries, string(stringAt(text, entry.Val)))
		case elf.DT_RPATH:
			n.rpath = expandFolders(string(stringAt(text, entry.Val)), f.path)
		case elf.DT_RUNPATH:
			n.runpath = expandFolders(string(stringAt(text, entry.Val)), f.path)
		}
	}
	return n
}
