package scenario

import (
	"fmt"
	"net/http"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/recording"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/state"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// mostCreated is how many more objects of one Kind a sample may have after a step than before it.
const mostCreated = 1000

// growth counts what a manager creates in one step, less what it deletes. The objects
// of a flood all have other names, so no field of any of them shows a loop.
type growth struct {
	// all is in the order of their first requests.
	all []*created
}

// created is the objects of one Kind for one sample.
type created struct {
	sample recording.Subject
	kind   state.ID
	count  int
	at     report.Position
	// highest is the largest count at the end of a round, and rounds how often that has risen.
	highest, rounds int
}

func (g *growth) note(request recording.Request) {
	switch {
	case request.Code == http.StatusCreated && request.Subresource == "":
		c := g.of(request)
		c.count++
		if len(request.Stack) > 0 { // the log can be ahead of the observer
			c.at = request.Stack[0]
		}
	case request.Verb == "delete":
		g.of(request).count--
	}
}

func (g *growth) of(request recording.Request) *created {
	kind := state.ID{Group: request.Object.Group, Kind: request.Object.Kind}
	for _, c := range g.all {
		if c.sample == request.Sample && c.kind == kind {
			return c
		}
	}
	g.all = append(g.all, &created{sample: request.Sample, kind: kind})
	return g.all[len(g.all)-1]
}

// endRound returns the objects that have become more in a good share of the rounds so far.
func (g *growth) endRound(round int) (growing []*created) {
	for _, c := range g.all {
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

// flood is nil unless some objects are more than mostCreated.
func (g *growth) flood() *runaway {
	for _, c := range g.all {
		if c.count > mostCreated {
			return c.flood()
		}
	}
	return nil
}

func (c *created) flood() *runaway {
	trial := recording.Trial{Question: recording.Floods, Sample: c.sample, Grade: recording.Wrong}
	trial.Object = c.kind
	trial.Detail = fmt.Sprintf("creates %s objects without end", c.kind.Kind)
	trial.At = c.at
	return &runaway{trial}
}
