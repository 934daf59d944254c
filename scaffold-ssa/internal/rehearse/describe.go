package rehearse

import (
	"fmt"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Describe says what a rehearsal has covered, and what it had to do without. Of the writes in the source, ran have run.
func (r *Rehearsal) Describe(judgement *judge.Judgement, writes, ran int) *report.Rehearsed {
	described := &report.Rehearsed{Samples: []report.Sample{}, Runs: len(r.Runs), Writes: writes, WritesRan: ran}
	for _, sample := range r.Input.Samples {
		described.Samples = append(described.Samples, judgement.Describe(sample))
	}
	limits := []string{
		"envtest runs no Pods, so nothing became ready, and what the operator does after that was not rehearsed",
		"envtest has no garbage collector; the deletion check stood in for one, by the owner references",
	}
	if names := judgement.Varying(); len(names) > 0 && r.Input.Old != nil {
		const text = "these differ from run to run, so it was only compared that they are there and when they change: "
		limits = append(limits, text+report.ListFirst(names, 6))
	}
	if binary := r.Input.New.Install.Container.Binary; binary.IsGuessed {
		const text = "nothing names the manager's binary, so it ran as %q, and that was its field manager; " +
			"if production differs, set rehearse.binary in %s"
		limits = append(limits, fmt.Sprintf(text, binary.Name, config.File))
	}
	if names := r.Input.New.WebhooksLeftOut; len(names) > 0 {
		limits = append(limits, "these webhooks were not called: "+report.ListFirst(names, 6))
	}
	if names := r.Server.Missing(); len(names) > 0 {
		limits = append(limits, "the server did not take these objects: "+report.ListFirst(names, 6))
	}
	if old := r.Input.Old; old != nil && len(old.Install.Borrowed) > 0 {
		const text = "%s does not have %s, so its manager ran with today's"
		limits = append(limits, fmt.Sprintf(text, old.Name, report.ListFirst(old.Install.Borrowed, 3)))
	}
	if hidesAny(judgement) {
		const text = "<secret> stands for what may depend on a Secret: a run with other values did not repeat it"
		limits = append(limits, text)
	}
	if len(r.Ignore) > 0 {
		limits = append(limits, "the config ignores "+strings.Join(r.Ignore, ", "))
	}
	described.Limits = limits
	return described
}
