// Package dictionary reads the dictionaries of AFL++ and libFuzzer: a file with a token on each line,
// or a folder with a token in each file. Like afl-fuzz, it passes over what it cannot use.
//
//	# a comment
//	"value"
//	name@1 = "a\x00\"\\"    <- of level 1
package dictionary

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/colorgo/colorgo/internal/search/mutate"
	"github.com/colorgo/colorgo/internal/textfile"
)

// Dictionary is a list of tokens.
type Dictionary struct {
	Tokens [][]byte
	// Notes tells of each entry that was skipped or mended.
	Notes []string
}

var levelSuffix = regexp.MustCompile(`@(\d{1,9})$`)

// SplitLevel reads afl-fuzz's FILE@LEVEL. With no level, all entries count.
func SplitLevel(name string) (path string, level int) {
	match := levelSuffix.FindStringSubmatch(name)
	if _, err := os.Stat(name); err == nil || match == nil {
		return name, math.MaxInt
	}
	level, _ = strconv.Atoi(match[1])
	return strings.TrimSuffix(name, match[0]), level
}

// Parse reads a file's entries up to a level.
func Parse(data []byte, level int) (*Dictionary, error) {
	text, err := textfile.DecodeKeepingBytes(data)
	if err != nil && !errors.Is(err, textfile.ErrEmpty) {
		return nil, err
	}
	d := &Dictionary{}
	for i, line := range strings.Split(strings.ReplaceAll(text, "\r", "\n"), "\n") {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			d.addLine(fmt.Sprint("line ", i+1), line, level)
		}
	}
	if strings.HasPrefix(text, "\x1f\x8b") || len(d.Tokens) == 0 && strings.Contains(text, "\x00") {
		return nil, errors.New(`it is compressed or binary; a dictionary has a "value" or name="value" on each line`)
	}
	return d, nil
}

func (d *Dictionary) addLine(place, line string, level int) {
	name, quoted, _ := strings.Cut(line, `"`)
	value, closed := strings.CutSuffix(quoted, `"`)
	if !closed {
		d.Notes = append(d.Notes, place+`: skipped: expected "value" or name="value"`)
		return
	}
	var own int
	_, suffix, _ := strings.Cut(name, "@")
	if _, err := fmt.Sscanf(suffix, "%d", &own); err == nil && own > level {
		return
	}
	token, mended := unescape(value)
	if mended {
		d.Notes = append(d.Notes, place+`: dropped a backslash that begins no escape, such as \\, \" or \xNN`)
	}
	d.add(place, token)
}

// unescape also takes C's escapes, which authors use though afl-fuzz does not know them.
func unescape(value string) (token []byte, mended bool) {
	for value != "" {
		if value[0] != '\\' {
			token, value = append(token, value[0]), value[1:]
		} else if char, multibyte, rest, err := strconv.UnquoteChar(value, '"'); err == nil && !multibyte {
			token, value = append(token, byte(char)), rest
		} else {
			mended, value = true, value[1:]
		}
	}
	return token, mended
}

func (d *Dictionary) add(place string, token []byte) {
	if len(token) == 0 || len(token) > mutate.MaxTokenLength {
		d.Notes = append(d.Notes, fmt.Sprintf("%s: skipped: a token has 1 to %d bytes", place, mutate.MaxTokenLength))
		return
	}
	d.Tokens = append(d.Tokens, token)
}

// ReadFolder takes each file in a folder as a token.
func ReadFolder(dir string) (*Dictionary, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	d := &Dictionary{}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		var token []byte // one that is too long is not worth reading
		if info.Size() <= mutate.MaxTokenLength {
			if token, err = os.ReadFile(path); err != nil {
				return nil, err
			}
		}
		d.add(entry.Name(), token)
	}
	return d, nil
}
