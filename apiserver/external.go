package apiserver

import (
	"bytes"
	"context"
	"fmt"

	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
)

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
