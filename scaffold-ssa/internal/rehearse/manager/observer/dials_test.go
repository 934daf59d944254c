package observer

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"syscall"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
)

func dialsOf(t *testing.T, command wire.Command, do func()) []wire.Dial {
	start(t)
	return reconcileWith(t, command, nil, func(context.Context) (reconcile.Result, error) {
		do()
		return reconcile.Result{}, nil
	}).Dials
}

func TestAnAddressOfTheClusterIsRefusedAndNoted(t *testing.T) {
	mapped := [16]byte{10: 0xff, 11: 0xff, 12: 239, 13: 96, 15: 1}
	for address, isOfCluster := range map[syscall.Sockaddr]bool{
		&syscall.SockaddrInet4{Addr: [4]byte{239, 128, 0, 1}}: true,
		&syscall.SockaddrInet6{Addr: mapped}:                  true,
		&syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}:   false,
	} {
		var err error
		const noSocket = -1 // so that nothing is sent, whatever Connect does
		dials := dialsOf(t, wire.Command{}, func() { err = Connect(noSocket, address) })
		isNoted := len(dials) == 1 && dials[0].Key == key && dials[0].At.Line > 0
		if isNoted != isOfCluster || errors.Is(err, syscall.ENETUNREACH) != isOfCluster {
			t.Errorf("%v gives %v, and %+v", address, err, dials)
		}
	}
}

func TestAnEmptyHostIsNotThisMachine(t *testing.T) {
	if err := Connect(-1, &syscall.SockaddrInet4{Port: 6379}); !errors.Is(err, syscall.ECONNREFUSED) {
		t.Errorf("got %v", err)
	}
}

func TestOnlyOtherNamesGetToTheNameServer(t *testing.T) {
	server, err := net.ListenPacket("udp", "127.0.0.1:0")
	fixture.Must(t, err)
	t.Cleanup(func() { _ = server.Close() })
	asked := make(chan string, 10)
	go func() {
		for query := make([]byte, 512); ; {
			size, from, err := server.ReadFrom(query)
			if err != nil {
				return
			}
			asked <- nameIn(query[:size])
			query[2], query[3] = 0x81, 0x83 // no such name
			_, _ = server.WriteTo(query[:size], from)
		}
	}()
	resolver := &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return dialNameServer(ctx, "udp", server.LocalAddr().String())
	}}
	for name, isOfCluster := range map[string]bool{
		"db-0.db.shop.svc.cluster.local.": true, "db-0.db.shop.": true, "other.shop.svc.": true,
		"db.example.invalid.": false,
	} {
		dials := dialsOf(t, wire.Command{Services: []string{"db.shop"}}, func() {
			_, err = resolver.LookupIP(t.Context(), "ip4", name)
		})
		failure, _ := errors.AsType[*net.DNSError](err)
		isUnknown := failure != nil && failure.IsNotFound
		if !isUnknown || (len(dials) > 0) != isOfCluster || (len(asked) == 0) != isOfCluster {
			t.Errorf("%s gives %v and %+v, and the server has had %d queries", name, err, dials, len(asked))
		}
		for len(asked) > 0 {
			<-asked
		}
	}
}

func TestALogIsMadeUpUnlessItIsForbidden(t *testing.T) {
	for code, want := range map[int]int{500: http.StatusOK, 403: http.StatusForbidden} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(code)
		}))
		t.Cleanup(server.Close)
		var got int
		var text string
		dials := dialsOf(t, wire.Command{PodLog: "{}"}, func() {
			got, text = send(server, http.MethodGet, "/api/v1/namespaces/a/pods/b/log")
		})
		isMadeUp := want == http.StatusOK
		if got != want || (text == "{}") != isMadeUp || (len(dials) == 1) != isMadeUp {
			t.Errorf("%d becomes %d with %q, and %+v", code, got, text, dials)
		}
	}
}
