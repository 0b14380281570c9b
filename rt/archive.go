package rt

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// isHarnessSource reports whether a file belongs to what stands in for libFuzzer.
func isHarnessSource(name string) bool { return strings.HasPrefix(filepath.Base(name), "harness_") }

// writeLibrary writes an archive of objects, of which the linker takes those that define a symbol that it lacks.
func writeLibrary(path string, objects []string) error {
	const magic = "!<arch>\n"
	var members, names []byte
	var offsets []int // of each name's member, from the first
	for i, object := range objects {
		content, err := os.ReadFile(object)
		if err != nil {
			return err
		}
		defined, err := definedSymbols(content)
		if err != nil {
			return fmt.Errorf("%s: %w", object, err)
		}
		for _, name := range defined {
			names, offsets = append(append(names, name...), 0), append(offsets, len(members))
		}
		members = appendMember(members, fmt.Sprintf("harness%d.o/", i), content)
	}
	index := append(make([]byte, 4+4*len(offsets)), names...)
	start := len(appendMember([]byte(magic), "/", index))
	binary.BigEndian.PutUint32(index, uint32(len(offsets)))
	for i, offset := range offsets {
		binary.BigEndian.PutUint32(index[4+4*i:], uint32(start+offset))
	}
	return os.WriteFile(path, append(appendMember([]byte(magic), "/", index), members...), 0o644)
}

func definedSymbols(object []byte) ([]string, error) {
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		return nil, err
	}
	symbols, err := file.Symbols()
	var names []string
	for _, symbol := range symbols {
		if symbol.Section != elf.SHN_UNDEF && elf.ST_BIND(symbol.Info) != elf.STB_LOCAL {
			names = append(names, symbol.Name)
		}
	}
	return names, err
}
