package world

import (
	"fmt"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// maxCreated is how many more objects of one Kind a sample may have after a step than before it.
const maxCreated = 1000

// growth counts the objects that a manager creates in one step, less those that it deletes, in the order of their
// first requests. This finds a flood, whose objects all have different names, so that no leaf of theirs shows a loop.
type growth []*created

// created counts the objects of one Kind for one sample.
type created struct {
	sample run.Subject
	kind   run.ID
	count  int
	at     report.Position
	// highest is the largest count at the end of a round, and rounds how often that has risen.
	highest, rounds int
}

func (g *growth) note(request run.Request) {
	switch {
	case request.Creates():
		c := g.of(request)
		c.count++
		if len(request.Stack) > 0 { // the log can be ahead of the observer
			c.at = request.Stack[0]
		}
	case request.Verb == "delete":
		g.of(request).count--
	}
}

func (g *growth) of(request run.Request) *created {
	kind := run.ID{Group: request.Object.Group, Kind: request.Object.Kind}
	for _, c := range *g {
		if c.sample == request.Sample && c.kind == kind {
			return c
		}
	}
	c := &created{sample: request.Sample, kind: kind}
	*g = append(*g, c)
	return c
}

// endRound returns the objects whose number has risen in at least a third of the rounds so far.
func (g *growth) endRound(round int) (growing []*created) {
	for _, c := range *g {
		if c.count > c.highest {
			c.highest = c.count
			c.rounds++
		}
		// A controller may write its status in the rounds between.
		if 3*c.rounds >= round {
			growing = append(growing, c)
		}
	}
	return growing
}

// flood returns an error once a count is above maxCreated, and nil until then.
func (g *growth) flood() *runaway {
	for _, c := range *g {
		if c.count > maxCreated {
			return c.flood()
		}
	}
	return nil
}

func (c *created) flood() *runaway {
	detail := fmt.Sprintf("creates %s objects without end", c.kind.Kind)
	objects := run.Location{Object: c.kind}
	return &runaway{run.Incident{Kind: run.Floods, Sample: c.sample, Location: objects, Detail: detail, At: c.at}}
}
