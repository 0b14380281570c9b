// Package plot draws the charts of benchmarks, as SVG.
package plot

import (
	"bytes"
	"fmt"
	"html"
	"io"
	"math"
	"slices"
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

// Series is one contender: the times of the tasks that it finished, in any order.
type Series struct {
	Name  string
	Times []time.Duration
}

// Cactus plots, for each series, the time of its nth fastest task, on a logarithmic scale.
type Cactus struct {
	Title  string
	XTitle string
	Total  int // the number of tasks, finished or not
	Series []Series
}

type canvas struct {
	bytes.Buffer
	total           int
	lowest, highest float64 // powers of ten of nanoseconds
}

// Write writes the plot as an SVG document.
func (plot Cactus) Write(w io.Writer) error {
	c := canvas{total: max(1, plot.Total)}
	var all []time.Duration
	for _, s := range plot.Series {
		all = append(all, s.Times...)
	}
	if len(all) > 0 {
		c.lowest, c.highest = math.Floor(decades(slices.Min(all))), math.Ceil(decades(slices.Max(all)))
	}
	c.highest = max(c.highest, c.lowest+1)
	c.WriteString(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 410" font-family="sans-serif" font-size="12">` + "\n")
	fmt.Fprintf(&c, `<title>%s</title><rect width="720" height="410" fill="white"/>`+"\n", html.EscapeString(plot.Title))
	c.axes(plot.XTitle)
	for i, s := range plot.Series {
		c.curve(s, i)
	}
	c.WriteString("</svg>\n")
	_, err := c.WriteTo(w)
	return err
}

func decades(d time.Duration) float64 { return math.Log10(float64(max(d, 1))) }

func (c *canvas) x(count int) float64 {
	return plotLeft + (plotRight-plotLeft)*float64(count)/float64(c.total)
}

func (c *canvas) y(decade float64) float64 {
	return plotBottom - (plotBottom-plotTop)*(decade-c.lowest)/(c.highest-c.lowest)
}

func (c *canvas) label(x, y float64, anchor, colour, text string) {
	fmt.Fprintf(c, `<text x="%.1f" y="%.1f" text-anchor="%s" fill="%s">%s</text>`+"\n", x, y, anchor, colour, html.EscapeString(text))
}

func (c *canvas) axes(title string) {
	for decade := c.lowest; decade <= c.highest; decade++ {
		fmt.Fprintf(c, `<path d="M%d %.1fH%d" stroke="#ddd"/>`+"\n", plotLeft, c.y(decade), plotRight)
		c.label(plotLeft-8, c.y(decade)+4, "end", "black", time.Duration(math.Pow(10, decade)).String())
	}
	ticks := min(4, c.total)
	for tick := range ticks + 1 {
		count := c.total * tick / ticks
		c.label(c.x(count), plotBottom+18, "middle", "black", fmt.Sprint(count))
	}
	c.label((plotLeft+plotRight)/2, plotBottom+40, "middle", "black", title)
}

func (c *canvas) curve(s Series, index int) {
	times := slices.Sorted(slices.Values(s.Times))
	colour := colours[index%len(colours)]
	fmt.Fprintf(c, `<polyline fill="none" stroke="%s" stroke-width="2" points="`, colour)
	stride := len(times)/maxPoints + 1
	for i, took := range times {
		if i%stride == 0 || i == len(times)-1 {
			fmt.Fprintf(c, "%.1f,%.1f ", c.x(i+1), c.y(decades(took)))
		}
	}
	c.WriteString("\"/>\n")
	c.label(plotLeft+12, float64(plotTop+18*(index+1)), "start", colour, s.Name)
}
