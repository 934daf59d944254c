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
	"k8s.io/apiserver/pkg/server/healthz"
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

// runEmbedded starts etcd and then the API server. It adds each part to cleanup as soon as it exists, so the same
// cleanup serves both Stop and a start that fails half way.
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
	cleanup.add(stopEtcd)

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

	// A post-start hook exits the process if the server stops while it runs. So wait for the hooks even if ctx is
	// cancelled.
	hooksErr := awaitPostStartHooks(untilStop, server)
	if err := errors.Join(hooksErr, ctx.Err()); err != nil {
		return nil, err
	}
	return config, nil
}

// awaitPostStartHooks waits until the server's post-start hooks have finished. It polls their health checks, since
// there is no event to wait for.
func awaitPostStartHooks(ctx context.Context, server *generic.GenericAPIServer) error {
	checks := server.HealthzChecks()
	isPending := func(check healthz.HealthChecker) bool {
		return strings.HasPrefix(check.Name(), "poststarthook/") && check.Check(nil) != nil
	}
	finished := func(context.Context) (bool, error) { return !slices.ContainsFunc(checks, isPending), nil }
	return wait.PollUntilContextTimeout(ctx, 2*time.Millisecond, time.Minute, true, finished)
}

// closeIdleConnections keeps Stop from taking five seconds. A client sometimes dials a connection and never uses it,
// and net/http's Shutdown waits that long for such a connection's first request. client-go shares one transport among
// all clients with the same TLS configuration, so this closes the caller's idle connections too.
func closeIdleConnections(config *rest.Config) {
	transport, err := rest.TransportFor(config)
	if err != nil {
		return // then no client has connected with it either
	}
	utilnet.CloseIdleConnectionsFor(transport)
}

// embeddedVersion returns the Kubernetes version of the linked server library. Its v0.N.P is Kubernetes v1.N.P.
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

// cleanupStack works like defer, for resources that outlive the function that made them.
type cleanupStack []func() error

func (s *cleanupStack) add(step func() error) { *s = append(*s, step) }

// run runs the steps in reverse order, and carries on after an error.
func (s *cleanupStack) run() error {
	var err error
	for _, step := range slices.Backward(*s) {
		err = errors.Join(err, step())
	}
	return err
}
