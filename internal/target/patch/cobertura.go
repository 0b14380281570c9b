package patch

import (
	"bytes"
	"encoding/xml"
	"fmt"

	"github.com/colorgo/colorgo/internal/campaign/output"
)

// Cobertura gives the coverage of the changed lines in the form that GitLab shows in a diff.
func (r *Result) Cobertura() ([]byte, error) {
	type line struct {
		Number int32 `xml:"number,attr"`
		Hits   int   `xml:"hits,attr"`
	}
	type class struct {
		XMLName  xml.Name `xml:"class"`
		Name     string   `xml:"name,attr"`
		Filename string   `xml:"filename,attr"`
		Lines    []line   `xml:"lines>line"`
	}
	var classes []class
	for _, l := range r.Lines {
		if len(classes) == 0 || classes[len(classes)-1].Filename != l.File {
			classes = append(classes, class{Name: l.File, Filename: l.File})
		}
		last, hits := &classes[len(classes)-1], 1
		if missed(l) {
			hits = 0
		}
		last.Lines = append(last.Lines, line{l.Line, hits})
	}
	body, err := xml.MarshalIndent(classes, "  ", "  ")
	var text bytes.Buffer
	fmt.Fprintf(&text, "%s<coverage %s line-rate=\"%.4f\" lines-covered=\"%d\" lines-valid=\"%d\">\n",
		xml.Header, output.CoberturaMark, r.Percent/100, r.Covered, len(r.Lines))
	fmt.Fprintf(&text, "<packages><package name=\"patch\"><classes>\n%s\n</classes></package></packages>\n</coverage>\n", body)
	return text.Bytes(), err
}
