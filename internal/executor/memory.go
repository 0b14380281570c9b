package executor

import (
	"cmp"
	"fmt"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/rt"
)

const (
	pageSize  = 4096
	cacheLine = 64
)

// memory is what we share with the program. We own all of it between requests.
type memory struct {
	fd  int
	all []byte

	// The program can only read these.
	request *rt.Request
	colours []uint8
	guided  []uint8
	watched []int32
	bounds  []uint32
	inputs  []byte

	progress  *rt.Progress
	seen      []uint8
	frequency []uint32
	probes    []uint8
	covered   []rt.Covered
	results   []rt.Result
	libraries []byte
	trace     []byte
	canaries  [3]*uint64
}

// layout hands out offsets in shared memory.
type layout struct{ size uint64 }

func (l *layout) align(to uint64) { l.size = (l.size + to - 1) &^ (to - 1) }

func place[T any](l *layout, count int) uint64 {
	l.align(cacheLine)
	offset := l.size
	l.size += uint64(count) * uint64(unsafe.Sizeof(*new(T)))
	return offset
}

func view[T any](all []byte, offset uint64, count int) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(&all[offset])), count)
}

// planMemory packs the small tables together, since a short search pays for each page that it touches.
func planMemory(p *graph.Program, inputPath string, parts []byte) (rt.Request, error) {
	blocks, probes := len(p.Blocks), len(p.Lines)
	r := rt.Request{
		Version: rt.ControlVersion, MaxInput: MaxInputSize,
		NumUnits: uint32(len(p.Units)), NumBlocks: uint32(blocks), NumProbes: uint32(probes),
	}
	l := &layout{}
	place[rt.Request](l, 1)
	r.InputPath = place[byte](l, len(inputPath)+1)
	if parts != nil {
		r.Layout = place[byte](l, len(parts))
	}
	r.Units = place[rt.Unit](l, len(p.Units))
	r.Guided = place[uint8](l, len(p.Funcs))
	r.Colours = place[uint8](l, blocks)
	r.Watched = place[int32](l, probes)
	r.Bounds = place[uint32](l, rt.MaxBatch+1)
	r.Inputs = place[byte](l, MaxInputSize)
	l.align(pageSize)
	r.Progress = place[rt.Progress](l, 1)
	r.Seen = place[uint8](l, blocks)
	r.Frequency = place[uint32](l, blocks)
	r.Probes = place[uint8](l, cacheLine+probes+2*cacheLine) + cacheLine // canaries on both sides
	r.Covered = place[rt.Covered](l, blocks)
	r.Results = place[rt.Result](l, rt.MaxBatch)
	r.Libraries = place[byte](l, rt.LibrariesSize)
	l.align(pageSize)
	size, err := traceSize(l.size)
	r.Trace, r.Size = l.size, l.size+size
	return r, err
}

func newMemory(p *graph.Program, inputPath string, parts []byte) (*memory, error) {
	r, err := planMemory(p, inputPath, parts)
	if err != nil {
		return nil, err
	}
	fd, err := unix.MemfdCreate("colorgo", unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING)
	if err != nil {
		return nil, fmt.Errorf("create shared memory: %w", err)
	}
	all, err := mapSealed(fd, int(r.Size))
	if err != nil {
		unix.Close(fd)
		return nil, fmt.Errorf("map shared memory: %w", nameMemoryLimit(err))
	}
	blocks, probes := len(p.Blocks), len(p.Lines)
	m := &memory{
		fd: fd, all: all,
		request:   &view[rt.Request](all, 0, 1)[0],
		colours:   view[uint8](all, r.Colours, blocks),
		guided:    view[uint8](all, r.Guided, len(p.Funcs)),
		watched:   view[int32](all, r.Watched, probes),
		bounds:    view[uint32](all, r.Bounds, rt.MaxBatch+1),
		inputs:    view[byte](all, r.Inputs, MaxInputSize),
		progress:  &view[rt.Progress](all, r.Progress, 1)[0],
		seen:      view[uint8](all, r.Seen, blocks),
		frequency: view[uint32](all, r.Frequency, blocks),
		probes:    view[uint8](all, r.Probes, probes),
		covered:   view[rt.Covered](all, r.Covered, blocks),
		results:   view[rt.Result](all, r.Results, rt.MaxBatch),
		libraries: view[byte](all, r.Libraries, rt.LibrariesSize),
		trace:     all[r.Trace:],
	}
	for i, offset := range []uint64{r.Progress, r.Probes - 8, (r.Probes + uint64(probes) + 7) &^ 7} {
		m.canaries[i] = &view[uint64](all, offset, 1)[0]
		*m.canaries[i] = rt.Canary
	}
	*m.request = r
	copy(all[r.InputPath:], inputPath)
	copy(all[r.Layout:], parts)
	writeUnits(view[rt.Unit](all, r.Units, len(p.Units)), p)
	return m, nil
}

// mapSealed fixes the file's size, so that the program cannot pull pages from under us.
func mapSealed(fd, size int) ([]byte, error) {
	if err := unix.Ftruncate(fd, int64(size)); err != nil {
		return nil, err
	}
	if _, err := unix.FcntlInt(uintptr(fd), unix.F_ADD_SEALS, unix.F_SEAL_SHRINK|unix.F_SEAL_GROW); err != nil {
		return nil, err
	}
	return unix.Mmap(fd, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
}

func writeUnits(units []rt.Unit, p *graph.Program) {
	for i, u := range p.Units {
		units[i] = rt.Unit{
			Hash:      u.Hash,
			FirstFunc: uint32(u.FirstFunc), FirstBlock: uint32(u.FirstBlock), FirstProbe: uint32(u.FirstLine),
			NumFuncs: uint32(u.NumFuncs), NumBlocks: uint32(u.NumBlocks), NumProbes: uint32(u.NumLines),
		}
	}
	slices.SortFunc(units, func(a, b rt.Unit) int { return cmp.Compare(a.Hash, b.Hash) })
}

func (m *memory) close() {
	_ = unix.Munmap(m.all)
	unix.Close(m.fd)
}

// setInputs takes inputs that lie back to back in data.
func (m *memory) setInputs(data []byte, ends ...uint32) error {
	if len(data) > MaxInputSize {
		return fmt.Errorf("an input of %d bytes is over the limit of %d MiB", len(data), MaxInputSize>>20)
	}
	copy(m.inputs, data)
	copy(m.bounds[1:], ends)
	return nil
}

func (m *memory) input(i int) []byte { return m.inputs[m.bounds[i]:m.bounds[i+1]] }

// damaged reports whether the program wrote over its half.
func (m *memory) damaged() bool {
	return *m.canaries[0] != rt.Canary || *m.canaries[1] != rt.Canary || *m.canaries[2] != rt.Canary
}

// repair forgets all that the program could have written.
func (m *memory) repair() {
	clear(m.all[m.request.Progress:m.request.Trace])
	m.clearTrace()
	for _, canary := range m.canaries {
		*canary = rt.Canary
	}
}

// heed tells a run that waits in a file call what follows from its changes.
func (m *memory) heed(c *changes) {
	r := m.request
	if c.lasting {
		r.Flags |= requestMustFinish
	}
	if len(c.created) > 0 { // they must go before the next run
		r.End = min(r.End, max(r.First, m.progress.Done)+1)
	}
}

// marks lie where a run that is alone has no trace.
func (m *memory) marks() []uint8 { return m.trace[backtraceSize:][:len(m.seen)] }

func (m *memory) clearTrace() { clear(m.trace[:rt.TraceHeaderSize]) }

func (m *memory) watchedProbeIsSet() bool {
	return slices.ContainsFunc(m.watched[:m.request.NumWatched], func(probe int32) bool { return m.probes[probe] == 1 })
}

// result reads the runtime's report of run i.
func (m *memory) result(i int) Result {
	r := m.results[i]
	return Result{
		Outcome: min(Outcome(r.Outcome), TimedOut), Novel: min(Novelty(r.Novelty), NewBlock), Hit: r.Hit == 1,
		Work: r.Work, Status: int(r.Status), Coverage: r.Coverage, Duration: duration(r.Nanoseconds),
	}
}
