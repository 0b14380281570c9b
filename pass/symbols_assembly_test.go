package pass

import "testing"

// The texts are as clang writes them in IR, where an operand is $0 or ${0:c}, and a dollar sign is doubled.
func TestPlainAssembly(t *testing.T) {
	for text, plain := range map[string]bool{
		"rdtsc":                                true,
		"xchgq %rbx,${1:q}\n cpuid":            true,
		"addl $$0x10, $0; movl 4($1,$2,4), $0": true,
		"1: decl $0; jnz 1b; jmp 2f\n2:":       true,
		".Lagain${:uid}: jmp .Lagain${:uid}":   true,
		"jmp ${0:l}":                           true,
		".globl _ZSt21ios_base_library_initv":  true,
		"xchg$(q$|$) $(%$|$)rbx,${1:q}":        true,
		".byte 0x0f, 0x31":                     true,

		"leaq check${0:c}(%rip), $1":     false,
		"leaq ${0:c}eck(%rip), $1":       false,
		"leaq ${0:c}${1:c}(%rip), $2":    false,
		"$(ca$|ca$)ll here":              false,
		"$(a$)":                          false,
		"leaq che$$ck(%rip), $0":         false,
		"leaq check${:uid}(%rip), $0":    false,
		`.quad "che\143k"`:               false,
		".MACRO go\n.ENDM":               false,
		".symver old, check@V1":          false,
		".pushsection .fini_array":       false,
		"callq *$0":                      false,
		"JMP *%rax":                      false,
		"pushq $0; ret":                  false,
		"movl $$59, %eax; syscall":       false,
		".a_directive_of_next_year here": false,
	} {
		if got := isPlainAssembly(inBothDialects(text)); got != plain {
			t.Errorf("%q: plain is %v", text, got)
		}
	}
}
