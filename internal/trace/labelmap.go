package trace

// labelMap maps labels to values, and is emptied in constant time.
type labelMap[V any] struct {
	entries []labelEntry[V]
	epoch   uint32
}

type labelEntry[V any] struct {
	value V
	epoch uint32
}

// reset empties the map and makes room for labels below size.
func (m *labelMap[V]) reset(size int) {
	m.epoch++
	if size > len(m.entries) || m.epoch == 0 {
		m.entries, m.epoch = make([]labelEntry[V], size+size/4), 1
	}
}

func (m *labelMap[V]) get(l Label) (V, bool) {
	if e := &m.entries[l]; e.epoch == m.epoch {
		return e.value, true
	}
	var none V
	return none, false
}

func (m *labelMap[V]) put(l Label, value V) { m.entries[l] = labelEntry[V]{value, m.epoch} }
