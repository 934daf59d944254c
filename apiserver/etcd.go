package apiserver

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"

	"go.etcd.io/etcd/server/v3/embed"
	"go.etcd.io/etcd/server/v3/etcdserver/api/v3rpc"
	"go.uber.org/zap"
	"google.golang.org/grpc/test/bufconn"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apiserver/pkg/server/egressselector"
	"k8s.io/apiserver/pkg/storage/storagebackend"
)

// startEtcd runs a one-member etcd with its data in dir. It is reached through
// memory alone: a port would be open to other users of the machine, and a Unix
// socket's path has a length limit that a temporary folder can pass.
func startEtcd(ctx context.Context, dir string) (transport storagebackend.TransportConfig, stop func(), err error) {
	config := embed.NewConfig()
	config.Dir = dir
	config.ListenClientUrls = nil
	config.ListenPeerUrls = nil
	config.UnsafeNoFsync = true // the data does not outlive the server
	// A lone member wins its first election; short ticks make that come at once.
	config.TickMs = 10
	config.ElectionMs = 100
	config.ZapLoggerBuilder = embed.NewZapLoggerBuilder(zap.NewNop())

	etcd, err := embed.StartEtcd(config)
	if err != nil {
		return transport, nil, fmt.Errorf("start etcd in %s: %w", dir, err)
	}
	select {
	case <-etcd.Server.ReadyNotify():
	case <-ctx.Done():
		etcd.Close()
		return transport, nil, ctx.Err()
	}

	const bufferBytes = 256 * 1024
	pipe := bufconn.Listen(bufferBytes)
	server := v3rpc.Server(etcd.Server, nil, nil)
	go func() { _ = server.Serve(pipe) }() // until stop
	stop = func() {
		server.Stop()
		etcd.Close()
	}
	return transportThrough(pipe), stop, nil
}

// transportThrough makes the API server dial pipe, whatever address it asks for.
func transportThrough(pipe *bufconn.Listener) storagebackend.TransportConfig {
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) { return pipe.DialContext(ctx) }
	return storagebackend.TransportConfig{
		// Nothing looks the name up, but the server library shares clients by it.
		ServerList:   []string{"http://" + rand.Text() + ".invalid"},
		EgressLookup: func(egressselector.NetworkContext) (utilnet.DialFunc, error) { return dial, nil },
	}
}
