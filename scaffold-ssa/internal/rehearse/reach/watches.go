package reach

import (
	"fmt"
	"slices"
)

// watchGaps returns the changed watches whose events a rehearsal has not had.
func (c *Change) watchGaps(p played, inputs Inputs) []gap {
	var gaps []gap
	for _, watch := range p.watches {
		g := gap{played: p, step: watch.step}
		switch {
		case !p.hasRun(watch.step) || !c.isChangedWatch(p.build, watch):
			continue
		case watch.kind == "":
			g.reason, g.advice = notWatched, "a rehearsal cannot tell which events it needs"+otherMeans
			g.cause = "the watch " + p.quote(watch.Args[0]) + " has changed, and its type does not show a Kind"
		case !inputs.WasEdited(watch.kind):
			g.reason = notWatched
			g.cause = fmt.Sprintf("the watch of %s has changed, and no %[1]s was edited", watch.kind)
			g.advice = "add a sample that leads to a " + watch.kind + ", or list one under rehearse.objects"
		default:
			continue
		}
		gaps = append(gaps, g)
	}
	return gaps
}

// isChangedWatch looks at one call of a controller's builder, since all of them are often in one statement.
func (c *Change) isChangedWatch(b *build, watch *call) bool {
	text := c.renamed.Replace(b.textOfWatch(watch))
	isSame := func(other *call) bool {
		return c.twins[other.step.in.top().root] == watch.step.in.top().root &&
			c.renamed.Replace(c.other(b).textOfWatch(other)) == text
	}
	if !slices.ContainsFunc(c.other(b).watches, isSame) {
		return true
	}
	fed := b.newFeeders()
	for _, part := range withFilters(watch) {
		for _, arg := range part.Args {
			fed.value(fed.anyCall(watch.step), value{expr: arg})
		}
	}
	// A literal among the arguments brings in the statement around it, which may have changed elsewhere.
	delete(fed.steps, watch.step)
	delete(fed.steps, watch.step.in.root)
	return c.isFedByChange(b, fed)
}

// withFilters returns a watch, and the calls in its function that put a predicate on all watches.
func withFilters(watch *call) []*call {
	calls := []*call{watch}
	for _, st := range watch.step.in.steps {
		for _, c := range st.calls {
			if c.name() == "WithEventFilter" {
				calls = append(calls, c)
			}
		}
	}
	return calls
}

func (s *Source) textOfWatch(watch *call) string {
	var text string
	for _, c := range withFilters(watch) {
		text += c.name()
		for _, arg := range c.Args {
			text += s.textOf(arg)
		}
	}
	return text
}
