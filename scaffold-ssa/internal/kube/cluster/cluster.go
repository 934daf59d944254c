// Package cluster installs CRDs on a running, throwaway API server, sends requests for their objects, and interprets
// the server's errors. It must not know Go source, how the server was started, or what the requests are meant to prove.
//
// An error is either a refusal, the server's verdict on what it was sent ([IsRefusal]), or a failure of the server
// itself, which makes the whole run invalid ([Cluster.Failure]).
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

// NoServer is the reason given for checks that are skipped because there is no server.
const NoServer = "--backend none runs no API server"

// Cluster is an API server and the CRDs installed on it. It is safe for concurrent use, as long as only one goroutine
// at a time installs a given CRD.
type Cluster struct {
	config *rest.Config
	http   *http.Client
	crds   *crdclient.ApiextensionsV1Client

	failure atomic.Pointer[error]
	// revisions holds the current *revision of each installed CRD, by name.
	revisions sync.Map
	// names holds a *sync.Mutex for each "CRD/object" that has been reserved.
	names sync.Map
	// groups counts the calls of UnusedGroup.
	groups atomic.Int64
}

// Connect prepares the clients for a server.
func Connect(server *rest.Config) (*Cluster, error) {
	server = rest.CopyConfig(server)
	server.WarningHandlerWithContext = rest.NoWarnings{}
	server.DisableCompression = true // the server is on this machine
	// All Kinds are checked in parallel. Limiting the requests in flight bounds the memory that this takes. client-go's
	// rate limit would only make it slower.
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
	return &Cluster{config: server, http: httpClient, crds: crds}, nil
}

// Close closes the idle connections. A server that is shutting down would otherwise wait for them.
func (c *Cluster) Close() { utilnet.CloseIdleConnectionsFor(c.http.Transport) }

// UnusedGroup returns a new API group, so that several revisions of a CRD can be served side by side.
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

// poll retries until done returns true. It waits for the server's internal caches, which no watch reports on.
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
