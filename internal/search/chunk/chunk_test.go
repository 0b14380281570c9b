package chunk

import (
	"slices"
	"testing"

	"github.com/colorgo/colorgo/internal/program/graph/graphtest"
	"github.com/colorgo/colorgo/internal/search/run"
	"github.com/colorgo/colorgo/internal/search/run/runtest"
	"github.com/colorgo/colorgo/internal/trace"
	"github.com/colorgo/colorgo/rt"
)

var loop = graphtest.Program("main: branch 1 2 | branch 0 2 | return")

// container reads a magic byte, an offset and a length, and then what they point at.
func container(input string) Layout {
	b := runtest.New(loop, input).Enter(0)
	b.Branch(b.Equal(b.Byte(0), 'M'))
	b.Event(trace.Event{Kind: trace.Pin, Use: trace.Seek, Label: b.Byte(1)})
	b.Event(trace.Event{Kind: trace.Pin, Use: trace.Size, Label: b.Byte(2)})
	return LayoutOf(&b.Enter(2).Run().Trace)
}

// records reads a count, and then so many records of a type and three bytes.
func records(input string) *run.Run {
	b := runtest.New(loop, input)
	for i := range int(input[0]) {
		b.Enter(0).Branch(b.Equal(b.Byte(1+4*i), 'Z'))
		b.Enter(1).Branch(b.Equal(b.Byte(0), uint64(i+1)))
	}
	return b.Enter(2).Run()
}

func TestARegionOnTopOfTheHeaderGetsItsOwnBytes(t *testing.T) {
	shared, apart := container("M\x00\x03"), container("M\x03\x02ab")
	if got := shared.Separated(); len(got) < 11 || string(got[:3]) != "M\x08\x03" || string(got[8:11]) != "M\x00\x03" {
		t.Errorf("separated: %q", got)
	}
	if got := apart.Separated(); got != nil {
		t.Errorf("a region that stood apart was moved: %q", got)
	}
}

func TestARegionThatGrowsKeepsItsOffsetAndLength(t *testing.T) {
	layout := container("M\x03\x02abrest")
	got := layout.Replaced(4, 5, []byte("xyz"))
	if region := got[got[1]:][:got[2]]; string(region) != "axyz" || string(got[5:9]) != "rest" {
		t.Errorf("the region is %q in %q", region, got)
	}
}

func TestALengthBeforeItsDataIsMended(t *testing.T) {
	b := runtest.New(loop, "\x02ab;").Enter(0)
	b.Event(trace.Event{Kind: trace.Pin, Use: trace.Size, Label: b.Byte(0)})
	layout := LayoutOf(&b.Enter(2).Run().Trace)
	if got := layout.Replaced(1, 3, []byte("word")); string(got) != "\x04word;" {
		t.Errorf("got %q", got)
	}
}

func TestTheRoundsOfALoopAreChunks(t *testing.T) {
	r := records("\x03AaaaBbbbCccc")
	loops := LoopsOf(r)
	if len(loops) != 1 || !slices.Equal(loops[0].Bounds[1:], []int{5, 9, 13}) {
		t.Fatalf("the loops are %+v", loops)
	}
	layout := LayoutOf(&r.Trace)
	if got := layout.Counted(&loops[0], -1, 5, 9, nil); string(got) != "\x02AaaaCccc" {
		t.Errorf("without the second: %q", got)
	}
}

func TestANumberIsReadInTheProgramsOrder(t *testing.T) {
	b := runtest.New(loop, "\x01\x02").Enter(0)
	big := b.Apply(rt.OpOr, b.With(rt.OpMul, b.Byte(0), 256), b.Byte(1))
	further := b.With(rt.OpAdd, big, 40)
	if got := numberOf(&b.Run().Trace, further); got != (Number{Size: 2, BigEndian: true}) {
		t.Errorf("got %+v", got)
	}
}
