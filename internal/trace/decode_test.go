package trace

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/rt"
	"github.com/colorgo/colorgo/solvers"
)

func TestDecodeDropsWhatMakesNoSense(t *testing.T) {
	w := newWriter("ab")
	condition := w.add(rt.Record{Op: rt.OpEq, Width: 1, A: w.byteAt(0)})
	copy(w.path, []uint32{3, 4, 99, 5})
	w.header.PathLength = 4
	w.event(rt.Event{Kind: rt.EventBranch, Label: condition, Step: 1})
	w.event(rt.Event{Kind: rt.EventBranch, Label: condition, Step: 3})
	w.event(rt.Event{Kind: rt.EventBranch, Label: condition - 1})
	w.event(rt.Event{Kind: rt.EventSwitch, Label: 1000})
	w.event(rt.Event{Kind: rt.EventText, Label: condition, Value: 1, Size: 2})
	w.event(rt.Event{Kind: 256 + rt.EventSwitch, Label: condition})
	tr := w.trace()
	if len(tr.Path) != 2 || !tr.Cut || len(tr.Events) != 1 || tr.Events[0].Step != 1 {
		t.Errorf("path %v, cut %v, events %+v", tr.Path, tr.Cut, tr.Events)
	}
}

// scribble makes a trace of noise that is just plausible enough to get past the first checks.
func scribble(noise []byte) *writer {
	next := func() uint32 {
		if len(noise) == 0 {
			return 0
		}
		b := noise[0]
		noise = noise[1:]
		return uint32(b)
	}
	number := func() uint64 {
		if n := next(); n < 240 {
			return uint64(n % 24)
		}
		return math.MaxUint64 >> (next() % 64)
	}
	w := newWriter("12 0x3f 4.5\n")
	for range 4 {
		field := rt.Field{Offset: uint32(number() / 2), Length: uint32(number() / 4), Room: uint32(number())}
		field.Radix, field.Form = uint16(number()), rt.FieldForm(next()%7)
		addData(w, field, nil)
	}
	addData(w, rt.Table{Base: number(), Count: uint32(number()), Stride: uint32(number())}, make([]byte, 64))
	for count := uint32(1); len(noise) > 0 && count < 200; count++ {
		r := rt.Record{Op: rt.Op(next() % uint32(rt.NumOps+1)), Width: []uint16{0, 1, 8, 8, 32, 64, 64, 128, 65535}[next()%9]}
		r.A, r.B, r.C = next()%(count+1), next()%(count+1)*(next()%2), next()%(count+1)*(next()%4/3)
		if next()%4 == 0 {
			r.Op, r.A, r.B, r.C = rt.Op(next()%6), 0, 0, 0
		}
		r.Constant, r.Value = number()<<(next()%2*4), number()
		w.add(r)
		w.event(rt.Event{Kind: rt.EventKind(next() % 9), Label: count, Value: number(), Base: number(), Limit: number()})
	}
	return w
}

// exercise does all that the search may do with a trace, and checks the widths of what is lifted.
func exercise(t *testing.T, tr *Trace) {
	var l Lifter
	pool := expr.NewPool()
	l.Reset(tr, pool)
	for label := Label(1); int(label) < min(tr.NumLabels(), 300); label++ {
		offsets, _ := tr.AppendBytes(nil, label, 50)
		l.Focus(offsets, label%2 == 0, 500)
		if n := l.Lift(label); n != 0 && pool.Width(n) != tr.Width(label) {
			t.Fatalf("%s was lifted with %d bits", tr.describe(label), pool.Width(n))
		}
	}
	for id := range uint32(8) {
		l.Apply(solvers.Answer{Changes: []solvers.Change{{ID: id, Value: 77}, {ID: id + 1, Value: 1 << 40}}})
	}
	_ = tr.Check()
}

func TestNoiseIsHarmless(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	noise := make([]byte, 1500)
	for range 300 {
		_, _ = random.Read(noise)
		exercise(t, scribble(noise).trace())
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte("\x01\x00\x00\x00\x00\x00\x00\x00\xff\xff\xff\xff\xff\xff\xff\xff"), []byte("some noise"))
	f.Fuzz(func(t *testing.T, header, noise []byte) {
		w := scribble(noise)
		exercise(t, w.trace())
		copy(w.region, header)
		exercise(t, w.trace())
	})
}
