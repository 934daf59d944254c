package scenario

import (
	"context"
	"path"

	"golang.org/x/sync/errgroup"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/recording"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Bounds on the audit log. It is emptied between steps once it has the first size.
const auditKept, auditLimit = 16 << 20, 512 << 20

// ask sends a command, and takes from the audit log what the manager has done meanwhile. What a reconcile
// has done is taken while the next command runs, which keeps another core at work.
func (r *run) ask(ctx context.Context, command wire.Command) (wire.Reply, error) {
	earlier, err := r.server.log.End()
	if err != nil {
		return wire.Reply{}, err
	}
	var reading errgroup.Group
	reading.Go(func() error { return r.readLogUpTo(earlier) })
	reply, askErr := r.process.Ask(ctx, command)
	if err := reading.Wait(); err != nil {
		return reply, err
	}

	for _, call := range reply.Calls {
		r.queue.calls[call.ID] = call
		for _, line := range call.Stack {
			r.build.Sent[report.Position(line)] = true
		}
	}
	if reply.Unheld != "" {
		r.result.Unheld = reply.Unheld
	}
	if command.Action != wire.Reconcile || askErr != nil || reply.End.Ending == wire.Hangs {
		if err := r.readLog(); err != nil {
			return reply, err
		}
	}
	if flood := r.growth.flood(); askErr == nil && flood != nil {
		return reply, flood
	}
	if askErr == nil && earlier > auditLimit {
		const detail = "it writes without pause"
		return reply, &runaway{recording.Trial{Question: recording.Crashes, Grade: recording.Wrong, Detail: detail}}
	}
	return reply, askErr
}

func (r *run) readLog() error {
	end, err := r.server.log.End()
	if err != nil {
		return err
	}
	return r.readLogUpTo(end)
}

func (r *run) readLogUpTo(end int64) error {
	entries, err := r.server.log.Read(end)
	for _, entry := range entries {
		r.server.noteSecret(entry.Sent)
		if !entry.IsWrite && !entry.Forbidden {
			continue
		}
		call := r.queue.calls[entry.ID]
		delete(r.queue.calls, entry.ID)
		request := r.objects.absorb(entry, call.Key)
		for _, line := range call.Stack {
			if path.Dir(line.File) != r.build.Helpers {
				request.Stack = append(request.Stack, report.Position(line))
			}
		}
		r.step.Requests = append(r.step.Requests, request)
		if request.HasEffect {
			r.queue.noteChange(call.Key, request)
			r.growth.note(request)
		}
	}
	return err
}
