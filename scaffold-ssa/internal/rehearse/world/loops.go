package world

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
)

// This file finds the writes that never end.

const (
	// loopRounds is how often a field must change before it counts as a loop.
	// Few controllers step through more states than that.
	loopRounds = 15
	// knownLoopRounds is enough for a leaf that has looped before.
	knownLoopRounds = 3
	// maxRounds ends a loop that never writes to the same object twice.
	maxRounds = 100
	// Each turn of Kubernetes adds some rounds, since an operator may bring its Pods up one by one.
	roundsPerTurn, maxTurns = 5, 40
	// turnsForLoops is after how many turns a looping key runs again. The loop may well roll Pods out without end.
	turnsForLoops = 6
)

// loopFinder counts in how many rounds each leaf has changed. A looping key is not reconciled again, except to see
// what Kubernetes has done since.
type loopFinder struct {
	counts  map[change]int
	looping sets.Set[wire.Key]
	// found has the loops that have not been recorded. A new one may only last until Kubernetes has had its turn, which
	// on a cluster is a moment. So its key gets a second chance after the next turn, and is then in hadChance.
	found     []repeat
	hadChance sets.Set[wire.Key]
	// round is the current one, and turns counts those that Kubernetes has taken between the rounds.
	round, turns int
	// turnsWithLoops counts the turns that have found a key looping.
	turnsWithLoops int
}

// repeat is a leaf that changes in every reconcile. It is a loop only if the change queues its own key.
type repeat struct {
	change
	queuesItself bool
}

func newLoopFinder() *loopFinder {
	return &loopFinder{counts: map[change]int{}, looping: sets.New[wire.Key](), hadChance: sets.New[wire.Key]()}
}

// noteTurn starts the count anew for each status, which rightly follows the workloads from turn to turn.
func (l *loopFinder) noteTurn() {
	l.turns++
	maps.DeleteFunc(l.counts, func(c change, _ int) bool { return c.at.Path.Within(run.Status) })
	if len(l.looping) == 0 || l.turnsWithLoops == turnsForLoops {
		return
	}
	l.turnsWithLoops++
	l.looping.Clear()
	for _, r := range l.found {
		l.hadChance.Insert(r.key)
		maps.DeleteFunc(l.counts, func(c change, _ int) bool { return c.key == r.key })
	}
	l.found = nil
}

func (l *loopFinder) isLastRound() bool {
	return l.round >= maxRounds+roundsPerTurn*min(l.turns, maxTurns)
}

// findLoops notes the loops among a round's changes. It returns an error for one that cannot be stopped.
func (m *Manager) findLoops(loops *loopFinder, changes []change, due []wire.Key) error {
	// A controller may well create one Pod in each reconcile, so growth is a flood only if it lasts to the end.
	growing := m.growth.endRound(loops.round)
	if len(growing) > 0 && loops.isLastRound() {
		return growing[0].flood()
	}
	for _, c := range changes {
		loops.counts[c]++
		count := loops.counts[c]
		isLoop := count >= loopRounds || loops.isLastRound() || (count >= knownLoopRounds && m.queue.looped[c])
		// While a sample gets more children, its status rightly changes in each round.
		isGrowing := slices.ContainsFunc(growing, func(objects *created) bool { return objects.sample == c.sample })
		if !isLoop || isGrowing {
			continue
		}
		if c.isOutsideReconcile() {
			const detail = "it writes without end, outside the reconciles that can be held back"
			return &runaway{run.Incident{Kind: run.Loops, Sample: c.sample, Location: c.at, Detail: detail}}
		}
		loops.looping.Insert(c.key)
		if r := (repeat{c, slices.Contains(due, c.key)}); m.queue.looped[c] || loops.hadChance.Has(c.key) {
			m.recordLoop(r)
		} else {
			loops.found = append(loops.found, r)
		}
	}
	return nil
}

// recordFound takes the loops for which Kubernetes has had nothing to do.
func (m *Manager) recordFound(loops *loopFinder) {
	for _, r := range loops.found {
		m.recordLoop(r)
	}
}

func (m *Manager) recordLoop(r repeat) {
	m.queue.looped[r.change] = true
	m.recordRepeat(r)
}

func (m *Manager) recordRepeat(r repeat) {
	incident := run.Incident{Kind: run.Rewrites, Sample: r.sample, Location: r.at}
	if r.queuesItself {
		incident.Kind = run.Loops
	}
	if !slices.Contains(m.step.Incidents, incident) {
		m.record(incident)
	}
}
