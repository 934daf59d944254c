package pipeline

import (
	"context"
	"errors"
	"sync"

	"github.com/scaffold-ssa/scaffold-ssa/apiserver"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/specimen"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// server is the API server of a run. It starts in the background, and looks for valid objects while the generator runs.
type server struct {
	// lifetime ends when the server is stopped, or the run ends.
	lifetime    context.Context
	endLifetime context.CancelFunc
	// abortRun lets a failure in the background end the run at once.
	abortRun   context.CancelCauseFunc
	progress   report.Progress
	background sync.WaitGroup

	// await returns the server once it has started, and stop ends it. Both may be called again.
	await func() (connection, error)
	stop  func() error
}

// connection is a running server. Without a backend, it is zero.
type connection struct {
	running *apiserver.Server
	cluster *cluster.Cluster
}

// pendingSpecimens waits for a search to end. Without a backend, the collection is nil.
type pendingSpecimens = func() (*specimen.Collection, error)

// startServer returns the context for the rest of the run, which ends if the server fails.
func startServer(ctx context.Context, options Options) (context.Context, *server) {
	s := &server{progress: options.Progress}
	ctx, s.abortRun = context.WithCancelCause(ctx)
	s.lifetime, s.endLifetime = context.WithCancel(ctx)
	s.await = inBackground(s, func() (connection, error) { return s.connect(options.Backend) })
	s.stop = sync.OnceValue(s.shutDown)
	return ctx, s
}

// inBackground starts work at once, and returns the function that waits for its result.
func inBackground[T any](s *server, work func() (T, error)) (wait func() (T, error)) {
	wait = sync.OnceValues(work)
	s.background.Go(func() {
		_, err := wait()
		if err != nil && s.lifetime.Err() == nil {
			s.abortRun(err)
		}
	})
	return wait
}

// connect starts the server. If that works and a later part fails, it still returns the server, to be stopped.
func (s *server) connect(backend apiserver.Backend) (connection, error) {
	var c connection
	if backend == NoBackend {
		return c, nil
	}
	title := "start the " + string(backend) + " API server"
	err := s.progress.Track(s.lifetime, title, func(ctx context.Context) (err error) {
		c.running, err = apiserver.Start(ctx, backend)
		if err != nil {
			return err
		}
		c.cluster, err = cluster.Connect(c.running.Config)
		return err
	})
	return c, err
}

// findSpecimens starts the search for valid objects of these Kinds.
func (s *server) findSpecimens(samples specimen.Samples, kinds []*project.Kind) pendingSpecimens {
	return inBackground(s, func() (*specimen.Collection, error) {
		c, err := s.await()
		if err != nil || c.cluster == nil {
			return nil, err
		}
		var found *specimen.Collection
		err = s.progress.Track(s.lifetime, "find valid objects", func(ctx context.Context) (err error) {
			found, err = specimen.Collect(ctx, c.cluster, samples, kinds)
			return err
		})
		return found, err
	})
}

func (s *server) shutDown() error {
	s.endLifetime()
	s.background.Wait()
	c, _ := s.await() // a failure to start has ended the run already
	var failure error
	if c.cluster != nil {
		failure = c.cluster.Failure()
		c.cluster.Close()
	}
	if c.running == nil {
		return nil
	}
	return errors.Join(failure, c.running.Stop())
}

// close is deferred by every command. It ignores the error of stop, which a run that gets to its end has seen.
func (s *server) close() {
	_ = s.stop()
	s.abortRun(nil)
}

// describe says where the proof ran, or is nil.
func (s *server) describe() *report.Server {
	c, _ := s.await()
	if c.running == nil {
		return nil
	}
	return &report.Server{Backend: string(c.running.Backend), Version: c.running.Version}
}
