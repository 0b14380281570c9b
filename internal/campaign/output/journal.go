package output

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/colorgo/colorgo/internal/report"
)

const (
	formatName = "colorgo output"
	// formatVersion is that of the folder. Every release reads all earlier versions.
	formatVersion = 2
	// plainVersion is enough for a folder whose inputs have one part, which earlier releases can then read too.
	plainVersion = 1
)

var (
	errNoSearch = errors.New("it holds no colorgo search")
	errNewer    = errors.New("it was written by a newer version of colorgo; upgrade, or choose another folder")
)

// signature is the part of the header that no version may change.
type signature struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

// header is the first line of the journal.
type header struct {
	signature
	// Search is a hash of the program, its arguments and the targets of all shards.
	Search string `json:"search"`
	// Targets names the targets of all shards.
	Targets []string `json:"targets"`
	// Share is nil unless the search is one shard of several.
	Share     *Share `json:"share,omitempty"`
	Merged    bool   `json:"merged,omitempty"`
	Extension string `json:"extension,omitempty"`
	// Report is the report before anything is known, without its targets.
	Report report.Report `json:"report"`
}

// Share is one shard's part of a search.
type Share struct {
	Index int `json:"index"`
	Count int `json:"count"`
	// Targets holds indices into the targets of all shards.
	Targets []int `json:"targets"`
}

func (s *Share) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

func (s *Share) equal(other *Share) bool {
	if s == nil || other == nil {
		return s == other
	}
	return s.Index == other.Index && s.Count == other.Count && slices.Equal(s.Targets, other.Targets)
}

// ownTargets returns, for each target of the folder's report, its index in h.Targets.
func (h *header) ownTargets() []int {
	if h.Share != nil {
		return h.Share.Targets
	}
	all := make([]int, len(h.Targets))
	for i := range all {
		all[i] = i
	}
	return all
}

// event is a later line of the journal: a crash, or a verdict that replaces any before it.
type event struct {
	// Index is the target's position in the folder's report.
	Index  int            `json:"index"`
	Target *report.Target `json:"target,omitempty"`
	// Checksum is that of the target's confirmed input, and Replaces that of one confirmed before it.
	Checksum string          `json:"checksum,omitempty"`
	Replaces string          `json:"replaces,omitempty"`
	Detail   json.RawMessage `json:"detail,omitempty"`
	Crash    *report.Crash   `json:"crash,omitempty"`
}

// confirms reports whether an input is one that the verdict was confirmed with.
func (e *event) confirms(input []byte) bool {
	sum := checksum(input)
	return sum == e.Checksum || sum == e.Replaces
}

// parseHeader looks at the version first, since a newer one may give any other field another type.
func parseHeader(line []byte) (*header, error) {
	var s signature
	if json.Unmarshal(line, &s) != nil || s.Format != formatName {
		return nil, errNoSearch
	}
	if s.Version > formatVersion {
		return nil, errNewer
	}
	h := &header{}
	if err := json.Unmarshal(line, h); err != nil {
		return nil, err
	}
	if h.Share != nil && (h.Share.Index < 0 || h.Share.Index >= h.Share.Count) {
		return nil, fmt.Errorf("there is no shard %v", h.Share)
	}
	for _, index := range h.ownTargets() {
		if index < 0 || index >= len(h.Targets) {
			return nil, fmt.Errorf("there is no target %d", index)
		}
	}
	return h, checkPaths("input" + h.Extension)
}

func parseEvent(line []byte, targets int) (*event, error) {
	e := &event{}
	if err := json.Unmarshal(line, e); err != nil {
		return nil, err
	}
	if e.Crash != nil {
		return e, checkPaths(e.Crash.Input)
	}
	if e.Target == nil { // a kind of line that a later release has added
		return e, nil
	}
	if e.Index < 0 || e.Index >= targets {
		return nil, fmt.Errorf("there is no target %d", e.Index)
	}
	return e, checkPaths(inputOf(e.Target))
}

// checkPaths refuses paths that lead out of the folder, which may have come from elsewhere.
func checkPaths(paths ...string) error {
	for _, path := range paths {
		if path != "" && (!filepath.IsLocal(path) || filepath.Clean(path) != path) {
			return fmt.Errorf("the path %q is not within the folder", path)
		}
	}
	return nil
}

// inputOf returns the path of a target's confirmed or closest input, or "".
func inputOf(t *report.Target) string {
	if t.Input == "" && t.Blocked != nil {
		return t.Blocked.Closest
	}
	return t.Input
}

// appendJSON adds one line to a log.
func (l *logFile) appendJSON(value any) error {
	line, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return l.append(append(line, '\n'))
}
