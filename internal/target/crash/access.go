package crash

import (
	"strconv"
	"strings"
)

var (
	faultAddress  = pattern(`(?:unknown address|[Aa]ddress) 0x([0-9a-fA-F]+)`)
	heapDistance  = pattern(` is (?:located )?([\d,]+) bytes (inside|after|before|to the \w+ of) (?:of )?(?:\d+-byte region|a block)`)
	stackVariable = pattern(`\) '(.*)'(?: \(line (\d+)\))? <== Memory access`)
)

// note takes in what a line after the headline, or the headline itself, says of the faulting access.
func (r *Report) note(line string) {
	has := func(words string) bool { return strings.Contains(line, words) }
	if access, ok := lookUp(accesses, line); ok && r.Access == "" {
		r.Access = access
	}
	r.Before = r.Before || has(" bytes to the left of ") || has(" bytes before ") || has("underflows this variable")
	r.noteObject(line)
	if r.Tool == Valgrind && r.Kind == BadFree && has("Address 0x") {
		if r.Name = badFree; has(" 0 bytes inside") && has("free'd") {
			r.Name = doubleFree
		}
	}
	if r.Tool == Valgrind && r.Kind == Segfault {
		switch {
		case has("inside a block") && has("free'd"):
			r.Kind, r.Name = UseAfterFree, "heap-use-after-free"
		case has(" a block of size ") || has("an unallocated block"):
			r.Kind, r.Name = OutOfBounds, "heap-buffer-overflow"
		case has("is not stack'd") || has("at address"):
			r.Kind = WildAccess
		}
	}
	if r.Kind == WildAccess && (has("points to the zero page") || namesNullPage(line)) {
		r.Kind = NullAccess
	}
	// Older sanitizers print a zero for an address that the processor does not reveal.
	if r.Kind == NullAccess && has("high value address") {
		r.Kind = WildAccess
	}
}

// noteObject takes in what a line says of the object at the faulting address.
func (r *Report) noteObject(line string) {
	const smallestRedZone = 16
	if strings.Contains(line, " bytes ") {
		if match := heapDistance().FindStringSubmatch(line); match != nil {
			r.Adjacent = match[2] == "inside" || len(match[1]) <= 2 && number(match[1]) < smallestRedZone
		}
	}
	if strings.Contains(line, "<== Memory access") {
		if match := stackVariable().FindStringSubmatch(line); match != nil {
			r.Variable = Variable{Name: match[1], Line: number(match[2])}
		}
	}
}

var accesses = []phrase[string]{
	{"READ of size", "read"}, {"WRITE of size", "write"}, {"by a READ", "read"}, {"by a WRITE", "write"},
	{"Read of size", "read"}, {"Write of size", "write"}, {"Invalid read", "read"}, {"Invalid write", "write"},
}

func namesNullPage(line string) bool {
	const pageSize = 4096
	match := faultAddress().FindStringSubmatch(line)
	if match == nil {
		return false
	}
	address, err := strconv.ParseUint(match[1], 16, 64)
	return err == nil && address < pageSize
}
