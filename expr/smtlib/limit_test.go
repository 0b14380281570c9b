package smtlib_test

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/expr/smtlib"
)

const words = "(define-sort W () (_ BitVec 32)) (declare-const x W) (declare-const y W) (declare-const m (Array W W))\n"

// nest defines f0 as first, and each function up to f60 as step, in which F is the one before.
func nest(parameter, first, step string) string {
	script := fmt.Sprintf("(define-fun f0 (%s) W %s)", parameter, first)
	for i := range 60 {
		script += fmt.Sprintf("(define-fun f%d (%s) W %s)", i+1, parameter, strings.ReplaceAll(step, "F", fmt.Sprint("f", i)))
	}
	return words + script + "\n"
}

// endless has no expansion that fits in memory.
var endless = nest("(x W)", "(bvadd (bvmul x x) y)", "(F (F x))")

func timed(timeout time.Duration) runner {
	return func(in io.Reader, out io.Writer, check smtlib.TimedChecker) error {
		return smtlib.RunTimed(in, out, timeout, check)
	}
}

func TestNestedDefinitionsShareTheirWork(t *testing.T) {
	for name, script := range map[string]string{
		"equal calls":  nest("(x W)", "(bvadd x y)", "(bvxor (F x) (bvmul (F x) y))") + "(assert (= (f60 x) y))",
		"equal stores": nest("(m (Array W W))", "(select m x)", "(bvand (F (store m x y)) (F (store m x y)))") + "(assert (= (f60 m) y))",
		"never used":   endless + "(assert (= (f1 x) y))",
	} {
		if got, err := run(t, script+"(check-sat)"); got != "sat" || err != nil {
			t.Errorf("%s: got %s, error %v", name, got, err)
		}
	}
}

func TestASessionOutlivesTermsThatAreTooLarge(t *testing.T) {
	const check = "(check-sat) (get-info :reason-unknown) (pop) (assert (= x #x00000007)) (check-sat) (get-value (x))"
	for _, commands := range []string{"(assert (= (f60 x) y))", "(define-fun k () W (f60 x)) (assert (! (= k y) :named n)) (assert n)"} {
		got, err := runWith(t, smtlib.RunInLittleMemory, strings.NewReader(endless+"(push)"+commands+check))
		if want := `unknown (:reason-unknown "memout") sat ((x #x00000007))`; got != want || err != nil {
			t.Errorf("%s: got %s, error %v", commands, got, err)
		}
	}
	got, _ := runWith(t, smtlib.RunInLittleMemory, strings.NewReader(endless+"(check-sat) (get-value ((f60 x))) (get-value (x))"))
	if !strings.HasSuffix(got, `get-value ran out of memory") ((x #x00000000))`) {
		t.Errorf("got %s", got)
	}
}

func TestTheDeadlineCoversExpansion(t *testing.T) {
	var variables, names string
	for i := range 3000 {
		variables, names = variables+fmt.Sprintf("(declare-const v%d W)", i), names+fmt.Sprint(" v", i)
	}
	const wide = "(define-fun f0 ((x (_ BitVec 999999))) (_ BitVec 999999) (bvnot (bvmul x x)))"
	for name, script := range map[string]string{
		"calls":    endless + "(assert (= (f60 x) y))",
		"distinct": words + variables + "(assert (distinct" + names + "))",
		"folding":  wide + "(assert (= (_ bv1 999999) " + strings.Repeat("(f0 ", 5000) + "(_ bv3 999999)" + strings.Repeat(")", 5002),
	} {
		got, err := runWith(t, timed(50*time.Millisecond), strings.NewReader(script+"(check-sat) (get-info :reason-unknown)"))
		if got != `unknown (:reason-unknown "timeout")` || err != nil {
			t.Errorf("%s: got %s, error %v", name, got, err)
		}
	}
	_, err := smtlib.ReadQueryTimed(strings.NewReader(endless+"(assert (= (f60 x) y)) (check-sat)"), expr.NewPool(), time.Millisecond)
	if err == nil || !strings.Contains(err.Error(), "out of time") {
		t.Errorf("reading a query gives the error %v", err)
	}
}

func TestWaitingForTheClientIsNotTimed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in, client := io.Pipe()
		go func() {
			fmt.Fprint(client, words)
			time.Sleep(time.Minute)
			fmt.Fprintln(client, "(assert (= x y)) (check-sat)")
			client.Close()
		}()
		if got, err := runWith(t, timed(time.Second), in); got != "sat" || err != nil {
			t.Errorf("got %s, error %v", got, err)
		}
	})
}
