package move

import (
	"slices"
	"testing"

	"github.com/colorgo/colorgo/internal/search/run/runtest"
	"github.com/colorgo/colorgo/internal/trace"
)

func TestSeparateMovesARegionOffTheHeader(t *testing.T) {
	b := runtest.New(gates(), "M\x00").Enter(0)
	b.Branch(b.Equal(b.Byte(0), 'M')).Event(trace.Event{Kind: trace.Pin, Use: trace.Seek, Label: b.Byte(1)})
	got, _ := propose(Func(separate), newRequest(t, gates(), 2, b.Enter(1, 4).Run()))
	if len(got) != 1 || got[0][1] == 0 || got[0][got[0][1]] != 'M' {
		t.Errorf("got %q", got)
	}
	wantInputs(t, Func(separate), checksummed(t))
}

func TestChunksDropsAndCopiesWholeRecords(t *testing.T) {
	const first, second = "\x01\x00\x00\xfe", "\x02\x00\x00\xff"
	b := runtest.New(loop(), first+second)
	b.Enter(0).Branch(b.Equal(b.Byte(0), 9)).Enter(1, 0).Branch(b.Equal(b.Byte(4), 9))
	r, m := newRequest(t, loop(), 3, b.Enter(2, 4).Run()), newChunks()
	var all []string
	for range 20 {
		got, _ := propose(m, r)
		all = append(all, got...)
	}
	for _, want := range []string{first, second + first, first + first + second} {
		if !slices.Contains(all, want) {
			t.Errorf("%q is not among %q", want, all)
		}
	}
}
