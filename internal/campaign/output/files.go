package output

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"unicode"
)

// The names in a folder.
const (
	lockName     = ".colorgo"
	journalName  = "journal.jsonl"
	queueName    = "queue.base64"
	reportName   = "report.json"
	frontierName = "frontier.json"
	wordsName    = "words.dict"
	reachedDir   = "reached"
	closestDir   = "closest"
	crashesDir   = "crashes"
	earlierDir   = "earlier"
	// temporaryPrefix starts the names that a killed search may leave, and the next one removes.
	temporaryPrefix = ".colorgo-tmp-"
)

var (
	// resultNames are the files that one search may leave, beside its inputs.
	resultNames = []string{
		journalName, queueName, reportName, frontierName, wordsName, PageName, SummaryName,
		PatchName, CoberturaName, HuntName, FindingsName, CoverageName, TestsName,
	}
	inputDirs = []string{reachedDir, closestDir, crashesDir}
)

// WriteFile gives a file in a folder its whole content at once, or leaves it as it was.
// Only one goroutine of a process may write to a folder at a time.
func WriteFile(dir, name string, content []byte) error {
	temporary := filepath.Join(dir, temporaryPrefix+strconv.Itoa(os.Getpid()))
	err := writeAnew(temporary, content)
	if err == nil {
		err = moveInto(temporary, filepath.Join(dir, name))
	}
	if err != nil {
		os.Remove(temporary)
		return &fs.PathError{Op: "write", Path: filepath.Join(dir, name), Err: cause(err)}
	}
	return nil
}

// writeAnew replaces whatever is at path, which the program under test may have made a link or a folder.
func writeAnew(path string, content []byte) error {
	const flags = os.O_WRONLY | os.O_CREATE | os.O_EXCL
	file, err := openFile(path, flags)
	if errors.Is(err, fs.ErrExist) {
		if err = os.RemoveAll(path); err == nil {
			file, err = openFile(path, flags)
		}
	}
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}

// openFile is os.OpenFile without the five system calls that offer a file to the poller.
func openFile(path string, flags int) (*os.File, error) {
	for {
		fd, err := syscall.Open(path, flags|syscall.O_CLOEXEC, 0o666)
		if err == nil {
			return os.NewFile(uintptr(fd), path), nil
		} else if !errors.Is(err, syscall.EINTR) {
			return nil, &fs.PathError{Op: "open", Path: path, Err: err}
		}
	}
}

// moveInto renames a file, making the folder that it goes to if need be.
func moveInto(from, to string) error {
	err := syscall.Rename(from, to)
	if errors.Is(err, syscall.ENOENT) {
		if err = os.MkdirAll(filepath.Dir(to), 0o777); err == nil {
			err = syscall.Rename(from, to)
		}
	}
	return err
}

// cause strips an error of the temporary names in it.
func cause(err error) error {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno
	}
	return err
}

// fileNames gives each target a file name of its own, which needs no quoting in a shell.
func fileNames(targets []string, extension string) []string {
	names := make([]string, len(targets))
	uses := make(map[string]int, len(targets))
	for i, target := range targets {
		name := plainName(target)
		key := strings.ToLower(name) // some shared folders ignore case
		if uses[key]++; uses[key] > 1 {
			name += "@" + strconv.Itoa(uses[key])
		}
		names[i] = name + extension
	}
	return names
}

func plainName(target string) string {
	const longest = 160 // bytes; file systems allow 255
	var name strings.Builder
	for _, r := range target {
		if name.Len() >= longest {
			break
		}
		inner := name.Len() > 0 && strings.ContainsRune(".-+", r)
		if !inner && !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			r = '_'
		}
		name.WriteRune(r)
	}
	if name.Len() == 0 {
		return "_"
	}
	return name.String()
}
