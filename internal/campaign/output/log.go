package output

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
)

// logFile is a file of lines that only grows.
type logFile struct {
	path string
	// size is that of its whole lines. What lies beyond was cut short, and is overwritten.
	size int64
	file *os.File // nil until the first append
}

// append adds whole lines.
func (l *logFile) append(lines []byte) error {
	if l.file == nil {
		if err := l.open(); err != nil {
			return err
		}
	}
	if _, err := l.file.WriteAt(lines, l.size); err != nil {
		return errors.Join(err, l.file.Truncate(l.size))
	}
	l.size += int64(len(lines))
	return nil
}

func (l *logFile) open() (err error) {
	if l.size == 0 {
		l.file, err = openFile(l.path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC)
		return err
	}
	if l.file, err = openFile(l.path, os.O_WRONLY); err != nil {
		return err
	}
	return l.file.Truncate(l.size)
}

func (l *logFile) close() error {
	file := l.file
	if l.file = nil; file == nil {
		return nil
	}
	return file.Close()
}

// readLines visits the whole lines of a log, and returns their size. A missing log has none.
func readLines(path string, visit func(line []byte) error) (size int64, err error) {
	file, err := openFile(path, os.O_RDONLY)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	defer file.Close()
	reader := bufio.NewReaderSize(file, 32<<10)
	for {
		line, err := reader.ReadBytes('\n')
		// A machine that loses power can leave zeros where the last lines should be.
		if errors.Is(err, io.EOF) || bytes.IndexByte(line, 0) >= 0 {
			return size, nil
		}
		if err == nil {
			err = visit(line[:len(line)-1])
		}
		if err != nil {
			return size, err
		}
		size += int64(len(line))
	}
}
