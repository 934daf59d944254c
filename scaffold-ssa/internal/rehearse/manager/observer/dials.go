package observer

import (
	"context"
	"encoding/binary"
	"io"
	"net"
	"net/http"
	"runtime/pprof"
	"strings"
	"syscall"
	"unsafe"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
)

// This file notices a reconcile that tries to reach a Pod: by an address, by a name in the cluster's DNS, or through
// the API server. No Pod runs, so each such call fails at once, and none leaves the machine.

// noteDial passes over the goroutines of earlier reconciles, whose clients may go on trying at any time.
func noteDial(host string) {
	if r := queue.underWay(); r != nil && r.family.Load() == family() {
		r.noteDial(host)
	}
}

// startFamily gives the calling goroutine a mark that all of its descendants inherit: a new set of profiler labels.
func startFamily() uintptr {
	pprof.SetGoroutineLabels(pprof.WithLabels(context.Background(), pprof.Labels("observed", "reconcile")))
	return family()
}

func family() uintptr { return uintptr(profilerLabels()) }

// The runtime promises to keep this function for those who link to it.
//
//go:linkname profilerLabels runtime/pprof.runtime_getProfLabel
func profilerLabels() unsafe.Pointer

// Connect stands in for the system call in package net. The addresses of Pods, Services and Nodes are in 239.0.0.0/8.
func Connect(socket int, to syscall.Sockaddr) error {
	var address net.IP
	switch to := to.(type) {
	case *syscall.SockaddrInet4:
		address = to.Addr[:]
	case *syscall.SockaddrInet6:
		address = to.Addr[:]
	}
	switch short := address.To4(); {
	case short != nil && short[0] == 239:
		noteDial("")
		return syscall.ENETUNREACH
	case address.IsUnspecified():
		// That comes of a Pod that has no address yet, and would reach the user's own database on the same port.
		return syscall.ECONNREFUSED
	}
	return syscall.Connect(socket, to)
}

// reachesPod is true for a request that the API server would pass on to a kubelet or a Pod.
func reachesPod(target wire.Target) bool {
	return target.Group == "" && strings.Contains(" attach exec log portforward proxy ", " "+target.Subresource+" ")
}

// callPod leaves it to the server to refuse the request, or to fail to pass it on. Only a log is made up.
func (r *reconciling) callPod(
	request *http.Request, target wire.Target, send func(*http.Request) (*http.Response, error),
) (*http.Response, error) {
	response, err := send(request)
	if err == nil && (response.StatusCode == http.StatusForbidden || response.StatusCode == http.StatusNotFound) {
		return response, nil
	}
	r.noteDial("")
	if err == nil && target.Subresource == "log" && response.StatusCode >= http.StatusInternalServerError {
		_ = response.Body.Close() // it only says that there is no kubelet
		return answer(request, http.StatusOK, "text/plain", r.command.PodLog), nil
	}
	return response, err
}

// dialNameServer is for a [net.Resolver], which talks over a pipe as over TCP: a message follows its length.
func dialNameServer(ctx context.Context, network, address string) (net.Conn, error) {
	theirs, ours := net.Pipe()
	go func() {
		defer func() { _ = ours.Close() }() // which the resolver takes for a failure, if it has no answer
		if query, err := readMessage(ours); err == nil {
			if reply, err := resolve(ctx, network, address, query); err == nil {
				_, _ = ours.Write(withLength(reply))
			}
		}
	}()
	return theirs, nil
}

// resolve passes a query on to the name server, unless it is for a name of the cluster. If this machine is itself in a
// cluster, that would have an address.
func resolve(ctx context.Context, network, address string, query []byte) ([]byte, error) {
	if name := nameIn(query); isOfCluster(name) {
		noteDial(name)
		const isResponse, hasRecursionAndNoSuchName = 0x80, 0x83
		query[2], query[3] = query[2]|isResponse, hasRecursionAndNoSuchName
		return query, nil
	}
	server, err := (&net.Dialer{}).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	defer func() { _ = server.Close() }()
	deadline, _ := ctx.Deadline() // the resolver sets one
	_ = server.SetDeadline(deadline)
	if network == "tcp" {
		_, _ = server.Write(withLength(query)) // the read then fails too
		return readMessage(server)
	}
	_, _ = server.Write(query)
	reply := make([]byte, 1<<16)
	size, err := server.Read(reply)
	return reply[:size], err
}

func withLength(message []byte) []byte {
	return append(binary.BigEndian.AppendUint16(nil, uint16(len(message))), message...)
}

func readMessage(from io.Reader) ([]byte, error) {
	var size uint16
	if err := binary.Read(from, binary.BigEndian, &size); err != nil {
		return nil, err
	}
	message := make([]byte, size)
	_, err := io.ReadFull(from, message)
	return message, err
}

// nameIn returns the name that a query asks for, with a dot at each end.
func nameIn(query []byte) string {
	const header = 12
	name := "."
	for i := header; i < len(query) && query[i] > 0 && i+1+int(query[i]) <= len(query); i += 1 + int(query[i]) {
		name += string(query[i+1:i+1+int(query[i])]) + "."
	}
	return strings.ToLower(name)
}

// isOfCluster knows the short form of a name, service.namespace, only for a Service that exists.
func isOfCluster(name string) bool {
	if r := queue.underWay(); r != nil {
		for _, service := range r.command.Services {
			if strings.Contains(name, "."+service+".") {
				return true
			}
		}
	}
	return strings.Contains(name, ".svc.") || strings.Contains(name, ".cluster.local.")
}
