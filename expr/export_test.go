package expr

// Rules returns "OP NAME" for every entry of the rule table.
func Rules() (all []string) {
	for op, rules := range rulesByOp {
		for _, r := range rules {
			all = append(all, Op(op).String()+" "+r.name)
		}
	}
	return all
}

// CountRules returns a map, keyed as Rules is, that counts the rules that fire from now on.
func (p *Pool) CountRules() map[string]int {
	counts := make(map[string]int)
	p.fired = func(op Op, rule string) { counts[op.String()+" "+rule]++ }
	return counts
}

// Capacity returns how many nodes the pool has memory for.
func (p *Pool) Capacity() int { return cap(p.nodes) }
