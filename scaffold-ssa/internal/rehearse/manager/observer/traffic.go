package observer

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/client-go/rest"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
)

// provider adds no credentials. It is client-go's way to wrap every client that is made from a kubeconfig.
type provider struct{}

func newProvider(string, map[string]string, rest.AuthProviderConfigPersister) (rest.AuthProvider, error) {
	return provider{}, nil
}

func (provider) Login() error { return nil }

func (provider) WrapTransport(next http.RoundTripper) http.RoundTripper { return transport{next} }

// requestLog tracks what passes between the process and the server.
type requestLog struct {
	inFlight atomic.Int64
	// lastBegan is when the latest request was sent.
	lastBegan atomic.Pointer[time.Time]
	// activity counts every request and every read of a response.
	activity atomic.Int64
	// created counts the objects that the process has created.
	created atomic.Int64
	// isFrozen says that events stay paused even after a conflict.
	isFrozen atomic.Bool
	fresh    freshObjects

	mutex  sync.Mutex
	calls  []wire.Call
	misses []wire.Miss
	dials  []wire.Dial
	// ping makes a round trip on the connection that the watches use.
	ping func()
	// resumed is non-nil while events are paused, and is closed to resume them.
	resumed chan struct{}
}

type transport struct{ next http.RoundTripper }

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if queue.isAbandoned() {
		return nil, errors.New("scaffold-ssa has left this reconcile behind")
	}
	r, target := queue.underWay(), targetOf(request)
	if r == nil {
		return t.send(request, wire.Key{})
	}
	send := func(request *http.Request) (*http.Response, error) { return t.send(request, r.command.Key) }
	switch {
	case reachesPod(target):
		return r.callPod(request, target, send)
	case isWrite(request, target):
		return r.write(request, target, send)
	}
	return send(request)
}

func (t transport) send(request *http.Request, key wire.Key) (*http.Response, error) {
	now := time.Now()
	traffic.lastBegan.Store(&now)
	traffic.inFlight.Add(1)
	defer traffic.inFlight.Add(-1)
	// The server takes the header's value as the request's ID in its audit log.
	id := fmt.Sprint(traffic.activity.Add(1))
	request = request.Clone(request.Context())
	request.Header.Set("Audit-ID", id)
	if err := keepConversion(request); err != nil {
		return nil, err
	}
	response, err := t.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}

	if response.StatusCode == http.StatusConflict {
		traffic.noteConflict()
	}
	if response.StatusCode == http.StatusCreated && !strings.Contains(request.URL.Path, "/events") {
		traffic.created.Add(1)
	}
	if request.Method != http.MethodGet && isInControllersWorker() {
		queue.reportUncontrolled("a controller was started apart from the manager" + runsFreely)
	}
	if request.Method == http.MethodGet && response.StatusCode == http.StatusNotFound {
		if at := targetOf(request); at.Name != "" && at.Subresource == "" {
			traffic.noteMiss(wire.Miss{Group: at.Group, Namespace: at.Namespace, Resource: at.Resource, Name: at.Name})
		}
	}
	isWatch := request.URL.Query().Has("watch")
	if response.StatusCode != http.StatusSwitchingProtocols {
		observed := body{ReadCloser: response.Body, isWatch: isWatch}
		if isWatch && response.StatusCode == http.StatusOK {
			observed.watch = watches.add(request.URL, response.Header.Get("Content-Type"))
		}
		response.Body = observed
	}
	traffic.mutex.Lock()
	defer traffic.mutex.Unlock()
	if request.Method != http.MethodGet || response.StatusCode == http.StatusForbidden {
		traffic.calls = append(traffic.calls, wire.Call{ID: id, Key: key, Stack: ownStack()})
	}
	if isWatch {
		traffic.ping = func() { t.get(request.URL.Scheme + "://" + request.URL.Host + "/version") }
	}
	return response, nil
}

// get makes a round trip. Only its duration matters.
func (t transport) get(url string) {
	response, err := (&http.Client{Transport: t.next}).Get(url)
	if err == nil {
		_, _ = io.Copy(io.Discard, response.Body)
		_ = response.Body.Close()
	}
}

type body struct {
	io.ReadCloser
	isWatch bool
	watch   *watch
}

func (b body) Close() error {
	watches.note(b.watch, nil, io.EOF)
	return b.ReadCloser.Close()
}

func (b body) Read(buffer []byte) (int, error) {
	size, err := b.ReadCloser.Read(buffer)
	traffic.activity.Add(1)
	if b.watch != nil {
		watches.note(b.watch, buffer[:size], err)
	}
	traffic.mutex.Lock()
	resumed := traffic.resumed
	traffic.mutex.Unlock()
	if b.isWatch && resumed != nil {
		<-resumed
	}
	return size, err
}

func (l *requestLog) pauseEvents(isFrozen bool) {
	l.isFrozen.Store(isFrozen)
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.resumed == nil {
		l.resumed = make(chan struct{})
	}
}

func (l *requestLog) resumeEvents() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.resumed != nil {
		close(l.resumed)
		l.resumed = nil
	}
}

// noteConflict lets the cache catch up, since the reconcile may read it and try again.
func (l *requestLog) noteConflict() {
	if !l.isFrozen.Load() {
		l.resumeEvents()
	}
}

func (l *requestLog) take() ([]wire.Call, []wire.Miss, []wire.Dial) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	calls, misses, dials := l.calls, l.misses, l.dials
	l.calls, l.misses, l.dials = nil, nil, nil
	return calls, misses, dials
}

func (l *requestLog) noteDial(dial wire.Dial) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.dials = append(l.dials, dial)
}

func (l *requestLog) noteMiss(miss wire.Miss) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.misses = append(l.misses, miss)
}

func (l *requestLog) mark() int64 { return l.activity.Load() }

func (l *requestLog) isQuietSince(mark int64) bool { return l.inFlight.Load() == 0 && l.mark() == mark }

// awaitAnswers waits for the requests that are under way, since one that a busy server is slow to answer, such as an
// Event, outlasts many round trips. It does not wait for one that hangs, nor for any that begin meanwhile.
func (l *requestLog) awaitAnswers() {
	const longest = 5 * time.Second
	began := l.lastBegan.Load()
	for l.inFlight.Load() > 0 && l.lastBegan.Load() == began && time.Since(*began) < longest {
		time.Sleep(time.Millisecond)
	}
}

// drain returns when the events have come, several round trips in a row have brought no other, and no goroutine has
// work left. The round trips use the same connection as the events, so a busy machine delays both much alike.
func (l *requestLog) drain(events []wire.Event, pings int) {
	l.resumeEvents()
	watches.await(events)
	l.fresh.forget()
	l.mutex.Lock()
	ping := l.ping
	l.mutex.Unlock()
	if ping == nil && len(queue.due()) > 0 {
		const reason = "the manager's cache does not use the kubeconfig, so events that came late may have been missed"
		queue.reportUncontrolled(reason)
	}
	// The wait is bounded, since some processes are never idle.
	const maxTries = 100
	busy := 0
	for try := 0; try < maxTries; try++ {
		l.awaitAnswers()
		mark := l.mark()
		for i := 0; i < pings && ping != nil && l.mark() == mark; i++ {
			ping()
		}
		if l.isQuietSince(mark) && !allGoroutines().anyRuns() && l.isQuietSince(mark) {
			return
		}
		if !l.isQuietSince(mark) {
			busy++
		}
	}
	if busy == maxTries {
		queue.reportUncontrolled("the manager sends requests without pause, so late events may have been missed")
	}
}

// Unthrottled returns a client's config without a rate limit, which would only make a rehearsal
// take longer. It takes any type, since calls are wrapped by their names, without type-checking.
func Unthrottled[T any](value T) T {
	if config, ok := any(&value).(**rest.Config); ok && *config != nil {
		*config = rest.CopyConfig(*config)
		(*config).QPS = -1
		(*config).RateLimiter = nil
	}
	return value
}

// InsteadOf returns a stand-in for rest.InClusterConfig. It takes the original only to keep its import in use.
func InsteadOf(func() (*rest.Config, error)) func() (*rest.Config, error) {
	return func() (*rest.Config, error) {
		config := &rest.Config{Host: settings.Host, BearerToken: settings.Token}
		config.WrapTransport = provider{}.WrapTransport
		config.CAData = settings.CA
		return config, nil
	}
}
