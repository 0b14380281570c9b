package expr_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/colorgo/colorgo/expr"
	"github.com/colorgo/colorgo/expr/smtlib"
	"github.com/colorgo/colorgo/solvers"
)

// ruleCases has, for each entry of the rule table, a term on which it fires and a look-alike on which it must not.
// x, y and z have W bits, a and b have half as many, and c and d are Boolean. k5 is the constant 5 of
// W bits, and h5 of half. zext, sext, low and high go between the two widths.
var ruleCases = []struct{ rule, fires, nearMiss string }{
	{"bvnot involution", "(bvnot (bvnot x))", "(bvnot (bvneg x))"},
	{"bvneg involution", "(bvneg (bvneg x))", "(bvneg (bvnot x))"},
	{"bvneg neg-sub", "(bvneg (bvsub x y))", "(bvneg (bvadd x y))"},

	{"bvand idempotent", "(bvand x x)", "(bvand x y)"},
	{"bvand complements", "(bvand x (bvnot x))", "(bvand x (bvneg x))"},
	{"bvand and-redundant", "(bvand (bvurem x k5) k7)", "(bvand (bvurem x k9) k7)"},
	{"bvand merge-constants", "(bvand (bvand x k13) k11)", "(bvand (bvxor x k13) k11)"},
	{"bvand absorb", "(bvand (bvand x y) y)", "(bvand (bvxor x y) y)"},
	{"bvand and-mask", "(bvand x k28)", "(bvand x k29)"},
	{"bvand narrow-bitwise", "(bvand (zext a) (zext b))", "(bvand (sext a) (sext b))"},
	{"bvor right-zero", "(bvor x k0)", "(bvor x k1)"},
	{"bvor idempotent", "(bvor x x)", "(bvor x y)"},
	{"bvor complements", "(bvor x (bvnot x))", "(bvor x (bvnot y))"},
	{"bvor or-redundant", "(bvor (bvurem x k5) (bvor y k7))", "(bvor (bvurem x k9) (bvor y k7))"},
	{"bvor merge-constants", "(bvor (bvor x k5) k9)", "(bvor (bvadd x k5) k9)"},
	{"bvor absorb", "(bvor x (bvor x y))", "(bvor x (bvand x y))"},
	{"bvor join-fields", "(bvor (bvshl x k3) (bvurem y k7))", "(bvor (bvshl x k3) (bvurem y k9))"},
	{"bvor narrow-bitwise", "(bvor (zext a) k5)", "(bvor (sext a) k5)"},
	{"bvxor right-zero", "(bvxor k0 x)", "(bvxor k1 x)"},
	{"bvxor cancel-self", "(bvxor x x)", "(bvxor x y)"},
	{"bvxor xor-ones", "(bvxor x (bvnot k0))", "(bvxor x (bvnot k1))"},
	{"bvxor merge-constants", "(bvxor (bvxor x k5) k9)", "(bvxor (bvor x k5) k9)"},
	{"bvxor xor-cancel", "(bvxor (bvxor x y) x)", "(bvxor (bvxor x y) z)"},
	{"bvxor join-fields", "(bvxor (concat a h0) (zext b))", "(bvxor (concat a h0) (sext b))"},
	{"bvxor narrow-bitwise", "(bvxor (zext a) (zext b))", "(bvxor (zext a) (sext b))"},

	{"bvadd right-zero", "(bvadd x k0)", "(bvadd x k1)"},
	{"bvadd merge-constants", "(bvadd (bvadd x k5) k9)", "(bvadd (bvxor x k5) k9)"},
	{"bvadd hoist-constant", "(bvadd (bvadd x k5) (bvadd y k3))", "(bvadd (bvadd x z) y)"},
	{"bvadd add-neg", "(bvadd x (bvneg y))", "(bvadd x (bvnot y))"},
	{"bvadd sub-then-add", "(bvadd (bvsub x y) y)", "(bvadd (bvsub x y) x)"},
	{"bvadd like-terms", "(bvadd (bvmul x k5) x)", "(bvadd (bvmul x k5) y)"},
	{"bvadd join-fields", "(bvadd (concat a h0) (zext b))", "(bvadd (concat a h1) (zext b))"},
	{"bvsub cancel-self", "(bvsub x x)", "(bvsub x y)"},
	{"bvsub sub-constant", "(bvsub x k5)", "(bvsub k5 x)"},
	{"bvsub sub-from-zero", "(bvsub k0 x)", "(bvsub k1 x)"},
	{"bvsub hoist-constant", "(bvsub (bvadd x k5) (bvadd y k3))", "(bvsub (bvadd x z) y)"},
	{"bvsub add-then-sub", "(bvsub (bvadd x y) y)", "(bvsub (bvadd x y) z)"},
	{"bvsub add-then-sub", "(bvsub x (bvadd x y))", "(bvsub z (bvadd x y))"},
	{"bvsub add-then-sub", "(bvsub (bvadd x y) (bvadd z x))", "(bvsub (bvadd x y) (bvxor z x))"},
	{"bvsub like-terms", "(bvsub (bvmul x k7) (bvmul x k3))", "(bvsub (bvmul x k7) (bvmul y k3))"},
	{"bvadd cancel-terms", "(bvadd (bvsub x y) (bvsub y z))", "(bvadd (bvsub x y) (bvsub z y))"},
	{"bvsub cancel-terms", "(bvsub (bvsub x y) (bvsub z y))", "(bvsub (bvsub x y) (bvsub y z))"},
	{"bvmul merge-constants", "(bvmul (bvmul x k5) k3)", "(bvmul (bvmul x y) k3)"},
	{"bvmul mul-distribute", "(bvmul (bvadd x k5) k3)", "(bvmul (bvadd x y) k3)"},
	{"bvmul power-of-two", "(bvmul x k8)", "(bvmul x k9)"},
	{"bvmul mul-minus-one", "(bvmul x (bvnot k0))", "(bvmul x k3)"},
	{"bvudiv power-of-two", "(bvudiv x k8)", "(bvudiv k8 x)"},
	{"bvudiv mul-then-div", "(bvudiv (bvmul (bvand x k15) (bvand y k15)) (bvand y k15))", "(bvudiv (bvmul x y) y)"},
	{"bvurem power-of-two", "(concat (bvurem x k8) (bvurem y k1))", "(bvurem x k0)"},
	{"bvsdiv unsigned-operands", "(bvsdiv (zext a) (zext b))", "(bvsdiv (zext a) (sext b))"},
	{"bvsrem unsigned-operands", "(bvsrem (zext a) (zext b))", "(bvsrem (sext a) (zext b))"},

	{"bvshl constant-shift", "(concat (bvshl x k3) (bvshl x k0) (bvshl x k200))", "(bvshl k3 x)"},
	{"bvlshr constant-shift", "(concat (bvlshr x k3) (bvlshr x k200))", "(bvlshr x y)"},
	{"bvashr constant-shift", "(concat (bvashr x k3) (bvashr x k200))", "(bvashr x y)"},
	{"bvashr unsigned-operands", "(bvashr (zext a) y)", "(bvashr (sext a) y)"},
	{"concat concat-zero", "(concat h0 a)", "(concat a h0)"},
	{"concat concat-adjacent", "(concat (high x) (concat (low x) (concat ((_ extract T T) y) y)))", "(concat (low x) (high x))"},
	{"concat concat-extension", "(concat (sext a) (concat (zext b) a))", "(concat b (sext a))"},
	{"concat concat-associate", "(concat (concat a b) a)", "(concat a (concat b a))"},
	{"extract extract-extract", "((_ extract 2 1) (high x))", "((_ extract 2 1) x)"},
	{"extract extract-concat", "((_ extract T 1) (concat a b))", "((_ extract T 1) (bvadd (concat a b) x))"},
	{"extract extract-extension", "(concat ((_ extract T 1) (sext a)) (high (sext a)) ((_ extract T 1) (zext b)))", "(high x)"},
	{"extract narrow-operation", "(low (bvadd (zext a) (sext b)))", "(high (bvadd (zext a) (sext b)))"},
	{"extract into-constant-arms", "(low (ite c k5 k9))", "(low (ite c k5 x))"},
	{"zero_extend extend-twice", "(zext (zext a))", "(zext (sext a))"},
	{"zero_extend extend-truncated", "(zext (low (bvurem x k9)))", "(zext (low x))"},
	{"zero_extend into-constant-arms", "(zext (ite c h5 h9))", "(zext (ite c h5 a))"},
	{"sign_extend extend-twice", "(sext (sext a))", "(sext (bvnot (sext a)))"},
	{"sign_extend extend-non-negative", "(sext (bvurem a h5))", "(sext (bvsrem a h5))"},
	{"sign_extend extend-truncated", "(sext (low (ite c (sext a) (sext b))))", "(sext (low x))"},
	{"sign_extend into-constant-arms", "(sext (ite c (bvnot h5) h3))", "(sext (ite c a h3))"},

	{"= compare-self", "(= x x)", "(= x y)"},
	{"= eq-bool", "(xor (= c false) (= d true))", "(= c d)"},
	{"= narrow-comparison", "(xor (= (zext a) k5) (= (sext a) (sext b)))", "(= (zext a) (sext b))"},
	{"= eq-invert", "(= (bvneg (bvnot (bvsub k3 (bvxor (bvadd (bvmul x k5) k7) k9)))) k4)", "(= (bvmul x k6) k4)"},
	{"= eq-difference", "(xor (= (bvsub x y) k0) (= (bvxor x z) k0))", "(= (bvsub x y) k1)"},
	{"= eq-padding", "(= (concat a h3) (concat h5 h3))", "(= (concat a b) k3)"},
	{"= eq-cancel", "(xor (= (bvadd x y) (bvadd z x)) (= (bvxor x y) x))", "(= (bvadd x y) (bvxor x z))"},
	{"= compare-ite", "(= (ite c k1 (ite d (ite (= x y) k2 z) k3)) k2)", "(= (ite c x y) k2)"},
	{"= compare-scaled", "(= (high (bvmul (zext a) k13)) h5)", "(= (high (bvmul (sext a) k13)) h5)"},
	{"bvult compare-scaled", "(xor (bvult (high (bvmul (zext a) k13)) h5) (bvult h3 (high (bvmul (zext b) k11))))", "(bvult (high (bvmul x k13)) h5)"},
	{"bvult compare-self", "(bvult x x)", "(bvult x y)"},
	{"bvult narrow-comparison", "(xor (bvult (zext a) k5) (bvult (sext a) (bvnot k2)))", "(bvult (zext a) x)"},
	{"bvult ult-edge", "(xor (bvult x k1) (bvult k0 y))", "(bvult k1 x)"},
	{"bvult compare-ite", "(bvult k2 (ite c k1 (ite d k3 x)))", "(bvult y (ite c k1 x))"},
	{"bvslt compare-self", "(bvslt x x)", "(bvslt x y)"},
	{"bvslt unsigned-operands", "(bvslt (zext a) k5)", "(bvslt (sext a) x)"},
	{"bvslt narrow-comparison", "(bvslt (sext a) (bvnot k2))", "(bvslt (sext a) (zext b))"},
	{"bvslt compare-ite", "(bvslt (ite c k1 (ite d (bvnot k0) x)) k0)", "(bvslt (ite c k1 x) y)"},
	{"bvule or-equal", "(bvule x y)", "(bvult x y)"},
	{"bvsle or-equal", "(bvsle x y)", "(bvslt x y)"},
	{"ite ite-decided", "(concat (ite true x y) (ite false x y) (ite c x x))", "(ite c x y)"},
	{"ite ite-not", "(ite (not c) x y)", "(ite (xor c d) x y)"},
	{"ite ite-nested", "(ite c (ite c x y) (ite c y z))", "(ite c (ite d x y) z)"},
	{"ite ite-bool", "(ite (ite c true d) (ite d false (= x y)) (ite c (ite d (= x z) (not d)) c))", "(ite c d (= x y))"},
	{"ite ite-flag", "(ite c k1 k0)", "(ite c k2 k0)"},
}

var shorthand = regexp.MustCompile(`\b([kh]\d+|zext|sext|low|high|T)\b`)

// parseTerm returns the term, unsimplified, in a new pool.
func parseTerm(t *testing.T, text string, width int) (*expr.Pool, expr.Node) {
	t.Helper()
	half := width / 2
	text = shorthand.ReplaceAllStringFunc(text, func(word string) string {
		switch word {
		case "zext":
			return fmt.Sprintf("(_ zero_extend %d)", half)
		case "sext":
			return fmt.Sprintf("(_ sign_extend %d)", half)
		case "low":
			return fmt.Sprintf("(_ extract %d 0)", half-1)
		case "high":
			return fmt.Sprintf("(_ extract %d %d)", width-1, half)
		case "T":
			return fmt.Sprint(width - 1)
		}
		return fmt.Sprintf("(_ bv%s %d)", word[1:], map[byte]int{'k': width, 'h': half}[word[0]])
	})
	script := fmt.Sprintf(`(define-sort W () (_ BitVec %d)) (define-sort H () (_ BitVec %d))
		(declare-const x W) (declare-const y W) (declare-const z W) (declare-const a H) (declare-const b H)
		(declare-const c Bool) (declare-const d Bool) (assert (let ((t %s)) (= t t))) (check-sat)`, width, half, text)
	p := expr.NewLiteralPool()
	q, err := smtlib.ReadQuery(strings.NewReader(script), p)
	if err != nil {
		t.Fatal(err)
	}
	equality := p.Args(q.Assertions[0])[1]
	return p, p.Args(equality)[0]
}

// simplified returns the simplified term, back in its literal pool, and the rules that fired.
func simplified(literal *expr.Pool, term expr.Node) (expr.Node, map[string]int) {
	p := expr.NewPool()
	fired := p.CountRules()
	return literal.Import(p, p.Import(literal, term)...)[0], fired
}

func TestRulesAreProved(t *testing.T) {
	// Z3 shares no code with the rules, but is slow on wide arithmetic.
	provers := make(map[int][]solvers.Solver)
	for spec, widths := range map[string][]int{"gini": {8, 32, 64}, "smtlib:z3 -in": {8}} {
		if s, err := solvers.New(spec); err == nil {
			defer solvers.Close(s)
			for _, width := range widths {
				provers[width] = append(provers[width], s)
			}
		}
	}
	for _, c := range ruleCases {
		for width, all := range provers {
			p, before := parseTerm(t, c.fires, width)
			after, fired := simplified(p, before)
			if fired[c.rule] == 0 && width <= 32 {
				t.Errorf("%s does not fire at width %d, but %v do", c.rule, width, fired)
			}
			for _, prover := range all {
				a, err := prover.Solve(t.Context(), solvers.Query{Pool: p, Goal: p.Not(p.Binary(expr.Eq, before, after))})
				if a.Status != solvers.Unsat {
					t.Errorf("%s at width %d: a difference is %v (%v, error %v)", c.rule, width, a.Status, a.Changes, err)
				}
			}
		}
		if _, fired := simplified(parseTerm(t, c.nearMiss, 32)); fired[c.rule] > 0 {
			t.Errorf("%s fires on %s", c.rule, c.nearMiss)
		}
	}
}

func TestEveryRuleHasACase(t *testing.T) {
	covered := make(map[string]bool)
	for _, c := range ruleCases {
		covered[c.rule] = true
	}
	for _, rule := range expr.Rules() {
		if !covered[rule] {
			t.Errorf("no case for %s", rule)
		}
	}
}
