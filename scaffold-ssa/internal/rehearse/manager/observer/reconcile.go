package observer

import (
	"sync/atomic"
	"time"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
)

// reconciling is the reconcile that is under way. The tool gets a word in when it blocks, and at its writes.
type reconciling struct {
	command   wire.Command
	goroutine string
	// family marks that goroutine, and those that it starts.
	family  atomic.Uintptr
	abandon func()
	ended   chan wire.End
	// isOver is closed once the tool has been told of its end.
	isOver chan struct{}
	// The reconcile's goroutines send these, and wait for their answers.
	writes chan pausedWrite
	dials  chan pausedDial

	// paused is the write at which the tool has the word, if it is at one.
	paused *pausedWrite
	// mayYield says that it has not told the tool of being blocked since its last write.
	mayYield bool
	// busy is how long it has run, and waited how long it has been blocked at each line.
	busy          time.Duration
	waited        map[wire.Line]time.Duration
	createdBefore int64
}

type pausedWrite struct {
	wire.Pause
	// fails gets the tool's answer.
	fails chan bool
}

type pausedDial struct {
	wire.Dial
	isNoted chan struct{}
}

// pauseAt reports whether the tool wants a write to fail. While the tool has the word, no write goes out.
func (r *reconciling) pauseAt(pause wire.Pause) (fails bool) {
	write := pausedWrite{pause, make(chan bool, 1)}
	select {
	case r.writes <- write:
		return <-write.fails
	case <-r.isOver:
		return false
	}
}

// noteDial waits, so that the reconcile's stack still shows the line that has led to it.
func (r *reconciling) noteDial(host string) {
	dial := pausedDial{wire.Dial{Key: r.command.Key, Host: host, At: innermost(ownStack())}, make(chan struct{})}
	select {
	case r.dials <- dial:
		<-dial.isNoted
	case <-r.isOver:
	}
}

// resume goes on after a pause.
func (r *reconciling) resume(fails bool) wire.Reply {
	if r.paused != nil {
		r.paused.fails <- fails
		r.paused = nil
	}
	return r.await()
}

const period = 15 * time.Millisecond

// await returns at the reconcile's next pause, or at its end.
func (r *reconciling) await() wire.Reply {
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	began := time.Now()
	defer func() { r.busy += time.Since(began) }()
	for {
		mark := traffic.mark()
		select {
		case end := <-r.ended:
			return wire.Reply{End: r.withWaits(end)}
		case write := <-r.writes:
			r.mayYield = true
			// Events may have been resumed. Chance would then decide whether a read finds this write in the cache.
			if write.Reason == wire.WillWrite {
				traffic.pauseEvents(traffic.isFrozen.Load())
			}
			if r.command.PausesAtWrites {
				r.paused = &write
				return wire.Reply{Pause: &write.Pause}
			}
			write.fails <- false
			continue
		case dial := <-r.dials:
			if dial.At == (wire.Line{}) { // a library has dialled in a goroutine of its own
				dial.At = allGoroutines().lineOf(r.goroutine)
			}
			traffic.noteDial(dial.Dial)
			close(dial.isNoted)
			continue
		case <-ticker.C:
		}
		created := traffic.created.Load() - r.createdBefore
		if r.busy+time.Since(began) > r.command.Deadline || created > r.command.MaxCreated {
			return r.giveUp(wire.Hangs, allGoroutines().lineOf(r.goroutine))
		}
		if reply, isDecided := r.weighIdleness(mark); isDecided {
			return reply
		}
	}
}

// weighIdleness counts towards the patience only the time in which the whole process is idle, so a busy machine changes
// nothing.
func (r *reconciling) weighIdleness(mark int64) (reply wire.Reply, isDecided bool) {
	if !traffic.isQuietSince(mark) {
		return reply, false
	}
	all := allGoroutines()
	if all.anyRuns() || all.isAtWork(r.goroutine) {
		return reply, false
	}
	traffic.resumeEvents() // it may be waiting for its cache
	if r.mayYield && !all.awaitsInformer(r.goroutine) {
		r.mayYield = false
		return wire.Reply{Pause: &wire.Pause{Reason: wire.IsBlocked}}, true
	}
	at, patience := all.lineOf(r.goroutine), r.command.Patience
	for _, line := range r.command.TimedOut {
		if line == at {
			patience = 2 * period
		}
	}
	if r.waited[at] += period; r.waited[at] >= patience {
		return r.giveUp(wire.Waits, at), true
	}
	return reply, false
}

func (r *reconciling) giveUp(ending wire.Ending, at wire.Line) wire.Reply {
	r.abandon()
	return wire.Reply{End: wire.End{Ending: ending, At: at}}
}

func (r *reconciling) withWaits(end wire.End) wire.End {
	const slow = 200 * time.Millisecond
	for line, long := range r.waited {
		end.Passed = append(end.Passed, line)
		if long >= slow {
			end.SlowAt = line
		}
	}
	return end
}
