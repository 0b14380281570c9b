package rt

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// respellInternalNames turns each symbol cg_x of an object into cg.x, which no C program can define.
func respellInternalNames(object string) error {
	content, err := os.ReadFile(object)
	if err != nil {
		return err
	}
	file, err := elf.NewFile(bytes.NewReader(content))
	if err != nil {
		return err
	}
	table := file.Section(".strtab")
	if table == nil {
		return fmt.Errorf("%s has no symbols", object)
	}
	names := content[table.Offset : table.Offset+table.Size]
	copy(names, bytes.ReplaceAll(names, []byte("\x00cg_"), []byte("\x00cg.")))
	return os.WriteFile(object, content, 0o644)
}

func copyHeaders(folder string) error {
	names, err := fs.Glob(sources, "c/*/*.h")
	err = errors.Join(err, os.Mkdir(folder, 0o755))
	for _, name := range names {
		content, readErr := sources.ReadFile(name)
		err = errors.Join(err, readErr, os.WriteFile(filepath.Join(folder, filepath.Base(name)), content, 0o644))
	}
	return err
}

func appendMember(archive []byte, name string, content []byte) []byte {
	archive = fmt.Appendf(archive, "%-16s%-12d%-6d%-6d%-8o%-10d`\n", name, 0, 0, 0, 0o644, len(content))
	archive = append(archive, content...)
	if len(content)%2 != 0 {
		archive = append(archive, '\n')
	}
	return archive
}
