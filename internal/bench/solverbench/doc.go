// Package solverbench replays a folder of queries on several back ends and compares them.
//
// A [Corpus] is parsed once. Queries that a search asked of one trace form a run, and are replayed
// in one pool, as they were asked. Every repetition starts with a new solver and a new pool, and
// only the calls of Solve are timed. A query's time is its median over the repetitions.
//
//	corpus, err := solverbench.Load("queries", false)
//	report, err := solverbench.Measure(corpus, solverbench.Config{Specs: []string{"auto", "z3"}, Count: 3})
//	err = report.WriteTable(os.Stdout)
package solverbench
