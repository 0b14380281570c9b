package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"
)

// Format says how inputs are stored. With one part an input is a plain file. With more it is a folder that has a
// file for each part that is present. A text is followed by a newline there, as an editor would leave it.
type Format struct {
	Layout
	// Extension ends the name of each part that is a file.
	Extension string
}

// IsFolder reports whether an input is stored as a folder.
func (f Format) IsFolder() bool { return len(f.Layout) > 0 }

// FileName returns the name of a part's file in the folder.
func (f Format) FileName(part int) string {
	switch {
	case part == f.Main():
		return MainName + f.Extension
	case f.Layout[part].Kind == File:
		return f.Layout[part].fileName() + f.Extension
	}
	return f.Layout[part].fileName()
}

// Path returns where a part lies if its input is stored at a path.
func (f Format) Path(stored string, part int) string {
	if !f.IsFolder() {
		return stored
	}
	return stored + "/" + f.FileName(part)
}

// FileNames returns that of each part.
func (f Format) FileNames() []string {
	names := make([]string, len(f.Layout)+1)
	for part := range names {
		names[part] = f.FileName(part)
	}
	return names
}

// fileName needs no quoting in a shell, and depends on no other part.
func (p Part) fileName() string {
	name := []byte(p.Kind + ".")
	for _, c := range []byte(p.Name) {
		if isLetter(c) || isDigit(c) || strings.IndexByte("-+=@.,", c) >= 0 {
			name = append(name, c)
		} else {
			name = fmt.Appendf(name, "%%%02X", c)
		}
	}
	return string(name)
}

// StoredFile is a file in an input's folder.
type StoredFile struct {
	Name    string
	Content []byte
}

// Files returns what the folder of an input holds.
func (f Format) Files(flat []byte) (files []StoredFile) {
	for part, value := range f.Split(flat) {
		if f.Part(part).IsText() && len(value.Content) > 0 {
			value.Content = append(value.Content, '\n')
		}
		if !value.Absent {
			files = append(files, StoredFile{Name: f.FileName(part), Content: value.Content})
		}
	}
	return files
}

// Holds reports whether a folder with these names in it is an input, and more than a plain file would be.
func (f Format) Holds(names []string) bool {
	return slices.ContainsFunc(f.FileNames()[:f.Main()], func(name string) bool { return slices.Contains(names, name) })
}

// Load returns the flat form of the input that is stored at path.
func (f Format) Load(path string) ([]byte, error) {
	if !f.IsFolder() {
		return os.ReadFile(path)
	}
	flat, err := f.Read(os.DirFS(path), false)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	return flat, nil
}

// Read returns the flat form of the input in a folder. If partial is set, a file or argument that is missing counts as empty.
func (f Format) Read(folder fs.FS, partial bool) ([]byte, error) {
	values := make([]Value, len(f.Layout)+1)
	for i := range values {
		p, name := f.Part(i), f.FileName(i)
		content, err := readPart(folder, name)
		if errors.Is(err, fs.ErrNotExist) && (partial || p.Optional()) {
			values[i].Absent = p.Optional()
			continue
		}
		if p.IsText() {
			content = bytes.TrimSuffix(content, []byte{'\n'})
		}
		if err == nil && i != f.Main() {
			err = p.checkContent(content)
		}
		if errno, ok := errors.AsType[syscall.Errno](err); ok {
			err = errno
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		values[i].Content = content
	}
	return f.Join(values), nil
}

// readPart does not open a pipe or a device, which could block for ever, and reads no more than any search takes.
func readPart(folder fs.FS, name string) ([]byte, error) {
	const longest = 64 << 20
	if info, err := fs.Stat(folder, name); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a plain file")
	}
	file, err := folder.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, longest+1))
	if len(content) > longest {
		return nil, errors.New("it is too long")
	}
	return content, err
}

func (p Part) checkContent(content []byte) error {
	switch {
	case p.IsText() && bytes.IndexByte(content, 0) >= 0:
		return errors.New("it holds a zero byte, which no argument or variable can")
	case p.Room() == 0 && len(content) > 0:
		return errors.New("it must be empty, since that option has no @@")
	case p.Room() > 0 && len(content) > p.Room():
		return fmt.Errorf("it is longer than the %d KiB that an argument, a variable or a message may have", MaxText>>10)
	case bytes.Contains(content, []byte(Separator)):
		return fmt.Errorf("it holds the bytes % x, which only the file at @@ may", Separator)
	}
	return nil
}
