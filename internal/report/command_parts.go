package report

import (
	"fmt"
	"strings"

	"github.com/colorgo/colorgo/internal/input"
)

// longestSpelled is the longest text that a command shows. It reads a longer one from its file.
const longestSpelled = 200

// load reads an input of several parts, since the command depends on what it holds.
func (sh *shellLine) load(saved string) (err error) {
	var flat []byte
	if sh.format.IsFolder() {
		flat, err = sh.format.Load(saved)
	}
	sh.values = sh.format.Split(flat)
	return err
}

// word quotes an argument, with the path or text of each part in it.
func (sh *shellLine) word(pieces []input.Piece) string {
	quoted, pending := "", ""
	for _, piece := range pieces {
		switch pending += piece.Text; {
		case piece.Part == input.None:
		case !sh.format.Part(piece.Part).IsText():
			pending += sh.paths[piece.Part]
		case len(sh.values[piece.Part].Content) <= longestSpelled:
			pending += string(sh.values[piece.Part].Content)
		default:
			if pending != "" {
				quoted += sh.quote(pending)
			}
			quoted, pending = quoted+sh.fromFile(piece.Part), ""
		}
	}
	if pending != "" || quoted == "" {
		quoted += sh.quote(pending)
	}
	return quoted
}

func (sh *shellLine) fromFile(part int) string {
	sh.steps = append(sh.steps, fmt.Sprintf("part%d=$(head -c %d < %s; echo .)", part, len(sh.values[part].Content), sh.quote(sh.paths[part])))
	return fmt.Sprintf(`"${part%d%%.}"`, part)
}

// unsetAbsent removes the variables that the input lacks and the user's shell may have, and reports whether there are any.
func (sh *shellLine) unsetAbsent() bool {
	var names []string
	for i, part := range sh.format.Layout {
		if part.Kind == input.Variable && sh.values[i].Absent {
			names = append(names, part.Name)
		}
	}
	if len(names) > 0 {
		sh.steps = append(sh.steps, "unset "+strings.Join(names, " "))
	}
	return len(names) > 0
}
