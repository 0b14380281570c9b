package crash

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// faultWords holds what OSS-Fuzz and advisories call faults, with spaces for hyphens. The first that a text has counts.
var faultWords = []struct {
	words string
	fault Report
}{
	{`heap (?:based )?(?:buffer )?(?:over|under) ?(?:flow|read|run|write)|heap (?:based )?out of bounds`, Report{Kind: OutOfBounds, Name: "heap-buffer-overflow"}},
	{`dynamic stack buffer overflow`, Report{Kind: OutOfBounds, Name: "dynamic-stack-buffer-overflow"}},
	{`stack (?:based )?buffer (?:over|under) ?(?:flow|read|run)|stack based (?:overflow|out of bounds)`, Report{Kind: OutOfBounds, Name: "stack-buffer-overflow"}},
	{`global buffer over ?(?:flow|read)`, Report{Kind: OutOfBounds, Name: "global-buffer-overflow"}},
	{`use after return`, Report{Kind: UseAfterFree, Name: UseAfterReturn}},
	{`use after scope`, Report{Kind: UseAfterFree, Name: "stack-use-after-scope"}},
	{`use after free`, Report{Kind: UseAfterFree, Name: "heap-use-after-free"}},
	{`double free`, Report{Kind: BadFree, Name: doubleFree}},
	{`(?:bad|invalid) free`, Report{Kind: BadFree, Name: badFree}},
	{`^index out of bounds`, Report{Kind: Undefined, Name: "bounds"}},
	{`(?:buffer|container) (?:over|under) ?(?:flow|read|run)|out of bounds`, Report{Kind: OutOfBounds}},
	{`negative size`, Report{Kind: NegativeSize}},
	{`null (?:pointer )?deref|dereference of a null`, Report{Kind: NullAccess}},
	{`stack (?:overflow|exhaustion|consumption)|(?:uncontrolled|infinite|unbounded|excessive) recursion`, Report{Kind: StackExhausted}},
	{`divi(?:de|sion) by zero|floating point exception|\b(?:sig)?fpe\b`, Report{Kind: ZeroDivisor}},
	{`uninitiali[sz]ed`, Report{Kind: Uninitialised}},
	{`unsigned integer overflow`, Report{Kind: Undefined, Name: "unsigned-integer-overflow"}},
	{`integer overflow`, Report{Kind: Undefined, Name: "signed-integer-overflow"}},
	{`(?:undefined|invalid) shift|shift exponent`, Report{Kind: Undefined, Name: "shift"}},
	{`misaligned address`, Report{Kind: Undefined, Name: "alignment"}},
	{`pointer overflow`, Report{Kind: Undefined, Name: "pointer-overflow"}},
	{`float cast overflow`, Report{Kind: Undefined, Name: "float-cast-overflow"}},
	{`invalid (?:bool|enum) value`, Report{Kind: Undefined, Name: "enum"}},
	{`^assert\b|reachable assertion|assertion (?:failure|abort)|failed assertion`, Report{Kind: Assertion}},
	{`\b(?:sig)?segv\b|segmentation (?:fault|violation)|segfault|^unknown\b|^bus\b|invalid (?:memory )?(?:read|write|access)`, Report{Kind: Segfault}},
	{`\b(?:sig)?abrt\b`, Report{Kind: Abort}},
	{`^(?:ill|trap)\b`, Report{Kind: Trap}},
}

var (
	crashType  = pattern(`Crash Type:\W*(.*)`)
	crashState = pattern(`Crash State:\W*(.*)`)
	stateFrame = pattern(`^[>\s]*([A-Za-z_~][\w:<>~,*&\[\]=!+-]*(?: [\w:<>~,*&]+)*)$`)
	readWords  = pattern(`\bread\b|overread`)
	// A function shows by its brackets, by the word beside it, or by an identifier's shape after "in".
	proseFunctions = []func() *regexp.Regexp{
		pattern(`([A-Za-z_][\w:~]*) ?\(\)`),
		pattern(`\b[Tt]he ([A-Za-z_][\w:~]*\w) (?:function|method)\b`),
		pattern(`\b(?:function|method) ([A-Za-z_][\w:~]*\w) (?:in|of|at)\b`),
		pattern(`\b(?:in|function|method) ([A-Za-z_]\w*(?:_|::|[a-z][A-Z])[\w:~]*\w)(?:[ ,;]|\.?$|\. )`),
		pattern(`\bin ([A-Za-z_]\w+) (?:in|at) \S+\.(?:c|h|cc|cpp|cxx|hpp)\b`),
	}
	proseFile = pattern(`([\w./+-]+\.(?:c|h|cc|cpp|cxx|hpp))\b(?::(\d+))?`)
)

func faultIn(text string) *Report {
	text = strings.ReplaceAll(strings.ToLower(text), "-", " ")
	for _, row := range faultWords {
		if !regexp.MustCompile(row.words).MatchString(text) {
			continue
		}
		r := row.fault
		r.Tool, r.Summarised = "AddressSanitizer", true // whose words for an access they borrow
		if read, write := readWords().MatchString(text), strings.Contains(text, "write"); read && !write {
			r.Access = "read"
		} else if write && !read {
			r.Access = "write"
		}
		return &r
	}
	return nil
}

// parseSummary reads a text that has no stack. found is what a tool's own words in it have given, or nil.
func parseSummary(lines []string, found *Report) (*Report, error) {
	if at := slices.IndexFunc(lines, crashType().MatchString); at >= 0 {
		return parseOSSFuzz(lines[at:])
	}
	if found != nil {
		return found, nil
	}
	return parseProse(strings.NewReplacer("`", "", "*", "", `"`, "", "'", "", "\u2011", "-").Replace(strings.Join(lines, " "))), nil
}

func parseOSSFuzz(lines []string) (*Report, error) {
	const stateFrames = 3
	name := crashType().FindStringSubmatch(lines[0])[1]
	r := faultIn(name)
	if r == nil {
		return nil, fmt.Errorf("the crash type %.60q is not one that can be solved for", name)
	}
	at := slices.IndexFunc(lines, crashState().MatchString)
	if at < 0 {
		return r, nil
	}
	state := lines[at+1:]
	if first := crashState().FindStringSubmatch(lines[at])[1]; first != "" {
		state = append([]string{first}, state...)
	}
	state = state[:min(len(state), stateFrames)]
	if r.Kind == Assertion && len(state) > 0 { // its text comes first, and may be cut short
		state = state[1:]
	}
	for _, line := range state {
		match := stateFrame().FindStringSubmatch(line)
		if match == nil || strings.Contains(match[1], ": ") {
			break
		}
		r.Stack = append(r.Stack, Frame{Function: match[1]})
	}
	return r, nil
}

func parseProse(text string) *Report {
	r := faultIn(text)
	for _, form := range proseFunctions {
		match := form().FindStringSubmatch(text)
		if r == nil || match == nil {
			continue
		}
		r.Stack = []Frame{{Function: match[1]}}
		if file := proseFile().FindStringSubmatch(text); file != nil {
			r.Stack[0].File, r.Stack[0].Line = file[1], number(file[2])
		}
		return r
	}
	return nil
}
