package reach

import (
	"go/ast"
	"slices"
)

// jumpsPast returns the jumps that can keep a step from running, apart from those that only pass an error on.
func jumpsPast(st *step) []*step {
	var jumps []*step
	for _, jump := range st.in.steps {
		isAhead := jump.isJump() && jump != st && (jump.node.Pos() < st.node.Pos() || st.in.hasGoto || st.isInLoop())
		if !isAhead || jump.isPlumbing || !jump.parent.mayPrecede(st) {
			continue
		}
		// A break or a continue only skips the rest of its loop or its switch.
		scope := jump.parent
		branch, isBranch := jump.node.(*ast.BranchStmt)
		for scope.parent != nil && !scope.isLoop() {
			scope = scope.parent
		}
		if !isBranch || branch.Label != nil || st.isWithin(scope) {
			jumps = append(jumps, jump)
		}
	}
	return jumps
}

// isJump reports whether a step keeps the next one from running.
func (st *step) isJump() bool { return is[*ast.ReturnStmt](st.node) || is[*ast.BranchStmt](st.node) }

// mayPrecede reports whether st can run before later does, in one call of their function.
func (st *step) mayPrecede(later *step) bool {
	if st.in != later.in || is[*ast.DeferStmt](later.node) || st.in.hasGoto {
		return true
	}
	for at := st; !later.isWithin(at); at = at.parent {
		block := at.siblings()
		if slices.ContainsFunc(block, later.isWithin) {
			return at.node.Pos() < later.node.End() || at.parent.isInLoop()
		}
		if is[*ast.ReturnStmt](block[len(block)-1].node) && !at.parent.isInLoop() {
			return false
		}
		if later.isWithin(at.parent) {
			return at.parent.isInLoop() // they are in the two branches of an if
		}
	}
	return true
}

func (st *step) isInLoop() bool { return st != nil && (st.isLoop() || st.parent.isInLoop()) }

// isNear reports whether a jump comes before a step with no write between them.
func isNear(jump, st *step) bool {
	return jump.node.Pos() < st.node.Pos() && !slices.ContainsFunc(st.in.steps, func(other *step) bool {
		isBetween := other.node.Pos() > jump.node.Pos() && other.node.Pos() < st.node.Pos()
		return other.writes && isBetween && !st.isWithin(other)
	})
}
