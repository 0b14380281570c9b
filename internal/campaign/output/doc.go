// Package output keeps a search's results in its output folder, so that nothing is lost
// however the search ends.
//
//	folder, err := output.Open("out", plan)
//	defer folder.Close()
//	options.Targets, options.Store = folder.Pending(), folder
//	verdicts, err := search.New(options).Run(ctx)
//	outcome, err := folder.Finish(verdicts, totals, false)
//
// A folder holds:
//
//	journal.jsonl    a header, then a line for each verdict and crash as it happens (journal.go)
//	queue.base64     a line for each input that joined the corpus (queue.go)
//	frontier.json    the attempts on each edge, which a resumed search goes on from
//	report.json      the whole outcome, written now and then and at the end
//	reached/, closest/, crashes/    the inputs that the report names
//	earlier/N/       the same, from each earlier search in this folder (claim.go)
//	.colorgo         an empty file, locked while the folder is in use
//
// Two rules make it safe to kill the process at any moment. A log is only appended to, and
// a last line without its newline does not count. Any other file is written under a temporary
// name and renamed, before the first line that names it. So [Read] takes report.json, if there is
// one, and adds what the journal has seen since.
//
// Whatever else is there is the user's, and is never moved, overwritten or deleted (inventory.go).
//
// The version in the journal's header covers the whole folder. Fields and files may be added
// without changing it.
package output
