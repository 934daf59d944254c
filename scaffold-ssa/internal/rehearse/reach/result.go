package reach

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

var notRehearsed = report.Define(report.Rule{
	Name:     "not-rehearsed",
	Topic:    report.Rehearsal,
	Severity: report.Warning,
	Summary:  "A call that writes to the cluster has not run. It is a note if the change does not touch it.",
})

// Result says how much of a change a rehearsal has seen.
type Result struct {
	// Writes counts those of the new build, and those that the change has removed. Changed counts those of them that
	// the change touches. Such a write has only run if it has in each build that has it.
	Writes, WritesRan, Changed, ChangedRan int
	// Findings has a warning for all that has changed and was not seen, and a note for each other write that has not
	// run.
	Findings []report.Finding
	// Unseen has a short sentence for each reason among the warnings. It is empty if all that has changed was seen.
	Unseen []string
	// Outside lists the new build's calls to other systems.
	Outside []OutsideCall
}

// OutsideCall is a call to another system than the API server. A rehearsal does not compare those.
type OutsideCall struct {
	report.Position
	// Call is as in http.Get, and In names the function that has it.
	Call, In  string
	IsTouched bool
}

// Result holds a change against what the builds have done. Without an old build, old and inputs are not used.
func (c *Change) Result(old, today Ran, inputs Inputs) Result {
	var r Result
	builds := []played{{c.today, today}}
	if c.old != nil {
		builds = append(builds, played{c.old, old})
	}
	// explained has the causes that a write's warning gives.
	explained := map[string]bool{}
	for _, w := range c.writes {
		r.Writes++
		finding, cause := c.judgeWrite(w, builds)
		if w.isTouched {
			r.Changed++
			explained[cause] = true
		}
		if cause != "" {
			r.Findings = append(r.Findings, finding)
			continue
		}
		if r.WritesRan++; w.isTouched {
			r.ChangedRan++
		}
	}
	if missing, which := r.Changed-r.ChangedRan, "changed write"; missing > 0 {
		if c.old == nil {
			which = "write"
		}
		r.Unseen = append(r.Unseen, count(missing, which)+" did not run")
	}

	var gaps []gap
	for _, p := range builds {
		for _, call := range p.outside {
			isTouched := p.hasChanged && c.isFedByChange(p.build, p.feedersOf(call))
			name := shortName(call)
			if !p.isOld {
				r.Outside = append(r.Outside, OutsideCall{p.position(call.Lparen), name, call.step.in.name, isTouched})
			}
			if isTouched {
				gaps = append(gaps, gap{played: p, step: call.step, reason: notCompared,
					cause:  name + " calls another system, and such calls are not compared",
					advice: "a rehearsal only sees what the manager sends to the API server" + otherMeans})
			}
		}
		if c.old != nil {
			gaps = append(gaps, c.gapsIn(p, inputs)...)
		}
	}
	findings, sentences := c.describe(c.withoutRepeats(gaps, explained))
	r.Findings, r.Unseen = append(r.Findings, findings...), append(r.Unseen, sentences...)
	return r
}

// judgeWrite returns no cause if the write has run.
func (c *Change) judgeWrite(w *write, builds []played) (finding report.Finding, cause string) {
	needed := run.NoOp
	if w.today == nil { // nobody can miss a write that has never made a difference
		needed = run.Effective
	}
	for _, p := range builds {
		call := w.in(p.build)
		if call == nil || p.isOld && !w.isTouched || p.hasSent(call, needed) {
			continue
		}
		cause, advice := p.whyNotSent(call)
		subject := fmt.Sprintf("%s in %s has not run", shortName(call), call.step.in.name)
		switch {
		case w.today == nil:
			subject = fmt.Sprintf("%s in %s was removed, and has not run in the old build",
				shortName(call), call.step.in.name)
		case p.isOld:
			subject = fmt.Sprintf("%s in %s has run, but the old build's %s has not",
				shortName(w.today), w.today.step.in.name, p.quote(nameIn(call.Fun)))
		}
		finding := notRehearsed.Found(report.Finding{
			Position: c.anchor(p.build, call.step),
			Field:    cmp.Or(w.today, w.old).step.in.name,
			Message:  subject + ": " + cause,
			Fix:      advice,
			Fact:     report.Digest(notRehearsed.Name, cause),
		})
		if w.today != nil {
			finding.Position = c.today.position(w.today.Lparen)
		}
		if c.old != nil {
			finding.New = new(w.isTouched)
		}
		if !w.isTouched {
			finding.Severity = report.Note
		}
		return finding, cause
	}
	return report.Finding{}, ""
}

// shortName is as in r.Status().Update. It leaves out arguments on the way.
func shortName(c *call) string {
	if name := types.ExprString(c.Fun); len(name) <= 60 {
		return name
	}
	return c.name()
}

func (p played) hasSent(c *call, atLeast run.Sent) bool {
	if p.Sent[p.position(c.Lparen)] >= atLeast {
		return p.hasRun(c.step)
	}
	// The stack of a deferred call has the line at which its function returns.
	statement, isDeferred := c.step.node.(*ast.DeferStmt)
	if !isDeferred || statement.Call != c.CallExpr || !p.hasRun(c.step) {
		return false
	}
	ends := []report.Position{p.position(c.step.in.top().declaration.End() - 1)}
	for _, jump := range jumpsOf(c.step.in) {
		if !slices.ContainsFunc(jump.calls, (*call).takesContext) {
			ends = append(ends, p.position(jump.node.Pos()))
		}
	}
	return slices.ContainsFunc(ends, func(end report.Position) bool { return p.Sent[end] >= atLeast })
}

func (p played) whyNotSent(c *call) (cause, advice string) {
	switch {
	case p.Sent[p.position(c.Lparen)] == run.Refused:
		return "the server has refused each of its requests", "see what the server has answered; if that is as it " +
			"should be, add a sample or an object under rehearse.objects with which the request succeeds"
	case p.hasSent(c, run.NoOp):
		return "none of its requests has changed anything",
			"add a sample for which it has something to change, or test it by other means"
	case p.hasRun(c.step):
		return "it was called, and had nothing to send",
			"add a sample for which it has something to write, or test it by other means"
	}
	o := p.obstacleTo(c.step)
	return o.text, p.adviceFor(o)
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
