// Package rehearse runs an operator's real manager against a real API server, and compares two builds of it.
// It chooses the samples, plays each series of runs, and repeats those that fail. It must not know flags,
// output formats or git. Its packages are the parts of a rehearsal:
//
//	deploy   how the operator is installed in production
//	manager  builds and starts the program, with the observer in it
//	controlplane  builds and starts the program with Kubernetes' own controllers
//	world    the server and the running manager
//	actor    the others who write to the cluster
//	vary     the variations of the samples
//	run      what happened in one run, as a value
//	checks   one file for each check: its actions and its criteria
//	reach    which writes a change touches, and which of them have run
//	judge    compares runs by those criteria
package rehearse

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/secret"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/checks"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/reach"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Rehearsal plays scripts on one server.
type Rehearsal struct {
	Server  *world.Server
	Input   world.Input
	Plan    checks.Plan
	Crashes checks.Crashes
	// Ignore is as in the config.
	Ignore         []string
	ExpectsChanges bool
	Progress       report.Progress
	// NoControllers says why Kubernetes' own controllers could not be built. The rehearsal then goes on without them.
	NoControllers error
	// Runs are those played so far. A test keeps the old build's, to compare several new builds with them.
	Runs []*run.Run
	// Sources is the text of the manager's Go files, whose words a report may show.
	Sources string

	today, old *Operator
	change     *reach.Change
	// series has those that have been played.
	series []checks.Series
	// filter and controls decide what a report may show. filter is nil until the runs are over.
	filter   *secret.Filter
	controls []*run.Run
}

// Compare works out what a change touches. old is nil without --against. Both must have been compiled.
func Compare(ctx context.Context, today, old *Operator) (*reach.Change, error) {
	source, err := today.Source(ctx, nil)
	var oldSource *reach.Source
	if old != nil && err == nil {
		oldSource, err = old.Source(ctx, source)
	}
	if err != nil {
		return nil, err
	}
	return reach.Compare(oldSource, source, compareManifests(old, today)), nil
}

// New prepares a rehearsal of the work tree.
func New(
	server *world.Server, today, old *Operator, change *reach.Change, objects *Objects, settings config.Rehearse,
) *Rehearsal {
	r := &Rehearsal{Server: server, Sources: today.sources(), Ignore: settings.Ignore, today: today, old: old}
	r.Input = world.Input{
		New:      today.Build,
		Samples:  objects.Samples,
		Spare:    objects.Samples,
		Needed:   objects.Needed,
		Others:   objects.Others,
		Patience: cmp.Or(settings.Patience, 3*time.Second),
		Deadline: 20 * time.Second,

		StartServices: today.StartServices,
	}
	r.change = change
	r.Input.SecretKeys, r.Input.ConfigMapKeys = change.DataKeys()
	r.Input.PodLog, r.Plan.HasNoReadyPods = change.PodLog(), settings.NoPods
	r.Crashes.Touches, r.Crashes.IsAllSeen = change.Touches, r.isAllSeen
	r.Plan.Variations = checks.NewVariations(change.Hints())
	if old != nil {
		r.Input.Old = old.Build
		r.Sources += old.sources()
		r.Plan.HasOld, r.Plan.CRDsDiffer = true, len(changedKinds(old.Install, today.Install)) > 0
	}
	return r
}

// Choose narrows a rehearsal to some checks, and to the samples of one name. Either may be empty.
func (r *Rehearsal) Choose(only []string, sample string) error {
	r.Plan.LeftOut = checks.LeftOut(only)
	if sample == "" {
		return nil
	}
	var names []string
	r.Input.Samples = slices.DeleteFunc(slices.Clone(r.Input.Spare), func(s run.Sample) bool {
		names = append(names, r.NameOf(s.Subject()))
		return !strings.EqualFold(nameOf(s), sample) && s.Object.GetName() != sample
	})
	if len(r.Input.Samples) == 0 {
		return fmt.Errorf("--only-sample: no sample is named %q\n  use one of %s", sample, strings.Join(names, ", "))
	}
	return nil
}

// NameOf returns what [Rehearsal.Choose] takes for a sample, or "" if there is none with that subject.
func (r *Rehearsal) NameOf(subject run.Subject) string {
	for _, s := range r.Input.Spare {
		if s.Subject() == subject {
			return nameOf(s)
		}
	}
	return ""
}

func nameOf(s run.Sample) string { return s.Object.GetKind() + "/" + s.Object.GetName() }

// Run plays every series once, and repeats the steps that fail. Neither the judgement nor the error shows a Secret.
func (r *Rehearsal) Run(ctx context.Context) (*judge.Judgement, error) {
	return r.run(ctx, r.Plan.Series())
}

func (r *Rehearsal) run(ctx context.Context, all []checks.Series) (*judge.Judgement, error) {
	judgement, err := r.playAll(ctx, all)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	r.filter = r.newFilter(ctx)
	if err != nil {
		return nil, withAdvice(r.withoutSecrets(ctx, err))
	}
	if len(r.Server.SecretValues()) > 0 {
		judgement = r.playControls(ctx)
	}
	return judgement, ctx.Err()
}
