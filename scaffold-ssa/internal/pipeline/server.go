package pipeline

import (
	"context"
	"sync"

	"github.com/scaffold-ssa/scaffold-ssa/apiserver"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/prove"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// server starts in the background, and looks for objects while the generator runs.
type server struct {
	// kinds takes the Kinds to prepare for, once.
	kinds chan []*project.Kind
	ready chan struct{}
	stop  func() error

	running *apiserver.Server
	cluster *prove.Cluster
	err     error
}

func (r *run) startServer(ctx context.Context, samples prove.Samples) *server {
	ctx, cancel := context.WithCancel(ctx)
	s := &server{kinds: make(chan []*project.Kind, 1), ready: make(chan struct{})}
	s.stop = sync.OnceValue(func() error {
		cancel()
		if <-s.ready; s.cluster != nil {
			s.cluster.Close()
		}
		if s.running == nil {
			return nil
		}
		return s.running.Stop()
	})
	go func() {
		defer func() {
			if close(s.ready); s.err != nil && ctx.Err() == nil {
				r.abort(s.err)
			}
		}()
		if r.Backend == NoBackend {
			return
		}
		s.err = r.steps(ctx, step{"start the " + string(r.Backend) + " API server", func(ctx context.Context) (err error) {
			if s.running, err = apiserver.Start(ctx, r.Backend); err == nil {
				s.cluster, err = prove.Connect(s.running.Config, samples)
			}
			return err
		}})
		if s.err != nil {
			return
		}
		select {
		case <-ctx.Done():
			s.err = ctx.Err()
		case kinds := <-s.kinds:
			s.err = r.steps(ctx, step{"find valid objects", func(ctx context.Context) error { return s.cluster.Prepare(ctx, kinds) }})
		}
	}()
	return s
}

// await returns the prepared cluster, which is nil without a backend.
func (s *server) await(ctx context.Context) (*prove.Cluster, error) {
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case <-s.ready:
		return s.cluster, s.err
	}
}

func (s *server) describe() *report.Server {
	if s.running == nil {
		return nil
	}
	return &report.Server{Backend: string(s.running.Backend), Version: s.running.Version}
}
