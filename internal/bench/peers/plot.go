package main

import (
	"bytes"
	"os"
	"time"

	"github.com/colorgo/colorgo/internal/bench/plot"
)

func writePlot(path string, ours, theirs []time.Duration) error {
	var svg bytes.Buffer
	cactus := plot.Cactus{
		Title: "Time to reach each target, fastest first", XTitle: "targets reached, each within the time on the left", Total: len(ours),
		Series: []plot.Series{{Name: "colorgo", Times: finished(ours)}, {Name: "AFL++ with CmpLog", Times: finished(theirs)}},
	}
	if err := cactus.Write(&svg); err != nil {
		return err
	}
	return os.WriteFile(path, svg.Bytes(), 0o666)
}
