package output

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"strconv"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/report"
	"github.com/colorgo/colorgo/internal/target"
)

// Plan describes the search that a folder is opened for.
type Plan struct {
	Program *graph.Program
	// Report is the report before anything is known, without its targets.
	Report report.Report
	// Setting lists whatever else a verdict depends on, such as the program's arguments.
	Setting []string
	// Targets are those of all shards. Share, if not nil, picks this one's.
	Targets []target.Target
	Share   *Share
	// Extension ends the name of every input, as in ".png".
	Extension string
	// Resume goes on from what the folder holds.
	Resume bool
}

func (p *Plan) header() *header {
	h := &header{
		signature: signature{Format: formatName, Version: plainVersion},
		Search:    p.fingerprint(), Targets: make([]string, len(p.Targets)),
		Share: p.Share, Extension: p.Extension, Report: p.Report,
	}
	if h.format().IsFolder() {
		h.Version = formatVersion
	}
	for i := range p.Targets {
		h.Targets[i] = p.Targets[i].Name
	}
	return h
}

// fingerprint is equal for two searches only if the verdicts of one hold for the other.
func (p *Plan) fingerprint() string {
	var d digest
	d.number(uint64(len(p.Program.Units)))
	for i := range p.Program.Units {
		d.number(p.Program.Units[i].Hash)
	}
	d.text(p.Extension)
	for _, part := range p.Report.Run.Parts {
		d.text(part.String())
	}
	for _, word := range p.Setting {
		d.text(word)
	}
	for i := range p.Targets {
		d.target(&p.Targets[i])
	}
	return checksum(d)
}

// digest gathers values so that different ones never give the same bytes.
type digest []byte

func (d *digest) number(n uint64) { *d = binary.AppendUvarint(*d, n) }

func (d *digest) text(s string) {
	d.number(uint64(len(s)))
	*d = append(*d, s...)
}

func (d *digest) list(items []int32) {
	d.number(uint64(len(items)))
	for _, item := range items {
		d.number(uint64(item))
	}
}

func (d *digest) target(t *target.Target) {
	d.text(t.Name)
	d.number(uint64(len(t.Steps)))
	for _, step := range t.Steps {
		d.list(step.Probes)
		d.text(strconv.FormatBool(step.Strict))
		d.number(uint64(len(step.Calls)))
		for _, link := range step.Calls {
			d.list(link)
		}
	}
	if t.Fault == nil {
		d.number(0)
		return
	}
	d.number(1 + uint64(t.Fault.Kind))
	d.number(t.Fault.Size)
}

func checksum(content []byte) string {
	hash := fnv.New64a()
	hash.Write(content)
	return fmt.Sprintf("%016x", hash.Sum64())
}
