// Package apiserver starts throwaway Kubernetes API servers that serve CustomResourceDefinitions: in this process, from
// envtest's binaries, or on kind.
//
// Every backend starts a new server, and none reads or writes the user's kubeconfig. If a backend cannot start, there
// is no fallback to another. The package only starts and stops servers: it must not know operator projects, or what is
// installed on a server.
package apiserver

import (
	"bytes"
	"context"
	"fmt"
	"sync"

	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
)

// Backend names a way to run an API server.
type Backend string

// The backends that [Start] knows.
const (
	// Embedded is etcd and the apiextensions-apiserver in this process. It
	// serves CRDs and their objects, and no core types, admission or webhooks.
	Embedded Backend = "embedded"
	// Envtest is etcd and kube-apiserver from the folder in KUBEBUILDER_ASSETS.
	Envtest Backend = "envtest"
	// Kind is a one-node kind cluster, with the image in KIND_NODE_IMAGE if set.
	Kind Backend = "kind"
)

// unthrottled is the QPS value that turns off a client's rate limit. These servers are not shared, so throttling would
// only cost time.
const unthrottled = -1

// Server is a running API server.
type Server struct {
	// Config connects to the server as its administrator.
	Config *rest.Config
	// Backend is what runs the server.
	Backend Backend
	// Version is the server's Kubernetes version, such as "v1.34.3".
	Version string
	// Dir is a private folder that is removed when the server stops, even if this process gets SIGKILL. It is set only
	// for [Envtest].
	Dir string
	// AuditLog is the path of the audit log, in Dir. It is set only if [EnvtestOptions.AuditPolicy] is.
	AuditLog string
	// Etcd is the URL of the server's storage. It is set only for [Envtest].
	Etcd string

	stop func() error
}

// newServer wraps stop so that it runs once, however often Stop is called.
func newServer(backend Backend, config *rest.Config, version string, stop func() error) *Server {
	return &Server{Config: config, Backend: backend, Version: version, stop: sync.OnceValue(stop)}
}

// Stop ends the server and removes all that it stored. It is safe to call more than once.
func (s *Server) Stop() error { return s.stop() }

// Start starts a server and returns once it accepts requests. The context applies only to the start: the server runs
// until [Server.Stop]. A start that fails or is cancelled leaves nothing behind.
func Start(ctx context.Context, backend Backend) (*Server, error) {
	switch backend {
	case Embedded:
		return startEmbedded(ctx)
	case Envtest:
		return StartEnvtest(ctx, EnvtestOptions{})
	case Kind:
		cluster, err := StartKind(ctx)
		if err != nil {
			return nil, err
		}
		return cluster.Server, nil
	}
	return nil, fmt.Errorf("unknown backend %q: use %s, %s or %s", backend, Embedded, Envtest, Kind)
}

// externalServer returns a Server for an API server in another process. It asks that server for its version.
func externalServer(ctx context.Context, backend Backend, config *rest.Config, stop func() error) (*Server, error) {
	config.QPS = unthrottled
	client, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	info, err := client.ServerVersionWithContext(ctx)
	if err != nil {
		return nil, fmt.Errorf("reading the server's version: %w", err)
	}
	return newServer(backend, config, info.GitVersion, stop), nil
}

// cancellationOr returns ctx's error if ctx is done, and otherwise err. An interrupted process fails with an error of
// its own, which would hide the real cause.
func cancellationOr(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

// lastLines returns the end of another process's log, where the cause of a failure usually is.
func lastLines(log []byte) []byte {
	const keep = 15
	lines := bytes.Split(bytes.TrimSpace(log), []byte("\n"))
	first := max(0, len(lines)-keep)
	return bytes.Join(lines[first:], []byte("\n"))
}
