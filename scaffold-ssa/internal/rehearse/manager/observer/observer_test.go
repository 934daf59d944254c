package observer

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
)

// start resets the process-wide state, and takes this folder for the project.
func start(t *testing.T) {
	dir, err := os.Getwd()
	fixture.Must(t, err)
	settings, traffic = wire.Settings{Roots: map[string]string{dir + "/": "."}}, requestLog{}
	queue = gate{items: map[wire.Key]*item{}, abandoned: map[string]bool{}}
}

var key = wire.Key{Controller: "c", Name: "a"}

// reconcileOnce queues a key as a controller would, and then has the tool ask for it.
func reconcileOnce(t *testing.T, do func(context.Context) (reconcile.Result, error)) wire.Reply {
	return reconcileWith(t, wire.Command{}, nil, do)
}

// reconcileWith returns the last reply, with the calls and dials of all. atWrite answers the pauses at writes.
func reconcileWith(
	t *testing.T, command wire.Command, atWrite func(wire.Pause) (fails bool),
	do func(context.Context) (reconcile.Result, error),
) wire.Reply {
	runs := 0
	inner := reconcile.Func(func(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
		runs++
		return do(ctx)
	})
	gated := queue.inFrontOf("c", inner)
	result, err := gated.Reconcile(t.Context(), reconcile.Request{NamespacedName: types.NamespacedName{Name: "a"}})
	if due := queue.due(); runs > 0 || !result.IsZero() || err != nil || !slices.Equal(due, []wire.Key{key}) {
		t.Fatalf("the gate has let %d reconciles through, and %v are due", runs, due)
	}
	command.Action, command.Key = wire.Reconcile, key
	command.Patience, command.Deadline, command.MaxCreated = 200*time.Millisecond, time.Minute, 3
	reply := execute(command)
	for reply.Pause != nil {
		fails := reply.Pause.Reason != wire.IsBlocked && atWrite(*reply.Pause)
		next := execute(wire.Command{Action: wire.Resume, Fails: fails})
		next.Calls, next.Dials = append(reply.Calls, next.Calls...), append(reply.Dials, next.Dials...)
		reply = next
	}
	return reply
}

func TestHowAReconcileEnds(t *testing.T) {
	returning := func(result reconcile.Result, err error) func(context.Context) (reconcile.Result, error) {
		return func(context.Context) (reconcile.Result, error) { return result, err }
	}
	failure := errors.New("no")
	for _, c := range []struct {
		do         func(context.Context) (reconcile.Result, error)
		want       wire.Ending
		isTerminal bool
	}{
		{returning(reconcile.Result{}, nil), wire.Done, false},
		{returning(reconcile.Result{RequeueAfter: time.Hour}, nil), wire.Requeue, false},
		{returning(reconcile.Result{}, failure), wire.Error, false},
		{returning(reconcile.Result{}, errors.Join(failure, reconcile.TerminalError(failure))), wire.Error, true},
		{func(context.Context) (reconcile.Result, error) { panic("on purpose") }, wire.Panic, false},
		{func(ctx context.Context) (reconcile.Result, error) {
			<-ctx.Done()
			return reconcile.Result{}, nil
		}, wire.Waits, false},
	} {
		start(t)
		reply := reconcileOnce(t, c.do)
		if reply.End.Ending != c.want || reply.End.IsTerminal != c.isTerminal || len(reply.Due) > 0 {
			t.Errorf("want %s, got %+v", c.want, reply)
		}
		if c.want == wire.Waits && reply.End.At.File != "observer_test.go" {
			t.Errorf("it waits at %v", reply.End.At)
		}
	}
}

func TestKubernetesGetsNoTurnWhileAnInformerStarts(t *testing.T) {
	mapper := meta.NewDefaultRESTMapper(nil)
	mapper.Add(corev1.SchemeGroupVersion.WithKind("Secret"), meta.RESTScopeNamespace)
	server := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(server.Close)
	informers, err := cache.New(&rest.Config{Host: server.URL}, cache.Options{Mapper: mapper})
	fixture.Must(t, err)
	go func() { _ = informers.Start(t.Context()) }()
	informers.WaitForCacheSync(t.Context())
	for name, c := range map[string]struct {
		wait   func(context.Context)
		yields bool
	}{
		"a read": {func(ctx context.Context) { _ = informers.List(ctx, &corev1.SecretList{}) }, false},
		"a poll": {func(ctx context.Context) { <-ctx.Done() }, true},
	} {
		start(t)
		inner := reconcile.Func(func(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
			c.wait(ctx)
			return reconcile.Result{}, nil
		})
		request := reconcile.Request{NamespacedName: types.NamespacedName{Name: key.Name}}
		_, _ = queue.inFrontOf(key.Controller, inner).Reconcile(t.Context(), request)
		reply := execute(wire.Command{Action: wire.Reconcile, Key: key, Patience: period, Deadline: time.Minute})
		if (reply.Pause != nil) != c.yields {
			t.Errorf("%s gives %+v", name, reply)
		}
		if reply.Pause != nil {
			reply = execute(wire.Command{Action: wire.Resume})
		}
		if reply.End.Ending != wire.Waits {
			t.Errorf("%s ends with %+v", name, reply.End)
		}
	}
}

// bodyOf sends a request through the observer, to a server that answers with the request's audit ID.
func bodyOf(t *testing.T, method, query string, code int) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(code)
		_, _ = io.WriteString(w, r.Header.Get("Audit-ID"))
	}))
	t.Cleanup(server.Close)
	request, _ := http.NewRequest(method, server.URL+"/x?"+query, nil)
	response, err := provider{}.WrapTransport(server.Client().Transport).RoundTrip(request)
	if err != nil {
		return err.Error()
	}
	defer func() { _ = response.Body.Close() }()
	text, _ := io.ReadAll(response.Body)
	return string(text)
}

func TestWritesAndRefusalsAreTraced(t *testing.T) {
	start(t)
	var want []string
	reply := reconcileOnce(t, func(context.Context) (reconcile.Result, error) {
		bodyOf(t, http.MethodGet, "", http.StatusOK)
		want = []string{
			bodyOf(t, http.MethodPut, "", http.StatusOK),
			bodyOf(t, http.MethodGet, "", http.StatusForbidden),
		}
		return reconcile.Result{}, nil
	})
	var got []string
	for _, call := range reply.Calls {
		got = append(got, call.ID)
		isHere := func(l wire.Line) bool { return l.File == "observer_test.go" }
		if call.Key != key || !slices.ContainsFunc(call.Stack, isHere) {
			t.Errorf("got %+v", call)
		}
	}
	if !slices.Equal(got, want) || want[0] == want[1] {
		t.Errorf("the server saw the IDs %q, and the tool is told %q", want, got)
	}
}

func TestAFloodIsAbandonedAndCutOff(t *testing.T) {
	start(t)
	last := make(chan string)
	reply := reconcileOnce(t, func(ctx context.Context) (reconcile.Result, error) {
		for ctx.Err() == nil {
			bodyOf(t, http.MethodPost, "", http.StatusCreated)
		}
		last <- bodyOf(t, http.MethodPost, "", http.StatusCreated)
		return reconcile.Result{}, nil
	})
	if answer := <-last; reply.End.Ending != wire.Hangs || !strings.Contains(answer, "left this reconcile behind") {
		t.Errorf("got %+v, and a later request gets %q", reply.End, answer)
	}
}

func TestAConflictResumesEventsUnlessTheCacheIsFrozen(t *testing.T) {
	for action, staysPaused := range map[wire.Action]bool{wire.PauseCache: false, wire.FreezeCache: true} {
		start(t)
		execute(wire.Command{Action: action})
		event := make(chan string)
		go func() { event <- bodyOf(t, http.MethodGet, "watch=true", http.StatusOK) }()
		select {
		case <-event:
			t.Fatalf("%s has let an event through", action)
		case <-time.After(50 * time.Millisecond):
		}
		bodyOf(t, http.MethodPut, "", http.StatusConflict)
		if isPaused() != staysPaused {
			t.Errorf("after %s and a conflict, paused is %t", action, !staysPaused)
		}
		execute(wire.Command{Action: wire.Drain, Pings: 1})
		<-event
	}
}

func TestAWriteAfterAWaitOrAConflictIsKeptFromTheCacheToo(t *testing.T) {
	for name, resume := range map[string]func(){
		"a wait": func() {
			for isPaused() {
				time.Sleep(100 * time.Millisecond)
			}
		},
		"a conflict": func() { bodyOf(t, http.MethodPut, "", http.StatusConflict) },
	} {
		start(t)
		execute(wire.Command{Action: wire.PauseCache})
		var paused []bool
		reconcileOnce(t, func(context.Context) (reconcile.Result, error) {
			resume()
			paused = append(paused, isPaused())
			bodyOf(t, http.MethodPost, "", http.StatusCreated)
			paused = append(paused, isPaused())
			return reconcile.Result{}, nil
		})
		if !slices.Equal(paused, []bool{false, true}) {
			t.Errorf("after %s, and after the next write, paused is %v", name, paused)
		}
	}
}

func isPaused() bool {
	traffic.mutex.Lock()
	defer traffic.mutex.Unlock()
	return traffic.resumed != nil
}

func TestADrainWaitsForASlowAnswer(t *testing.T) {
	start(t)
	hasCome := make(chan bool)
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		close(hasCome)
		time.Sleep(300 * time.Millisecond)
	}))
	t.Cleanup(server.Close)
	go transport{provider{}.WrapTransport(server.Client().Transport)}.get(server.URL)
	<-hasCome
	if reply := execute(wire.Command{Action: wire.Drain, Pings: 1}); reply.Uncontrolled != "" {
		t.Errorf("one request is taken for many: %s", reply.Uncontrolled)
	}
}

func TestOnlyTheProjectsOwnLinesCount(t *testing.T) {
	settings.Roots = map[string]string{"/stage/": "op"}
	for file, want := range map[string]string{
		"/stage/a/b.go": "op/a/b.go", "/stage/vendor/x/b.go": "", "/stage/_scratch/b.go": "", "/go/pkg/b.go": "",
	} {
		if line, _ := inProject(file, 1); line.File != want {
			t.Errorf("%s is %q", file, line.File)
		}
	}
}

func TestADrainWaitsOnlyForEventsThatAWatchWillBring(t *testing.T) {
	event := wire.Event{
		Group: "apps", Resource: "deployments", Namespace: "a", Labels: map[string]string{"x": "y"}, Text: "4711",
	}
	for address, want := range map[string]bool{
		"/apis/apps/v1/deployments?watch=true":                             true,
		"/apis/apps/v1/namespaces/a/deployments?labelSelector=x%3Dy":       true,
		"/apis/apps/v1/namespaces/b/deployments":                           false,
		"/apis/apps/v1/deployments?labelSelector=x%3Dz":                    false,
		"/apis/apps/v1/deployments?fieldSelector=metadata.name%3Dsomeones": false,
		"/api/v1/pods": false,
	} {
		list := watchList{open: map[*watch]bool{}}
		parsed, err := url.Parse(address)
		fixture.Must(t, err)
		w := list.add(parsed, "application/json")
		list.await([]wire.Event{event}) // it may have been opened after the write
		if got := len(list.lacking([]wire.Event{event})) > 0; got != want {
			t.Errorf("%s is waited for: %v", address, got)
		}
		list.note(w, []byte(`"resourceVersion":"47`), nil)
		list.note(w, []byte(`11"}`+"\n"), nil)
		if len(list.lacking([]wire.Event{event})) > 0 {
			t.Errorf("%s has brought the event", address)
		}
	}
}

func TestAGoroutineThatStartsAGarbageCollectionIsNotIdle(t *testing.T) {
	for trace, want := range map[string]bool{
		"goroutine 7 [semacquire]:\nmain.decode()\n\t/main.go:4 +0x2b":                 true,
		"goroutine 7 [semacquire]:\nsync.runtime_Semacquire(0x1)\n\t/sema.go:62 +0x25": false,
		"goroutine 7 [chan receive]:\nmain.decode()\n\t/main.go:4 +0x2b":               false,
	} {
		if got := (goroutines{trace}).anyRuns(); got != want {
			t.Errorf("runs is %t for %s", got, trace)
		}
	}
}
