// Package clustertest gives tests a cluster on the embedded API server.
package clustertest

import (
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
	server, err := apiserver.Start(t.Context(), apiserver.Embedded)
	fixture.Must(t, err)
	t.Cleanup(func() { fixture.Must(t, server.Stop()) })
	c, err := cluster.Connect(server.Config)
	fixture.Must(t, err)
	t.Cleanup(c.Close)
	return c
}
