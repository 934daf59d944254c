package reach

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager"
)

// played is a build with what it has done.
type played struct {
	*build
	Ran
}

// hasRun reports whether a step has started. Of a variable's declaration and of copied code, it is taken for granted.
func (p played) hasRun(st *step) bool {
	return st.in.isCopied || !st.start.IsValid() || p.Coverage[p.probe(st.start, manager.Started)]
}

// wasEver reports whether a condition has ever had a value.
func (p played) wasEver(condition ast.Expr, wanted bool) bool {
	return p.blocking(condition, wanted) == nil
}

// blocking returns the part of a condition that has kept it from ever having a value, and the value that this part
// would have needed. It returns nil if there is none.
func (p played) blocking(condition ast.Expr, wanted bool) *way {
	switch e := ast.Unparen(condition).(type) {
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			return p.blocking(e.X, !wanted)
		}
	case *ast.BinaryExpr:
		if e.Op != token.LAND && e.Op != token.LOR {
			break
		}
		left, right := p.blocking(e.X, wanted), p.blocking(e.Y, wanted)
		needsBoth := (e.Op == token.LAND) == wanted
		switch {
		case needsBoth && left != nil:
			return left
		case needsBoth:
			return right
		case left == nil || right == nil:
			return nil
		}
		return &way{e, wanted}
	}
	event := manager.WasFalse
	if wanted {
		event = manager.WasTrue
	}
	if test := ast.Unparen(condition); !p.Coverage[p.probe(test.Pos(), event)] {
		return &way{test, wanted}
	}
	return nil
}

// way is a condition with one of its two values.
type way struct {
	condition ast.Expr
	value     bool
}

// obstacle is what has kept a step from running.
type obstacle struct {
	// text is a clause, as in "the condition … was never true".
	text string
	// reads has the nodes on which it depends, and wanted the value that they would have needed as a condition.
	reads  []ast.Node
	wanted bool
}

func (p played) neverWent(w *way) obstacle {
	if test, ok := w.condition.(*ast.BinaryExpr); ok && (test.Op == token.EQL) == w.value && is[*ast.Ident](test.X) {
		if a := p.lastErrorIn(test.X.(*ast.Ident)); a != nil && is[*ast.CallExpr](a.from.expr) {
			call := a.from.expr.(*ast.CallExpr)
			return obstacle{p.quote(call.Fun) + " always failed", []ast.Node{call}, false}
		}
	}
	text := fmt.Sprintf("the condition %s was never %t", p.quote(w.condition), w.value)
	return obstacle{text, []ast.Node{w.condition}, w.value}
}

// obstacleTo finds the innermost place that was reached on the way to a step that has not run.
func (p played) obstacleTo(st *step) obstacle {
	for seen := map[*step]bool{}; ; {
		seen[st] = true
		if st.parent == nil {
			i := slices.IndexFunc(st.in.mentions, func(mention *step) bool {
				return !p.hasRun(mention) && !seen[mention] && p.matters[mention]
			})
			if i < 0 {
				return p.neverCalled(st.in)
			}
			st = st.in.mentions[i]
			continue
		}
		before := st.previous()
		if before == nil || st.isClause() {
			before = st.parent
		}
		switch {
		case !p.hasRun(before):
			st = before
		case before == st.parent:
			return p.neverEntered(st)
		default:
			return p.neverPassed(before)
		}
	}
}

func (p played) neverCalled(f *function) obstacle {
	name := f.name
	if f.outer != nil {
		name = "the function literal"
	}
	// A call in the second half of a condition is skipped if the first half decides.
	for _, c := range f.callers {
		for _, condition := range conditionsIn(c.step) {
			if tests := manager.Tests(condition); p.hasRun(c.step) && len(tests) > 1 && c.Pos() > tests[0].End() {
				text := fmt.Sprintf("the condition %s never got as far as %s", p.quote(condition), name)
				return obstacle{text: text, reads: []ast.Node{tests[0]}}
			}
		}
	}
	return obstacle{text: fmt.Sprintf("nothing has called %s (%s)", name, p.where(f.root.node)), reads: p.watchedFor(f)}
}

// watchedFor returns the objects that the controller of a Reconcile method watches.
func (s *Source) watchedFor(f *function) []ast.Node {
	var objects []ast.Node
	for _, watch := range s.watches {
		receiver, isReconcile := strings.CutSuffix(f.key, ".Reconcile")
		if isReconcile && strings.HasPrefix(watch.step.in.top().key, receiver+".") {
			objects = append(objects, watch.Args[0])
		}
	}
	return objects
}

// neverEntered explains the first step of a block whose head has run.
func (p played) neverEntered(st *step) obstacle {
	head := st.parent
	switch loop, isRange := head.node.(*ast.RangeStmt); {
	case isRange:
		return obstacle{p.quote(loop.X) + " was always empty", []ast.Node{loop.X}, true}
	case st.isClause() && len(st.parts) == 0:
		return obstacle{fmt.Sprintf("the switch at %s never chose its default", p.where(head.node)), head.parts, true}
	case st.isClause():
		text := "the case " + p.quote(st.parts[0]) + " was never chosen"
		return obstacle{text, slices.Concat(head.parts, st.parts), true}
	case len(head.conditions) > 0 && !p.wasEver(head.conditions[0], st.branch == 0):
		return p.neverWent(p.blocking(head.conditions[0], st.branch == 0))
	}
	return obstacle{text: "the manager never got as far as " + p.where(st.node)}
}

// neverPassed explains why the step after one that has run has not.
func (p played) neverPassed(st *step) obstacle {
	// The last step that has run in it is the one that left.
	last := st
	for _, inner := range st.in.steps {
		if inner.isWithin(st) && p.hasRun(inner) && (inner.isJump() || !last.isJump()) &&
			(!inner.isPlumbing || !last.isJump() || last.isPlumbing) {
			last = inner
		}
	}
	if !last.isJump() && !last.endsProgram() {
		node := last.node
		if len(last.calls) > 0 {
			node = last.calls[0].Fun
		}
		return obstacle{p.quote(node) + " never returned: it waited, or the manager ended there", last.parts, true}
	}
	for at := last; at != st; at = at.parent {
		head := at.parent
		if !is[*ast.IfStmt](head.node) || p.wasEver(head.conditions[0], at.branch != 0) {
			continue
		}
		return p.neverWent(p.blocking(head.conditions[0], at.branch != 0))
	}
	return obstacle{"each way through the statement at " + p.where(st.node) + " has left early", st.parts, false}
}

// conditionsIn returns a step's conditions, and the expressions with && or || among its other parts.
func conditionsIn(st *step) []ast.Expr {
	conditions := slices.Clone(st.conditions)
	st.inspect(func(node ast.Node) bool {
		e, ok := node.(*ast.BinaryExpr)
		if ok && len(st.conditions) == 0 && len(manager.Tests(e)) > 1 {
			conditions = append(conditions, e)
			return false
		}
		return true
	})
	return conditions
}
