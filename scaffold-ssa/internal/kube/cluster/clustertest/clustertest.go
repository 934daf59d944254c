// Package clustertest gives tests a cluster on the embedded API server.
package clustertest

import (
	"net/http"
	"sync"
	"syscall"
	"testing"

	"github.com/go-logr/logr"
	"k8s.io/client-go/transport"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/scaffold-ssa/scaffold-ssa/apiserver"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
)

// Silence the server's logs, which would bury a test's own messages.
func init() {
	klog.SetLogger(logr.Discard())
	ctrllog.SetLogger(logr.Discard())
}

// Start starts a server that ends with the test.
func Start(t testing.TB) *cluster.Cluster {
	t.Helper()
	c, _ := StartUntil(t)
	return c
}

// StartUntil is [Start] for a test that may end the server sooner.
func StartUntil(t testing.TB) (c *cluster.Cluster, stop func()) {
	t.Helper()
	return start(t, nil)
}

// Unreachable is the status that makes [StartFailing] refuse the connection.
const Unreachable = 0

// StartFailing is like [Start], but the requests that fails selects get this HTTP status and never reach the server.
func StartFailing(t testing.TB, status int, fails func(*http.Request) bool) *cluster.Cluster {
	t.Helper()
	c, _ := start(t, func(next http.RoundTripper) http.RoundTripper { return failing{next, status, fails} })
	return c
}

type failing struct {
	next   http.RoundTripper
	status int
	fails  func(*http.Request) bool
}

func (f failing) RoundTrip(request *http.Request) (*http.Response, error) {
	switch {
	case !f.fails(request):
		return f.next.RoundTrip(request)
	case f.status == Unreachable:
		return nil, syscall.ECONNREFUSED
	}
	return &http.Response{StatusCode: f.status, Body: http.NoBody, Request: request}, nil
}

// WrappedRoundTripper lets the cluster close its connections.
func (f failing) WrappedRoundTripper() http.RoundTripper { return f.next }

func start(t testing.TB, wrap transport.WrapperFunc) (c *cluster.Cluster, stop func()) {
	t.Helper()
	server, err := apiserver.Start(t.Context(), apiserver.Embedded)
	fixture.Must(t, err)
	stop = sync.OnceFunc(func() {
		if c != nil {
			c.Close()
		}
		fixture.Must(t, server.Stop())
	})
	t.Cleanup(stop)
	server.Config.Wrap(wrap)
	c, err = cluster.Connect(server.Config)
	fixture.Must(t, err)
	return c, stop
}
