package output

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/colorgo/colorgo/internal/filelock"
)

// movingName is the folder in which results gather on their way to earlier/N.
const movingName = ".moving"

var errForeign = errors.New("it holds files that colorgo did not write; choose a new or empty folder")

// claim is the right to write to a folder.
type claim struct {
	dir  string
	lock *os.File
	// results lists those of resultNames that are there.
	results []string
}

// claimFolder creates or locks a folder, and clears up after a search that was killed.
// A folder that it refuses is left untouched.
func claimFolder(dir string) (*claim, error) {
	err := os.Mkdir(dir, 0o777)
	if errors.Is(err, fs.ErrNotExist) {
		err = os.MkdirAll(dir, 0o777)
	} else if errors.Is(err, fs.ErrExist) {
		err = checkOurs(dir)
	}
	if err != nil {
		return nil, cause(err)
	}
	c := &claim{dir: dir}
	if c.lock, err = lockPatiently(filepath.Join(dir, lockName)); err != nil {
		return nil, cause(err)
	}
	if err := c.tidy(); err != nil {
		c.lock.Close()
		return nil, err
	}
	return c, nil
}

func checkOurs(dir string) error {
	names, err := list(dir)
	if err != nil {
		return err
	}
	if len(names) == 0 || len(names) == 1 && names[0] == "lost+found" { // as on a new volume
		return nil
	}
	err = checkHeader(dir)
	switch {
	case errors.Is(err, errNewer):
		return err
	case err == nil || slices.Contains(names, lockName):
		return nil
	}
	return errForeign
}

// lockPatiently allows for a process that has just been killed and is still on its way out.
func lockPatiently(path string) (*os.File, error) {
	const tries, pause = 25, 20 * time.Millisecond
	for try := 1; ; try++ {
		lock, err := filelock.Take(path)
		if !errors.Is(err, filelock.ErrHeld) || try == tries {
			return lock, err
		}
		time.Sleep(pause)
	}
}

func list(dir string) ([]string, error) {
	file, err := openFile(dir, os.O_RDONLY|syscall.O_DIRECTORY)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return file.Readdirnames(0)
}

func (c *claim) tidy() error {
	names, err := list(c.dir)
	if err != nil {
		return err
	}
	for _, name := range names {
		if strings.HasPrefix(name, temporaryPrefix) {
			os.RemoveAll(filepath.Join(c.dir, name))
		} else if slices.Contains(resultNames, name) {
			c.results = append(c.results, name)
		}
	}
	if slices.Contains(names, movingName) {
		_, err = c.setAside()
	}
	return err
}

// setAside moves the folder's results to earlier/N, and returns that path, or "" if there are none.
// If it is cut short, the next claim finishes it.
func (c *claim) setAside() (string, error) {
	moving, earlier := filepath.Join(c.dir, movingName), filepath.Join(c.dir, earlierDir)
	for _, name := range c.results {
		if err := moveInto(filepath.Join(c.dir, name), filepath.Join(moving, name)); err != nil {
			return "", err
		}
	}
	if len(c.results) == 0 {
		if _, err := os.Lstat(moving); err != nil {
			return "", nil
		}
	}
	c.results = nil
	names, _ := list(earlier) // if it is missing, moveInto makes it
	last := 0
	for _, name := range names {
		if number, err := strconv.Atoi(name); err == nil {
			last = max(last, number)
		}
	}
	place := filepath.Join(earlier, strconv.Itoa(last+1))
	return place, moveInto(moving, place)
}
