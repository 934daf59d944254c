// Command kube-controllers gives a rehearsal what envtest lacks: the workload controllers and the garbage collector of
// kube-controller-manager, and stand-ins for the scheduler, the kubelet and a volume provisioner.
//
// The controllers are upstream's, and write through the API server. But nothing in them runs by itself: their work
// queues are ours (queue.go), and so are their informers (informer.go), which are filled from one watch of etcd
// (storage.go). So a turn (turn.go) knows exactly when they are done, and its result depends on no clock.
//
// The tool builds this folder as a module of its own. Kubernetes' package features replaces client-go's feature gates
// for a whole process, and the module is large.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"os"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/controlplane/protocol"
)

func main() {
	log.SetFlags(0)
	klog.SetLogger(logr.Discard()) // the controllers log each conflict and each refusal, and go on
	if err := serve(context.Background(), json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)); err != nil {
		log.Fatal(err)
	}
}

func serve(ctx context.Context, commands *json.Decoder, replies *json.Encoder) error {
	var settings protocol.Settings
	if err := commands.Decode(&settings); err != nil {
		return err
	}
	plane, err := start(ctx, settings)
	for err == nil {
		var turn protocol.Turn
		var reply protocol.Reply
		if err = commands.Decode(&turn); err == nil {
			reply, err = plane.take(ctx, turn)
		}
		if err == nil {
			err = replies.Encode(reply)
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
