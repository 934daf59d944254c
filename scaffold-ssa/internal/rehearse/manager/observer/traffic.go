package observer

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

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

// requestLog knows what passes between the process and the server.
type requestLog struct {
	inFlight atomic.Int64
	// moves counts every request and every read of a response.
	moves atomic.Int64
	// created counts the objects that the process has made.
	created atomic.Int64
	// holdsFirmly says that a conflict releases no events.
	holdsFirmly atomic.Bool

	mutex sync.Mutex
	calls []wire.Call
	// ping makes a round trip on the connection that the watches use.
	ping func()
	// released is open while events are held back.
	released chan struct{}
}

type transport struct{ next http.RoundTripper }

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	key, isAbandoned := queue.caller()
	if isAbandoned {
		return nil, errors.New("scaffold-ssa has left this reconcile behind")
	}
	traffic.inFlight.Add(1)
	defer traffic.inFlight.Add(-1)
	// The server takes the header's value as the request's ID in its audit log.
	id := fmt.Sprint(traffic.moves.Add(1))
	request = request.Clone(request.Context())
	request.Header.Set("Audit-ID", id)
	response, err := t.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}

	if response.StatusCode == http.StatusConflict && !traffic.holdsFirmly.Load() {
		traffic.release() // it may read its cache and try again
	}
	if response.StatusCode == http.StatusCreated && !strings.Contains(request.URL.Path, "/events") {
		traffic.created.Add(1)
	}
	if request.Method != http.MethodGet && isInControllersWorker() {
		queue.fails("a controller was started apart from the manager" + runsFreely)
	}
	isWatch := request.URL.Query().Has("watch")
	if response.StatusCode != http.StatusSwitchingProtocols {
		response.Body = body{ReadCloser: response.Body, isWatch: isWatch}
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

// get is for the time that it takes, so its outcome does not matter.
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
}

func (b body) Read(buffer []byte) (int, error) {
	size, err := b.ReadCloser.Read(buffer)
	traffic.moves.Add(1)
	traffic.mutex.Lock()
	released := traffic.released
	traffic.mutex.Unlock()
	if b.isWatch && released != nil {
		<-released
	}
	return size, err
}

func (l *requestLog) hold(firmly bool) {
	l.holdsFirmly.Store(firmly)
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.released == nil {
		l.released = make(chan struct{})
	}
}

func (l *requestLog) release() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.released != nil {
		close(l.released)
		l.released = nil
	}
}

func (l *requestLog) takeCalls() []wire.Call {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	calls := l.calls
	l.calls = nil
	return calls
}

func (l *requestLog) mark() int64 { return l.moves.Load() }

func (l *requestLog) isQuietSince(mark int64) bool { return l.inFlight.Load() == 0 && l.mark() == mark }

// drain returns when several round trips in a row have brought no event, and no goroutine has work left.
// They take the way that events take, so on a busy machine they last as much longer as those do.
func (l *requestLog) drain(pings int) {
	l.release()
	l.mutex.Lock()
	ping := l.ping
	l.mutex.Unlock()
	if ping == nil && len(queue.due()) > 0 {
		queue.fails("the manager's cache does not use the kubeconfig, so events that came late may have been missed")
	}
	// A process that is never idle has to do with a bounded wait.
	const mostTries = 100
	for try := 0; try < mostTries; try++ {
		mark := l.mark()
		for i := 0; i < pings && ping != nil && l.mark() == mark; i++ {
			ping()
		}
		if l.isQuietSince(mark) && !allGoroutines().anyRuns() && l.isQuietSince(mark) {
			return
		}
	}
}
