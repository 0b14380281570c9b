package smtlib_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/expr/smtlib"
	"github.com/colorgo/colorgo/internal/exprtest"
	"github.com/colorgo/colorgo/solvers"
)

func run(t testing.TB, script string) (string, error) {
	solver, err := solvers.New("auto")
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	err = smtlib.Run(strings.NewReader(script), &out, func(pool *expr.Pool, assertions []expr.Node) (smtlib.Result, error) {
		a, err := solver.Solve(context.Background(), solvers.Query{Pool: pool, Path: assertions})
		result := smtlib.Result{Unsat: a.Status == solvers.Unsat}
		if a.Status == solvers.Sat {
			result.Model = new(expr.Assignment)
			result.Model.Apply(a.Changes...)
		}
		return result, err
	})
	return strings.Join(strings.Fields(out.String()), " "), err
}

const prelude = "(declare-const x (_ BitVec 8)) (declare-const p Bool) (define-sort A () (Array (_ BitVec 8) (_ BitVec 8)))" +
	"(declare-const a A) (declare-const b A)\n"

var sessions = []struct{ name, script, want string }{
	{"parallel let", "(assert (let ((x #x01) (y x)) (= y (bvadd x x)))) (check-sat) (get-value (x))", "sat ((x #x02))"},
	{"a body does not see its caller's let", "(define-fun f ((p Bool)) Bool (= x #x03)) (assert (let ((x #x04)) (f p))) (check-sat)", "sat"},
	{"pop forgets", "(push 2) (declare-const q Bool) (assert false) (check-sat) (pop) (declare-const q Bool) (check-sat) (pop 1)", "unsat sat"},
	{"a carriage return ends a comment", "; note\r(check-sat)", "sat"},
	{"assumptions do not stay", "(assert p) (check-sat-assuming ((not p))) (check-sat)", "unsat sat"},
	{"named terms", "(assert (! (= x #x07) :named seven)) (check-sat) (get-value (seven (bvneg x)))", "sat ((seven true) ((bvneg x) #xf9))"},
	{"quoted symbols", "(declare-const |a b| (_ BitVec 3)) (assert (= |a b| #b101)) (check-sat) (get-value (|a b| |p|))", "sat ((|a b| #b101) (p false))"},
	{"reads after the check", "(assert (= (select a x) #x09 x)) (check-sat) (get-value ((select a #x09) (= a a) (= a b) a))",
		"sat (((select a #x09) #x09) ((= a a) true) ((= a b) false) (a (store ((as const (Array (_ BitVec 8) (_ BitVec 8))) #x00) #x09 #x09)))"},
	{"extensionality", "(assert (= (store a x (select b x)) (store b x (select a x)))) (assert (distinct a b)) (check-sat)", "unsat"},
	{"constant arrays differ", "(assert (= (store ((as const A) #x01) x #x02) ((as const A) #x02))) (check-sat)", "unsat"},
	{"success", `(set-option :print-success true) (assert p) (echo "a ""b""") (set-option :tlimit 1) (exit) (assert`, `success success "a ""b""" unsupported success`},
	{"reset", "(assert false) (reset) (declare-const x Bool) (assert x) (check-sat) (get-model)", "sat ( (define-fun x () Bool true) )"},
}

func TestSessions(t *testing.T) {
	for _, c := range sessions {
		if got, err := run(t, prelude+c.script); got != c.want || err != nil {
			t.Errorf("%s:\n got %s (error %v)\nwant %s", c.name, got, err, c.want)
		}
	}
}

var faults = map[string]string{
	"(assert (= x y))":                       "line 2 column 14: unknown constant y",
	"(assert x)":                             "line 2 column 9: expected Bool, not (_ BitVec 8)",
	"(assert (= x (bvadd x #b1)))":           "line 2 column 23: expected (_ BitVec 8), not (_ BitVec 1)",
	"(assert (= #b1 ((_ extract 8 8) x)))":   "line 2 column 17: cannot extract bits 8 to 8 from 8 bits",
	"(declare-const n Int)":                  "line 2 column 18: sort Int is not supported: only Bool, BitVec and Array are",
	"(declare-fun f (Bool) Bool)":            "line 2 column 16: uninterpreted functions are not supported",
	"(assert (forall ((y Bool)) y))":         "line 2 column 9: forall is not supported",
	"(assert (= (bv2nat x) (bv2nat x)))":     "line 2 column 13: unknown or unsupported function bv2nat",
	"(declare-const x Bool)":                 "line 2 column 16: x is already declared",
	"(declare-const m (Array Bool A))":       "line 2 column 18: nested arrays are not supported",
	"(get-unsat-core)":                       "line 2 column 1: command get-unsat-core is not supported",
	"(pop 1)":                                "line 2 column 1: cannot pop 1 level(s): 0 pushed",
	"(check-sat) (assert p) (get-value (p))": "line 2 column 24: there is no model: get-value must follow a check that answered sat",
	"\n (assert (= x":                        "line 3 column 2: this bracket is never closed",
}

func TestFaults(t *testing.T) {
	for script, want := range faults {
		_, err := run(t, prelude+script)
		if fault, ok := errors.AsType[*smtlib.Error](err); !ok || fault.Error() != want {
			t.Errorf("%s:\n got %v\nwant %s", script, err, want)
		}
	}
}

func TestSatIsWithheldWhileAnAssertionIsMissing(t *testing.T) {
	got, _ := run(t, "(push) (assert (> 1 2)) (check-sat) (pop) (check-sat)")
	if !strings.HasSuffix(got, ") unknown sat") {
		t.Errorf("got %s", got)
	}
}

func TestDeepTerm(t *testing.T) {
	const depth = 50_000
	if got, err := run(t, prelude+"(assert "+strings.Repeat("(let ((p (not p))) ", depth)+"p"+strings.Repeat(")", depth)+") (check-sat)"); got != "sat" {
		t.Errorf("got %.80s, error %v", got, err)
	}
}

// compareWithZ3 runs a script through both, and compares everything but white space.
func compareWithZ3(t *testing.T, script string) {
	z3 := exec.Command("z3", "-in")
	z3.Stdin = strings.NewReader(script)
	want, err := z3.Output()
	if errors.Is(err, exec.ErrNotFound) {
		t.Skip(err)
	}
	got, err := run(t, script)
	if diff := cmp.Diff(strings.Fields(string(want)), strings.Fields(got)); diff != "" || err != nil {
		t.Errorf("error %v, and against z3:\n%s", err, diff)
	}
}

func TestDerivedOperatorsAgainstZ3(t *testing.T) {
	script := "(check-sat)"
	for x := range 8 {
		for _, op := range []string{"bvredor", "bvredand", "(_ rotate_left 4)", "(_ rotate_right 1)", "(_ repeat 3)"} {
			script += fmt.Sprintf("(get-value ((%s #b%03b)))", op, x)
		}
		for y := range 8 {
			for op := range strings.FieldsSeq("bvsmod bvsdiv bvsrem bvudiv bvurem bvashr bvnand bvnor bvxnor bvcomp bvsge bvugt ext_rotate_left ext_rotate_right bvumul_noovfl") {
				script += fmt.Sprintf("(get-value ((%s #b%03b #b%03b)))", op, x, y)
			}
		}
	}
	compareWithZ3(t, script)
}

func TestArraysAgainstZ3(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	grammar := map[string][]string{
		"A": {"a", "b", "a", "b", "(store A I I)", "(store A I I)", "(ite C A A)"},
		"I": {"i", "j", "#b00", "#b11", "(select A I)"},
		"C": {"(= A A)", "(= I I)", "(distinct A A)", "(bvult I I)"},
	}
	symbol := regexp.MustCompile(`\b[AIC]\b`)
	script := "(define-sort W () (_ BitVec 2)) (declare-const a (Array W W)) (declare-const b (Array W W)) (declare-const i W) (declare-const j W)"
	for range 150 {
		text := "(push) (assert C) (assert C) (assert C) (check-sat) (pop)\n"
		for depth := 0; symbol.MatchString(text); depth++ {
			text = symbol.ReplaceAllStringFunc(text, func(s string) string {
				if depth > 2 {
					return grammar[s][random.IntN(2)]
				}
				return grammar[s][random.IntN(len(grammar[s]))]
			})
		}
		script += text
	}
	compareWithZ3(t, script)
}

func TestQueriesComeBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := expr.NewPool()
		g := exprtest.New(p, rapid.Uint64().Draw(t, "seed"))
		g.Floats, g.VarWidths = rapid.Bool().Draw(t, "floats"), []int{8, 1, 32, 70}
		q := smtlib.Query{Pool: p, Assertions: []expr.Node{g.Condition(5), g.Condition(5)}, Current: g.Assignment()}
		var text bytes.Buffer
		if err := smtlib.WriteQuery(&text, q); err != nil {
			t.Fatal(err)
		}
		back, err := smtlib.ReadQuery(bytes.NewReader(text.Bytes()), expr.NewPool())
		if err != nil {
			t.Fatal(err)
		}
		other := g.Assignment()
		for i, n := range q.Assertions {
			m := back.Assertions[i]
			if p.Eval(n, q.Current) != back.Pool.Eval(m, back.Current) || p.Eval(n, other) != back.Pool.Eval(m, other) {
				t.Fatalf("%s came back as %s", p.Format(n, nil), back.Pool.Format(m, nil))
			}
		}
	})
}

// large finds what may rightly take long: the numerals that say how wide a vector is.
var large = regexp.MustCompile(`\d{4}|repeat`)

func FuzzReader(f *testing.F) {
	for _, c := range sessions {
		f.Add(prelude + c.script)
	}
	for script := range faults {
		f.Add(prelude + script)
	}
	f.Add(`;! (colorgo-query 1) (declare-fun v1 () (_ BitVec 32)) (current v1 #x01) (table t 32 1 "0a0b")` +
		`(float n1 fadd 32 v1 v1) (assert (= (t n1) #x0b)) (check-sat)`)
	f.Fuzz(func(t *testing.T, script string) {
		if large.MatchString(script) {
			t.Skip()
		}
		_, _ = smtlib.ReadQuery(strings.NewReader(script), expr.NewPool())
		err := smtlib.Run(strings.NewReader(script), io.Discard, func(*expr.Pool, []expr.Node) (smtlib.Result, error) {
			return smtlib.Result{Model: new(expr.Assignment)}, nil
		})
		if fault, ok := errors.AsType[*smtlib.Error](err); err != nil && (!ok || fault.Line < 1 || fault.Column < 1) {
			t.Errorf("an error without a place: %v", err)
		}
	})
}
