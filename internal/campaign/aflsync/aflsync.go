// Package aflsync trades inputs with the members of an AFL++ campaign, through its output folder.
//
//	member, err := aflsync.Join("findings", "colorgo", 1<<20)
//	defer member.Close()
//	theirs := member.Import(64 << 20)
//	member.Offer(ours)
//	err = member.Export()
//
// Each member writes to DIR/NAME/queue and reads the queues of the others, so shards of one
// search can trade in the same way, with or without AFL++. An input that came from another
// member is never passed on.
package aflsync

import (
	"errors"
	"fmt"
	"hash/maphash"
	"os"
	"path/filepath"
	"sync"

	"github.com/colorgo/colorgo/internal/filelock"
)

// Member is our place in a campaign. Offer may be called from any goroutine, the rest from one.
type Member struct {
	dir, name string
	lock      *os.File
	maxLength int
	// exported counts the files in our queue. AFL++ wants them numbered from zero without gaps.
	exported int
	// taken holds the names that have been read, for each folder of another member.
	taken map[string]map[string]bool
	// known holds the hashes of the inputs that the campaign has.
	known map[uint64]bool
	seed  maphash.Seed

	mutex   sync.Mutex
	offered [][]byte
}

// Join takes the folder dir/name, or if a running search has that, dir/name_2 and so on.
// Inputs longer than maxLength are not imported.
func Join(dir, name string, maxLength int) (*Member, error) {
	if info, err := os.Stat(filepath.Join(dir, "queue")); err == nil && info.IsDir() {
		return nil, errors.New("it is the folder of one fuzzer; name the folder above it, as given to afl-fuzz -o")
	}
	m := &Member{
		dir: dir, name: name, maxLength: maxLength,
		taken: map[string]map[string]bool{}, known: map[uint64]bool{}, seed: maphash.MakeSeed(),
	}
	for number := 2; ; number++ {
		err := os.MkdirAll(m.path("queue"), 0o777)
		if err == nil {
			m.lock, err = filelock.Take(m.path(".lock"))
		}
		if err == nil {
			break
		} else if !errors.Is(err, filelock.ErrHeld) {
			return nil, err
		}
		m.name = fmt.Sprintf("%s_%d", name, number)
	}
	for exists(m.queuePath(m.exported)) {
		m.exported++
	}
	return m, nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (m *Member) path(name string) string { return filepath.Join(m.dir, m.name, name) }

func (m *Member) queuePath(id int) string { return m.path(fmt.Sprintf("queue/id:%06d", id)) }

// Close gives up our place. Its queue stays.
func (m *Member) Close() error { return m.lock.Close() }

// learn reports whether an input is new to us, and remembers it.
func (m *Member) learn(input []byte) bool {
	hash := maphash.Bytes(m.seed, input)
	isNew := !m.known[hash]
	m.known[hash] = true
	return isNew
}

// Offer notes an input for the next Export. It must not change afterwards.
func (m *Member) Offer(input []byte) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.offered = append(m.offered, input)
}

// Export adds the offered inputs that the campaign lacks to our queue.
func (m *Member) Export() error {
	m.mutex.Lock()
	inputs := m.offered
	m.offered = nil
	m.mutex.Unlock()

	temporary := m.path(".next") // outside the queue, where AFL++ would count it
	for _, input := range inputs {
		if len(input) == 0 || !m.learn(input) {
			continue
		}
		err := os.WriteFile(temporary, input, 0o666)
		if err == nil {
			err = os.Rename(temporary, m.queuePath(m.exported))
		}
		if err != nil {
			os.Remove(temporary)
			return err
		}
		m.exported++
	}
	return nil
}
