package flow

import (
	"strings"

	"github.com/colorgo/colorgo/internal/program/graph"
)

func isDestructor(symbol string) bool {
	return strings.HasPrefix(symbol, "_Z") &&
		(strings.HasSuffix(symbol, "D0Ev") || strings.HasSuffix(symbol, "D1Ev") || strings.HasSuffix(symbol, "D2Ev"))
}

// findConstructors lists, for each virtual function, the blocks that give a new object a table which holds it.
func (a *Analysis) findConstructors() graph.Index {
	return graph.NewIndex(len(a.program.Funcs), func(add func(key, item int32)) {
		for id, store := range a.Values {
			if store.Kind != graph.Store || store.Block == graph.None {
				continue
			}
			table := &a.Values[a.operand(int32(id), 1)]
			if table.Kind != graph.AddressOfSymbol || !strings.HasPrefix(a.program.Names[table.Detail].Text, graph.VirtualTablePrefix) ||
				isDestructor(a.program.FuncOf(store.Block).Name) {
				continue
			}
			for _, object := range a.pointsTo[len(a.Values)+int(table.Detail)] {
				for _, fn := range a.funcsAt(object) {
					add(fn, store.Block)
				}
			}
		}
	})
}
