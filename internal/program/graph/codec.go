package graph

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
)

// Section names the ELF section that holds encoded modules, back to back.
const Section = "colorgo_graph"

const (
	magic      = "CGGR"
	version    = 2
	headerSize = len(magic) + 4 + 4 + 8 // magic, version, body length, hash
)

// ErrIncompatible means that a graph was written by a colorgo with another format.
var ErrIncompatible = errors.New("it was built by an incompatible version of colorgo; rebuild it")

// Encode returns the bytes that stand for m in [Section]. The module's blocks,
// edges and lines must lie in the order of their functions and blocks.
func (m *Module) Encode() []byte {
	w := writer{data: make([]byte, headerSize)}
	w.count(len(m.Files))
	for _, file := range m.Files {
		w.text(file)
	}
	w.count(len(m.Checksums))
	for _, checksum := range m.Checksums {
		w.number(uint64(checksum))
	}
	for _, n := range []int{len(m.Symbols), len(m.Funcs), len(m.Blocks), len(m.Edges), len(m.Lines)} {
		w.count(n)
	}
	for _, symbol := range m.Symbols {
		w.text(symbol.Name)
		w.index(symbol.Func)
		w.number(uint64(symbol.Flags))
	}
	for i := range m.Funcs {
		m.encodeFunc(&w, &m.Funcs[i])
	}
	w.text(string(m.Flow))

	copy(w.data, magic)
	binary.LittleEndian.PutUint32(w.data[4:], version)
	binary.LittleEndian.PutUint32(w.data[8:], uint32(len(w.data)-headerSize))
	binary.LittleEndian.PutUint64(w.data[12:], m.Hash)
	return w.data
}

func (m *Module) encodeFunc(w *writer, fn *Func) {
	w.text(fn.Name)
	w.index(fn.File)
	w.number(uint64(fn.Line))
	w.number(uint64(fn.Signature))
	w.count(oneIf(fn.Untraced))
	w.text(fn.Reason)
	w.count(oneIf(fn.Coroutine))
	w.count(int(fn.NumBlocks))
	for id := fn.Entry; id < fn.Entry+fn.NumBlocks; id++ {
		block := &m.Blocks[id]
		w.number(uint64(block.End))
		if block.End == EndCall {
			w.index(block.Callee)
			w.number(uint64(block.Signature))
		}
		w.count(int(block.NumEdges))
		for _, edge := range m.Successors(id) {
			w.index(edge.To - fn.Entry)
			if block.End == EndSwitch {
				w.number(edge.Case)
			}
		}
		w.count(int(block.NumLines))
		for _, line := range m.LinesOf(id) {
			w.index(line.File)
			w.number(uint64(line.Number))
		}
	}
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// Decode reads every module in the content of a [Section]. The modules refer to section's memory.
func Decode(section []byte) ([]*Module, error) {
	var modules []*Module
	for {
		section = bytes.TrimLeft(section, "\x00") // the linker and sanitizers pad between modules
		if len(section) == 0 {
			return modules, nil
		}
		if len(section) < headerSize || string(section[:len(magic)]) != magic {
			return nil, errDamaged
		}
		if binary.LittleEndian.Uint32(section[4:]) != version {
			return nil, ErrIncompatible
		}
		end := headerSize + int(binary.LittleEndian.Uint32(section[8:]))
		if end > len(section) {
			return nil, errDamaged
		}
		m := &Module{Hash: binary.LittleEndian.Uint64(section[12:])}
		r := reader{data: section[headerSize:end]}
		if m.decode(&r); r.failed {
			return nil, errDamaged
		}
		modules = append(modules, m)
		section = section[end:]
	}
}

func (m *Module) decode(r *reader) {
	m.Files = make([]string, r.count())
	for i := range m.Files {
		m.Files[i] = r.text()
	}
	for range r.count() {
		m.Checksums = append(m.Checksums, uint32(r.number()))
	}
	if m.Checksums != nil && len(m.Checksums) != len(m.Files) {
		r.fail()
	}
	m.Symbols = make([]Symbol, r.count())
	m.Funcs = make([]Func, r.count())
	m.Blocks = make([]Block, 0, r.count())
	m.Edges = make([]Edge, 0, r.count())
	m.Lines = make([]Line, 0, r.count())
	for i := range m.Symbols {
		m.Symbols[i] = Symbol{Name: r.text(), Func: r.index(len(m.Funcs)), Flags: SymbolFlags(r.number())}
	}
	for i := range m.Funcs {
		fn := Func{Name: r.text(), File: r.index(len(m.Files)), Line: lineNumber(r), Signature: uint32(r.number())}
		fn.Untraced, fn.Reason, fn.Coroutine = r.number() != 0, r.text(), r.number() != 0
		fn.Entry, fn.NumBlocks = int32(len(m.Blocks)), int32(r.count())
		if fn.NumBlocks == 0 {
			r.fail()
		}
		m.Funcs[i] = fn
		for range fn.NumBlocks {
			m.decodeBlock(r, int32(i))
		}
	}
	m.Flow = r.bytes()
}

func (m *Module) decodeBlock(r *reader, function int32) {
	fn := &m.Funcs[function]
	block := Block{Func: function, Callee: None, End: End(r.number())}
	if block.End == EndCall {
		block.Callee, block.Signature = r.index(len(m.Symbols)), uint32(r.number())
	}
	block.FirstEdge, block.NumEdges = int32(len(m.Edges)), int32(r.count())
	for range block.NumEdges {
		edge := Edge{To: fn.Entry + r.required(int(fn.NumBlocks))}
		if block.End == EndSwitch {
			edge.Case = r.number()
		}
		m.Edges = append(m.Edges, edge)
	}
	block.FirstLine, block.NumLines = int32(len(m.Lines)), int32(r.count())
	for range block.NumLines {
		m.Lines = append(m.Lines, Line{File: r.required(len(m.Files)), Number: lineNumber(r)})
	}
	if !block.wellFormed() {
		r.fail()
	}
	m.Blocks = append(m.Blocks, block)
}

func lineNumber(r *reader) int32 { return int32(min(r.number(), math.MaxInt32)) }

func (b *Block) wellFormed() bool {
	switch b.End {
	case EndBranch:
		return b.NumEdges == 2
	case EndSwitch:
		return b.NumEdges >= 1
	case EndCall:
		return b.NumEdges <= 2
	default:
		return b.End <= EndUnreachable
	}
}
