package pass

import (
	"slices"
	"testing"

	llir "github.com/llir/llvm/ir"
)

func TestWhichAssemblyIsAssembledOnce(t *testing.T) {
	for text, want := range map[string]bool{
		"bswap $0":                           false,
		"1: decl $0\n\tjnz 1b":               false,
		"jmp over${:uid}\nover${:uid}:":      false,
		".L${:uid}_end: nop":                 false,
		"movq %fs:0, $0":                     false,
		"movl ${1:k}, ${0:k} # note: no":     false,
		"mov rax, qword ptr fs:[0]":          false,
		"here:":                              true,
		"nop; .Lhere: nop":                   true,
		"1: entry_${0:c}: nop":               true,
		".pushsection t\n.long 1\n.previous": true,
		"\t.section .note":                   true,
		".macro twice x\n.endm":              true,
		".set count, count + 1":              true,
		"count = count + 1":                  true,
	} {
		if got := isAssembledOnce(&llir.InlineAsm{Asm: text}); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func TestImmediates(t *testing.T) {
	got := immediates(&llir.InlineAsm{Constraint: "=r,=*m,i,ri,{ax},0,In,!i,~{memory}"})
	if want := []int{1, 5}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
