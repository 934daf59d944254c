package observer

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
)

// send returns 0 for a request that has no answer.
func send(server *httptest.Server, method, path string) (code int, text string) {
	request, _ := http.NewRequest(method, server.URL+path, nil)
	response, err := provider{}.WrapTransport(server.Client().Transport).RoundTrip(request)
	if err != nil {
		return 0, err.Error()
	}
	defer func() { _ = response.Body.Close() }()
	body, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(body)
}

func TestTheToolHasTheWordAroundEachWrite(t *testing.T) {
	start(t)
	var served atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { served.Add(1) }))
	t.Cleanup(server.Close)
	var story []string
	inPause := func(pause wire.Pause) (fails bool) {
		story = append(story, fmt.Sprint(pause.Reason, " ", pause.Name, pause.Subresource, " after ", served.Load()))
		return pause.Name == "b"
	}
	const objects = "/apis/apps/v1/namespaces/n/deployments/"
	var code int
	var text string
	reconcileWith(t, wire.Command{PausesAtWrites: true}, inPause, func(context.Context) (reconcile.Result, error) {
		send(server, http.MethodGet, objects+"a")
		send(server, http.MethodPost, "/api/v1/namespaces/n/events")
		send(server, http.MethodPut, objects+"a?dryRun=All")
		send(server, http.MethodPut, objects+"a/status")
		code, text = send(server, http.MethodPatch, objects+"b")
		return reconcile.Result{}, nil
	})
	want := []string{"will write astatus after 3", "has written  after 4", "will write b after 4"}
	if !slices.Equal(story, want) || served.Load() != 4 {
		t.Errorf("got %q, and %d requests", story, served.Load())
	}
	if code != http.StatusConflict || !strings.Contains(text, `"reason":"Conflict"`) {
		t.Errorf("the write that fails gets %d: %s", code, text)
	}
}
