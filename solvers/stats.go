package solvers

import (
	"slices"
	"time"
)

// LayerStats counts the queries that one layer answered.
type LayerStats struct {
	Layer   string        `json:"layer"`
	Sat     int           `json:"sat"`
	Unsat   int           `json:"unsat"`
	Unknown int           `json:"unknown"`
	Time    time.Duration `json:"nanoseconds"` // for those queries, in all layers
}

// Queries returns how many queries were counted.
func (l LayerStats) Queries() int { return l.Sat + l.Unsat + l.Unknown }

// Stats totals answers by layer, in the order in which layers first answered. The zero value is empty.
type Stats []LayerStats

// Add counts an answer that took the given time.
func (s *Stats) Add(a Answer, took time.Duration) {
	l := s.layer(a.Layer)
	l.Time += took
	switch a.Status {
	case Sat:
		l.Sat++
	case Unsat:
		l.Unsat++
	default:
		l.Unknown++
	}
}

// Merge adds the counts of another worker.
func (s *Stats) Merge(other Stats) {
	for _, o := range other {
		l := s.layer(o.Layer)
		l.Sat, l.Unsat, l.Unknown, l.Time = l.Sat+o.Sat, l.Unsat+o.Unsat, l.Unknown+o.Unknown, l.Time+o.Time
	}
}

func (s *Stats) layer(name string) *LayerStats {
	i := slices.IndexFunc(*s, func(l LayerStats) bool { return l.Layer == name })
	if i < 0 {
		i, *s = len(*s), append(*s, LayerStats{Layer: name})
	}
	return &(*s)[i]
}
