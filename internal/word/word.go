// Package word does arithmetic on bit vectors of 1 to 64 bits, held in the low bits of
// a uint64, and on what is known about such values.
//
// [Facts] pairs known bits with an unsigned and a signed range. Each transfer function
// takes a receiver that holds [Any] and narrows it:
//
//	f := word.Any(8)
//	f.Add(&digit, &digit, 8) // digit is 0 to 9, so f is 0 to 18, with three high zeros
package word

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// Mask returns the value with the low width bits set.
func Mask(width uint) uint64 { return 1<<width - 1 }

// Signed reads v as a two's complement number.
func Signed(v uint64, width uint) int64 {
	shift := (64 - width) & 63
	return int64(v<<shift) >> shift
}

// Bit returns 1 for true and 0 for false.
func Bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// Mix adds v to the hash h. It is a bijection in each argument.
func Mix(h, v uint64) uint64 {
	h = bits.RotateLeft64(h, 23)*0xd6e8feb86659fd93 + v + 0x632be59bd9b4e019
	h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
	h = (h ^ h>>27) * 0x94d049bb133111eb
	return h ^ h>>31
}

// Load returns width bits of data from the byte at offset, little endian, with zeros beyond the end.
func Load(data []byte, offset uint64, width uint) uint64 {
	if offset >= uint64(len(data)) {
		return 0
	}
	data = data[offset:]
	if len(data) >= 8 {
		return binary.LittleEndian.Uint64(data) & Mask(width)
	}
	var v uint64
	for i, b := range data {
		v |= uint64(b) << (8 * i)
	}
	return v & Mask(width)
}

// Float reads v as an IEEE 754 number of 32 or 64 bits.
func Float(v uint64, width uint) float64 {
	if width == 32 {
		return float64(math.Float32frombits(uint32(v)))
	}
	return math.Float64frombits(v)
}

// FloatBits rounds x to an IEEE 754 number of 32 or 64 bits.
func FloatBits(x float64, width uint) uint64 {
	if width == 32 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

// Inverse returns the multiplicative inverse of an odd number, modulo 2^64.
func Inverse(odd uint64) uint64 {
	x := odd // right in three bits; each of Newton's steps doubles that
	for range 5 {
		x *= 2 - odd*x
	}
	return x
}
