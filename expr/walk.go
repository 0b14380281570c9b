package expr

// Walker visits nodes without recursion, each once. The zero value is ready to use.
type Walker struct {
	marks []uint32
	epoch uint32 // a node has been visited if its mark is epoch+1
	stack []Node
}

// Reset forgets which nodes have been visited.
func (w *Walker) Reset() {
	w.epoch++
	if w.epoch+1 == 0 {
		clear(w.marks)
		w.epoch = 0
	}
}

// Append adds to list the nodes at and below root that have not been visited since
// the last Reset, operands before their users.
func (w *Walker) Append(list []Node, p *Pool, root Node) []Node {
	if missing := len(p.nodes) - len(w.marks); missing > 0 {
		w.marks = append(w.marks, make([]uint32, missing)...)
	}
	marks, visited := w.marks, w.epoch+1
	if marks[root] == visited {
		return list
	}
	stack := append(w.stack[:0], root)
next:
	for len(stack) > 0 {
		n := stack[len(stack)-1]
		for _, arg := range p.Args(n) {
			if marks[arg] != visited {
				stack = append(stack, arg)
				continue next
			}
		}
		stack = stack[:len(stack)-1]
		marks[n] = visited
		list = append(list, n)
	}
	w.stack = stack
	return list
}

// Rebuild returns in p the operation of node n of the pool from, applied to args,
// which are nodes of p. The pools may be the same.
func (p *Pool) Rebuild(from *Pool, n Node, args []Node) Node {
	t := from.nodes[n].term
	width := int(t.width)
	switch {
	case t.op == Const && width > 64:
		return p.BigConst(from.bigs[t.aux].Int, width)
	case t.op == Const:
		return p.Const(t.aux, width)
	case t.op == Var:
		return p.Var(uint32(t.aux), width)
	case t.op == Extract:
		return p.Extract(args[0], int(t.aux)+width-1, int(t.aux))
	case t.op == ZeroExtend || t.op == SignExtend:
		return p.extend(t.op, args[0], width)
	case t.op == Ite:
		return p.Ite(args[0], args[1], args[2])
	case t.op == Read && p == from:
		return p.Read(Table(t.aux), args[0], width/8)
	case t.op == Read:
		return p.Read(p.Table(from.TableData(Table(t.aux))), args[0], width/8)
	case t.op.has(converts):
		return p.Convert(t.op, args[0], width)
	case len(args) == 1:
		return p.Unary(t.op, args[0])
	}
	return p.Binary(t.op, args[0], args[1])
}

// Import copies expressions from another pool, which it only reads, and returns their handles in p.
func (p *Pool) Import(from *Pool, roots ...Node) []Node {
	var w Walker
	var order []Node
	for _, root := range roots {
		order = w.Append(order, from, root)
	}
	copies := make(map[Node]Node, len(order))
	var args []Node
	for _, n := range order {
		args = args[:0]
		for _, arg := range from.Args(n) {
			args = append(args, copies[arg])
		}
		copies[n] = p.Rebuild(from, n, args)
	}
	imported := make([]Node, len(roots))
	for i, root := range roots {
		imported[i] = copies[root]
	}
	return imported
}
