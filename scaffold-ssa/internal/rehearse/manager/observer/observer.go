// Package observer is compiled into the manager that is rehearsed. It turns leader election
// off and moves the ports, tells the tool which line has sent each request, and lets it decide
// when a queued reconcile runs. So a run waits on events alone, and is the same each time.
//
// It builds with the user's toolchain and libraries. It must not use syntax after Go 1.18, the
// standard library after Go 1.21, or any part of controller-runtime that has changed since v0.14.
// Of the libraries, it may import only what pkg/manager does: a project may have vendored no more.
package observer

import (
	"encoding/json"
	"fmt"
	"os"
	"runtime/metrics"
	"syscall"
	"time"

	"k8s.io/client-go/rest"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
)

// A process has one of each.
var (
	settings wire.Settings
	managers managerList
	queue    gate
	traffic  requestLog
)

// Start is for an init function of the main package.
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
		if err := commands.Decode(&command); err != nil {
			stop("the rehearsal has ended")
		}
		if err := replies.Encode(obey(command)); err != nil {
			stop("the rehearsal has ended")
		}
	}
}

func obey(command wire.Command) wire.Reply {
	var reply wire.Reply
	switch command.Action {
	case wire.Describe:
		reply = managers.describe()
	case wire.Drain:
		traffic.drain(command.Pings)
	case wire.Hold, wire.HoldFirmly:
		traffic.hold(command.Action == wire.HoldFirmly)
	case wire.Reconcile:
		reply.End = queue.run(command)
	}
	reply.Due = queue.due()
	reply.Unheld = queue.failure()
	reply.Calls = traffic.takeCalls()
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
