package pass

import (
	"regexp"
	"slices"
	"strings"

	llir "github.com/llir/llvm/ir"

	"github.com/colorgo/colorgo/ir"
)

// Inline assembly that only computes is copied to the full body. A statement that also defines a
// name or adds to a section must be assembled once, so it moves to a function that both bodies call.

var (
	operandPattern    = regexp.MustCompile(`\$\{\d+(:\w+)?\}|\$\d+`)
	labelPattern      = regexp.MustCompile(`(?m)(?:^|[;:])\s*([A-Za-z_.][\w.$]*|"[^"\n]+")\s*:`)
	definitionPattern = regexp.MustCompile(`(?m)(?:^|[;:])\s*(\.(set|equ|equiv|eqv|macro|comm|lcomm|symver|include)\s+[^${\n]*($|[,;])|[A-Za-z_.][\w.]*\s*=)`)
	sectionPattern    = regexp.MustCompile(`(?m)(?:^|[;:])\s*\.(section|pushsection|data|bss|rodata)\b`)
	framePattern      = regexp.MustCompile(`\b[re][sb]p\b|\bret[lq]?\b|\bleave`)
)

func assemblyOf(inst any) *llir.InlineAsm {
	call, ok := ir.CallOf(inst)
	if !ok {
		return nil
	}
	assembly, _ := call.Callee().(*llir.InlineAsm)
	return assembly
}

// namedLabels leaves out numbers, and names that %= makes different in each copy.
func namedLabels(assembly *llir.InlineAsm) []string {
	var names []string
	for _, match := range labelPattern.FindAllStringSubmatch(operandPattern.ReplaceAllString(assembly.Asm, "0"), -1) {
		if !strings.HasSuffix(match[1], "$") {
			names = append(names, match[1])
		}
	}
	return names
}

func definesName(assembly *llir.InlineAsm) bool {
	return len(namedLabels(assembly)) > 0 || definitionPattern.MatchString(assembly.Asm)
}

func isAssembledOnce(assembly *llir.InlineAsm) bool {
	return assembly != nil && (sectionPattern.MatchString(assembly.Asm) || definesName(assembly))
}

// assemblyObstacle says why some assembly of f can be neither copied nor moved, or returns "".
func assemblyObstacle(f *llir.Func) string {
	var all []*llir.InlineAsm
	for _, inst := range instructions(f) {
		if assembly := assemblyOf(inst); assembly != nil {
			all = append(all, assembly)
		}
	}
	for _, assembly := range all {
		if !isAssembledOnce(assembly) {
			continue
		}
		if framePattern.MatchString(assembly.Asm) {
			return "its assembly both uses the frame and defines something"
		}
		if strings.Count(assembly.Asm, ".pushsection") != strings.Count(assembly.Asm, ".popsection") {
			return "its assembly leaves a section open"
		}
		for _, label := range namedLabels(assembly) {
			jump := regexp.MustCompile(`\b(j\w+|loop\w*)\s+` + regexp.QuoteMeta(label) + `(\W|$)`)
			if slices.ContainsFunc(all, func(other *llir.InlineAsm) bool { return other != assembly && jump.MatchString(other.Asm) }) {
				return "its assembly jumps from one statement to another"
			}
		}
	}
	return ""
}

// immediates returns the positions of the arguments that must be constants by the time that code is generated.
func immediates(assembly *llir.InlineAsm) []int {
	var positions []int
	position := 0
	for constraint := range strings.SplitSeq(assembly.Constraint, ",") {
		isResult := strings.HasPrefix(constraint, "=") && !strings.Contains(constraint, "*")
		if constraint == "" || isResult || constraint[0] == '~' || constraint[0] == '!' {
			continue
		}
		if strings.Trim(constraint, "inIJKLMNOeZsW^|") == "" {
			positions = append(positions, position)
		}
		position++
	}
	return positions
}
