package solverbench

import (
	"bytes"
	"fmt"
	"html"
	"io"
	"math"
	"time"
)

// The plot's frame, in pixels.
const (
	plotLeft, plotRight = 70, 700
	plotTop, plotBottom = 20, 360
	maxPoints           = 400
)

// colours stay apart for readers with a colour deficiency.
var colours = [...]string{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"}

// cactus plots, for each back end, the time that its nth fastest decided query took.
type cactus struct {
	bytes.Buffer
	queries         int
	lowest, highest float64 // powers of ten of nanoseconds
}

// WriteCactus writes a cactus plot in SVG.
func (report *Report) WriteCactus(w io.Writer) error {
	c := cactus{queries: report.Queries, lowest: 3, highest: 4}
	for _, r := range report.Solvers {
		if len(r.decided) > 0 {
			c.lowest = min(c.lowest, math.Floor(decades(r.decided[0])))
			c.highest = max(c.highest, math.Ceil(decades(r.decided[len(r.decided)-1])))
		}
	}
	c.WriteString(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 410" font-family="sans-serif" font-size="12">` + "\n")
	c.WriteString(`<title>Time for each decided query, fastest first</title><rect width="720" height="410" fill="white"/>` + "\n")
	c.axes()
	for i, r := range report.Solvers {
		c.curve(r, i)
	}
	c.WriteString("</svg>\n")
	_, err := c.WriteTo(w)
	return err
}

func decades(d time.Duration) float64 { return math.Log10(float64(max(d, 1))) }

func (c *cactus) x(count int) float64 {
	return plotLeft + (plotRight-plotLeft)*float64(count)/float64(c.queries)
}

func (c *cactus) y(decade float64) float64 {
	return plotBottom - (plotBottom-plotTop)*(decade-c.lowest)/(c.highest-c.lowest)
}

func (c *cactus) label(x, y float64, anchor, colour, text string) {
	fmt.Fprintf(c, `<text x="%.1f" y="%.1f" text-anchor="%s" fill="%s">%s</text>`+"\n", x, y, anchor, colour, html.EscapeString(text))
}

func (c *cactus) axes() {
	for decade := c.lowest; decade <= c.highest; decade++ {
		fmt.Fprintf(c, `<path d="M%d %.1fH%d" stroke="#ddd"/>`+"\n", plotLeft, c.y(decade), plotRight)
		c.label(plotLeft-8, c.y(decade)+4, "end", "black", time.Duration(math.Pow(10, decade)).String())
	}
	ticks := min(4, c.queries)
	for tick := range ticks + 1 {
		count := c.queries * tick / ticks
		c.label(c.x(count), plotBottom+18, "middle", "black", fmt.Sprint(count))
	}
	c.label((plotLeft+plotRight)/2, plotBottom+40, "middle", "black", "queries decided, each within the time on the left")
}

func (c *cactus) curve(r *Result, index int) {
	colour := colours[index%len(colours)]
	fmt.Fprintf(c, `<polyline fill="none" stroke="%s" stroke-width="2" points="`, colour)
	stride := len(r.decided)/maxPoints + 1
	for i, took := range r.decided {
		if i%stride == 0 || i == len(r.decided)-1 {
			fmt.Fprintf(c, "%.1f,%.1f ", c.x(i+1), c.y(decades(took)))
		}
	}
	c.WriteString("\"/>\n")
	c.label(plotLeft+12, float64(plotTop+18*(index+1)), "start", colour, r.Solver)
}
