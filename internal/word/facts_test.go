package word

import (
	"math/rand/v2"
	"testing"
)

func TestTighteningKeepsEveryValue(t *testing.T) {
	const width = 5
	random := rand.New(rand.NewPCG(1, 2))
	value := func() uint64 { return random.Uint64() & Mask(width) }
	sparse := func() uint64 {
		bits := Mask(width)
		for range 3 {
			bits &= value()
		}
		return bits
	}
	for range 50_000 {
		f := Facts{^Mask(width) | sparse(), sparse(), value(), value(), Signed(value(), width), Signed(value(), width)}
		tight := f
		inhabited := tight.Tighten(width)
		for v := range uint64(1 << width) {
			if f.Admits(v, width) != (inhabited && tight.Admits(v, width)) {
				t.Fatalf("%+v became %+v, which differs on %d", f, tight, v)
			}
		}
	}
}

func TestAtLeastAndAtMost(t *testing.T) {
	f := Any(8)
	f.Zeros, f.Ones, f.Max = f.Zeros|0b0011, 0b1000, 200 // 8, 12, 24, 28, ... 188, 200
	for from, want := range map[uint64][2]uint64{9: {12, 8}, 13: {24, 12}, 24: {24, 24}, 189: {200, 188}} {
		up, _ := f.AtLeast(from)
		down, _ := f.AtMost(from)
		if got := [2]uint64{up, down}; got != want {
			t.Errorf("around %d: got %v, want %v", from, got, want)
		}
	}
	if v, ok := f.AtLeast(201); ok {
		t.Errorf("found %d beyond the range", v)
	}
}
