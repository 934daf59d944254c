package observer

import (
	"context"
	"fmt"
	"reflect"
	"sort"
	"sync"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
)

// This file reaches fields by their names, since their types and places differ between releases.

// Constructor is manager.New.
type Constructor = func(*rest.Config, manager.Options) (manager.Manager, error)

// Wrap returns a constructor whose managers are observed.
func Wrap(construct Constructor) Constructor {
	return func(config *rest.Config, options manager.Options) (manager.Manager, error) {
		const off = "0"
		set(&options, false, "LeaderElection")
		set(&options, off, "HealthProbeBindAddress")
		set(&options, off, "PprofBindAddress")
		set(&options, off, "MetricsBindAddress")
		set(&options, off, "Metrics", "BindAddress")
		inner, err := construct(Unthrottled(config), options)
		if err != nil {
			return nil, err
		}
		managers.add(inner, options)
		return observed{inner}, nil
	}
}

// field returns a nested field by its names, or the zero Value if there is none.
func field(value reflect.Value, path ...string) reflect.Value {
	for _, name := range path {
		value = reflect.Indirect(value)
		if value.Kind() != reflect.Struct {
			return reflect.Value{}
		}
		value = value.FieldByName(name)
	}
	return value
}

// set sets a nested field, and reports whether the target has one of that name and type.
func set[T, V any](target T, value V, path ...string) bool {
	found := field(reflect.ValueOf(target), path...)
	fits := found.CanSet() && reflect.TypeOf(value).AssignableTo(found.Type())
	if fits {
		found.Set(reflect.ValueOf(value))
	}
	return fits
}

const runsFreely = ", so its reconciles ran by themselves, and late ones may have been missed"

// observed is a manager that puts the gate in front of each controller.
type observed struct{ manager.Manager }

func (m observed) Add(runnable manager.Runnable) error {
	controller := reflect.ValueOf(runnable)
	if do := field(controller, "Do"); do.CanSet() && field(controller, "Started").IsValid() {
		name := managers.addController(controller)
		inner, isGated := do.Interface().(reconcile.Reconciler)
		if !isGated || !set(runnable, queue.inFrontOf(name, inner), "Do") {
			queue.reportUncontrolled("the controller " + name + " has a request type of its own" + runsFreely)
		}
	} else if controller.MethodByName("Watch").IsValid() && controller.MethodByName("Reconcile").IsValid() {
		const reason = "a controller is wrapped, or of a controller-runtime that this release does not know"
		queue.reportUncontrolled(reason + runsFreely)
	}
	return m.Manager.Add(runnable)
}

// Start forgets a manager that has stopped. Some programs first run one that only makes their certificates.
func (m observed) Start(ctx context.Context) error {
	defer managers.remove(m.Manager)
	return m.Manager.Start(ctx)
}

func (m observed) GetClient() client.Client { return watchedClient{m.Manager.GetClient()} }

// managerList has the managers and the controllers that the program has set up.
type managerList struct {
	mutex       sync.Mutex
	managers    []manager.Manager
	namespaces  []string
	controllers map[string]reflect.Value
}

func (l *managerList) add(m manager.Manager, options manager.Options) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.managers = append(l.managers, m)
	if len(l.managers) > 1 {
		return
	}
	server := m.GetWebhookServer()
	for _, in := range [][]string{nil, {"Options"}} {
		set(server, "127.0.0.1", append(in, "Host")...)
		set(server, settings.WebhookPort, append(in, "Port")...)
		set(server, settings.CertDir, append(in, "CertDir")...)
		set(server, "tls.crt", append(in, "CertName")...)
		set(server, "tls.key", append(in, "KeyName")...)
	}
	l.namespaces = watchedNamespaces(reflect.ValueOf(options))
}

func (l *managerList) remove(m manager.Manager) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	var running []manager.Manager
	for _, other := range l.managers {
		if other != m {
			running = append(running, other)
		}
	}
	l.managers = running
}

func watchedNamespaces(options reflect.Value) []string {
	var names []string
	if one := field(options, "Namespace"); one.IsValid() && one.String() != "" {
		names = append(names, one.String())
	}
	if several := field(options, "Cache", "DefaultNamespaces"); several.IsValid() {
		for _, name := range several.MapKeys() {
			if name.String() == "" {
				return nil // the empty name stands for all other namespaces
			}
			names = append(names, name.String())
		}
	}
	sort.Strings(names)
	return names
}

// addController returns a name that no other controller has.
func (l *managerList) addController(controller reflect.Value) string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	name := field(controller, "Name").String()
	if _, isTaken := l.controllers[name]; isTaken {
		name = fmt.Sprintf("%s-%d", name, len(l.controllers))
	}
	l.controllers[name] = controller
	return name
}

func (l *managerList) describe() wire.Reply {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	reply := wire.Reply{HasManager: len(l.managers) > 0, Controllers: len(l.controllers), Namespaces: l.namespaces}
	for _, m := range l.managers {
		select {
		case <-m.Elected():
			reply.Started = true
		default:
		}
	}
	for _, controller := range l.controllers {
		reply.Started = reply.Started && field(controller, "Started").Bool()
	}
	return reply
}
