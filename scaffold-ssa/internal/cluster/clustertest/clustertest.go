// Package clustertest gives tests a cluster on the embedded API server.
package clustertest

import (
	"sync"
	"testing"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/scaffold-ssa/scaffold-ssa/apiserver"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/fixture"
)

// The server libraries would bury a test's own messages.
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
	server, err := apiserver.Start(t.Context(), apiserver.Embedded)
	fixture.Must(t, err)
	// Once it has run, this holds on to nothing.
	stop = sync.OnceFunc(func() {
		if c != nil {
			c.Close()
		}
		fixture.Must(t, server.Stop())
	})
	t.Cleanup(stop)
	c, err = cluster.Connect(server.Config)
	fixture.Must(t, err)
	return c, stop
}
