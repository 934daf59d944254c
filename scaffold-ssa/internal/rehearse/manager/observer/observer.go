// Package observer is compiled into the manager that is rehearsed, so that the tool decides when each reconcile runs.
// A run then waits for events and never for a quiet time, and is the same on a busy machine.
//
// It hooks in at three places:
//
//   - [Wrap] wraps the manager. That turns leader election off, moves the ports, and puts a gate between each
//     controller's queue and its reconciler. The gate notes a key as due, and runs it when the tool says so (gate.go).
//   - The kubeconfig names an auth provider, which wraps the transport of every client. That gives each request
//     an audit ID and notes its stack, and can keep watch events from the cache (traffic.go) or have a write
//     fail (writes.go).
//   - Package net gets another resolver and another connect, which notice a call to a Pod (dials.go).
//
// The manager counts as idle when the events of all known writes have come (watch.go), a round trip to the server has
// brought no other, and a dump of all goroutines shows none with work to do (stack.go). Package wire has the commands.
//
// It builds with the user's toolchain and libraries. It must not use syntax after Go 1.18, the
// standard library after Go 1.21, or any part of controller-runtime that has changed since v0.14.
// Of the libraries, it may import only what pkg/manager does: a project may have vendored no more.
package observer

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"reflect"
	"runtime/metrics"
	"syscall"
	"time"

	"k8s.io/client-go/rest"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
)

// These are global, since the hooks are reached from all over the user's program.
var (
	settings wire.Settings
	managers = managerList{controllers: map[string]reflect.Value{}}
	queue    = gate{items: map[wire.Key]*item{}, abandoned: map[string]bool{}}
	traffic  requestLog
	watches  = watchList{open: map[*watch]bool{}}
)

// ballast makes the garbage collector run less often on a small heap. It is never touched, and so takes no memory.
var ballast []byte //nolint:unused // it only has to stay reachable

// Start registers the auth provider, and serves the tool's commands. An init function of package main calls it.
func Start() {
	err := rest.RegisterAuthProviderPlugin(wire.AuthProvider, newProvider)
	if err != nil {
		stop(err.Error())
	}
	text, isObserved := os.LookupEnv(wire.SettingsVariable)
	if !isObserved {
		return // the manager has started a copy of itself
	}
	if err := json.Unmarshal([]byte(text), &settings); err != nil {
		stop(err.Error())
	}
	_ = os.Unsetenv(wire.SettingsVariable)
	syscall.CloseOnExec(wire.CommandsFD)
	syscall.CloseOnExec(wire.RepliesFD)
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: dialNameServer}
	ballast = make([]byte, 32<<20)
	go serve()
	go limitMemory()
}

func stop(reason string) {
	fmt.Fprintln(os.Stderr, "stopped by scaffold-ssa:", reason)
	os.Exit(1)
}

func serve() {
	commands := json.NewDecoder(os.NewFile(wire.CommandsFD, "commands"))
	replies := json.NewEncoder(os.NewFile(wire.RepliesFD, "replies"))
	for {
		var command wire.Command
		if commands.Decode(&command) != nil || replies.Encode(execute(command)) != nil {
			stop("the rehearsal has ended")
		}
	}
}

func execute(command wire.Command) wire.Reply {
	var reply wire.Reply
	switch command.Action {
	case wire.Describe:
		reply = managers.describe()
	case wire.Drain:
		traffic.drain(command.Events, command.Pings)
	case wire.PauseCache, wire.FreezeCache:
		traffic.pauseEvents(command.Action == wire.FreezeCache)
	case wire.Reconcile:
		reply = queue.run(command)
	case wire.Resume:
		reply = queue.leaveAfter(queue.underWay().resume(command.Fails))
	}
	reply.Due = queue.due()
	reply.Uncontrolled = queue.whyUncontrolled()
	reply.Calls, reply.Misses, reply.Dials = traffic.take()
	return reply
}

func limitMemory() {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}}
	for range time.Tick(50 * time.Millisecond) {
		metrics.Read(samples)
		if samples[0].Value.Uint64() > settings.MemoryLimit {
			stop(fmt.Sprintf("the manager uses more than %d MiB", settings.MemoryLimit>>20))
		}
	}
}
