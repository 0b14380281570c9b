package aflsync

import (
	"os"
	"path/filepath"
	"strings"
)

// Import returns inputs of the campaign that it has not returned before. It stops once it has
// budget bytes, and leaves the rest for the next call. Other members come and go, so what
// cannot be read is tried again then too.
//
// Our own queue is among those read, in case an earlier search left it.
func (m *Member) Import(budget int) [][]byte {
	var inputs [][]byte
	for _, folder := range m.folders() {
		if m.taken[folder] == nil {
			m.taken[folder] = map[string]bool{}
		}
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if budget <= 0 {
				return inputs
			}
			if input := m.take(folder, entry.Name()); input != nil {
				inputs, budget = append(inputs, input), budget-len(input)
			}
		}
	}
	return inputs
}

// folders lists those that may hold inputs. A crash may be just what a search for a fault needs.
func (m *Member) folders() (folders []string) {
	members, _ := os.ReadDir(m.dir)
	for _, member := range members {
		if name := member.Name(); !strings.HasPrefix(name, ".") {
			folders = append(folders, filepath.Join(m.dir, name, "queue"), filepath.Join(m.dir, name, "crashes"))
		}
	}
	return folders
}

// take returns a file's content if it is an input that is new to us.
func (m *Member) take(folder, name string) []byte {
	if m.taken[folder][name] || strings.HasPrefix(name, ".") || name == "README.txt" {
		return nil
	}
	path := filepath.Join(folder, name)
	info, err := os.Stat(path)
	if err != nil || info.Size() == 0 { // AFL++ creates a file first and fills it next
		return nil
	}
	var input []byte
	if info.Mode().IsRegular() && info.Size() <= int64(m.maxLength) {
		if input, err = os.ReadFile(path); err != nil || int64(len(input)) != info.Size() {
			return nil
		}
	}
	m.taken[folder][name] = true
	if input == nil || !m.learn(input) {
		return nil
	}
	return input
}
