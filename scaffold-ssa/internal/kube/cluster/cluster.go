// Package cluster owns the CRDs and the requests on a running, throwaway API server,
// and the reading of its answers. It must not know Go source, how the server was
// started, or what the requests are to show.
package cluster

import (
	"context"
	"fmt"
	"net/http"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
	crdclient "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
)

// Namespace holds every namespaced object.
const Namespace = "default"

// NoServer is the reason of the checks that are skipped without a cluster.
const NoServer = "--backend none runs no API server"

// Cluster is an API server, and the CRDs that have been put on it. Goroutines may
// share it, as long as one at a time installs a given CRD.
type Cluster struct {
	config *rest.Config
	http   *http.Client
	crds   *crdclient.ApiextensionsV1Client

	mutex     sync.Mutex
	revisions map[string]*revision
	// names holds a lock for each "CRD/object" that has been reserved.
	names   map[string]*sync.Mutex
	failure error
	// groups counts those that UnusedGroup has handed out.
	groups atomic.Int64
}

// Connect prepares the clients for a server.
func Connect(server *rest.Config) (*Cluster, error) {
	server = rest.CopyConfig(server)
	server.WarningHandlerWithContext = rest.NoWarnings{}
	server.DisableCompression = true // the server is on this machine
	// All Kinds run side by side. A bound on the requests in flight keeps that from
	// costing memory, where one on their rate would only cost time.
	server.QPS = -1
	slots := semaphore.NewWeighted(int64(2 * runtime.GOMAXPROCS(0)))
	server.Wrap(func(next http.RoundTripper) http.RoundTripper { return boundedTransport{next, slots} })

	httpClient, err := rest.HTTPClientFor(server)
	if err != nil {
		return nil, err
	}
	crds, err := crdclient.NewForConfigAndClient(server, httpClient)
	if err != nil {
		return nil, err
	}
	return &Cluster{
		config:    server,
		http:      httpClient,
		crds:      crds,
		revisions: map[string]*revision{},
		names:     map[string]*sync.Mutex{},
	}, nil
}

// Close drops the connections, which a server would otherwise wait for.
func (c *Cluster) Close() { utilnet.CloseIdleConnectionsFor(c.http.Transport) }

// UnusedGroup is an API group that no CRD has, so that several revisions of one can be served side by side.
func (c *Cluster) UnusedGroup() string {
	return fmt.Sprintf("copy-%d.scaffold-ssa.example.com", c.groups.Add(1))
}

type boundedTransport struct {
	next  http.RoundTripper
	slots *semaphore.Weighted
}

func (t boundedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := t.slots.Acquire(request.Context(), 1); err != nil {
		return nil, err
	}
	defer t.slots.Release(1)
	return t.next.RoundTrip(request)
}

// WrappedRoundTripper lets Close reach the connections.
func (t boundedTransport) WrappedRoundTripper() http.RoundTripper { return t.next }

// poll is for states of a server's caches, which no watch reports.
func poll(ctx context.Context, done wait.ConditionWithContextFunc) error {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	defer cancel()
	backoff := wait.Backoff{Duration: 3 * time.Millisecond, Factor: 1.3, Steps: 1 << 20, Cap: 200 * time.Millisecond}
	const tryAtOnce, waitAfterTry = true, true
	return backoff.DelayFunc().Until(ctx, tryAtOnce, waitAfterTry, done)
}

// SleepUntil waits for a time, or for ctx to end.
func SleepUntil(ctx context.Context, when time.Time) {
	select {
	case <-ctx.Done():
	case <-time.After(time.Until(when)):
	}
}
