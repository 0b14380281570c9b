package compiler

import (
	"errors"
	"io"
	"strconv"
	"strings"
)

const (
	archiveMagic     = "!<arch>\n"
	thinArchiveMagic = "!<thin>\n"
)

var errBadArchive = errors.New("malformed archive")

// eachMember visits the members of a GNU archive. Those of a thin archive have
// no content here: their names are paths, relative to the archive's folder.
func eachMember(archive *io.SectionReader, visit func(name string, content *io.SectionReader) error) error {
	var header [60]byte
	if _, err := archive.ReadAt(header[:len(archiveMagic)], 0); err != nil {
		return err
	}
	thin := string(header[:len(archiveMagic)]) == thinArchiveMagic
	var longNames []byte
	for at := int64(len(archiveMagic)); at < archive.Size(); {
		if _, err := archive.ReadAt(header[:], at); err != nil {
			return err
		}
		at += int64(len(header))
		name := strings.TrimSpace(string(header[:16]))
		size, err := strconv.ParseInt(strings.TrimSpace(string(header[48:58])), 10, 64)
		if err != nil || size < 0 {
			return errBadArchive
		}
		content := io.NewSectionReader(archive, at, size)
		switch {
		case name == "/" || name == "/SYM64/": // the index
		case name == "//":
			longNames, err = io.ReadAll(content)
		case thin:
			size, err = 0, visit(memberName(name, longNames), nil)
		default:
			err = visit(memberName(name, longNames), content)
		}
		if err != nil {
			return err
		}
		at += size + size%2
	}
	return nil
}

// memberName resolves a name, which is "NAME/" or "/OFFSET" into the table of long names.
func memberName(name string, longNames []byte) string {
	if digits, isLong := strings.CutPrefix(name, "/"); isLong {
		// GNU ar leaves a stray slash at the end of the field in thin archives.
		offset, err := strconv.Atoi(strings.TrimRight(digits, " /"))
		if err == nil && offset >= 0 && offset < len(longNames) {
			name, _, _ = strings.Cut(string(longNames[offset:]), "\n")
		}
	}
	return strings.TrimSuffix(name, "/")
}
