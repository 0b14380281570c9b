package cdcl

import "slices"

// queue orders variables for decisions by moving those of each conflict to the front.
// Entry 0 closes the ring, so its older link is the front and its newer link the back.
type queue struct {
	links  []link
	clock  uint32
	cursor uint32 // every variable in front of it has a value
	sorted []uint64
}

type link struct{ older, newer, stamp uint32 }

func (q *queue) reset() {
	q.links, q.clock, q.cursor = append(q.links[:0], link{}), 0, 0
}

func (q *queue) add(v uint32) {
	q.links = append(q.links, link{})
	q.pushFront(v)
	q.cursor = v
}

func (q *queue) pushFront(v uint32) {
	q.clock++
	front := q.links[0].older
	q.links[v] = link{older: front, stamp: q.clock}
	q.links[front].newer, q.links[0].older = v, v
}

func (q *queue) promote(v uint32) {
	l := q.links[v]
	q.links[l.older].newer, q.links[l.newer].older = l.newer, l.older
	q.pushFront(v)
}

// promoteAll keeps the order of the variables among themselves.
func (q *queue) promoteAll(variables []uint32) {
	q.sorted = q.sorted[:0]
	for _, v := range variables {
		q.sorted = append(q.sorted, uint64(q.links[v].stamp)<<32|uint64(v))
	}
	slices.Sort(q.sorted)
	for _, key := range q.sorted {
		q.promote(uint32(key))
	}
	q.rewind()
}

func (q *queue) rewind() { q.cursor = q.links[0].older }

// release notes that v has lost its value.
func (q *queue) release(v uint32) {
	if q.links[v].stamp > q.links[q.cursor].stamp {
		q.cursor = v
	}
}

// first returns the foremost variable without a value. There must be one.
func (q *queue) first(values []int8) uint32 {
	for values[2*q.cursor] != 0 {
		q.cursor = q.links[q.cursor].older
	}
	return q.cursor
}
