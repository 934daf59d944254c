package reach

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

var notSeen = report.Define(report.Rule{
	Name:     "change-not-seen",
	Topic:    report.Rehearsal,
	Severity: report.Warning,
	Summary:  "Changed code has not run, or has not run in a way that shows what it does.",
})

// withoutRepeats drops the gaps whose cause a write's warning gives. It also drops those of the old build that the
// new one has in the same function, since whatever closes one is likely to close the other.
func (c *Change) withoutRepeats(gaps []gap, explained map[string]bool) []gap {
	type sameGap struct {
		root   *step
		advice string
	}
	isInNewBuild, hasGap := map[sameGap]bool{}, map[*step]bool{}
	for _, g := range gaps {
		if !g.isOld {
			isInNewBuild[sameGap{g.step.in.top().root, g.advice}], hasGap[g.step] = true, true
		}
	}
	return slices.DeleteFunc(gaps, func(g gap) bool {
		twin := sameGap{c.twins[g.step.in.top().root], g.advice}
		return explained[g.cause] || g.isOld && (isInNewBuild[twin] || hasGap[c.twins[g.step]])
	})
}

// describe makes one finding of the gaps that have the same cause, and a sentence for each reason.
func (c *Change) describe(gaps []gap) (findings []report.Finding, sentences []string) {
	slices.SortStableFunc(gaps, func(a, b gap) int {
		return cmp.Or(cmp.Compare(a.where(a.step.in.top().declaration), b.where(b.step.in.top().declaration)),
			cmp.Compare(a.step.node.Pos(), b.step.node.Pos()))
	})
	counts := map[reason]int{}
	for len(gaps) > 0 {
		first := gaps[0]
		isAlike := func(g gap) bool {
			// An obstacle has its line in its text. Other causes are only the same within a function.
			isNear := g.step.in.top() == first.step.in.top() || g.reason == notRun || g.reason == oneWay
			needsPods := g.advice == needsPods && first.advice == needsPods && g.step.in.top() == first.step.in.top()
			isOutside := g.reason == notCompared && first.reason == notCompared
			return g.build == first.build && (g.cause == first.cause && isNear || needsPods || isOutside)
		}
		group := slices.DeleteFunc(slices.Clone(gaps), func(g gap) bool { return !isAlike(g) })
		gaps = slices.DeleteFunc(gaps, isAlike)
		findings = append(findings, c.findingOf(group))
		counts[group[0].reason]++
	}
	for _, why := range []reason{notRun, oneWay, notSet, notFound, needsStatus, notWatched, notCompared} {
		if counts[why] > 0 {
			sentences = append(sentences, count(counts[why], "changed place")+" "+string(why))
		}
	}
	return findings, sentences
}

func (c *Change) findingOf(group []gap) report.Finding {
	// A group is shown at what has changed itself, and in a function that has started, if it has such a gap.
	rank := func(g gap) string {
		return fmt.Sprint(g.origin != nil, !g.hasRun(g.step.in.root), g.step.parent == nil)
	}
	g := slices.MinFunc(group, func(a, b gap) int { return cmp.Compare(rank(a), rank(b)) })
	what := "the change"
	if g.reason == notCompared {
		what = "what the change does to a call"
	} else if g.isOld {
		what = "the old code"
	}
	message := fmt.Sprintf("%s in %s (%s) was not seen: %s", what, g.step.in.name, linesOf(group, g), g.cause)
	if g.origin != nil {
		message = fmt.Sprintf("a value has changed at %s, and its use in %s (%s) was not seen: %s",
			g.where(g.origin.node), g.step.in.name, linesOf(group, g), g.cause)
	}
	return notSeen.Found(report.Finding{
		Position: c.anchor(g.build, g.step),
		Field:    g.step.in.name,
		Message:  message,
		Fix:      g.advice,
		Fact:     report.Digest(notSeen.Name, message),
		New:      new(true),
	})
}

// linesOf lists the runs of lines that a group has in the function of one of its gaps, and counts its other functions.
func linesOf(group []gap, shown gap) string {
	var runs [][2]int
	others := map[*function]bool{}
	for _, g := range group {
		if g.step.in.top() != shown.step.in.top() {
			others[g.step.in.top()] = true
			continue
		}
		first, last := g.position(g.step.node.Pos()).Line, g.position(g.step.node.End()).Line
		if g.step.isHead() && g.reason != notRun {
			last = first
		}
		const maxDistance = 3 // room for a comment, a log line or a closing brace
		if n := len(runs) - 1; n >= 0 && first <= runs[n][1]+maxDistance {
			runs[n][1] = max(runs[n][1], last)
		} else {
			runs = append(runs, [2]int{first, last})
		}
	}
	var texts []string
	for _, run := range runs {
		texts = append(texts, strings.TrimSuffix(fmt.Sprintf("%d-%d", run[0], run[1]), fmt.Sprint("-", run[0])))
	}
	text := "lines " + strings.Join(texts, ", ")
	if len(runs) == 1 && runs[0][0] == runs[0][1] {
		text = "line " + texts[0]
	}
	if shown.isOld {
		text += " of the old " + shown.position(shown.step.node.Pos()).File
	}
	if len(others) > 0 {
		text += ", and " + count(len(others), "more function")
	}
	return text
}

// anchor returns the line of the new build at which a step is, or was. That may be the top of a file that is gone.
func (c *Change) anchor(b *build, st *step) report.Position {
	if !b.isOld {
		return b.position(st.node.Pos())
	}
	for at := st; at != nil; {
		if twin := c.twins[at]; twin != nil {
			return c.today.position(twin.node.Pos())
		}
		if at.parent != nil && at.previous() != nil {
			at = at.previous()
		} else {
			at = at.above()
		}
	}
	return report.TopOf(b.position(st.node.Pos()).File)
}
