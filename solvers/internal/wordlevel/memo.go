package wordlevel

import "github.com/colorgo/colorgo/expr"

// memo maps nodes to values, and is emptied in constant time.
type memo[T any] struct {
	cells []memoCell[T]
	epoch uint64 // cells hold epoch+1, so that the zero value is empty
}

type memoCell[T any] struct {
	epoch uint64
	value T
}

func (m *memo[T]) clear() { m.epoch++ }

// get returns nil if n has no value.
func (m *memo[T]) get(n expr.Node) *T {
	if int(n) < len(m.cells) && m.cells[n].epoch == m.epoch+1 {
		return &m.cells[n].value
	}
	return nil
}

// put returns n's place for the caller to fill. Earlier pointers stay valid if reserve has covered n.
func (m *memo[T]) put(n expr.Node) *T {
	m.reserve(int(n) + 1)
	m.cells[n].epoch = m.epoch + 1
	return &m.cells[n].value
}

func (m *memo[T]) reserve(size int) {
	if size > len(m.cells) {
		m.grow(size)
	}
}

func (m *memo[T]) grow(size int) {
	old := m.cells
	m.cells = make([]memoCell[T], size+size/2+64)
	copy(m.cells, old)
}
