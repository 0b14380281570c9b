package cmd

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/colorgo/colorgo/internal/search/dictionary"
)

// readDictionaries returns the tokens of every --dict.
func (f *searchFlags) readDictionaries(command *cobra.Command) (tokens [][]byte, err error) {
	const mostShown = 5
	for _, name := range f.dictionaries {
		d, err := readDictionary(command, name)
		if err != nil {
			return nil, err
		}
		for _, note := range d.Notes[:min(len(d.Notes), mostShown)] {
			f.display.note("%s: %s", name, note)
		}
		if len(d.Notes) > mostShown {
			f.display.note("%s: and %d more such entries", name, len(d.Notes)-mostShown)
		}
		if len(d.Tokens) == 0 {
			f.display.note("%s has no token to use", name)
		}
		tokens = append(tokens, d.Tokens...)
	}
	return tokens, nil
}

func readDictionary(command *cobra.Command, name string) (*dictionary.Dictionary, error) {
	path, level := dictionary.SplitLevel(name)
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return dictionary.ReadFolder(path)
	}
	return parseFile(command, path, func(data []byte) (*dictionary.Dictionary, error) { return dictionary.Parse(data, level) })
}
