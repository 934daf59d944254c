package world

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/scaffold-ssa/scaffold-ssa/apiserver"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/controlplane"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager"
)

// Server is the kube-apiserver of a rehearsal. Runs take turns on it, since side by side they would need
// different names or namespaces, and then hashes and host names would differ between them.
type Server struct {
	Version string

	assets  string
	running *apiserver.Server
	client  *dynamic.DynamicClient
	mapper  meta.RESTMapper
	log     *auditLog
	box     *manager.Sandbox
	// controllers is the process of program. It is nil in a rehearsal without Pods.
	controllers *controlplane.Process
	program     string
	// secrets has the values of every Secret that was given or written. mutex guards it.
	secrets sets.Set[string]
	mutex   sync.Mutex

	// installed has the manifests as they were last applied, as JSON.
	installed  map[resourceRef]string
	namespaces map[string]bool
	// missing is the set behind [Server.Missing].
	missing map[string]bool
	// versions has the API version in which each resource is read, whichever one a build may use.
	versions map[schema.GroupResource]string
	crds     map[schema.GroupResource]*crdschema.CRD
	kinds    map[schema.GroupVersionResource]schema.GroupVersionKind
	// watched are the namespaces to which the first manager limits its cache. They are known once hasStarted is set.
	watched    []string
	hasStarted bool
}

// resourceRef is where an object is on the server.
type resourceRef struct {
	Resource        schema.GroupVersionResource
	Namespace, Name string
}

// Start starts a server from envtest's binaries, which are in the given folder.
func Start(ctx context.Context, assets string) (*Server, error) {
	flags := map[string]string{
		// No TCP connection can be made to a multicast address, so no Service leads to a real host.
		"service-cluster-ip-range": "239.96.0.0/16",
		// No controller runs here to create default ServiceAccounts, to remove the finalizers of volumes, or to
		// take the taint off a new Node. And a claim may grow whatever class it names.
		"disable-admission-plugins": "ServiceAccount,StorageObjectInUseProtection,TaintNodesByCondition," +
			"PersistentVolumeClaimResize",
		"enable-priority-and-fairness": "false",
		// The cache of a Kind would fail whenever its conversion webhook is down, and hold up the next manager.
		"watch-cache": "false",
		// A log that is never rotated can be followed.
		"audit-log-maxsize": "100000",
		"audit-log-mode":    "blocking",
	}
	options := apiserver.EnvtestOptions{Assets: assets, Flags: flags, AuditPolicy: auditPolicy}
	running, err := apiserver.StartEnvtest(ctx, options)
	if err != nil {
		return nil, err
	}
	s := &Server{
		Version:    running.Version,
		assets:     assets,
		secrets:    sets.New[string](),
		running:    running,
		installed:  map[resourceRef]string{},
		namespaces: map[string]bool{},
		missing:    map[string]bool{},
		versions:   map[schema.GroupResource]string{},
		kinds:      map[schema.GroupVersionResource]schema.GroupVersionKind{},
		crds:       map[schema.GroupResource]*crdschema.CRD{},
	}
	if err := s.connect(); err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}

func (s *Server) connect() error {
	config := rest.CopyConfig(s.running.Config)
	config.WarningHandlerWithContext = rest.NoWarnings{}
	config.DisableCompression = true
	config.Timeout = time.Minute
	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return err
	}
	s.client, err = dynamic.NewForConfigAndClient(config, httpClient)
	if err != nil {
		return err
	}
	s.mapper, err = apiutil.NewDynamicRESTMapper(config, httpClient)
	if err != nil {
		return err
	}
	s.box, err = manager.NewSandbox(s.running.Dir, config)
	if err != nil {
		return err
	}
	s.log, err = openAuditLog(s.running.AuditLog)
	return err
}

// Stop ends the server, and removes the audit log and all else that it has stored.
func (s *Server) Stop() {
	if s.controllers != nil {
		s.controllers.Stop()
	}
	if s.log != nil {
		_ = s.log.file.Close() // nothing was written through it
	}
	_ = s.running.Stop() // the verdict stands, and what is left goes when this process does
}

// Missing names the objects, other than samples, that the server has refused or has no CRD for.
func (s *Server) Missing() []string { return slices.Sorted(maps.Keys(s.missing)) }

func (s *Server) clientFor(ref resourceRef) dynamic.ResourceInterface {
	return s.client.Resource(ref.Resource).Namespace(ref.Namespace)
}

// locate finds where an object belongs. If it is namespaced and names no namespace, it goes into the given one.
func (s *Server) locate(object *unstructured.Unstructured, namespace string) (resourceRef, error) {
	kind := object.GroupVersionKind()
	mapping, err := s.mapper.RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil {
		return resourceRef{}, err
	}
	ref := resourceRef{Resource: mapping.Resource, Name: object.GetName()}
	if mapping.Scope.Name() == meta.RESTScopeNameNamespace {
		ref.Namespace = cmp.Or(object.GetNamespace(), namespace)
	}
	return ref, nil
}

// kindOf finds the Kind of a resource, in the version that the server prefers. It also takes a singular.
func (s *Server) kindOf(resource schema.GroupVersionResource) (schema.GroupVersionKind, bool) {
	kind, isKnown := s.kinds[resource]
	if !isKnown { // for a Kind that the server lacks, the mapper would ask it each time
		kind, _ = s.mapper.KindFor(resource)
		s.kinds[resource] = kind
	}
	return kind, !kind.Empty()
}

// inReadVersion changes the API version to the one in which the resource is read: the first that was asked for.
func (s *Server) inReadVersion(ref resourceRef) resourceRef {
	resource := ref.Resource.GroupResource()
	ref.Resource.Version = cmp.Or(s.versions[resource], ref.Resource.Version)
	s.versions[resource] = ref.Resource.Version
	return ref
}

var namespaces = schema.GroupVersionResource{Version: "v1", Resource: "namespaces"}

// ensureNamespace creates a namespace that stays from run to run.
func (s *Server) ensureNamespace(ctx context.Context, name string) error {
	if s.namespaces[name] {
		return nil
	}
	_, err := s.client.Resource(namespaces).Create(ctx, named("Namespace", name), metav1.CreateOptions{})
	s.namespaces[name] = err == nil || apierrors.IsAlreadyExists(err)
	return client.IgnoreAlreadyExists(err)
}

// named returns an object of the core group that has nothing but a name.
func named(kind, name string) *unstructured.Unstructured {
	content := jsonobj.Object{"apiVersion": "v1", "kind": kind, "metadata": jsonobj.Object{"name": name}}
	return &unstructured.Unstructured{Object: content}
}

// namespaceFor returns the namespace that an object asks for, unless the manager would not see the object there.
func (s *Server) namespaceFor(object *unstructured.Unstructured) string {
	wanted := cmp.Or(object.GetNamespace(), cluster.Namespace)
	if len(s.watched) == 0 || slices.Contains(s.watched, wanted) {
		return wanted
	}
	return s.watched[0]
}

// retry waits out the moment in which the server's own caches lag behind a change. It returns the last error.
func retry(ctx context.Context, try func() error) error {
	var err error
	const period, limit = 10 * time.Millisecond, 30 * time.Second
	_ = wait.PollUntilContextTimeout(ctx, period, limit, true, func(context.Context) (bool, error) {
		err = try()
		return err == nil, nil
	})
	return err
}
