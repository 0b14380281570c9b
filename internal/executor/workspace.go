package executor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/colorgo/colorgo/internal/input"
	"github.com/colorgo/colorgo/rt"
)

// workspace holds a program's input file and working directory. A file that is passed by name lies in
// a folder of its own, since programs write their output beside it. Any other has no name at all.
type workspace struct {
	dir string
	// inputPath is what "@@" becomes. It leads to inputFD unless named is set.
	inputPath string
	named     bool
	inputFD   int
	// paths has, by part, that of each file. The last is inputPath.
	paths []string

	temporary []string
	janitor   int // a process that removes the temporary paths when lifeline closes
	lifeline  descriptors

	interceptor *interceptor
}

func newWorkspace(c *Config) (*workspace, error) {
	fd, err := unix.MemfdCreate("input", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, fmt.Errorf("create the input file: %w", err)
	}
	w := &workspace{dir: c.Dir, inputFD: fd, interceptor: newInterceptor()}
	if err = w.arrange(c); err == nil {
		err = w.arrangeParts(c)
	}
	if err == nil && len(w.temporary) > 0 {
		err = w.startJanitor()
	}
	if err != nil {
		w.close()
		return nil, err
	}
	return w, nil
}

func (w *workspace) arrange(c *Config) (err error) {
	if c.Scratch {
		if w.dir, err = w.makeFolder(os.TempDir()); err != nil {
			return err
		}
	}
	switch {
	case c.InputPath != "":
		return w.claim(c.InputPath)
	case strings.Contains(c.Extension, "/"):
		return fmt.Errorf("the extension %q holds a slash", c.Extension)
	case c.delivery() == rt.InputInFile && (c.Extension != "" || c.Graph != nil && c.Graph.Lookup("main") != nil):
		folder, err := w.makeFolder(fastestFolder())
		name := strings.TrimSuffix("input."+strings.TrimPrefix(c.Extension, "."), ".")
		w.inputPath, w.named = filepath.Join(folder, name), true
		return err
	}
	// Going by our descriptor, not the program's, the path works after it has closed all of its own.
	self, err := os.Readlink("/proc/self")
	if err != nil {
		return fmt.Errorf("colorgo needs /proc: %w", err)
	}
	w.inputPath = fmt.Sprintf("/proc/%s/fd/%d", self, w.inputFD)
	return nil
}

// arrangeParts gives the other files a folder. The runtime creates them.
func (w *workspace) arrangeParts(c *Config) (err error) {
	w.paths = append(make([]string, len(c.Parts)), w.inputPath)
	folder := ""
	for i, part := range c.Parts {
		if part.Kind != input.File {
			continue
		}
		if folder == "" {
			if folder, err = w.makeFolder(fastestFolder()); err != nil {
				return err
			}
		}
		w.paths[i] = filepath.Join(folder, c.Format().FileName(i))
	}
	return nil
}

// fastestFolder prefers memory, if it has ample room and the user has named no other place.
func fastestFolder() string {
	const inMemory, ampleRoom = "/dev/shm", 1 << 30
	var space unix.Statfs_t
	if os.Getenv("TMPDIR") == "" && unix.Access(inMemory, unix.W_OK) == nil &&
		unix.Statfs(inMemory, &space) == nil && space.Bavail*uint64(space.Bsize) >= ampleRoom {
		return inMemory
	}
	return os.TempDir()
}

func (w *workspace) makeFolder(parent string) (string, error) {
	parent, err := filepath.Abs(parent)
	if err != nil {
		return "", err
	}
	folder, err := os.MkdirTemp(parent, "colorgo-")
	if err == nil {
		w.temporary = append(w.temporary, folder)
	}
	return folder, err
}

// claim creates the fixed input file. It must be new, since each run overwrites it.
func (w *workspace) claim(path string) (err error) {
	if !filepath.IsAbs(path) {
		if path, err = filepath.Abs(filepath.Join(w.dir, path)); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("the input path %s is taken; move that file away, and use one job or a scratch folder", path)
	} else if err != nil {
		return fmt.Errorf("create the input file: %w", err)
	}
	w.inputPath, w.named, w.temporary = path, true, append(w.temporary, path)
	return file.Close()
}

// startJanitor sees to the temporary paths even if we are killed. It tries twice, since a run may still be writing.
func (w *workspace) startJanitor() error {
	const script = `read line; rm -rf -- "$@" || { sleep 1; chmod -R u+rwx -- "$@"; rm -rf -- "$@"; }`
	var theirs descriptors
	defer theirs.close()
	read, _ := theirs.pipe(&w.lifeline)
	null := theirs.open(os.DevNull, unix.O_WRONLY)
	if theirs.err != nil {
		return theirs.err
	}
	var err error
	w.janitor, err = syscall.ForkExec("/bin/sh", append([]string{"sh", "-c", script, "colorgo"}, w.temporary...),
		&syscall.ProcAttr{
			Env: []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH")}, Files: []uintptr{uintptr(read), uintptr(null), uintptr(null)},
			Sys: &syscall.SysProcAttr{Setsid: true},
		})
	return os.NewSyscallError("start /bin/sh", err)
}

// fixedPath returns the input's path if the runtime has to write the file by name.
func (w *workspace) fixedPath() string {
	if w.named {
		return w.inputPath
	}
	return ""
}

// watchFiles returns a watch for a program whose input is in the files at these paths.
func (w *workspace) watchFiles(inputs []string) *fileWatch {
	return &fileWatch{interceptor: w.interceptor, inputs: inputs, private: w.temporary}
}

func (w *workspace) close() {
	w.interceptor.close()
	for _, path := range w.temporary {
		os.RemoveAll(path)
	}
	if w.janitor != 0 {
		killGroup(w.janitor)
	}
	w.lifeline.close()
	unix.Close(w.inputFD)
}
