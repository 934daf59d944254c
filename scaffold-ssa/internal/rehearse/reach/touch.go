package reach

import (
	"go/ast"
	"maps"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// pairWrites gives each write the one that it is in the old build, or that it has replaced.
func (c *Change) pairWrites() {
	for _, today := range c.today.writes {
		c.writes = append(c.writes, &write{today: today})
	}
	if c.old == nil {
		return
	}
	left := slices.Clone(c.old.writes)
	isInSameFunction := func(old, today *call) bool {
		return c.twins[old.step.in.top().root] == today.step.in.top().root
	}
	for _, fits := range []func(old, today *call) bool{
		func(old, today *call) bool { return c.twins[old.step] == today.step && c.isSame[old.step] },
		func(old, today *call) bool { return c.twins[old.step] == today.step && old.kind == today.kind },
		func(old, today *call) bool { return isInSameFunction(old, today) && old.kind == today.kind },
		func(old, today *call) bool { return old.name() == today.name() && old.kind == today.kind },
		func(old, today *call) bool { return c.twins[old.step] == today.step },
	} {
		for _, w := range c.writes {
			i := slices.IndexFunc(left, func(old *call) bool { return fits(old, w.today) })
			if w.old == nil && i >= 0 {
				w.old = left[i]
				left = slices.Delete(left, i, i+1)
			}
		}
	}
	for _, old := range left {
		c.writes = append(c.writes, &write{old: old})
	}
}

// isTouched looks for a change among the feeders of a write in both builds, since only the old has a removed step.
func (c *Change) isTouched(w *write, changedKinds []string) bool {
	if w.old == nil || w.today == nil ||
		!slices.Equal(c.old.shapeOf(w.old.CallExpr), c.today.shapeOf(w.today.CallExpr)) {
		return true
	}
	if slices.Contains(changedKinds, w.today.kind) || w.today.kind == "" && len(changedKinds) > 0 {
		return true
	}
	return slices.ContainsFunc(c.builds(), func(b *build) bool {
		if !b.hasChanged {
			return false
		}
		fed := b.feedersOf(w.in(b))
		usesOtherVersion := func(st *step) bool { return c.usesOtherVersion(b, st) }
		return c.isFedByChange(b, fed) || slices.ContainsFunc(slices.Collect(maps.Keys(fed.steps)), usesOtherVersion)
	})
}

func (c *Change) isFedByChange(b *build, fed *feeders) bool {
	for st := range fed.steps {
		if c.isChanged(b, st) {
			return true
		}
	}
	for st, fields := range fed.fields {
		if c.isChanged(b, st) && slices.ContainsFunc(fields, func(v value) bool { return !c.isKeptField(b, st, v) }) {
			return true
		}
	}
	// What a return returns decides nothing about the steps behind it.
	for jump := range fed.jumps {
		if c.isChanged(b, jump) && (c.twins[jump] == nil || !is[*ast.ReturnStmt](jump.node)) {
			return true
		}
	}
	return false
}

// Touches reports whether the new build has a write at a line, which the change touches.
func (c *Change) Touches(line report.Position) bool {
	return c.old != nil && slices.ContainsFunc(c.writes, func(w *write) bool {
		return w.isTouched && w.today != nil && c.today.position(w.today.Lparen) == line
	})
}
