package smtlib_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/big"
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

// runner is one of the ways to run a session.
type runner func(in io.Reader, out io.Writer, check smtlib.TimedChecker) error

func untimed(in io.Reader, out io.Writer, check smtlib.TimedChecker) error {
	return smtlib.Run(in, out, func(pool *expr.Pool, assertions []expr.Node) (smtlib.Result, error) {
		return check(context.Background(), pool, assertions)
	})
}

func runWith(t testing.TB, session runner, in io.Reader) (string, error) {
	solver, err := solvers.New("auto")
	if err != nil {
		t.Fatal(err)
	}
	defer solvers.Close(solver)
	var out strings.Builder
	err = session(in, &out, func(ctx context.Context, pool *expr.Pool, assertions []expr.Node) (smtlib.Result, error) {
		a, err := solver.Solve(ctx, solvers.Query{Pool: pool, Path: assertions})
		result := smtlib.Result{Unsat: a.Status == solvers.Unsat, Reason: string(a.Reason)}
		if a.Status == solvers.Sat {
			result.Model = new(expr.Assignment)
			result.Model.Apply(a.Changes...)
		}
		return result, err
	})
	return strings.Join(strings.Fields(out.String()), " "), err
}

func run(t testing.TB, script string) (string, error) {
	return runWith(t, untimed, strings.NewReader(script))
}

// runners holds the two extremes: every term expanded as it is read, and none before it is needed.
var runners = map[string]runner{"eager": untimed, "postponing": smtlib.RunPostponing}

const prelude = "(declare-const x (_ BitVec 8)) (declare-const p Bool) (define-sort A () (Array (_ BitVec 8) (_ BitVec 8)))" +
	"(declare-const a A) (declare-const b A)\n"

var sessions = []struct{ name, script, want string }{
	{"parallel let", "(assert (let ((x #x01) (y x)) (= y (bvadd x x)))) (check-sat) (get-value (x))", "sat ((x #x02))"},
	{"a body does not see its caller's let", "(define-fun f ((p Bool)) Bool (= x #x03)) (assert (let ((x #x04)) (f p))) (check-sat)", "sat"},
	{"pop forgets", "(push 2) (declare-const q Bool) (assert false) (check-sat) (pop) (declare-const q Bool) (check-sat) (pop 1)", "unsat sat"},
	{"a carriage return ends a comment", "; note\r(check-sat)", "sat"},
	{"assumptions do not stay", "(assert p) (check-sat-assuming ((not p))) (check-sat)", "unsat sat"},
	{"named terms", "(assert (! (= x #x07) :named seven)) (check-sat) (get-value (seven (bvneg x)))", "sat ((seven true) ((bvneg x) #xf9))"},
	{"quoted symbols", "(declare-const |a b| (_ BitVec 3)) (assert (= |a b| #b101)) (check-sat) (get-value (|a b| |p|))", "sat ((|a b| #b101) (|p| false))"},
	{"reserved words as names", "(reset) (declare-const |as| Bool) (define-fun |let| ((|_| Bool)) Bool (not |_|)) (define-fun |!| ((q Bool)) Bool q)" +
		"(assert (|let| (|!| (|let| |as|)))) (check-sat) (get-value ((|let| |as|))) (get-model)", "sat (((|let| |as|) false)) ( (define-fun |as| () Bool true) )"},
	{"odd names", "(reset) (declare-const || Bool) (declare-const |1;(| Bool) (declare-const m[0] Bool) (check-sat) (get-model)",
		"sat ( (define-fun || () Bool false) (define-fun |1;(| () Bool false) (define-fun |m[0]| () Bool false) )"},
	{"new names keep the model", "(assert (= (select a x) #x09 x)) (check-sat) (define-sort B () Bool) (declare-const q B)" +
		"(define-fun r () (_ BitVec 8) (select a #x09)) (get-value (q r)) (assert (distinct r x)) (check-sat)", "sat ((q false) (r #x09)) unsat"},
	{"a name under a let", "(assert (let ((x (bvnot x))) (! (= x #x07) :named seven))) (check-sat) (get-value (seven (as seven Bool) x))",
		"sat ((seven true) ((as seven Bool) true) (x #xf8))"},
	{"congruence", "(declare-fun f ((_ BitVec 8)) Bool) (assert (f x)) (assert (not (f #x05))) (check-sat) (assert (= x #x05)) (check-sat)", "sat unsat"},
	{"a function's model", "(reset) (declare-sort |S[]| 0) (declare-const s |S[]|) (declare-fun f (|S[]| Bool) Bool) (assert (f s true)) (check-sat) (get-model)",
		"sat ( (define-fun s () |S[]| (as @0 |S[]|)) (define-fun f ((x0 |S[]|) (x1 Bool)) Bool (ite (and (= x0 (as @0 |S[]|)) (= x1 true)) true false)) )"},

	{"reads after the check", "(assert (= (select a x) #x09 x)) (check-sat) (get-value ((select a #x09) (= a a) (= a b) a))",
		"sat (((select a #x09) #x09) ((= a a) true) ((= a b) false) (a (store ((as const (Array (_ BitVec 8) (_ BitVec 8))) #x00) #x09 #x09)))"},
	{"extensionality", "(assert (= (store a x (select b x)) (store b x (select a x)))) (assert (distinct a b)) (check-sat)", "unsat"},
	{"constant arrays differ", "(assert (= (store ((as const A) #x01) x #x02) ((as const A) #x02))) (check-sat)", "unsat"},
	{"success", `(set-option :print-success true) (assert p) (echo "a ""b""") (set-option :tlimit 1) (exit) (assert`, `success success "a ""b""" unsupported success`},
	{"reset", "(assert false) (reset) (declare-const x Bool) (assert x) (check-sat) (get-model)", "sat ( (define-fun x () Bool true) )"},
}

func TestSessions(t *testing.T) {
	for _, c := range sessions {
		for name, session := range runners {
			if got, err := runWith(t, session, strings.NewReader(prelude+c.script)); got != c.want || err != nil {
				t.Errorf("%s, %s:\n got %s (error %v)\nwant %s", c.name, name, got, err, c.want)
			}
		}
	}
}

func TestAFailedCommandKeepsTheModel(t *testing.T) {
	for _, command := range []string{"(assert y)", "(get-proof)", "(pop 1)", "(declare-const x Bool)", "(check-sat-assuming (y))", "(get-value (y))", ")"} {
		got, err := run(t, prelude+"(assert (= x #x07)) (check-sat)"+command+"(get-value (x))")
		if err == nil || !strings.HasPrefix(got, "sat (error ") || !strings.HasSuffix(got, `") ((x #x07))`) {
			t.Errorf("%s: got %s", command, got)
		}
	}
}

func TestByteOrderMarks(t *testing.T) {
	for _, script := range []string{"\ufeff(echo \"\")", "\xff\xfe(\x00e\x00c\x00h\x00o\x00\"\x00\"\x00)\x00"} {
		if got, err := run(t, script); got != `""` || err != nil {
			t.Errorf("%q: got %s, error %v", script, got, err)
		}
	}
}

func TestLongDecimal(t *testing.T) {
	number := new(big.Int).Exp(big.NewInt(7), big.NewInt(11_111), nil)
	if got, err := run(t, fmt.Sprintf("(assert (distinct (_ bv%d 32000) #x%08000x)) (check-sat)", number, number)); got != "unsat" {
		t.Errorf("got %.80s, error %v", got, err)
	}
}

var faults = map[string]string{
	"(assert (= x y))":                                            "line 2 column 14: unknown constant y",
	"(assert x)":                                                  "line 2 column 9: expected Bool, not (_ BitVec 8)",
	"(assert (= x (bvadd x #b1)))":                                "line 2 column 23: expected (_ BitVec 8), not (_ BitVec 1)",
	"(assert (= #b1 ((_ extract 8 8) x)))":                        "line 2 column 17: cannot extract bits 8 to 8 from 8 bits",
	"(declare-const n Int)":                                       "line 2 column 18: sort Int is not supported: only Bool, BitVec and Array are",
	"(declare-fun f (A) Bool)":                                    "line 2 column 17: a declared function of an array is not supported",
	"(assert |q[0]|)":                                             "line 2 column 9: unknown constant |q[0]|",
	"(define-fun |f| ((q Bool)) Bool (|f| q))":                    "line 2 column 34: unknown or unsupported function |f|",
	"(define-fun |f 1| ((q Bool)) Bool q) (assert (|f 1| p p))":   "line 2 column 46: |f 1| takes 1 argument(s), not 2",
	"(declare-sort S 0) (declare-const s S) (assert (bvult s s))": "line 2 column 55: expected a bit vector, not S",
	"(assert (forall ((y Bool)) y))":                              "line 2 column 9: forall is not supported",
	"(assert (= (bv2nat x) (bv2nat x)))":                          "line 2 column 13: unknown or unsupported function bv2nat",
	"(declare-const x Bool)":                                      "line 2 column 16: x is already declared",
	"(declare-const m (Array Bool A))":                            "line 2 column 18: nested arrays are not supported",
	"(get-unsat-core)":                                            "line 2 column 1: command get-unsat-core is not supported",
	"(pop 1)":                                                     "line 2 column 1: cannot pop 1 level(s): 0 pushed",
	"(check-sat) (assert p) (get-value (p))":                      "line 2 column 24: there is no model: get-value must follow a check that answered sat",
	"\n (assert (= x":                                             "line 3 column 2: this bracket is never closed",
}

func TestFaults(t *testing.T) {
	for script, want := range faults {
		for name, session := range runners {
			_, err := runWith(t, session, strings.NewReader(prelude+script))
			if fault, ok := errors.AsType[*smtlib.Error](err); !ok || fault.Error() != want {
				t.Errorf("%s, %s:\n got %v\nwant %s", script, name, err, want)
			}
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
	} else if err != nil {
		t.Fatalf("z3: %v: %s", err, want)
	}
	for name, session := range runners {
		got, err := runWith(t, session, strings.NewReader(script))
		if diff := cmp.Diff(strings.Fields(string(want)), strings.Fields(got)); diff != "" || err != nil {
			t.Errorf("%s: error %v, and against z3:\n%s", name, err, diff)
		}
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

// grammar gives the productions of each capital letter. The first two of each lead soon to an end.
type grammar map[string][]string

func (g grammar) condition(random *rand.Rand) string {
	symbol, text := regexp.MustCompile(`\b[A-V]\b`), "(and C C C)"
	for depth := 0; symbol.MatchString(text); depth++ {
		text = symbol.ReplaceAllStringFunc(text, func(s string) string {
			if depth > 2 {
				return g[s][random.IntN(2)]
			}
			return g[s][random.IntN(len(g[s]))]
		})
	}
	return text
}

const theories = `(define-sort W () (_ BitVec 2)) (declare-const a (Array W W)) (declare-const b (Array W W)) (declare-const i W) (declare-const j W)
	(declare-sort State 0) (declare-sort Cell 0) (declare-const s State) (declare-const t State) (declare-fun cell (State) Cell)
	(declare-fun f (W W) W) (declare-fun at (Cell W) W) (declare-fun memory (State) (Array W W)) (declare-fun pick (W) State)`

var grammars = map[string]grammar{
	"arrays": {
		"A": {"a", "b", "a", "b", "(store A I I)", "(store A I I)", "(ite C A A)"},
		"I": {"i", "j", "#b00", "#b11", "(select A I)"},
		"C": {"(= A A)", "(= I I)", "(distinct A A)", "(bvult I I)"},
	},
	"states that are never compared": {
		"S": {"s", "t"},
		"I": {"i", "j", "(f I I)", "(at (cell S) I)", "(select (memory S) I)"},
		"C": {"(= I I)", "(bvult I I)", "(= (memory S) (memory S))"},
	},
	"functions": {
		"S": {"s", "t", "(pick I)", "(pick I)", "(ite C S S)"},
		"I": {"i", "j", "(f I I)", "(at (cell S) I)", "(select (memory S) I)"},
		"C": {"(= I I)", "(bvult I I)", "(= S S)", "(distinct (cell S) (cell S))", "(distinct (memory S) (memory S))"},
	},
}

func TestTheoriesAgainstZ3(t *testing.T) {
	for name, g := range grammars {
		t.Run(name, func(t *testing.T) {
			random, script := rand.New(rand.NewPCG(1, 1)), theories
			for range 150 {
				script += fmt.Sprintf("(push) (assert %s) (check-sat) (pop)\n", g.condition(random))
			}
			compareWithZ3(t, script)
		})
	}
}

// A term that is first met after the check gets its value from the model alone. It must agree with one that the check knew.
func TestModelsHoldForNewTerms(t *testing.T) {
	for name, g := range grammars {
		random, satisfied := rand.New(rand.NewPCG(2, 2)), 0
		for range 100 {
			condition := g.condition(random)
			got, _ := run(t, fmt.Sprintf("%s (define-fun holds ((unused Bool)) Bool %s) (check-sat-assuming ((holds true)))"+
				"(define-fun later () Bool (holds true)) (get-value (later))", theories, condition))
			if got == "sat ((later true))" {
				satisfied++
			} else if !strings.HasPrefix(got, "unsat ") {
				t.Fatalf("%s: got %s", condition, got)
			}
		}
		if satisfied < 10 {
			t.Errorf("%s: only %d models", name, satisfied)
		}
	}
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
			return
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
