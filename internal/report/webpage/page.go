package webpage

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/colorgo/colorgo/internal/report"
)

//go:embed assets
var assets embed.FS

// Results is what a page is made from.
type Results struct {
	Report *report.Report
	// Dir is the output folder, as the page's commands should name it.
	Dir string
	// Detail returns the story of a target, or nil.
	Detail func(target int) (*report.Detail, error)
	// Input reads a file that the report names.
	Input func(path string) ([]byte, error)
	// Faults are what hunt or patch made of the crashes, as JSON, and Lcov is cover's tracefile. Each may be nil.
	Faults, Lcov []byte
	// NoSource leaves out the program's source text.
	NoSource bool
}

// page is what the scripts draw.
type page struct {
	Command  string         `json:"command"`
	Finished bool           `json:"finished"`
	Totals   report.Totals  `json:"totals"`
	Crashes  []report.Crash `json:"crashes"`
	Targets  []targetView   `json:"targets"`
	// Overview is nil for a search with one target and nothing else to show.
	Overview *overview `json:"overview,omitempty"`
	// Sources maps a file and a line to its tokens.
	Sources map[string]map[int32][]string `json:"sources"`
}

type targetView struct {
	report.Target
	Reason *report.Reason `json:"reason,omitempty"`
	Needs  string         `json:"needs,omitempty"`
	Replay string         `json:"replay,omitempty"`
	Detail *report.Detail `json:"detail,omitempty"`
	Bytes  *inputView     `json:"bytes,omitempty"`
	// Stale means that the target's source has been edited since the search.
	Stale bool `json:"stale,omitempty"`
}

const layout = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src '%s'; script-src '%s'">
<title>colorgo report</title>
<style>%s</style>
<body>
<noscript>This page is drawn by a script. The same results are in report.json.</noscript>
<script type="application/json" id="results">%s</script>
<script>%s</script>
</body>
</html>
`

// Write writes the page.
func Write(w io.Writer, results Results) error {
	p, err := newPage(results)
	if err != nil {
		return err
	}
	data, err := json.Marshal(p) // it escapes "<", so nothing can close the element
	if err != nil {
		return err
	}
	style, script := joinAssets("*.css"), joinAssets("*.js")+"start();\n"
	_, err = fmt.Fprintf(w, layout, policyHash(style), policyHash(script), style, data, script)
	return err
}

func joinAssets(pattern string) string {
	var text strings.Builder
	names, _ := fs.Glob(assets, "assets/"+pattern) // embedded files cannot fail
	for _, name := range names {
		content, _ := assets.ReadFile(name)
		text.Write(content)
	}
	return text.String()
}

func policyHash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}

func newPage(results Results) (*page, error) {
	r := results.Report
	p := &page{Command: strings.Join(r.Command, " "), Finished: r.Finished, Totals: r.Totals, Crashes: r.Crashes, Targets: []targetView{}}
	var source excerpts
	for i := range r.Targets {
		view, err := newTargetView(results, i)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", r.Targets[i].Target, err)
		}
		if !results.NoSource {
			source.addTarget(&view)
		}
		if view.Detail != nil {
			view.Detail.Around = nil
		}
		p.Targets = append(p.Targets, view)
	}
	var err error
	if p.Overview, err = newOverview(results, p.Targets); err != nil {
		return nil, err
	} else if p.Overview != nil && !results.NoSource {
		source.addOverview(p.Overview)
	}
	p.Sources, err = source.highlight()
	return p, err
}

func newTargetView(results Results, index int) (targetView, error) {
	t := &results.Report.Targets[index]
	view := targetView{Target: *t, Reason: results.Report.Reason(t)}
	detail, err := results.Detail(index)
	if err != nil {
		return view, err
	}
	if detail != nil {
		view.Detail = new(*detail)
	}
	path := t.Input
	if t.Blocked != nil {
		path, view.Needs = t.Blocked.Closest, t.Blocked.Needs()
	}
	if path == "" {
		return view, nil
	}
	view.Replay = results.Report.ReplayCommand(filepath.Join(results.Dir, path))
	input, err := results.Input(path)
	if err != nil {
		return view, err
	}
	view.Bytes = newInputView(results.Report.Run.Parts, input, view.Detail, t.Blocked)
	return view, nil
}
