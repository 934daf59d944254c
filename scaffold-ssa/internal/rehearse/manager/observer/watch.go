package observer

import (
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
)

// This file waits for the events of the writes that the tool knows of. A quiet connection does not prove that they have
// come: on a busy machine, a round trip to the server can overtake an event that is still on its way from etcd.

// watch is one open watch of the manager's.
type watch struct {
	group, namespace, resource string
	selector                   labels.Selector
	// isOld says that it was open at the last drain. A later one may have started after the write.
	isOld bool
	stream
}

type watchList struct {
	mutex sync.Mutex
	open  map[*watch]bool
}

var collectionPath = regexp.MustCompile(`^/(?:api|apis/([^/]+))/[^/]+(?:/namespaces/([^/]+))?/([^/]+)$`)

// add returns nil for a watch of which it cannot tell what it brings.
func (l *watchList) add(address *url.URL, contentType string) *watch {
	parts := collectionPath.FindStringSubmatch(address.Path)
	selector, err := labels.Parse(address.Query().Get("labelSelector"))
	isProtobuf, isJSON := strings.Contains(contentType, "protobuf"), strings.Contains(contentType, "json")
	if parts == nil || err != nil || address.Query().Get("fieldSelector") != "" || (!isProtobuf && !isJSON) {
		return nil
	}
	w := &watch{group: parts[1], namespace: parts[2], resource: parts[3], selector: selector}
	w.isProtobuf = isProtobuf
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.open[w] = true
	return w
}

// note takes what a watch has read. After an error it brings no more.
func (l *watchList) note(w *watch, data []byte, err error) {
	const most = 16 << 20
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if w == nil || err != nil || w.size > most {
		delete(l.open, w)
		return
	}
	w.add(data)
}

// await returns once each event has been read, or after a time that only a watch which will never bring it takes.
func (l *watchList) await(events []wire.Event) {
	const patience = 5 * time.Second
	began := time.Now()
	for len(l.lacking(events)) > 0 && time.Since(began) < patience {
		time.Sleep(time.Millisecond)
	}
	lacking := l.lacking(events)
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, w := range lacking {
		delete(l.open, w)
	}
	for w := range l.open {
		w.events, w.size, w.isOld = nil, 0, true
	}
}

func (l *watchList) lacking(events []wire.Event) []*watch {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	var lacking []*watch
	for w := range l.open {
		for _, e := range events {
			isInScope := w.group == e.Group && w.resource == e.Resource &&
				(w.namespace == "" || w.namespace == e.Namespace)
			if w.isOld && isInScope && w.selector.Matches(labels.Set(e.Labels)) && !w.hasBrought(e) {
				lacking = append(lacking, w)
				break
			}
		}
	}
	return lacking
}
