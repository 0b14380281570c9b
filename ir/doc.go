// Package ir carries clang's textual IR into llir and back with nothing lost.
//
// llir reads LLVM 14 only, and not all of that. [Parse] therefore hands it a
// plain skeleton of each function and puts back what it took out as objects
// that print their original text:
//
//   - An attribute is an [Attr], an attribute group a [Group]. Ask with [HasAttr].
//   - A metadata node is a [Node]; its text never goes through llir. Ask with
//     [Module.Location] and [Module.Source].
//   - A float, an aggregate or a constant expression is a [Const]. Integers,
//     vectors of integers, null, undef and zeroinitializer are llir's own.
//   - A global variable, alias or ifunc is a read-only stub, described by a [Symbol].
//   - A debug record, in either of LLVM's spellings, is a call for which
//     [IsDebugRecord] holds.
//   - Flags that llir lacks are kept beside the instruction; see [Module.Flags].
//
// Arguments and callees may be wrapped, so reach them through [Operands] and
// [CallOf]. Values need no names: they are numbered when printed.
//
// # Pointers
//
// From clang 15 on, pointers are opaque. They appear here as i8*, and every
// pointer type prints as ptr. Code that obeys clang 14's rules for typed
// pointers, with the help of [Module.Cast], is thus right for every clang.
// Never learn anything from a pointer's element type.
//
// # Example
//
//	m, err := ir.Parse(text)
//	hook := m.Declare("on_load", types.NewFunc(types.Void, types.I8Ptr))
//	for _, f := range m.LLIR.Funcs {
//		m.Simplify(f)
//		for _, block := range f.Blocks {
//			insts := block.Insts
//			block.Insts = nil
//			for _, inst := range insts {
//				if load, ok := inst.(*llir.InstLoad); ok {
//					block.NewCall(hook, m.Cast(block, load.Src, types.I8Ptr))
//				}
//				block.Insts = append(block.Insts, inst)
//			}
//		}
//	}
//	os.Stdout.Write(m.Print())
package ir
