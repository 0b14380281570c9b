package expr

import (
	"maps"
	"math/big"
	"slices"
)

// Assignment gives variables their values, by id. It is dense, so ids should be small.
// The zero value, and for reading also nil, gives every variable the value zero.
type Assignment struct {
	values  []uint64
	wide    map[uint32]*big.Int // the values that need more than 64 bits
	version uint64              // tells evaluators that their memo is stale
}

// Change is a new value for one variable.
type Change struct {
	ID    uint32
	Value uint64   // the low 64 bits
	Big   *big.Int // the whole value, if it needs more than 64 bits; otherwise nil
}

// BigChange returns the change that gives a variable a non-negative value of any size.
func BigChange(id uint32, value *big.Int) Change {
	if value.IsUint64() {
		return Change{ID: id, Value: value.Uint64()}
	}
	return Change{ID: id, Value: wrap(new(big.Int).Set(value), 64).Uint64(), Big: value}
}

// Get returns the low 64 bits of a variable's value.
func (a *Assignment) Get(id uint32) uint64 {
	if a == nil || int(id) >= len(a.values) {
		return 0
	}
	return a.values[id]
}

// GetBig returns the whole value of a variable. The caller must not change it.
func (a *Assignment) GetBig(id uint32) *big.Int {
	if a != nil && a.wide[id] != nil {
		return a.wide[id]
	}
	return new(big.Int).SetUint64(a.Get(id))
}

// Set gives a variable a value. Bits beyond the variable's width are ignored when it is read.
func (a *Assignment) Set(id uint32, value uint64) {
	a.reserve(int(id) + 1)
	a.values[id] = value
	if a.wide != nil {
		delete(a.wide, id)
	}
}

// SetBytes gives the variables from id first upward the values of data.
func (a *Assignment) SetBytes(first uint32, data []byte) {
	a.reserve(int(first) + len(data))
	values := a.values[first:][:len(data)]
	for i, b := range data {
		values[i] = uint64(b)
	}
	maps.DeleteFunc(a.wide, func(id uint32, _ *big.Int) bool { return id-first < uint32(len(data)) })
}

// Apply makes the given changes.
func (a *Assignment) Apply(changes ...Change) {
	for _, c := range changes {
		a.Set(c.ID, c.Value)
		if c.Big == nil {
			continue
		}
		if a.wide == nil {
			a.wide = make(map[uint32]*big.Int)
		}
		a.wide[c.ID] = c.Big
	}
}

// Reset gives every variable the value zero.
func (a *Assignment) Reset() {
	a.values, a.wide = a.values[:0], nil
	a.version++
}

// Clone returns an independent copy.
func (a *Assignment) Clone() *Assignment {
	if a == nil {
		return new(Assignment)
	}
	return &Assignment{values: slices.Clone(a.values), wide: maps.Clone(a.wide)}
}

func (a *Assignment) reserve(size int) {
	a.version++
	if missing := size - len(a.values); missing > 0 {
		a.values = append(a.values, make([]uint64, missing)...)
	}
}

func (a *Assignment) currentVersion() uint64 {
	if a == nil {
		return 0
	}
	return a.version
}
