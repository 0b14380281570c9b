package output

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"github.com/colorgo/colorgo/internal/input"
)

// format says how the folder's inputs are stored.
func (h *header) format() input.Format {
	return input.Format{Layout: h.Report.Run.Parts, Extension: h.Extension}
}

// ending returns what ends an input's name. In one that is a folder, the extension goes on its files.
func ending(format input.Format) string {
	if format.IsFolder() {
		return ""
	}
	return format.Extension
}

// writeInput is WriteFile for an input in its flat form.
func writeInput(format input.Format, dir, name string, flat []byte) error {
	if !format.IsFolder() {
		return WriteFile(dir, name, flat)
	}
	temporary, path := filepath.Join(dir, temporaryPrefix+strconv.Itoa(os.Getpid())), filepath.Join(dir, name)
	defer os.RemoveAll(temporary)
	err := errors.Join(os.RemoveAll(temporary), os.Mkdir(temporary, 0o777))
	files := format.Files(flat)
	for _, file := range files {
		err = errors.Join(err, writeAnew(filepath.Join(temporary, file.Name), file.Content))
	}
	if err == nil {
		err = removeInput(format, path)
	}
	if err == nil && !exists(path) {
		err = moveInto(temporary, path)
	} else if err == nil { // the user has files of their own there
		for _, file := range files {
			err = errors.Join(err, syscall.Rename(filepath.Join(temporary, file.Name), filepath.Join(path, file.Name)))
		}
	}
	if err != nil {
		return &fs.PathError{Op: "write", Path: path, Err: cause(err)}
	}
	return nil
}

// removeInput leaves whatever else is in an input's folder, and follows no link.
func removeInput(format input.Format, path string) (err error) {
	for _, file := range filesOf(format, path) {
		err = errors.Join(err, os.Remove(file))
	}
	if format.IsFolder() && syscall.Rmdir(path) == syscall.ENOTDIR {
		return os.Remove(path)
	}
	return err
}

// filesOf returns the paths of the files that make up the input at a path.
func filesOf(format input.Format, path string) (files []string) {
	if !format.IsFolder() {
		return []string{path}
	} else if !isFolder(path) {
		return nil
	}
	for _, name := range format.FileNames() {
		if file := filepath.Join(path, name); isFile(file) {
			files = append(files, file)
		}
	}
	return files
}

// readInput returns an input's flat form. It follows no link out of the folder, which may have come from elsewhere.
func readInput(format input.Format, dir, path string) (flat []byte, err error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if !format.IsFolder() {
		flat, err = root.ReadFile(path)
		err = cause(err)
	} else if folder, subErr := fs.Sub(root.FS(), path); subErr != nil {
		err = subErr
	} else {
		flat, err = format.Read(folder, false)
	}
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", filepath.Join(dir, path), err)
	}
	return flat, nil
}

func isFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}
