package flow

import (
	"cmp"
	"slices"
	"strings"

	"github.com/colorgo/colorgo/internal/program/graph"
	"github.com/colorgo/colorgo/internal/program/libc"
)

// Result is a call of outside code whose result could send a branch to the side that is wanted.
type Result struct {
	Block int32
	// Callee is empty if it is not known.
	Callee string
	// MustFail means that only a result which tells of a failure would.
	MustFail bool
}

// Results returns the outside calls that a branch tests, the nearest first.
func (a *Analysis) Results(block, side int32) (results []Result) {
	for _, q := range a.outsideInquiries(block, side) {
		call := a.Values[q.value].Block
		callee := cmp.Or(a.program.CalleeName(call), a.soleOutsideCallee(q.value))
		failure, success, canFail := libc.Failure(callee)
		results = append(results, Result{Block: call, Callee: callee, MustFail: canFail && q.want.accepts(failure) && !q.want.accepts(success)})
	}
	return results
}

// soleOutsideCallee names the one function that a call through a pointer may enter, as a hook for malloc does.
func (a *Analysis) soleOutsideCallee(call int32) string {
	if objects := a.pointsTo[a.operand(call, 0)]; len(objects) == 1 && int(objects[0]) < len(a.program.Names) {
		return a.program.Names[objects[0]].Text
	}
	return ""
}

func (a *Analysis) outsideInquiries(block, side int32) []inquiry {
	const mostInquiries = 256 // a call that is further off explains nothing
	return a.followWhile(block, side, func(_ *blamer, inquiries int) bool { return inquiries < mostInquiries }).outside
}

// Setting is a call that looks at the command line or the environment.
type Setting struct {
	Block    int32
	Variable bool
	// Letter is the option that getopt must return, or zero.
	Letter byte
}

// Settings returns the options and variables that a branch tests, itself or by a flag that they set.
// It reports whether they guard every constant that would send the branch to side.
func (a *Analysis) Settings(block, side int32) (settings []Setting, alone bool) {
	const mostSuspects = 8
	settings, alone = a.SettingsAt(block, side), true
	suspects, direct := a.Blame(block, side), len(settings) > 0
	for i, suspect := range suspects {
		if !suspect.Certain && (direct || suspects[0].Certain) {
			break
		}
		var guards []Setting
		if branch, edge := a.guardOf(suspect.Block); i < mostSuspects && branch != graph.None {
			guards = a.SettingsAt(branch, edge)
		}
		settings, alone = append(settings, guards...), alone && len(guards) > 0 && suspect.Certain
	}
	return settings, alone && len(settings) > 0
}

// SettingsAt returns the options and variables that a branch tests itself.
func (a *Analysis) SettingsAt(block, side int32) (settings []Setting) {
	for _, q := range a.outsideInquiries(block, side) {
		call := a.Values[q.value].Block
		switch callee := a.program.CalleeName(call); {
		case strings.HasSuffix(callee, "getenv"):
			settings = append(settings, Setting{Block: call, Variable: true})
		case strings.Contains(callee, "getopt"):
			if w := q.want; w.operator == graph.Equal && !w.negated && w.bound > ' ' && w.bound <= '~' {
				settings = append(settings, Setting{Block: call, Letter: byte(w.bound)})
			}
		case comparesStrings(callee):
			if setting, ok := a.settingAmong(a.OperandsOf(q.value)[1:], call); ok {
				settings = append(settings, setting)
			}
		}
	}
	return settings
}

// LetterOfSetting finds whether a block switches on a letter of an argument or a variable, or compares one with a constant.
func (a *Analysis) LetterOfSetting(block int32) (Setting, bool) {
	if a.ending[block] == graph.None {
		return Setting{}, false
	}
	id := a.operand(a.ending[block], 0)
	if a.Values[id].Kind == graph.Arithmetic && a.Values[a.operand(id, 1)].Kind == graph.Constant {
		id = a.operand(id, 0)
	}
	if a.Values[id].Kind != graph.Load || a.Values[id].Pointer {
		return Setting{}, false
	}
	return a.settingAmong(a.OperandsOf(id), block)
}

// settingAmong finds whether one of the strings that a block looks at is an argument of the program, or a variable's value.
func (a *Analysis) settingAmong(pointers []graph.Operand, block int32) (Setting, bool) {
	const mostValues = 32
	var queue []int32
	for _, pointer := range pointers {
		queue = append(queue, pointer.Value)
	}
	for next := 0; next < min(len(queue), mostValues); next++ {
		id := queue[next]
		switch value := &a.Values[id]; {
		case value.Kind == graph.Parameter && value.Detail == 1 && a.program.FuncOf(value.Block).Name == "main":
			return Setting{Block: block}, true
		case value.Kind == graph.Call && strings.HasSuffix(a.program.CalleeName(value.Block), "getenv"):
			return Setting{Block: value.Block, Variable: true}, true
		case value.Kind == graph.Load:
			queue = append(queue, a.operand(id, 0))
		case value.Kind == graph.Parameter && len(a.callers.At(a.program.Blocks[value.Block].Func)) > 1: // a helper, whose other uses say nothing
		default:
			queue = a.appendOrigins(queue, id)
		}
	}
	return Setting{}, false
}

// SettingsBefore finds a branch on options or variables that guards a block, or a call that leads to it.
func (a *Analysis) SettingsBefore(block int32) (branch, edge int32, settings []Setting) {
	const mostBlocks = 16
	for queue, next := []int32{block}, 0; next < min(len(queue), mostBlocks); next++ {
		if branch, edge = a.guardOf(queue[next]); branch == graph.None {
			for _, call := range a.callers.At(a.program.Blocks[queue[next]].Func) {
				queue = append(queue, a.Values[call].Block)
			}
		} else if settings = a.SettingsAt(branch, edge); len(settings) > 0 {
			return branch, edge, settings
		}
	}
	return graph.None, graph.None, nil
}

// guardOf returns the branch that decides whether a block runs, and its edge toward that block, or None.
func (a *Analysis) guardOf(block int32) (branch, edge int32) {
	fn := a.program.FuncOf(block)
	for range fn.NumBlocks {
		branch = graph.None
		for before := fn.Entry; before < fn.Entry+fn.NumBlocks && branch == graph.None; before++ {
			if slices.ContainsFunc(a.program.Successors(before), func(e graph.Edge) bool { return e.To == block }) {
				branch = before
			}
		}
		if branch == graph.None {
			break
		} else if end := a.program.Blocks[branch].End; end == graph.EndBranch || end == graph.EndSwitch {
			return branch, block
		}
		block = branch
	}
	return graph.None, graph.None
}
