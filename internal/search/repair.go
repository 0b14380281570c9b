package search

import (
	"hash/maphash"
	"slices"
)

const maxRepairs = 6

// divergence returns how many steps two paths share.
func divergence(a, b []int32) int {
	shared := min(len(a), len(b))
	for i := range shared {
		if a[i] != b[i] {
			return i
		}
	}
	return shared
}

// repair brings the current input back onto the planned path, one broken branch at a time,
// without touching the locked bytes. This is how checksums and length fields catch up.
func (p *pursuit) repair(plan []int32, locked []int32) (novel, ok bool) {
	for range maxRepairs {
		shared := divergence(plan, p.route.Path)
		if shared == len(plan) {
			return novel, true
		}
		step := int32(max(shared-1, 0))
		decisions := p.flipper.decisionsFrom(step)
		event := decisions.at(step)
		if event == nil {
			break
		}
		wanted := p.flipper.towards(event, plan[shared])
		wanted.locked, wanted.relax = locked, true
		m, found := p.attempt(wanted, plan[shared])
		if !found {
			break
		}
		p.tried[maphash.Bytes(inputSeed, m.input)] = true
		locked = changedBytes(locked, p.current.input, m.input)
		slices.Sort(locked)
		p.current = p.current.child(m.input, plan[step])
		fresh, alive := p.traceVariation(p.current, p.usual)
		if novel = novel || fresh; !alive {
			return novel, false
		}
	}
	// Steps no longer line up with the plan. The run may still get where it was meant to.
	shared := divergence(plan, p.route.Path)
	p.floor, p.derailed = min(p.floor, int32(shared)), shared < len(plan)
	return novel, true
}
