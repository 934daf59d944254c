package reach

import (
	"go/ast"
	"go/token"
	"slices"
)

// step is a statement without its blocks, or a function's signature, which has the body as its block.
type step struct {
	in   *function
	node ast.Node
	// parts are the nodes that the step itself evaluates, and conditions those that choose its way.
	parts      []ast.Node
	conditions []ast.Expr
	// start is where the probe is that says whether the step has run.
	start token.Pos
	// parent has the step in its block number branch. An else is block 1. The block of a switch has its clauses.
	parent *step
	branch int
	blocks [2][]*step
	// literals are the function literals among the parts.
	literals []*function
	calls    []*call
	// writes says that the step has a write, or calls a function that does.
	writes bool
	// isPlumbing says that the step only passes an error on: see errors.go.
	isPlumbing bool
	// jumps are those that can keep the step from running.
	jumps []*step
	// text is the same for steps that mean the same: see text.go.
	text string
}

// addBody makes the steps of a function.
func (s *Source) addBody(f *function, signature ast.Node, body *ast.BlockStmt) {
	f.root = s.addStep(&step{in: f, node: signature, start: body.Pos()})
	s.addBlock(f.root, 0, body.List...)
}

func (s *Source) addBlock(parent *step, branch int, statements ...ast.Stmt) {
	for _, statement := range statements {
		if statement != nil {
			s.addStatement(parent, branch, statement, statement.Pos())
		}
	}
}

func (s *Source) addStatement(parent *step, branch int, statement ast.Stmt, start token.Pos) {
	// An init statement is a step of its own, so it means the same as one on the line above.
	add := func(init ast.Stmt, conditions []ast.Expr, parts ...ast.Node) *step {
		if init != nil {
			s.addStatement(parent, branch, init, start)
		}
		st := &step{in: parent.in, node: statement, start: start, parent: parent, branch: branch}
		for _, condition := range conditions {
			if condition != nil {
				st.conditions, parts = append(st.conditions, condition), append(parts, condition)
			}
		}
		st.parts = slices.DeleteFunc(parts, func(part ast.Node) bool { return part == nil })
		parent.blocks[branch] = append(parent.blocks[branch], st)
		return s.addStep(st)
	}
	switch n := statement.(type) {
	case *ast.EmptyStmt:
	case *ast.LabeledStmt:
		s.addStatement(parent, branch, n.Stmt, start)
	case *ast.BlockStmt:
		s.addBlock(parent, branch, n.List...)
	case *ast.IfStmt:
		st := add(n.Init, []ast.Expr{n.Cond})
		s.addBlock(st, 0, n.Body)
		s.addBlock(st, 1, n.Else)
	case *ast.ForStmt:
		s.addBlock(add(n.Init, []ast.Expr{n.Cond}, n.Post), 0, n.Body)
	case *ast.RangeStmt:
		s.addBlock(add(nil, nil, n.Key, n.Value, n.X), 0, n.Body)
	case *ast.SwitchStmt:
		s.addBlock(add(n.Init, nil, n.Tag), 0, n.Body)
	case *ast.TypeSwitchStmt:
		s.addBlock(add(n.Init, nil, n.Assign), 0, n.Body)
	case *ast.SelectStmt:
		s.addBlock(add(nil, nil), 0, n.Body)
	case *ast.CommClause:
		s.addBlock(add(nil, nil, n.Comm), 0, n.Body...)
	case *ast.CaseClause:
		if len(parent.parts) == 0 {
			s.addBlock(add(nil, n.List), 0, n.Body...)
		} else {
			s.addBlock(add(nil, nil, nodesOf(n.List)...), 0, n.Body...)
		}
	default:
		if !s.isLogging(statement) {
			add(nil, nil, statement)
		}
	}
}

func nodesOf(list []ast.Expr) []ast.Node {
	var nodes []ast.Node
	for _, expr := range list {
		nodes = append(nodes, expr)
	}
	return nodes
}

func (s *Source) addStep(st *step) *step {
	st.in.steps = append(st.in.steps, st)
	for node := range st.nodes {
		if literal, ok := node.(*ast.FuncLit); ok {
			f := &function{name: st.in.name, outer: st, isCopied: st.in.isCopied}
			s.literals[literal] = f
			s.addFunction(f, s.typeOf(literal))
			s.addBody(f, literal.Type, literal.Body)
			st.literals = append(st.literals, f)
		}
	}
	return st
}

// nodes yields all nodes of a step's parts, but none inside a function literal.
func (st *step) nodes(yield func(ast.Node) bool) {
	goesOn := true
	st.inspect(func(node ast.Node) bool {
		goesOn = goesOn && yield(node)
		return goesOn
	})
}

func (st *step) inspect(visit func(ast.Node) bool) {
	for _, part := range st.parts {
		inspect(part, visit)
	}
}

// inspect is like [ast.Inspect], but does not enter function literals.
func inspect(root ast.Node, visit func(ast.Node) bool) {
	ast.Inspect(root, func(node ast.Node) bool {
		_, isLiteral := node.(*ast.FuncLit)
		return node != nil && visit(node) && !isLiteral
	})
}

// above returns the step around this one, also for the signature of a function literal.
func (st *step) above() *step {
	if st.parent == nil {
		return st.in.outer
	}
	return st.parent
}

// isWithin reports whether st is outer, or inside it.
func (st *step) isWithin(outer *step) bool {
	for st != nil && st != outer {
		st = st.above()
	}
	return st != nil
}

// siblings returns the block that has the step.
func (st *step) siblings() []*step { return st.parent.blocks[st.branch] }

// previous returns the step in front of st in its block, or nil.
func (st *step) previous() *step {
	if i := slices.Index(st.siblings(), st); i > 0 {
		return st.siblings()[i-1]
	}
	return nil
}

func is[T ast.Node](node ast.Node) bool {
	_, ok := node.(T)
	return ok
}

func (st *step) isLoop() bool { return is[*ast.ForStmt](st.node) || is[*ast.RangeStmt](st.node) }

func (st *step) isClause() bool { return is[*ast.CaseClause](st.node) || is[*ast.CommClause](st.node) }

func (st *step) isChoice() bool {
	return is[*ast.SwitchStmt](st.node) || is[*ast.TypeSwitchStmt](st.node) || is[*ast.SelectStmt](st.node)
}

func (st *step) hasWrite() bool {
	return slices.ContainsFunc(st.calls, func(c *call) bool { return c.isWrite })
}

// isHead reports whether a step chooses among the steps in its blocks.
func (st *step) isHead() bool {
	return st.isChoice() || st.isLoop() || st.isClause() || len(st.conditions) > 0
}
