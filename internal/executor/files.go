package executor

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// disk is what the executors of this process know of each other's files.
var disk = struct {
	// turn is held by every request, and by one alone if it must not see the files of the others.
	turn sync.RWMutex
	// shared is set once a run has created a file that other jobs can see, and contended once two have wanted one lock.
	shared, contended atomic.Bool

	mutex sync.Mutex
	// holders counts, for each path that a run has created, the runs that are using it.
	holders map[string]int
}{holders: map[string]int{}}

// takeTurn waits until a request may be made, and reports whether no other is.
func takeTurn(forVerdict bool) (alone bool, release func()) {
	if disk.contended.Load() || forVerdict && disk.shared.Load() {
		disk.turn.Lock()
		return true, disk.turn.Unlock
	}
	disk.turn.RLock()
	return false, disk.turn.RUnlock
}

// changes is what a run has done to the file system.
type changes struct {
	created map[string]bool
	// lasting means that it has changed something that was there before, which only the program can undo.
	lasting bool
	// destroyed means that it has removed such a file, whose content may now be in one that it created.
	destroyed bool
}

// A fileWatch follows the file calls of one started program, so that what a run creates can be removed after it.
type fileWatch struct {
	*interceptor
	changes
	// inputs are the files of the run's input, which are put back by other means.
	inputs []string
	// private lists the folders that no other executor uses.
	private []string
}

// serve notes the call that is waiting, and lets it go on after calling then, which may be nil.
func (w *fileWatch) serve(then func()) {
	w.interceptor.serve(func(call fileCall) {
		if w.note(call); then != nil {
			then()
		}
	})
}

func (w *fileWatch) note(call fileCall) {
	if call.effect == other || call.path == "" {
		w.lasting = true
		return
	}
	disk.mutex.Lock()
	defer disk.mutex.Unlock()
	switch call.effect {
	case removes:
		w.noteRemoval(call.path)
		return
	case renames:
		w.noteRemoval(call.source)
		for _, path := range slices.Collect(maps.Keys(w.created)) {
			if inside, ok := strings.CutPrefix(path, call.source+"/"); ok {
				w.hold(filepath.Join(call.path, inside), false)
			}
		}
	}
	switch {
	case w.isInput(call.path):
	case w.isUsers(call.path):
		info, err := os.Stat(call.path)
		isDevice := err == nil && !info.Mode().IsRegular() && !info.IsDir()
		w.lasting = w.lasting || !call.exclusive && !isDevice
	case call.effect != writes:
		w.hold(call.path, call.exclusive)
	}
}

func (w *fileWatch) noteRemoval(path string) {
	if path == "" || w.isUsers(path) && !w.isInput(path) {
		w.lasting, w.destroyed = true, true
	}
}

// isUsers reports whether something may be at path that no run has created.
func (w *fileWatch) isUsers(path string) bool {
	if disk.holders[path] > 0 {
		return false
	}
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

func (w *fileWatch) isInput(path string) bool {
	return slices.ContainsFunc(w.inputs, func(input string) bool { return sameName(path, input) })
}

// sameName reports whether two paths lead to one name in one folder.
func sameName(path, other string) bool {
	if path == other || filepath.Base(path) != filepath.Base(other) {
		return path == other
	}
	a, errA := os.Stat(filepath.Dir(path))
	b, errB := os.Stat(filepath.Dir(other))
	return errA == nil && errB == nil && os.SameFile(a, b)
}

func (w *fileWatch) hold(path string, exclusive bool) {
	if w.created[path] {
		return
	} else if w.created == nil {
		w.created = map[string]bool{}
	}
	w.created[path] = true
	if disk.holders[path]++; exclusive && disk.holders[path] > 1 {
		disk.contended.Store(true)
	}
	if !slices.ContainsFunc(w.private, func(folder string) bool { return strings.HasPrefix(path, folder+"/") }) {
		disk.shared.Store(true)
	}
}

// take returns the changes so far, and starts afresh.
func (w *fileWatch) take() changes {
	taken := w.changes
	w.changes = changes{}
	return taken
}

// undo removes what was created, and reports whether any of it was still there. A folder that holds anything else stays.
func (c changes) undo() (removed bool) {
	if len(c.created) == 0 {
		return false
	}
	disk.mutex.Lock()
	defer disk.mutex.Unlock()
	for _, path := range slices.Backward(slices.Sorted(maps.Keys(c.created))) {
		holders, held := disk.holders[path]
		if holders > 1 && !c.destroyed {
			disk.holders[path]--
			continue
		}
		delete(disk.holders, path)
		if held && !c.destroyed && os.Remove(path) == nil {
			removed = true
		}
	}
	return removed
}
