// Package smtlib reads and writes SMT-LIB 2 for bit vectors and arrays of them.
//
// [Run] executes a script or an interactive session, and hands each check-sat to a [Checker]:
//
//	(declare-const x (_ BitVec 8))
//	(assert (= (bvmul x #x03) #x0f))
//	(check-sat)      ; sat
//	(get-value (x))  ; ((x #x05))
//
// Booleans become 1-bit vectors. Arrays never reach the checker: a read becomes a chain of ite over
// the stores before it and then a variable, and lemmas tie together reads at equal indexes.
// Applications of a declared function become variables in the same way.
//
// [WriteQuery] and [ReadQuery] store one query of a search as a standard QF_BV script. What the
// standard cannot say is in comments that begin with ";!", which other solvers ignore:
//
//	;! (colorgo-query 1)
//	(set-logic QF_BV)
//	(declare-fun v7 () (_ BitVec 8))
//	;! (current v7 #x41)
//	(assert (= v7 #x42))
//	(check-sat)
package smtlib
