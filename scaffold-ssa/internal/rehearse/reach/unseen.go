package reach

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager"
)

// Inputs says what a rehearsal has given the manager to work on.
type Inputs struct {
	// WasSet reports whether an input that worked had a field, or something below it. The path may also lead into
	// metadata.annotations or metadata.labels. It has a map's key if the source names one, and else [crdschema.Each].
	WasSet func(kind string, path crdschema.Path) bool
	// WasEdited reports whether anyone but the manager has changed or deleted an object of a Kind while it ran.
	WasEdited func(kind string) bool
	// HasExisted reports whether the cluster has ever had an object of a Kind.
	HasExisted func(kind string) bool
	// HasVaried reports whether a field in the status of a workload has had more than one value.
	HasVaried func(kind string, path crdschema.Path) bool
	// HasVariable reports whether the manager's environment has a variable.
	HasVariable func(name string) bool
}

// reason is why something that has changed was not seen. Its text ends the sentence "2 changed places …".
type reason string

const (
	notRun      reason = "did not run"
	oneWay      reason = "had a condition that only ever went one way"
	needsStatus reason = "depended on a field in the status of a workload that never changed"
	notSet      reason = "read a field that no input has set"
	notFound    reason = "looked for something that was never there"
	notWatched  reason = "watched a Kind of which no object was edited"
	notCompared reason = "called another system, and such calls are not compared"
)

// gap is a changed step whose effect has not been seen.
type gap struct {
	played
	step   *step
	reason reason
	// cause is a clause that is the same for all gaps with one cause.
	cause, advice string
	// origin is set if the step itself is as it was, and would use a value that has changed there.
	origin *step
}

// gapsIn returns the gaps of one build, at most one for each step.
func (c *Change) gapsIn(p played, inputs Inputs) []gap {
	var gaps []gap
	uses := c.unseenUses(p, inputs)
	for st := range p.steps {
		g := gap{played: p, step: st}
		switch isChanged := c.isChanged(p.build, st) && !st.in.isCopied; {
		case !isChanged && uses[st] == nil:
		case !p.hasRun(st):
			if !isChanged {
				g.origin = uses[st]
			}
			g.blockedBy(notRun, p.obstacleTo(st))
		case uses[st] != nil && !isChanged:
			g.reason, g.origin = notFound, uses[st]
			g.cause, g.advice = p.vainLookup(st, inputs, func(ast.Node) bool { return false })
		default:
			c.examine(&g, inputs)
		}
		if g.reason != "" {
			gaps = append(gaps, g)
		}
	}
	return slices.Concat(gaps, c.watchGaps(p, inputs))
}

func (g *gap) blockedBy(why reason, o obstacle) {
	g.reason, g.cause, g.advice = why, o.text, g.adviceFor(o)
}

// examine looks for a reason why a changed step that has run has still not been seen.
func (c *Change) examine(g *gap, inputs Inputs) {
	st, isKept := g.step, c.keptParts(g.build, g.step)
	isKeptTest := c.keptTests(g.build, st)
	isSkipped := func(node ast.Node) bool { return isKept(node) || isKeptTest(node) }
	fields := g.dependenciesOf(st.parts, isSkipped).fields
	isConstant := func(f field) bool { return f.isWorkloadStatus() && !inputs.HasVaried(f.kind, f.path) }
	if i := slices.IndexFunc(fields, isConstant); i >= 0 {
		g.reason, g.advice = needsStatus, needsPods
		g.cause = fmt.Sprintf("it depends on %s, which has never changed", fields[i])
		return
	}
	if g.cause, g.advice = g.vainLookup(st, inputs, isKept); g.cause != "" {
		g.reason = notFound
		return
	}
	if w := c.untakenWay(g.played, st, isKeptTest); w != nil {
		g.blockedBy(oneWay, g.neverWent(w))
		return
	}
	// The steps in a loop may be as they were, so the loop itself must have had something to do.
	if body := st.blocks[0]; is[*ast.RangeStmt](st.node) && len(body) > 0 && !g.hasRun(body[0]) {
		g.blockedBy(notRun, g.obstacleTo(body[0]))
		return
	}
	for _, alternatives := range g.readsOf(st.parts, isSkipped) {
		isSeen := func(f field) bool { return !f.isSetByUsers() || inputs.WasSet(f.kind, f.path) }
		if f := alternatives[0]; !slices.ContainsFunc(alternatives, isSeen) {
			g.reason, g.cause = notSet, fmt.Sprintf("it reads %s, which no input has set", f)
			g.advice = fmt.Sprintf("add a sample of %s that sets %s", f.kind, f.path)
			return
		}
	}
}

// untakenWay returns a value that a changed condition, or a changed test in it, has never had.
func (c *Change) untakenWay(p played, st *step, isKept func(ast.Node) bool) *way {
	// What a new check does about an error is in its blocks, whose steps have to run for themselves.
	if twin := c.twins[st]; p.isErrorCheck(st) && (twin == nil || !c.other(p.build).isErrorCheck(twin)) {
		return nil
	}
	if !p.isOld && p.guardsItsBody(st) && p.hasRun(st.blocks[0][0]) {
		return nil
	}
	for _, condition := range conditionsIn(st) {
		tests := slices.DeleteFunc(manager.Tests(condition), func(test ast.Expr) bool {
			isFailure := is[*ast.BinaryExpr](test) && p.checksError(test)
			// A new guard against nil only adds a way to a branch that has been taken.
			isGuard := !p.isOld && p.isNilGuard(test, condition) &&
				p.wasEver(condition, true) && p.wasEver(condition, false)
			return isKept(test) || isFailure || isGuard || p.info.Types[test].Value != nil
		})
		for _, test := range tests {
			for _, value := range []bool{true, false} {
				if w := p.blocking(test, value); w != nil {
					return w
				}
			}
		}
	}
	return nil
}

// isNilGuard reports whether a test compares a value with nil, and the next test of its condition uses that value.
func (s *Source) isNilGuard(test, condition ast.Expr) bool {
	comparison, ok := test.(*ast.BinaryExpr)
	tests := manager.Tests(condition)
	next := slices.Index(tests, test) + 1
	return ok && s.info.Types[comparison.Y].IsNil() && next < len(tests) &&
		strings.Contains(s.textOf(tests[next]), s.textOf(comparison.X))
}

// guardsItsBody knows `if x != nil {` without an else, whose first statement reads a field of x. Nothing that worked
// before can have gone the other way.
func (s *Source) guardsItsBody(st *step) bool {
	statement, isIf := st.node.(*ast.IfStmt)
	if !isIf || statement.Else != nil || len(st.blocks[0]) == 0 {
		return false
	}
	test, ok := statement.Cond.(*ast.BinaryExpr)
	if !ok || test.Op != token.NEQ || !s.info.Types[test.Y].IsNil() {
		return false
	}
	for node := range ast.Preorder(statement.Body.List[0]) {
		selector, isSelector := node.(*ast.SelectorExpr)
		if selection := s.info.Selections[selector]; isSelector && selection != nil &&
			selection.Kind() == types.FieldVal && s.textOf(selector.X) == s.textOf(test.X) {
			return true
		}
	}
	return false
}
