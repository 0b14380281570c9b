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
	"path"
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
}

// Place is a line, by the analyzer's name for its file.
type Place struct {
	File string
	Line int32
}

// object is a JSON object. Its accessors give zero values for what is missing or of another type.
type object map[string]any

func (o object) object(key string) object {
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

// Parse reads a log.
func Parse(data []byte) (*Log, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	log := &Log{}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&log.root); err != nil {
		return nil, explain(err, text)
	}
	if decoder.More() {
		return nil, errors.New("text follows the end of the log; give one log at a time")
	}
	if _, ok := log.root["runs"].([]any); !ok {
		return nil, errors.New(`it is JSON but not SARIF: there is no list of "runs"`)
	}
	if version := log.root.text("version"); version != "" && !strings.HasPrefix(version, "2.") {
		return nil, fmt.Errorf("it is SARIF %.20s, and only version 2.1 is understood", version)
	}
	for _, run := range log.root.objects("runs") {
		for _, result := range run.objects("results") {
			if result != nil {
				log.Findings = append(log.Findings, newFinding(run, result))
			}
		}
	}
	return log, nil
}

func explain(err error, text string) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the JSON ends too soon: is the file cut short?")
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d is not valid JSON: %w", 1+strings.Count(text[:min(int(syntax.Offset), len(text))], "\n"), err)
	}
	return errors.New("it is JSON but not SARIF: it does not begin with an object")
}

func newFinding(run, result object) Finding {
	finding := Finding{Rule: result.text("ruleId"), result: result}
	locations := placesOf(run, result.objects("locations"))
	// cppcheck has no flows. It lists the way in locations, and the finding last.
	if strings.EqualFold(run.object("tool").object("driver").text("name"), "cppcheck") {
		slices.Reverse(locations)
	}
	for _, flow := range result.objects("codeFlows") {
		for _, thread := range flow.objects("threadFlows") {
			for _, step := range thread.objects("locations") {
				if step.object("location") == nil {
					step = step.indexed(run, "threadFlowLocations")
				}
				finding.Flow = append(finding.Flow, placesOf(run, []object{step.object("location")})...)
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

func placesOf(run object, locations []object) []Place {
	var places []Place
	for _, location := range locations {
		physical := location.object("physicalLocation")
		line, ok := physical.object("region").number("startLine")
		if file := fileOf(run, physical.object("artifactLocation")); ok && line > 0 && file != "" {
			places = append(places, Place{File: file, Line: line})
		}
	}
	return places
}

func fileOf(run, artifact object) string {
	if artifact.text("uri") == "" {
		artifact = artifact.indexed(run, "artifacts").object("location")
	}
	file := decodeURI(artifact.text("uri"))
	if base := run.object("originalUriBaseIds").object(artifact.text("uriBaseId")); file != "" && !path.IsAbs(file) {
		return path.Join(decodeURI(base.text("uri")), file)
	}
	return file
}

func decodeURI(uri string) string {
	uri = strings.TrimPrefix(strings.TrimSpace(uri), "file://")
	if decoded, err := url.PathUnescape(uri); err == nil {
		return decoded
	}
	return uri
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
	if f.result.object("properties") == nil {
		f.result["properties"] = map[string]any{}
	}
	f.result.object("properties")["colorgo"] = verdict
	attachments := slices.DeleteFunc(f.result.objects("attachments"), func(a object) bool {
		return a.object("description").text("text") == attachmentTitle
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
	if l.root.object("properties") == nil {
		l.root["properties"] = map[string]any{}
	}
	l.root.object("properties")["colorgo"] = object{"version": verdictVersion}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(l.root)
	return text.Bytes(), err
}
