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
		return []Series{c.series(script, false, nil)}
	case len(f.trials) > 0:
		return nil
	}
	var next []Series
	for _, kind := range faultKinds {
		trials := c.chains(f, kind, false)
		if c.TriesAll {
			trials = singles(slices.Concat(trials...))
		}
		next = append(next, c.batch(script, false, trials)...)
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
			faults = append(faults, run.Fault{Point: write.Point, Kind: kind})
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

// batch puts trials into as few runs as have at most one for each sample.
func (c *Crashes) batch(script Script, isOld bool, trials [][]run.Fault) []Series {
	var runs [][]run.Fault
	taken := map[run.Subject]int{}
	for _, trial := range trials {
		i := taken[trial[0].Sample]
		if taken[trial[0].Sample]++; i == len(runs) {
			runs = append(runs, nil)
		}
		runs[i] = append(runs[i], trial...)
	}
	var all []Series
	for _, faults := range runs {
		all = append(all, c.series(script, isOld, faults))
	}
	return all
}

func (c *Crashes) series(script Script, isOld bool, faults []run.Fault) Series {
	c.count++
	s := Series{Script: script, Builds: run.NewAlone, IsTrial: true, story: c.story, faults: faults}
	s = c.plan.named(s, fmt.Sprint(script, " ", c.count))
	switch {
	case isOld:
		s.Builds = run.OldAlone
	case script == TakeOver:
		s.Builds = run.OldThenNew
	}
	return s
}

// followUps takes up what has ended otherwise, and the faults that a chain has not got to.
func (c *Crashes) followUps(j *judge.Judgement, script Script) []Series {
	f := familyOf(j, script, false)
	var alone []run.Fault
	hasDiverged := false
	for _, r := range f.trials {
		for _, sample := range c.samples() {
			diverges := len(f.divergenceOf(r, sample).symptoms) > 0
			hasDiverged = hasDiverged || diverges
			done := injected(f.trials, sample)
			for _, fault := range plannedFor(r, sample) {
				isOpen := len(f.runsWith([]run.Fault{fault})) == 0 && !slices.Contains(alone, fault)
				if isOpen && (diverges || !slices.Contains(done, fault)) {
					alone = append(alone, fault)
				}
			}
		}
	}
	switch {
	case hasDiverged && len(f.references) < enoughReferences:
		return []Series{c.series(script, false, nil)}
	case len(alone) > 0:
		return c.batch(script, false, singles(alone))
	}
	var next []Series
	suspects := f.suspects()
	for _, s := range suspects {
		if len(f.runsWith(s.faults)) < enoughSightings {
			next = append(next, c.series(script, false, s.faults))
		}
	}
	if len(next) > 0 || !c.plan.HasOld {
		return next
	}
	return c.askOld(familyOf(j, script, true), script, suspects)
}

// askOld has the old build try all faults of a sample, until one shows what the new build has shown.
func (c *Crashes) askOld(old family, script Script, suspects []suspect) []Series {
	suspects = slices.DeleteFunc(suspects, func(s suspect) bool { return len(old.references) > 1 && old.hasToo(s) })
	if len(suspects) > 0 && len(old.references) < 2 {
		return []Series{c.series(script, true, nil)}
	}
	var trials [][]run.Fault
	for _, s := range suspects {
		all := faultsAt(old.writes(s.faults[0].Sample), s.faults[0].Kind, s.faults[0].Sample)
		open := slices.DeleteFunc(append(singles(all), all), func(trial []run.Fault) bool {
			return len(trial) == 0 || len(old.runsWith(trial)) > 0
		})
		// Its write to the same object is the likeliest.
		i := slices.IndexFunc(open, func(trial []run.Fault) bool {
			return trial[0].Step == s.faults[0].Step && trial[0].Target == s.faults[0].Target
		})
		if len(open) > 0 && !slices.ContainsFunc(trials, func(t []run.Fault) bool { return slices.Equal(t, open[max(0, i)]) }) {
			trials = append(trials, open[max(0, i)])
		}
	}
	return c.batch(script, true, trials)
}

// oldChains has the old build meet the same faults, if there are branches to compare that only a fault leads to.
func (c *Crashes) oldChains(j *judge.Judgement, script Script) []Series {
	if script != Life || !c.plan.HasOld {
		return nil
	}
	if c.oldPlaysChains == nil {
		c.oldPlaysChains = new(c.hasTouchedErrorBranch(familyOf(j, Life, false)) || (c.IsAllSeen != nil && !c.IsAllSeen()))
	}
	old := familyOf(j, Life, true)
	if !*c.oldPlaysChains {
		return nil
	}
	if len(old.references) == 0 {
		return []Series{c.series(Life, true, nil)}
	}
	*c.oldPlaysChains = false
	return append(c.batch(Life, true, c.chains(old, run.Conflict, true)), c.batch(Life, true, c.chains(old, run.Crash, false))...)
}

func (c *Crashes) hasTouchedErrorBranch(f family) bool {
	return slices.ContainsFunc(f.failures(), func(one failure) bool { return slices.ContainsFunc(one.branch, c.isTouched) })
}

// Share says how many of the writes in the runs that were left alone have had a crash, and a conflict.
func Share(j *judge.Judgement) (writes, crashes, conflicts int) {
	var families []family
	for _, alike := range j.Judgements() {
		families = append(families, familyOf(alike, Life, false), familyOf(alike, TakeOver, false))
	}
	for _, f := range families {
		for _, sample := range j.Samples {
			if len(f.references) > 0 {
				writes += len(f.writes(sample.Subject()))
			}
			faults := injected(f.trials, sample.Subject())
			count := report.CountIf(faults, func(f run.Fault) bool { return f.Kind == run.Crash })
			crashes, conflicts = crashes+count, conflicts+len(faults)-count
		}
	}
	return writes, crashes, conflicts
}
