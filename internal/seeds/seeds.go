// Package seeds reads the inputs that a search starts from.
package seeds

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Load reads files, and all files under folders, in the order of their names.
func Load(paths []string) ([][]byte, error) {
	var inputs [][]byte
	for _, root := range paths {
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			input, err := os.ReadFile(path)
			inputs = append(inputs, input)
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("seeds: %w", err)
		}
	}
	return inputs, nil
}
