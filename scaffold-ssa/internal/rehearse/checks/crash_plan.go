package checks

import (
	"fmt"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Crashes plans the runs of the check crash, each batch from what the earlier ones have shown.
//
// A run that is left alone shows the writes. After a crash a manager knows only what is on the cluster, so one more run
// can have a crash after each of them, and a third all the conflicts. Only if such a chain ends otherwise is each fault
// tried by itself, repeated, and looked for in the old build.
type Crashes struct {
	// TriesAll takes every write of every sample, each in a run of its own.
	TriesAll bool
	// Touches reports whether the change touches the write at a line of the new build.
	Touches func(report.Position) bool
	// IsAllSeen is false while a part of the change has not run in both builds, which a fault may yet lead to.
	IsAllSeen func() bool

	plan  Plan
	story story
	// count numbers the series.
	count int
	// oldPlaysChains is nil until the new build has played its own.
	oldPlaysChains *bool
}

const (
	// maxCrashes and maxConflicts bound the faults of a script that are not at a write which the change touches.
	maxCrashes, maxConflicts = 20, 200
	// A symptom stands once none of this many references has it, and this many runs with its fault all do.
	enoughReferences, enoughSightings = 5, 3
)

// Start takes the runs of the other checks. It returns false if the plan leaves this one out.
func (c *Crashes) Start(plan Plan, runs []*run.Run) bool {
	c.plan, c.oldPlaysChains = plan, nil
	c.story = c.chooseStory(runs)
	return !slices.Contains(plan.LeftOut, crash) && len(plan.Variations.groups) > 0
}

func (c *Crashes) takes(sample run.Subject) bool { return slices.Contains(c.samples(), sample) }

func (c *Crashes) samples() []run.Subject {
	var samples []run.Subject
	for _, group := range c.plan.Variations.groups {
		for i, sample := range group {
			if i == 0 || c.TriesAll {
				samples = append(samples, sample.Subject())
			}
		}
	}
	return samples
}

func (c *Crashes) isTouched(request run.Request) bool {
	return c.Touches != nil && slices.ContainsFunc(request.Stack, c.Touches)
}

// Next returns the series to play next, or none at the end. j need only have the runs that it has asked for.
func (c *Crashes) Next(j *judge.Judgement) []Series {
	scripts := []Script{Life}
	if c.plan.HasOld {
		scripts = append(scripts, TakeOver)
	}
	var next []Series
	for _, plan := range []func(*judge.Judgement, Script) []Series{c.firstRuns, c.followUps, c.oldChains} {
		for _, script := range scripts {
			next = append(next, plan(j, script)...)
		}
		if len(next) > 0 {
			break
		}
	}
	return next
}

// TitleOf is the line of progress for what [Crashes.Next] has returned.
func TitleOf(batch []Series) string {
	faults := 0
	for _, s := range batch {
		faults += len(s.faults)
	}
	title := "crashes and conflicts: a run that is left alone"
	if faults > 0 {
		title = fmt.Sprintf("crashes and conflicts: %d in %s", faults, report.Count(len(batch), "run"))
	}
	if batch[0].Builds == run.OldAlone {
		title += " of the old build"
	}
	return title + batch[0].Title
}

// firstRuns are a reference, and then the chains.
func (c *Crashes) firstRuns(j *judge.Judgement, script Script) []Series {
	f := familyOf(j, script, false)
	switch {
	case len(f.references) == 0:
		return []Series{c.series(f, nil)}
	case len(f.trials) > 0:
		return nil
	}
	var next []Series
	for _, kind := range faultKinds {
		trials := c.chains(f, kind, false)
		if c.TriesAll {
			trials = singles(slices.Concat(trials...))
		}
		next = append(next, c.batch(f, trials)...)
	}
	return next
}

var faultKinds = []run.FaultKind{run.Crash, run.Conflict}

// chains has the faults of one kind for each sample.
func (c *Crashes) chains(f family, kind run.FaultKind, isOld bool) [][]run.Fault {
	var writes []run.Request
	for _, sample := range c.samples() {
		writes = append(writes, f.writes(sample)...)
	}
	if limit := map[run.FaultKind]int{run.Crash: maxCrashes, run.Conflict: maxConflicts}[kind]; !c.TriesAll && !isOld {
		writes = c.share(writes, limit)
	}
	var chains [][]run.Fault
	for _, sample := range c.samples() {
		if chain := faultsAt(writes, kind, sample); len(chain) > 0 {
			chains = append(chains, chain)
		}
	}
	return chains
}

func faultsAt(writes []run.Request, kind run.FaultKind, sample run.Subject) []run.Fault {
	var faults []run.Fault
	for _, write := range writes {
		if write.Point.Sample == sample {
			faults = append(faults, run.Fault{Point: write.Point, Kind: kind, Object: write.Object})
		}
	}
	return faults
}

// share keeps the writes that the change touches and those right before them. Of the rest it keeps a number, for which
// it prefers pairs of calls that it has not had.
func (c *Crashes) share(writes []run.Request, limit int) []run.Request {
	isKept, pairs := map[run.Point]bool{}, map[string]bool{}
	for _, wantsNewPair := range []bool{true, false} {
		for i, write := range writes {
			next := writes[min(i+1, len(writes)-1)]
			pair := sortOf(write) + sortOf(next)
			switch {
			case isKept[write.Point]:
			case c.isTouched(write) || c.isTouched(next):
				isKept[write.Point], pairs[pair] = true, true
			case limit > 0 && (!pairs[pair] || !wantsNewPair):
				isKept[write.Point], pairs[pair] = true, true
				limit--
			}
		}
	}
	return slices.DeleteFunc(writes, func(write run.Request) bool { return !isKept[write.Point] })
}

func singles(faults []run.Fault) [][]run.Fault { return slices.Collect(slices.Chunk(faults, 1)) }

// batch puts trials into as few runs as have at most one for each sample. One that has been missed gets its own.
func (c *Crashes) batch(f family, trials [][]run.Fault) []Series {
	var runs, missed [][]run.Fault
	taken := map[run.Subject]int{}
	for _, trial := range trials {
		if len(f.runsWith(trial)) > 0 {
			missed = append(missed, trial)
			continue
		}
		i := taken[trial[0].Sample]
		if taken[trial[0].Sample]++; i == len(runs) {
			runs = append(runs, nil)
		}
		runs[i] = append(runs[i], trial...)
	}
	var all []Series
	for _, faults := range slices.Concat(runs, missed) {
		all = append(all, c.series(f, faults))
	}
	return all
}

func (c *Crashes) series(f family, faults []run.Fault) Series {
	c.count++
	s := Series{Script: f.script, Builds: run.NewAlone, IsTrial: true, story: c.story, faults: faults}
	s = c.plan.named(s, fmt.Sprint(f.script, " ", c.count))
	if len(faults) > 0 {
		s.reference = f.references[0]
	}
	switch {
	case f.isOld:
		s.Builds = run.OldAlone
	case f.script == TakeOver:
		s.Builds = run.OldThenNew
	}
	return s
}

// followUps takes up what has ended otherwise, and the faults that a chain has not got to.
func (c *Crashes) followUps(j *judge.Judgement, script Script) []Series {
	f := familyOf(j, script, false)
	var open [][]run.Fault
	hasDiverged := false
	for _, r := range f.trials {
		for _, sample := range c.samples() {
			d := f.divergenceOf(r, sample)
			hasDiverged = hasDiverged || len(d.symptoms) > 0
			open = f.withUnplayed(open, f.split(plannedFor(r, sample), d)...)
		}
	}
	switch {
	case hasDiverged && len(f.references) < enoughReferences:
		return []Series{c.series(f, nil)}
	case len(open) > 0:
		return c.batch(f, open)
	}
	var next []Series
	suspects := f.suspects()
	for _, s := range suspects {
		if len(f.runsThatHad(s.faults)) < enoughSightings && len(f.runsWith(s.faults)) < 2*enoughSightings {
			next = append(next, c.series(f, s.faults))
		}
	}
	if len(next) > 0 || !c.plan.HasOld {
		return next
	}
	return c.askOld(familyOf(j, script, true), suspects)
}

// split returns the trials that a chain calls for. The faults of the step in which it has diverged go one by one, and
// the earlier ones too if none of those is to blame. The later ones have met a cluster that was wrong already.
func (f family) split(chain []run.Fault, d divergence) [][]run.Fault {
	if len(chain) < 2 {
		return singles(chain)
	}
	if len(d.symptoms) == 0 {
		done := injected(f.trials, chain[0].Sample)
		return singles(slices.DeleteFunc(chain, func(fault run.Fault) bool { return slices.Contains(done, fault) }))
	}
	var earlier, own, later []run.Fault
	for _, fault := range chain {
		switch {
		case fault.Step == d.step.Name:
			own = append(own, fault)
		case slices.ContainsFunc(d.step.SoFar(), func(step judge.Step) bool { return step.Name == fault.Step }):
			earlier = append(earlier, fault)
		default:
			later = append(later, fault)
		}
	}
	mayBeToBlame := func(fault run.Fault) bool {
		runs := f.runsThatHad([]run.Fault{fault})
		return !f.hasPlayed([]run.Fault{fault}) ||
			(len(runs) > 0 && len(f.divergenceOf(runs[0], fault.Sample).symptoms) > 0)
	}
	if !slices.ContainsFunc(own, mayBeToBlame) {
		own = earlier
	}
	return append(singles(own), later)
}

// hasPlayed is false for a trial that was missed in the company of others. A crash for one sample restarts the manager
// for all, which may then take another way.
func (f family) hasPlayed(trial []run.Fault) bool {
	isAlone := func(r *run.Run) bool { return len(r.Planned) == len(trial) }
	return len(f.runsThatHad(trial)) > 0 || slices.ContainsFunc(f.runsWith(trial), isAlone)
}

// withUnplayed adds those of some trials to a list that have not been played, and that it does not have.
func (f family) withUnplayed(list [][]run.Fault, trials ...[]run.Fault) [][]run.Fault {
	for _, trial := range trials {
		isListed := slices.ContainsFunc(list, func(other []run.Fault) bool { return slices.Equal(other, trial) })
		if len(trial) > 0 && !isListed && !f.hasPlayed(trial) {
			list = append(list, trial)
		}
	}
	return list
}

// askOld has the old build try all faults of a sample, until one shows what the new build has shown.
func (c *Crashes) askOld(old family, suspects []suspect) []Series {
	suspects = slices.DeleteFunc(suspects, func(s suspect) bool { return len(old.references) > 1 && old.hasToo(s) })
	if len(suspects) > 0 && len(old.references) < 2 {
		return []Series{c.series(old, nil)}
	}
	var trials [][]run.Fault
	for _, s := range suspects {
		all := faultsAt(old.writes(s.faults[0].Sample), s.faults[0].Kind, s.faults[0].Sample)
		open := old.withUnplayed(nil, append(singles(all), all)...)
		// Its write to the same object is the likeliest.
		i := slices.IndexFunc(open, func(trial []run.Fault) bool {
			return trial[0].Step == s.faults[0].Step && trial[0].Target == s.faults[0].Target
		})
		if len(open) > 0 {
			trials = old.withUnplayed(trials, open[max(0, i)])
		}
	}
	return c.batch(old, trials)
}

// oldChains has the old build meet the same faults, if there are branches to compare that only a fault leads to.
func (c *Crashes) oldChains(j *judge.Judgement, script Script) []Series {
	if script != Life || !c.plan.HasOld {
		return nil
	}
	if c.oldPlaysChains == nil {
		isUnseen := c.IsAllSeen != nil && !c.IsAllSeen()
		c.oldPlaysChains = new(isUnseen || c.hasTouchedErrorBranch(familyOf(j, Life, false)))
	}
	old := familyOf(j, Life, true)
	if !*c.oldPlaysChains {
		return nil
	}
	if len(old.references) == 0 {
		return []Series{c.series(old, nil)}
	}
	*c.oldPlaysChains = false
	var next []Series
	for _, kind := range faultKinds {
		next = append(next, c.batch(old, old.withUnplayed(nil, c.chains(old, kind, true)...))...)
	}
	return next
}

func (c *Crashes) hasTouchedErrorBranch(f family) bool {
	return slices.ContainsFunc(f.failures(), func(one failure) bool {
		return slices.ContainsFunc(one.branch, c.isTouched)
	})
}

// Share says how many of the writes in the runs that were left alone have had a crash, and a conflict.
func Share(j *judge.Judgement) (writes, crashes, conflicts int) {
	var families []family
	for _, alike := range j.Judgements() {
		families = append(families, familyOf(alike, Life, false), familyOf(alike, TakeOver, false))
	}
	var faults []run.Fault
	for _, f := range families {
		for _, sample := range j.Samples {
			if len(f.references) > 0 {
				writes += len(f.writes(sample.Subject()))
			}
			faults = append(faults, injected(f.trials, sample.Subject())...)
		}
	}
	crashes, conflicts = countKinds(faults)
	return writes, crashes, conflicts
}
