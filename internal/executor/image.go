package executor

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/rt"
)

const (
	// A larger anonymous mapping is the runtime's own, or a sanitizer's shadow.
	largestRegion = 64 << 20
	// mostOfRegion and mostOfImage bound the bytes that are read.
	mostOfRegion, mostOfImage = 8 << 20, 32 << 20
)

// Image is a copy of the data that a run had.
type Image struct {
	// Constants holds the read-only data of each instrumented file.
	Constants [][]byte
	// Memory holds their variables, and the heap. Each piece starts at a multiple of eight.
	Memory [][]byte
}

// Inspect traces an input for some steps, or with zero to its end, and returns its data then.
// The image is empty if the run had to be killed, and has no Memory where the system forbids reading it.
func (e *Executor) Inspect(input []byte, steps int) (image Image, err error) {
	if err := e.memory.setInputs(input, uint32(len(input))); err != nil {
		return image, err
	}
	defer e.SetTraceLimit(e.stepLimit)
	e.SetTraceLimit(steps)
	e.memory.clearTrace()
	_, err = e.runInputs(job{mode: Traced, flags: rt.RequestNoNovelty, end: 1, atEnd: func(pid int) { image = readImage(pid) }})
	for _, path := range e.workspace.paths {
		if file := (unix.Stat_t{}); unix.Stat(path, &file) == nil {
			image.erase(file.Ino) // the runtime has noted it, and it may happen to spell a word
		}
	}
	return image, err
}

func (image *Image) erase(number uint64) {
	for _, data := range image.Memory {
		for ; len(data) >= 8; data = data[8:] {
			if binary.LittleEndian.Uint64(data) == number {
				clear(data[:8])
			}
		}
	}
}

func readImage(pid int) (image Image) {
	maps, _ := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid))
	instrumented, left := map[string]bool{}, uintptr(mostOfImage)
	for line := range strings.Lines(string(maps)) {
		var start, end uintptr
		var access string
		if _, err := fmt.Sscanf(line, "%x-%x %s", &start, &end, &access); err != nil {
			continue
		}
		wanted := strings.HasSuffix(line, "[heap]\n") || !strings.ContainsAny(line, "/[") && end-start <= largestRegion
		if at := strings.IndexByte(line, '/'); at >= 0 && strings.HasSuffix(access, "p") {
			path := strings.TrimSuffix(line[at:], "\n")
			if _, seen := instrumented[path]; !seen {
				instrumented[path] = image.addConstants(path)
			}
			wanted = instrumented[path]
		}
		if size := min(end-start, mostOfRegion, left); wanted && access == "rw-p" && size > 0 {
			data := make([]byte, size)
			into, from := []unix.Iovec{{Base: &data[0], Len: uint64(size)}}, []unix.RemoteIovec{{Base: start, Len: int(size)}}
			if n, err := unix.ProcessVMReadv(pid, into, from, 0); err == nil {
				image.Memory, left = append(image.Memory, data[:n]), left-size
			}
		}
	}
	return image
}

// addConstants reports whether a file is instrumented.
func (image *Image) addConstants(path string) bool {
	file, err := elf.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	if file.Section(graph.Section) == nil {
		return false
	}
	if section := file.Section(".rodata"); section != nil && section.Size <= mostOfImage {
		if data, err := section.Data(); err == nil {
			image.Constants = append(image.Constants, data)
		}
	}
	return true
}
