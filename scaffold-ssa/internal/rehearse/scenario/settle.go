package scenario

import (
	"context"
	"slices"
	"time"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/recording"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

const (
	// A leaf that changes in so many rounds of one step is in a loop. Few controllers have more phases than that.
	loopRounds = 15
	// knownLoopRounds is enough to show it again.
	knownLoopRounds = 3
	// mostRounds ends a loop that never writes to the same object twice.
	mostRounds = 100
)

// pace says how reconciles are run.
type pace struct {
	// first are run whether or not they are due.
	first []wire.Key
	// alsoStale runs each once more, before its cache has heard what it did.
	alsoStale bool
}

// settled is what a manager has done until it came to rest.
type settled struct {
	changes []change
	// firstRound has the requests of the reconciles that were asked for.
	firstRound []recording.Request
	// triggered has the keys that the manager's own watches have queued.
	triggered map[wire.Key]bool
}

// settle runs reconciles in rounds until none is left, or what is left is a loop.
func (r *run) settle(ctx context.Context) error {
	r.queue.noteAnyChange()
	_, err := r.settleAt(ctx, pace{})
	return err
}

// force reconciles every key once more, as a resync would, and settles.
func (r *run) force(ctx context.Context) (settled, error) {
	if _, err := r.ask(ctx, wire.Command{Action: wire.Drain, Pings: r.pings}); err != nil {
		return settled{}, err
	}
	clear(r.queue.tries)
	return r.settleAt(ctx, pace{first: r.queue.known()})
}

func (r *run) settleAt(ctx context.Context, p pace) (settled, error) {
	done := settled{triggered: map[wire.Key]bool{}}
	counts := map[change]int{}
	muted := map[wire.Key]bool{}
	isMuted := func(key wire.Key) bool { return muted[key] }
	keys := p.first
	start := len(r.step.Requests)
	for round := 1; ; round++ {
		if err := r.reconcile(ctx, keys, p.alsoStale); err != nil {
			return done, err
		}
		reply, err := r.ask(ctx, wire.Command{Action: wire.Drain, Pings: r.pings})
		if err != nil {
			return done, err
		}
		if round == 1 {
			done.firstRound = r.step.Requests[start:]
		}
		for _, key := range reply.Due {
			done.triggered[key] = true
		}

		changes := r.queue.takeChanges()
		done.changes = append(done.changes, changes...)
		// A controller may well create one Pod in each reconcile, so only the last round shows a flood.
		growing := r.growth.endRound(round)
		if len(growing) > 0 && round >= mostRounds {
			return done, growing[0].flood()
		}
		for _, c := range changes {
			counts[c]++
			if slices.ContainsFunc(growing, func(objects *created) bool { return objects.sample == c.sample }) {
				continue
			}
			if counts[c] < loopRounds && round < mostRounds && (counts[c] < knownLoopRounds || !r.queue.looped[c]) {
				continue
			}
			if c.key == (wire.Key{}) {
				const detail = "it writes without end, outside the reconciles that can be held back"
				return done, &runaway{recording.Trial{
					Question: recording.Loops, Sample: c.sample, Spot: c.spot, Grade: recording.Wrong, Detail: detail,
				}}
			}
			r.queue.looped[c] = true
			muted[c.key] = true
			// One that changes at each tick of its own timer, and sets off nothing, is no loop.
			r.recordLoop(c, slices.Contains(reply.Due, c.key))
		}

		keys = slices.DeleteFunc(sortKeys(reply.Due), isMuted)
		if len(keys) == 0 {
			keys = slices.DeleteFunc(r.queue.onTimers(), isMuted)
		}
		worksAside := slices.ContainsFunc(changes, func(c change) bool { return c.key == wire.Key{} })
		if (len(keys) == 0 && !worksAside) || round >= mostRounds {
			return done, nil
		}
	}
}

func (r *run) recordLoop(c change, setsOffNext bool) {
	trial := recording.Trial{Question: recording.Restless, Sample: c.sample, Spot: c.spot, Grade: recording.Wrong}
	if setsOffNext {
		trial.Question = recording.Loops
	}
	r.step.Trials = append(r.step.Trials, trial)
}

// reconcile runs a round, in which the cache stands still. Otherwise chance would decide
// whether a reconcile that reads what it has just written finds it.
func (r *run) reconcile(ctx context.Context, keys []wire.Key, alsoStale bool) error {
	if len(keys) == 0 {
		return nil
	}
	hold := wire.Hold
	if alsoStale {
		hold = wire.HoldFirmly
		keys = slices.Concat(keys, keys)
	}
	if _, err := r.ask(ctx, wire.Command{Action: hold}); err != nil {
		return err
	}
	return r.reconcileEach(ctx, keys)
}

// reconcileEach asks for one key at a time, so that a crash can be laid at a sample's door.
func (r *run) reconcileEach(ctx context.Context, keys []wire.Key) error {
	for _, key := range keys {
		r.queue.tries[key]++
		r.queue.running = r.objects.subjectOf(key)
		reply, err := r.ask(ctx, wire.Command{
			Action:   wire.Reconcile,
			Key:      key,
			Patience: r.input.Patience,
			Hopeless: r.build.hopeless,
			Deadline: r.input.Deadline,

			MostCreated: mostCreated,
		})
		if err != nil {
			return err
		}
		r.queue.running = ""
		end := reply.End
		r.queue.ends[key] = end
		switch end.Ending {
		case wire.Panic:
			end.Text = "a reconcile panics: " + end.Text
			r.step.Trials = append(r.step.Trials, r.objects.trialOf(recording.Crashes, end))
		case wire.Waits:
			if !slices.Contains(r.build.hopeless, end.At) {
				r.build.hopeless = append(r.build.hopeless, end.At)
			}
			r.step.Trials = append(r.step.Trials, r.objects.trialOf(recording.Waits, end))
		case wire.Hangs:
			end.Text = "a reconcile keeps busy, and does not end"
			return &runaway{r.objects.trialOf(recording.Crashes, end)}
		}
	}
	return nil
}

// trialOf is about the sample that a reconcile was for.
func (all *objects) trialOf(question recording.Question, end wire.End) recording.Trial {
	trial := recording.Trial{Question: question, Grade: recording.Wrong, Detail: end.Text, At: report.Position(end.At)}
	trial.Sample = all.subjectOf(end.Key)
	trial.Object = all.result.Samples[trial.Sample]
	return trial
}

// rest looks for what changes whenever a reconcile runs. Such a write of a time looks settled
// until the next second, since that is as exact as times in objects are. So this must sleep.
func (r *run) rest(ctx context.Context) error {
	var before settled
	for range 3 {
		cluster.SleepUntil(ctx, r.queue.lastChange.Truncate(time.Second).Add(time.Second))
		done, err := r.force(ctx)
		if err != nil {
			return err
		}
		if len(done.changes) == 0 {
			for _, request := range done.firstRound {
				if !request.HasEffect && !request.Forbidden {
					r.step.NoOps[request.Sample]++
				}
			}
			return nil
		}
		repeats := slices.DeleteFunc(slices.Clone(done.changes), func(c change) bool {
			return !slices.Contains(before.changes, c)
		})
		for _, c := range repeats {
			r.recordLoop(c, done.triggered[c.key])
		}
		if len(repeats) > 0 {
			return nil
		}
		before = done
	}
	return nil
}
