package apiserver

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
)

// externalServer describes a server in another process, which has to be asked for its version.
func externalServer(ctx context.Context, backend Backend, config *rest.Config, stop func() error) (*Server, error) {
	config.QPS = unthrottled
	client, err := discovery.NewDiscoveryClientForConfig(config)
	if err != nil {
		return nil, err
	}
	info, err := serverVersion(ctx, client)
	if err != nil {
		return nil, fmt.Errorf("reading the server's version: %w", err)
	}
	return newServer(backend, config, info.GitVersion, stop), nil
}

func serverVersion(ctx context.Context, client *discovery.DiscoveryClient) (version.Info, error) {
	var info version.Info
	body, err := client.RESTClient().Get().AbsPath("/version").DoRaw(ctx)
	if err != nil {
		return info, err
	}
	err = json.Unmarshal(body, &info)
	return info, err
}

// cancellationOr blames a failure on ctx if that has ended. A process that is
// interrupted fails with an error of its own, which would hide the cause.
func cancellationOr(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

// lastLines keeps the end of another process's log, where the cause of a failure is.
func lastLines(log []byte) []byte {
	const keep = 15
	lines := bytes.Split(bytes.TrimSpace(log), []byte("\n"))
	first := max(0, len(lines)-keep)
	return bytes.Join(lines[first:], []byte("\n"))
}
