package graph

// Index maps small integers to lists of integers, in two flat slices.
type Index struct {
	start []int32
	items []int32
}

// NewIndex builds an index of keys below size. It calls pairs twice; both calls must yield the same.
func NewIndex(size int, pairs func(add func(key, item int32))) Index {
	start := make([]int32, size+2)
	pairs(func(key, _ int32) { start[key+2]++ })
	for i := 2; i < len(start); i++ {
		start[i] += start[i-1]
	}
	items := make([]int32, start[size+1])
	pairs(func(key, item int32) {
		items[start[key+1]] = item
		start[key+1]++
	})
	return Index{start: start, items: items}
}

// At returns the items of a key, in the order they were added.
func (x Index) At(key int32) []int32 { return x.items[x.start[key]:x.start[key+1]] }
