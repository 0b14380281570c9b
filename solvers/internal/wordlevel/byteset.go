package wordlevel

import (
	"math/bits"

	"github.com/colorgo/colorgo/internal/word"
)

// byteSet is a set of the values 0 to 255.
type byteSet [4]uint64

// below returns the values under limit.
func below(limit uint64) (s byteSet) {
	for i := range s {
		s[i] = word.Mask(uint(limit - min(limit, uint64(64*i))))
	}
	return s
}

func (s *byteSet) has(v uint8) bool { return s[v/64]>>(v%64)&1 != 0 }
func (s *byteSet) add(v uint8)      { s[v/64] |= 1 << (v % 64) }
func (s *byteSet) isEmpty() bool    { return s[0]|s[1]|s[2]|s[3] == 0 }

func (s *byteSet) intersect(t *byteSet) {
	s[0], s[1], s[2], s[3] = s[0]&t[0], s[1]&t[1], s[2]&t[2], s[3]&t[3]
}

func (s byteSet) complement() byteSet { return byteSet{^s[0], ^s[1], ^s[2], ^s[3]} }

func (s *byteSet) size() (n int) {
	for _, w := range s {
		n += bits.OnesCount64(w)
	}
	return n
}

// atLeast returns the least member from v upward, or -1.
func (s *byteSet) atLeast(v int) int {
	for ; v < 256; v = v&^63 + 64 {
		if rest := s[v/64] >> (v % 64); rest != 0 {
			return v + bits.TrailingZeros64(rest)
		}
	}
	return -1
}

// atMost returns the greatest member from v downward, or -1.
func (s *byteSet) atMost(v int) int {
	for ; v >= 0; v = v&^63 - 1 {
		if rest := s[v/64] << (63 - v%64); rest != 0 {
			return v - bits.LeadingZeros64(rest)
		}
	}
	return -1
}

// nearest returns the member closest to v. The set must not be empty.
func (s *byteSet) nearest(v uint64) uint64 {
	up, down := s.atLeast(int(v)), s.atMost(int(v))
	if up < 0 || down >= 0 && int(v)-down < up-int(v) {
		return uint64(down)
	}
	return uint64(up)
}

// appendTo appends the members in rising order.
func (s *byteSet) appendTo(list []uint8) []uint8 {
	for i, w := range s {
		for ; w != 0; w &= w - 1 {
			list = append(list, uint8(64*i+bits.TrailingZeros64(w)))
		}
	}
	return list
}

// withBit returns the values in which a bit is set.
func withBit(bit uint) byteSet {
	const all = ^uint64(0)
	switch bit {
	case 6:
		return byteSet{0, all, 0, all}
	case 7:
		return byteSet{0, 0, all, all}
	}
	w := [...]uint64{
		0xaaaaaaaaaaaaaaaa, 0xcccccccccccccccc, 0xf0f0f0f0f0f0f0f0,
		0xff00ff00ff00ff00, 0xffff0000ffff0000, 0xffffffff00000000,
	}[bit]
	return byteSet{w, w, w, w}
}

// facts describes the members, which must exist and have the given width.
func (s *byteSet) facts(width uint) word.Facts {
	least, greatest := s.atLeast(0), s.atMost(255)
	if least == greatest {
		return word.Exactly(uint64(least), width)
	}
	f := word.Any(width)
	f.Min, f.Max = uint64(least), uint64(greatest)
	for bit := range width {
		ones := withBit(bit)
		if ones.intersect(s); ones.isEmpty() {
			f.Zeros |= 1 << bit
		} else if ones == *s {
			f.Ones |= 1 << bit
		}
	}
	if half := 1 << (width - 1); least < half && greatest >= half {
		f.SMin, f.SMax = word.Signed(uint64(s.atLeast(half)), width), int64(s.atMost(half-1))
	}
	f.Tighten(width)
	return f
}

// restrict removes the members that the known bits or the unsigned range rule out.
func (s *byteSet) restrict(f *word.Facts) {
	upper, lower := below(f.Max+1), below(f.Min).complement()
	s.intersect(&upper)
	s.intersect(&lower)
	for known := (f.Zeros | f.Ones) & 0xff; known != 0; known &= known - 1 {
		bit := uint(bits.TrailingZeros64(known))
		allowed := withBit(bit)
		if f.Zeros>>bit&1 != 0 {
			allowed = allowed.complement()
		}
		s.intersect(&allowed)
	}
}
