package ir_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/types"

	"github.com/colorgo/colorgo/ir"
)

func function(m *ir.Module, name string) *llir.Func { return m.Lookup(name).(*llir.Func) }

func instructions[T any](f *llir.Func) []T {
	var found []T
	for _, block := range f.Blocks {
		for _, inst := range block.Insts {
			if match, ok := inst.(T); ok && !ir.IsDebugRecord(inst) {
				found = append(found, match)
			}
		}
	}
	return found
}

func TestLayoutAgreesWithClang(t *testing.T) {
	members := []string{"short", "long double", "__int128", "void *", "vector", "struct tight", "struct inner", "_BitInt(24)"}
	source := `typedef int vector __attribute__((vector_size(32)));
		struct __attribute__((packed)) tight { char c; int i; };
		struct inner { double d[3]; char c; };`
	for i, member := range members {
		source += fmt.Sprintf(`struct s%[1]d { char c; %[2]s member; char last; } value%[1]d;
			long size%[1]d = sizeof value%[1]d;`, i, member)
	}
	eachClang(t, func(t *testing.T, clang string) {
		m := compile(t, clang, source, "-w")
		for i, member := range members {
			typ := m.Lookup(fmt.Sprint("value", i)).(*llir.Global).ContentType
			want := m.Lookup(fmt.Sprint("size", i)).(*llir.Global).Init.Ident()
			if got := fmt.Sprint(m.Size(typ)); got != want {
				t.Errorf("struct with %s: size %s, want %s", member, got, want)
			}
		}
		if got := m.FieldOffset(types.NewStruct(types.I8, types.X86_FP80, types.I8), 2); got != 32 {
			t.Errorf("offset after a long double: %d", got)
		}
		if got := m.StoreSize(types.X86_FP80); got != 10 {
			t.Errorf("store size of a long double: %d", got)
		}
	})
}

func TestLocationsSurviveCloning(t *testing.T) {
	eachClang(t, func(t *testing.T, clang string) {
		m := compile(t, clang, "void g(void);\n#line 10 \"sub/../dé, \\\"x.c\"\nvoid f(void) {\n {int x;   g();}\n}", "-g")
		clone, _ := m.Clone(function(m, "f"), "copy")
		file, _ := filepath.Abs(`dé, "x.c`)
		for _, f := range []*llir.Func{function(m, "f"), clone} {
			if name, at := m.Source(f); name != "f" || at != (ir.Location{File: file, Line: 10}) {
				t.Errorf("%s is %s at %v", f.Ident(), name, at)
			}
			if at, _ := m.Location(instructions[*llir.InstCall](f)[0]); at != (ir.Location{File: file, Line: 11, Column: 12}) {
				t.Errorf("the call in %s is at %v", f.Ident(), at)
			}
		}
	})
}

func TestSymbolsAndConstants(t *testing.T) {
	eachClang(t, func(t *testing.T, clang string) {
		m := compile(t, clang, `
			int f(void) { return 0; }
			int g(void) __attribute__((alias("f")));
			struct ops { char text[8]; int (*run[2])(void); long *data; };
			long numbers[8];
			const struct ops table[] = {{"@g", {f, g}, &numbers[2]}};
			long third(void) { return numbers[3]; }`)
		var got []string
		for _, ref := range m.SymbolOf(m.Lookup("table").(*llir.Global)).Refs {
			got = append(got, fmt.Sprint(ref.Target.Ident(), " ", ref.Struct, " ", ref.Field))
		}
		if diff := cmp.Diff([]string{"@f struct.ops 1", "@g struct.ops 1", "@numbers struct.ops 2"}, got); diff != "" {
			t.Error(diff)
		}
		if alias := m.SymbolOf(m.Lookup("g").(*llir.Global)); alias.Kind != ir.Alias || alias.Refs[0].Target != m.Lookup("f") {
			t.Errorf("alias: %+v", alias)
		}
		address := instructions[*llir.InstLoad](function(m, "third"))[0].Src.(*ir.Const)
		if gep := address.Expr.(*llir.InstGetElementPtr); gep.Src != address.Symbols[0] || gep.Src.Ident() != "@numbers" {
			t.Errorf("constant address: %s", gep.LLString())
		}
	})
}

func TestAttributes(t *testing.T) {
	eachClang(t, func(t *testing.T, clang string) {
		m := compile(t, clang, `
			struct big { long a[5]; };
			int copied(struct big);
			__attribute__((const)) int pure(int);
			int f(struct big *b) { return pure(copied(*b)); }`)
		calls := instructions[*llir.InstCall](function(m, "f"))
		inst := calls[len(calls)-1]
		call, _ := ir.CallOf(inst)
		copying, _ := ir.CallOf(calls[len(calls)-2])
		if attr := ir.FindAttr(copying.ArgAttrs(0), "byval"); attr == nil || m.Size(attr.Type) != 40 {
			t.Errorf("byval: %v", attr)
		}
		hasNoEffects := func() bool { return ir.HasAttr(inst, "readnone") || ir.HasAttr(inst, "memory") }
		m.RemoveEffectAttrs(inst)
		if !hasNoEffects() {
			t.Error("a call lacks its callee's attributes")
		}
		m.RemoveEffectAttrs(call.Callee())
		m.AddAttrs(inst, `"key"="old"`)
		m.AddAttrs(inst, `"key"="new value"`)
		if hasNoEffects() || !slices.Equal(ir.Attrs(inst), []string{"nounwind", `"key"="new value"`}) {
			t.Errorf("attributes: %q", ir.Attrs(inst))
		}
	})
}

func TestPromoteLeavesWhatMustStayInMemory(t *testing.T) {
	eachClang(t, func(t *testing.T, clang string) {
		m := compile(t, clang, `
			int setjmp(void *), use(int *);
			int plain(int n) { int s = 0; for (int i = 0; i < n; i++) s += i; return s; }
			int marked(void) { volatile int v = 1; return v; }
			int escapes(void) { int x = 1, *p = &x; return use(p); }
			int jumps(void *b) { return setjmp(b); }`, "-w", "-O2", "-g")
		for name, want := range map[string]int{"plain": 0, "marked": 1, "escapes": 1, "jumps": 1} {
			f := function(m, name)
			m.Simplify(f)
			if got := len(instructions[*llir.InstAlloca](f)); got != want {
				t.Errorf("%d allocas, want %d:\n%s", got, want, m.FuncText(f))
			}
		}
	})
}

func TestThreadingRemovesCleanupSwitches(t *testing.T) {
	eachClang(t, func(t *testing.T, clang string) {
		for i, name := range []string{"scopes", "_Z5exitsi"} {
			m := parse(t, emit(t, clang, nil, strings.Fields("-w -O2 -g "+samples[i])...))
			f := function(m, name)
			if !strings.Contains(m.FuncText(f), "switch") {
				t.Fatalf("%s has no switch to begin with", name)
			}
			if m.Simplify(f); strings.Contains(m.FuncText(f), "switch") {
				t.Errorf("%s still has a switch", name)
			}
		}
	})
}
