// Package scenario owns what is done to a cluster in a rehearsal, and records how the manager
// answers. Each script is one list of steps, in scripts.go. It must not know what is right:
// package judge compares the recordings.
package scenario

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/scaffold-ssa/scaffold-ssa/apiserver"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/audit"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/recording"
)

// Server is a kube-apiserver on which runs take turns. They must, to have the same names.
type Server struct {
	Version string

	assets string
	// secretValues has those of every Secret that was given or written. mutex is for it alone.
	secretValues map[string]bool
	mutex        sync.Mutex

	running *apiserver.Server
	client  *dynamic.DynamicClient
	mapper  meta.RESTMapper
	log     *audit.Log
	box     *manager.Sandbox

	// installed has the manifests as they were last applied, as JSON.
	installed  map[audit.Ref]string
	namespaces map[string]bool
	// unmade names the objects beside the samples that it has not taken.
	unmade map[string]bool
	// versions has the one in which each resource is read, whichever a build may use.
	versions map[schema.GroupResource]string
	crds     map[schema.GroupResource]*crdschema.CRD
	// watched are the namespaces of the first manager's cache, once that has started.
	watched    []string
	hasStarted bool
}

// Start takes the folder of envtest's binaries.
func Start(ctx context.Context, assets string) (*Server, error) {
	flags := map[string]string{
		"service-cluster-ip-range": recording.ServicePrefix + "0.0/16",
		// No controller would release the finalizers of the second.
		"disable-admission-plugins":    "ServiceAccount,StorageObjectInUseProtection",
		"enable-priority-and-fairness": "false",
		// A cache of a Kind would fail whenever its conversion webhook is down, and hold up the next manager.
		"watch-cache": "false",
	}
	maps.Copy(flags, audit.Flags)
	options := apiserver.EnvtestOptions{Assets: assets, Flags: flags, AuditPolicy: audit.Policy}
	running, err := apiserver.StartEnvtest(ctx, options)
	if err != nil {
		return nil, err
	}
	s := &Server{
		Version:      running.Version,
		assets:       assets,
		secretValues: map[string]bool{},
		running:      running,
		installed:    map[audit.Ref]string{},
		namespaces:   map[string]bool{},
		unmade:       map[string]bool{},
		versions:     map[schema.GroupResource]string{},
		crds:         map[schema.GroupResource]*crdschema.CRD{},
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
	s.log, err = audit.Open(s.running.AuditLog)
	return err
}

// Stop ends the server, and removes the audit log and all else that it has stored.
func (s *Server) Stop() {
	if s.log != nil {
		_ = s.log.Close() // nothing was written through it
	}
	_ = s.running.Stop() // the verdict stands, and what is left goes when this process does
}

// Unmade names the objects beside the samples that the server has refused, or has no CRD for.
func (s *Server) Unmade() []string { return slices.Sorted(maps.Keys(s.unmade)) }

func (s *Server) at(ref audit.Ref) dynamic.ResourceInterface {
	return s.client.Resource(ref.Resource).Namespace(ref.Namespace)
}

// locate finds the place of an object. A namespaced one that names no namespace goes into the given one.
func (s *Server) locate(object *unstructured.Unstructured, namespace string) (audit.Ref, error) {
	kind := object.GroupVersionKind()
	mapping, err := s.mapper.RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil {
		return audit.Ref{}, err
	}
	ref := audit.Ref{Resource: mapping.Resource, Name: object.GetName()}
	if mapping.Scope.Name() == meta.RESTScopeNameNamespace {
		ref.Namespace = object.GetNamespace()
		if ref.Namespace == "" {
			ref.Namespace = namespace
		}
	}
	return ref, nil
}

// inReadVersion is the same place, in the version in which it is read.
func (s *Server) inReadVersion(ref audit.Ref) audit.Ref {
	resource := ref.Resource.GroupResource()
	if s.versions[resource] == "" {
		s.versions[resource] = ref.Resource.Version
	}
	ref.Resource.Version = s.versions[resource]
	return ref
}

// schemaAt is nil for a Kind that is not the project's. status is the subresource that takes its status, if any.
func (s *Server) schemaAt(ref audit.Ref) (root *crdschema.Schema, status string) {
	crd := s.crds[ref.Resource.GroupResource()]
	if crd == nil {
		return nil, ""
	}
	version := crdschema.VersionOf(crd, ref.Resource.Version)
	if version == nil || version.Schema == nil {
		return nil, ""
	}
	if crdschema.HasStatus(version) {
		status = "status"
	}
	return version.Schema.OpenAPIV3Schema, status
}

var namespaces = schema.GroupVersionResource{Version: "v1", Resource: "namespaces"}

// ensureNamespace makes one that stays from run to run.
func (s *Server) ensureNamespace(ctx context.Context, name string) error {
	if s.namespaces[name] {
		return nil
	}
	_, err := s.client.Resource(namespaces).Create(ctx, named("Namespace", name), metav1.CreateOptions{})
	s.namespaces[name] = err == nil || apierrors.IsAlreadyExists(err)
	return client.IgnoreAlreadyExists(err)
}

// named is an object of the core group that has nothing but a name.
func named(kind, name string) *unstructured.Unstructured {
	content := jsonobj.Object{"apiVersion": "v1", "kind": kind, "metadata": jsonobj.Object{"name": name}}
	return &unstructured.Unstructured{Object: content}
}

// namespaceFor is the one that an object asks for, unless the manager would not see it there.
func (s *Server) namespaceFor(object *unstructured.Unstructured) string {
	wanted := object.GetNamespace()
	if wanted == "" {
		wanted = cluster.Namespace
	}
	if len(s.watched) == 0 || slices.Contains(s.watched, wanted) {
		return wanted
	}
	return s.watched[0]
}

// retry is for the moment in which the server's caches have yet to learn of a change. It returns the last error.
func retry(ctx context.Context, try func() error) error {
	var err error
	const period, limit = 10 * time.Millisecond, 30 * time.Second
	_ = wait.PollUntilContextTimeout(ctx, period, limit, true, func(context.Context) (bool, error) {
		err = try()
		return err == nil, nil
	})
	return err
}

// isAnswer reports whether an error is the server's word on a request, and not a failure to reach it.
// A webhook that fails or cannot be called is one.
func isAnswer(err error) bool {
	_, ok := errors.AsType[*apierrors.StatusError](err)
	return ok
}
