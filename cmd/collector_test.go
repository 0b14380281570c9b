package cmd

import "testing"

func TestALargeHeapGrowsLess(t *testing.T) {
	for _, c := range []struct {
		live        uint64
		usual, want int
	}{{0, 100, 100}, {64 << 20, 100, 100}, {384 << 20, 100, 50}, {4 << 30, 100, 25}, {384 << 20, 10, 10}, {384 << 20, -1, -1}} {
		if got := growthPercent(c.live, c.usual); got != c.want {
			t.Errorf("%d bytes under GOGC=%d grow by %d%%, not %d%%", c.live, c.usual, got, c.want)
		}
	}
}
