// Package textfile reads text as people save it: in UTF-8, UTF-16 or Latin-1,
// with or without a byte-order mark, and with any kind of line end.
package textfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// ErrEmpty is the error for a file that holds nothing but white space.
var ErrEmpty = errors.New("the file is empty")

// Decode returns a file's text in UTF-8, with "\n" for each line end.
func Decode(data []byte) (string, error) {
	text, err := DecodeKeepingBytes(data)
	return fromLatin1(text), err
}

// DecodeKeepingBytes is Decode for a file that quotes bytes: those that are not UTF-8 stay as they are.
func DecodeKeepingBytes(data []byte) (string, error) {
	text := strings.ReplaceAll(fromUTF16(data), "\ufeff", "") // joined files have a mark each
	text = strings.TrimSuffix(text, "\x1a")
	if strings.Contains(text, "\n") {
		// A carriage return in mid-line is content: a diff would miscount if it began a line.
		text = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n").Replace(text)
	} else {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	if strings.TrimSpace(text) == "" {
		return "", ErrEmpty
	}
	return text, nil
}

func fromUTF16(data []byte) string {
	if order := byteOrder(data); order != nil {
		units := make([]uint16, len(data)/2)
		for i := range units {
			units[i] = order.Uint16(data[2*i:])
		}
		return string(utf16.Decode(units))
	}
	return string(data)
}

func fromLatin1(data string) string {
	if utf8.ValidString(data) {
		return data
	}
	var text strings.Builder
	for len(data) > 0 {
		r, size := utf8.DecodeRuneInString(data)
		if r == utf8.RuneError && size == 1 {
			r = rune(data[0])
		}
		text.WriteRune(r)
		data = data[size:]
	}
	return text.String()
}

// byteOrder recognises UTF-16, by its mark or by two ASCII characters at its start.
func byteOrder(data []byte) binary.ByteOrder {
	asciiAt := func(i int) bool {
		return len(data) >= 4 && data[i] != 0 && data[i+2] != 0 && data[1-i] == 0 && data[3-i] == 0
	}
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}) || asciiAt(0):
		return binary.LittleEndian
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}) || asciiAt(1):
		return binary.BigEndian
	}
	return nil
}

// StripColours removes a terminal's colour codes, also where a log has spelled out their escape character.
func StripColours(text string) string {
	for _, escape := range []string{"\x1b[", "^[[", "␛[", `\x1b[`, `\033[`, `\u001b[`, "#033["} {
		pieces := strings.Split(text, escape)
		for i := 1; i < len(pieces); i++ {
			rest := strings.TrimLeft(pieces[i], "0123456789;")
			if strings.HasPrefix(rest, "m") || strings.HasPrefix(rest, "K") {
				pieces[i] = rest[1:]
			} else {
				pieces[i] = escape + pieces[i]
			}
		}
		text = strings.Join(pieces, "")
	}
	return text
}
