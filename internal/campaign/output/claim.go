package output

import (
	"errors"
	"io/fs"
	"maps"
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
	// held is what the folder holds. It is nil if that is nothing.
	held *inventory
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
	if err != nil || len(names) == 1 { // the lock
		return err
	}
	c.held = takeInventory(c.dir)
	if err := c.held.checkFree(slices.Concat(inputDirs, []string{earlierDir, journalName, queueName, reportName})...); err != nil {
		return err
	}
	if slices.Contains(names, movingName) {
		if !holdsOnlyResults(filepath.Join(c.dir, movingName)) {
			return inTheWay(movingName)
		}
		if _, err := c.setAside(); err != nil {
			return err
		}
	}
	for _, name := range names {
		if strings.HasPrefix(name, temporaryPrefix) {
			os.RemoveAll(filepath.Join(c.dir, name))
		}
	}
	return nil
}

func holdsOnlyResults(dir string) bool {
	names, err := list(dir)
	return err == nil && !slices.ContainsFunc(names, func(name string) bool {
		return !slices.Contains(resultNames, name) && !slices.Contains(inputDirs, name) && name != PatchInputsName
	})
}

// inputNames gives each of a search's targets a file name for its inputs that is not one of the user's.
func (c *claim) inputNames(h *header) []string {
	extension := ending(h.format())
	names := fileNames(h.Targets, extension)
	if c.held == nil {
		return names
	}
	planned := make(map[string]bool, len(names))
	for _, name := range names {
		planned[strings.ToLower(name)] = true
	}
	for i, name := range names {
		for number := 2; !c.mayWriteInputs(names[i]) || names[i] != name && planned[strings.ToLower(names[i])]; number++ {
			names[i] = strings.TrimSuffix(name, extension) + "@" + strconv.Itoa(number) + extension
		}
	}
	return names
}

func (c *claim) mayWriteInputs(name string) bool {
	return c.held.mayWriteInput(filepath.Join(reachedDir, name)) && c.held.mayWriteInput(filepath.Join(closestDir, name))
}

// setAside moves the folder's results to earlier/N, and returns that path, or "" if there are none.
// If it is cut short, the next claim finishes it.
func (c *claim) setAside() (string, error) {
	if c.held == nil {
		return "", nil
	}
	moving, earlier := filepath.Join(c.dir, movingName), filepath.Join(c.dir, earlierDir)
	names := c.held.files()
	c.held = &inventory{dir: c.dir}
	folders := map[string]bool{}
	for _, name := range names {
		if err := moveInto(filepath.Join(c.dir, name), filepath.Join(moving, name)); err != nil {
			return "", err
		}
		folders[filepath.Dir(name)], folders[filepath.Dir(filepath.Dir(name))] = true, true
	}
	delete(folders, ".")
	for _, folder := range slices.Backward(slices.Sorted(maps.Keys(folders))) {
		_ = syscall.Rmdir(filepath.Join(c.dir, folder)) // it stays if the user has files there
	}
	if !exists(moving) {
		return "", nil
	}
	names, _ = list(earlier) // if it is missing, moveInto makes it
	last := 0
	for _, name := range names {
		if number, err := strconv.Atoi(name); err == nil {
			last = max(last, number)
		}
	}
	place := filepath.Join(earlier, strconv.Itoa(last+1))
	return place, moveInto(moving, place)
}
