package apiserver

import (
	"context"
	"errors"
	"fmt"
	"net"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/util/wait"
	generic "k8s.io/apiserver/pkg/server"
	"k8s.io/apiserver/pkg/util/compatibility"
	"k8s.io/client-go/rest"
)

func startEmbedded(ctx context.Context) (*Server, error) {
	cleanup := &cleanupStack{}
	config, err := runEmbedded(ctx, cleanup)
	if err != nil {
		err = fmt.Errorf("start the embedded API server: %w", err)
		return nil, errors.Join(err, cleanup.run())
	}
	return newServer(Embedded, config, embeddedVersion(), cleanup.run), nil
}

// runEmbedded starts the server's parts in turn. It adds each to cleanup at
// once, so that a start which fails half way is undone as a whole one is.
func runEmbedded(ctx context.Context, cleanup *cleanupStack) (*rest.Config, error) {
	dir, removeDir, err := makeTempDir("scaffold-ssa-etcd")
	if err != nil {
		return nil, err
	}
	cleanup.add(removeDir)

	etcd, stopEtcd, err := startEtcd(ctx, dir)
	if err != nil {
		return nil, err
	}
	cleanup.add(func() error {
		stopEtcd()
		return nil
	})

	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	cleanup.add(func() error {
		_ = listener.Close() // a server that ran has closed it already
		return nil
	})

	server, config, err := newExtensionsServer(listener, etcd)
	if err != nil {
		return nil, err
	}
	untilStop, stopServer := context.WithCancel(context.WithoutCancel(ctx))
	stopped := make(chan error, 1)
	prepared := server.PrepareRun()
	go func() { stopped <- prepared.RunWithContext(untilStop) }()
	cleanup.add(func() error {
		closeIdleConnections(config)
		stopServer()
		return <-stopped
	})

	// The hooks end the process if the server stops under them, so they get to
	// finish even when ctx is cancelled.
	hooksErr := awaitPostStartHooks(untilStop, server)
	if err := errors.Join(hooksErr, ctx.Err()); err != nil {
		return nil, err
	}
	return config, nil
}

// awaitPostStartHooks polls the hooks' health checks, since they offer no event.
func awaitPostStartHooks(ctx context.Context, server *generic.GenericAPIServer) error {
	checks := server.HealthzChecks()
	finished := func(context.Context) (bool, error) {
		for _, check := range checks {
			pending := strings.HasPrefix(check.Name(), "poststarthook/") && check.Check(nil) != nil
			if pending {
				return false, nil
			}
		}
		return true, nil
	}
	return wait.PollUntilContextTimeout(ctx, 2*time.Millisecond, time.Minute, true, finished)
}

// closeIdleConnections spares Stop a wait. A client sometimes dials a connection
// that it then does not need, and net/http's shutdown gives one that has carried
// no request five seconds to start one. client-go shares a transport among all
// clients with this TLS configuration, so this reaches the caller's too.
func closeIdleConnections(config *rest.Config) {
	transport, err := rest.TransportFor(config)
	if err != nil {
		return // then no client has connected with it either
	}
	utilnet.CloseIdleConnectionsFor(transport)
}

// embeddedVersion is the Kubernetes release of the linked server library, whose
// v0.N.P is Kubernetes v1.N.P.
func embeddedVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, dep := range info.Deps {
			if dep.Path == "k8s.io/apiextensions-apiserver" {
				return strings.Replace(dep.Version, "v0.", "v1.", 1)
			}
		}
	}
	return "v" + compatibility.DefaultBuildEffectiveVersion().BinaryVersion().String()
}

// A cleanupStack is defer for things that outlive the function that made them.
type cleanupStack struct {
	steps []func() error
}

func (s *cleanupStack) add(step func() error) { s.steps = append(s.steps, step) }

// run runs every step, the latest first, even if one fails.
func (s *cleanupStack) run() error {
	var err error
	for _, step := range slices.Backward(s.steps) {
		err = errors.Join(err, step())
	}
	return err
}
