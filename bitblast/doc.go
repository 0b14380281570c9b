// Package bitblast turns expressions into Boolean circuits, and circuits into clauses.
//
// A [Circuit] holds gates, each built once: constants are folded, inputs ordered and equal gates
// shared. A bit vector is a slice of [Lit], least significant bit first. The circuit remembers the
// bits of each node, so queries on one pool share whatever they have in common.
//
// An [Encoder] writes to any [Sink] the clauses of just those gates that an assertion depends on:
//
//	circuit := bitblast.NewCircuit(pool)
//	bits, err := circuit.Blast(condition, nil)
//	var cnf bitblast.CNF
//	encoder := bitblast.NewEncoder(circuit, &cnf)
//	err = encoder.Assert(bits[0], nil)
//	cnf.WriteTo(os.Stdout)
//
// A floating-point operation has no circuit and becomes fresh inputs. Unsatisfiable clauses then
// still prove the expression unsatisfiable, but a model must be checked with the evaluator.
//
// To add an operation, write its circuit as a function on slices in arith.go and add a case to
// Circuit.operation. The tests compare every operation with the evaluator.
package bitblast
