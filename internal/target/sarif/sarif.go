// Package sarif reads an analyzer's findings from a SARIF 2.1 log, and writes the log back with verdicts.
//
// The log is held as plain JSON values, so that all it says survives. A finding gains
//
//	"properties": {"colorgo": {"status": "reached", "input": "reached/a.c_12"}}
//
// and an attachment that points to the input.
package sarif

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/colorgo/colorgo/internal/textfile"
)

// Log is a SARIF file.
type Log struct {
	Findings []Finding
	root     object
}

// Finding is one result of an analyzer.
type Finding struct {
	Rule string
	// Place has no File if the result names no line.
	Place Place
	// Flow lists the places that the analyzer says lead there.
	Flow []Place

	result object
	run    *run
}

// object is a JSON object. Its accessors give zero values for what is missing or of another type.
type object map[string]any

func (o object) child(key string) object {
	inner, _ := o[key].(map[string]any)
	return inner
}

func (o object) objects(key string) []object {
	items, _ := o[key].([]any)
	objects := make([]object, len(items))
	for i, item := range items {
		objects[i], _ = item.(map[string]any)
	}
	return objects
}

func (o object) text(key string) string {
	text, _ := o[key].(string)
	return text
}

func (o object) number(key string) (int32, bool) {
	value, err := strconv.ParseFloat(fmt.Sprint(o[key]), 64)
	return int32(value), err == nil && value >= 0 && value == float64(int32(value))
}

// indexed returns the item of a run's table that o refers to, or nil.
func (o object) indexed(run object, table string) object {
	items, _ := run[table].([]any)
	if i, ok := o.number("index"); ok && int(i) < len(items) {
		item, _ := items[i].(map[string]any)
		return item
	}
	return nil
}

// logStart finds a log among other text.
var logStart = regexp.MustCompile(`(?m)(\A\s*|^)\{\s*"|\{"\$schema"`)

// Parse reads a log. A compiler prints one for each source file, among its other messages, and these are joined.
func Parse(data []byte) (*Log, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	log := &Log{}
	for at := 0; ; {
		if found := logStart.FindStringIndex(text[at:]); found != nil {
			at += found[0]
		} else if log.root != nil {
			return log, nil
		}
		var root object
		decoder := json.NewDecoder(strings.NewReader(text[at:]))
		decoder.UseNumber()
		if err := decoder.Decode(&root); err != nil {
			return nil, explain(err, text, at)
		}
		if err := log.add(root); err != nil {
			return nil, err
		}
		at += int(decoder.InputOffset())
	}
}

func (l *Log) add(root object) error {
	runs, ok := root["runs"].([]any)
	if !ok {
		return errors.New(`it is JSON but not SARIF: there is no list of "runs"`)
	}
	if version := root.text("version"); version != "" && !strings.HasPrefix(version, "2.") {
		return fmt.Errorf("it is SARIF %.20s, and only version 2.1 is understood", version)
	}
	if earlier, ok := l.root["runs"].([]any); ok {
		l.root["runs"] = append(earlier, runs...)
	} else {
		l.root = root
	}
	for _, o := range root.objects("runs") {
		r := newRun(o)
		for _, result := range r.objects("results") {
			if result != nil {
				l.Findings = append(l.Findings, newFinding(r, result))
			}
		}
	}
	return nil
}

// explain words the failure to decode text from an offset on.
func explain(err error, text string, from int) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the JSON ends too soon: is the file cut short?")
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d is not valid JSON: %w", 1+strings.Count(text[:min(from+int(syntax.Offset), len(text))], "\n"), err)
	}
	return errors.New("it is JSON but not SARIF: it does not begin with an object")
}

func newFinding(r *run, result object) Finding {
	finding := Finding{Rule: result.text("ruleId"), result: result, run: r}
	locations := r.placesOf(result.objects("locations")...)
	// These two put the finding last: cppcheck after the way there, and clang after the ranges that it underlines.
	if tool := strings.ToLower(r.child("tool").child("driver").text("name")); tool == "cppcheck" || tool == "clang" {
		slices.Reverse(locations)
	}
	for _, flow := range result.objects("codeFlows") {
		for _, thread := range flow.objects("threadFlows") {
			for _, step := range thread.objects("locations") {
				if step.child("location") == nil {
					step = step.indexed(r.object, "threadFlowLocations")
				}
				finding.Flow = append(finding.Flow, r.placesOf(step.child("location"))...)
			}
		}
	}
	if len(locations) > 0 {
		finding.Place, finding.Flow = locations[0], append(locations[1:], finding.Flow...)
	} else if len(finding.Flow) > 0 { // gcc may leave the place out
		finding.Place = finding.Flow[len(finding.Flow)-1]
	}
	return finding
}

// Verdict is what a search made of a finding.
type Verdict struct {
	Status string `json:"status"`
	// Input is relative to the folder of the written log.
	Input  string `json:"input,omitempty"`
	Reason string `json:"reason,omitempty"`
}

// NotSearched is the status of a finding whose line has no code in the program.
const NotSearched = "not-searched"

// verdictVersion is that of what colorgo adds to a log.
const verdictVersion = 1

const attachmentTitle = "An input that executes this line, found by colorgo"

// Annotate records a verdict in the finding's log, in place of any earlier one.
func (f *Finding) Annotate(verdict Verdict) {
	if f.result.child("properties") == nil {
		f.result["properties"] = map[string]any{}
	}
	f.result.child("properties")["colorgo"] = verdict
	attachments := slices.DeleteFunc(f.result.objects("attachments"), func(a object) bool {
		return a.child("description").text("text") == attachmentTitle
	})
	if verdict.Input != "" {
		uri := url.URL{Path: verdict.Input}
		attachments = append(attachments, object{"description": object{"text": attachmentTitle}, "artifactLocation": object{"uri": uri.String()}})
	}
	if delete(f.result, "attachments"); len(attachments) > 0 {
		f.result["attachments"] = attachments
	}
}

// Encode returns the log's text.
func (l *Log) Encode() ([]byte, error) {
	if l.root.child("properties") == nil {
		l.root["properties"] = map[string]any{}
	}
	l.root.child("properties")["colorgo"] = object{"version": verdictVersion}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(l.root)
	return text.Bytes(), err
}
