package frontier

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// version is that of the saved form. Fields and outcomes may be added without changing it.
const version = 1

type saved struct {
	Version int `json:"frontier_version"`
	// Blocks is the size of the program that the numbers are about.
	Blocks  int           `json:"blocks"`
	Edges   []savedEdge   `json:"edges"`
	Targets []savedTarget `json:"targets"`
}

type savedEdge struct {
	Block    int32             `json:"block"`
	Failures uint32            `json:"failures,omitempty"`
	Picks    uint32            `json:"picks,omitempty"`
	Outcomes map[string]uint32 `json:"outcomes,omitempty"`
}

// savedTarget is known by its probes, since a resumed search lists only the targets that are left.
type savedTarget struct {
	Probes     []int32     `json:"probes"`
	SubTargets []SubTarget `json:"sub_targets,omitempty"`
	Masks      []Mask      `json:"masks,omitempty"`
}

// Save returns the frontier as JSON, or nil if it holds nothing that a resumed search could use.
func (f *Frontier) Save() ([]byte, error) {
	s := saved{Version: version, Blocks: len(f.edges)}
	for block := range f.edges {
		if e := &f.edges[block]; e.Failures()|e.Picks() != 0 {
			s.Edges = append(s.Edges, savedEdge{Block: int32(block), Failures: e.Failures(), Picks: e.Picks(), Outcomes: e.Outcomes()})
		}
	}
	for _, t := range f.Targets {
		if !t.Settled() && len(t.SubTargets())+len(t.Masks()) > 0 {
			s.Targets = append(s.Targets, savedTarget{Probes: t.Place().Probes, SubTargets: t.SubTargets(), Masks: t.Masks()})
		}
	}
	if len(s.Edges)+len(s.Targets) == 0 {
		return nil, nil
	}
	return json.Marshal(s)
}

// Load takes in what Save returned for the same program. If that is damaged, it takes in nothing.
func (f *Frontier) Load(text []byte) error {
	var s saved
	switch err := json.Unmarshal(text, &s); {
	case s.Version > version:
		return errors.New("it was written by a newer version of colorgo")
	case err != nil:
		return err
	case s.Blocks != len(f.edges) || !s.isValid():
		return errors.New("it does not fit this program")
	}
	for _, saved := range s.Edges {
		e := f.Edge(saved.Block)
		e.failures.Store(saved.Failures)
		e.picks.Store(saved.Picks)
		for o := range numOutcomes {
			e.outcomes[o].Store(saved.Outcomes[o.String()])
		}
	}
	byPlace := map[string]*savedTarget{}
	for i := range s.Targets {
		byPlace[fmt.Sprint(s.Targets[i].Probes)] = &s.Targets[i]
	}
	for _, t := range f.Targets {
		if saved := byPlace[fmt.Sprint(t.Place().Probes)]; saved != nil {
			for _, sub := range saved.SubTargets {
				t.AddSubTarget(sub)
			}
			for _, mask := range saved.Masks {
				t.AddMask(mask)
			}
		}
	}
	return nil
}

func (s *saved) isValid() bool {
	outside := func(block int32) bool { return block < 0 || int(block) >= s.Blocks }
	badKey := func(sub SubTarget) bool {
		return sub.Key.Kind < Block || sub.Key.Kind > NegativeSuspects || outside(sub.Key.A) || sub.Key.B != -1 && outside(sub.Key.B)
	}
	badMask := func(m Mask) bool {
		return len(m.Offsets) != len(m.Values) || slices.ContainsFunc(m.Offsets, func(offset int32) bool { return offset < 0 })
	}
	return !slices.ContainsFunc(s.Edges, func(e savedEdge) bool { return outside(e.Block) }) &&
		!slices.ContainsFunc(s.Targets, func(t savedTarget) bool {
			return slices.ContainsFunc(t.SubTargets, badKey) || slices.ContainsFunc(t.Masks, badMask)
		})
}
