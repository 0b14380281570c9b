package output

import (
	"encoding/base64"
	"hash/maphash"
	"sync"
)

// queue saves the corpus, as one line of base64 for each input. Adding to it only takes note,
// so that workers never wait for the disk.
type queue struct {
	mutex   sync.Mutex
	waiting [][]byte

	// The rest belongs to the goroutine that flushes.
	log logFile
	// stored holds the hashes of the log's inputs, since a resumed search adds them all again.
	stored map[uint64]bool
	seed   maphash.Seed
}

func newQueue(path string) *queue {
	return &queue{log: logFile{path: path}, stored: map[uint64]bool{}, seed: maphash.MakeSeed()}
}

// load returns the inputs that are already in the log.
func (q *queue) load() (inputs [][]byte, err error) {
	q.log.size, err = readQueue(q.log.path, func(input []byte) error {
		q.stored[maphash.Bytes(q.seed, input)] = true
		inputs = append(inputs, input)
		return nil
	})
	return inputs, err
}

// readQueue passes over damaged lines: an input less only costs time.
func readQueue(path string, visit func(input []byte) error) (size int64, err error) {
	return readLines(path, func(line []byte) error {
		if input, err := base64.StdEncoding.AppendDecode(nil, line); err == nil {
			return visit(input)
		}
		return nil
	})
}

// add keeps input, which must not change afterwards.
func (q *queue) add(input []byte) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.waiting = append(q.waiting, input)
}

func (q *queue) flush() error {
	const chunk = 1 << 20
	q.mutex.Lock()
	inputs := q.waiting
	q.waiting = nil
	q.mutex.Unlock()

	var lines []byte
	for i, input := range inputs {
		if hash := maphash.Bytes(q.seed, input); !q.stored[hash] {
			q.stored[hash] = true
			lines = append(base64.StdEncoding.AppendEncode(lines, input), '\n')
		}
		if len(lines) >= chunk || len(lines) > 0 && i == len(inputs)-1 {
			if err := q.log.append(lines); err != nil {
				return err
			}
			lines = lines[:0]
		}
	}
	return nil
}
