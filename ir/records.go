package ir

import (
	"fmt"
	"strings"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"
)

// recordCallee names the function that debug records appear to call.
const recordCallee = "llvm.dbg.record"

// A debugRecord ties a source variable or label to the code. The value that it
// describes, if any, is the only argument of the call that stands for it.
type debugRecord struct {
	kind string   // declare, value or label
	args []string // the other operands
}

// IsDebugRecord reports whether inst only describes a variable or label to a
// debugger. It does not execute, and its operand is not a real use.
func IsDebugRecord(inst any) bool {
	call, ok := inst.(*llir.InstCall)
	if !ok {
		return false
	}
	f, ok := call.Callee.(*llir.Func)
	return ok && f.GlobalName == recordCallee
}

// lowerRecord turns `#dbg_declare(ptr %1, !2, !DIExpression(), !3)`, or the
// older call of llvm.dbg.declare, into a call with the one argument %1.
func (p *parser) lowerRecord(line string, patch *patch) {
	open := strings.IndexByte(line, '(')
	args := splitList(inside(line[open:skip(line, open)]))
	kind, isRecord := strings.CutPrefix(line[:open], "#dbg_")
	if isRecord {
		p.debugRecords = true
		patch.attachments = parseAttachments("!dbg " + args[len(args)-1])
		args = args[:len(args)-1]
	} else {
		kind = line[strings.LastIndexByte(line[:open], '.')+1 : open]
	}
	for i := range args {
		args[i] = strings.TrimPrefix(args[i], "metadata ")
	}
	p.write("call void @" + recordCallee + "(")
	if atType(args[0]) {
		p.lowerOperands(args[0], patch)
		args = args[1:]
	}
	p.write(")")
	for _, arg := range args {
		if strings.Contains(arg, "%") {
			panic(fmt.Errorf("debug record of optimised code: %s", line))
		}
	}
	patch.record = &debugRecord{kind: kind, args: args}
}

// recordText prints a debug record in the module's spelling.
func (m *Module) recordText(call *llir.InstCall, record *debugRecord) string {
	var args []string
	for _, arg := range call.Args {
		args = append(args, arg.String())
	}
	args = append(args, record.args...)
	location, _ := Attachment(call, "dbg")
	if m.debugRecords {
		return "#dbg_" + record.kind + "(" + strings.Join(args, ", ") + ", " + location.Ident() + ")"
	}
	return "call void @llvm.dbg." + record.kind + "(metadata " + strings.Join(args, ", metadata ") + "), !dbg " + location.Ident()
}

// valueRecord says that the variable of a declare record now holds v.
func (m *Module) valueRecord(declare *llir.InstCall, v value.Value) *llir.InstCall {
	if !m.debugRecords && m.Lookup("llvm.dbg.value") == nil {
		m.Declare("llvm.dbg.value", types.NewFunc(types.Void, types.Metadata, types.Metadata, types.Metadata))
	}
	call := &llir.InstCall{Callee: declare.Callee, Args: []value.Value{v}, Typ: types.Void, Metadata: declare.Metadata}
	m.extras[call] = &extra{record: &debugRecord{kind: "value", args: m.extras[declare].record.args}}
	return call
}
