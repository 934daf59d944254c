package scenario

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/audit"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/deploy"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Build is one revision of the operator.
type Build struct {
	// Name is as in "the work tree".
	Name    string
	Install *deploy.Install
	Program *manager.Program
	// NoAdmission leaves its admission webhooks out.
	NoAdmission bool
	// LeftOut names the webhooks that are not called, once it has been installed.
	LeftOut []string
	// Helpers is the folder of the package of --helpers, if it has one. A finding names the line that calls that.
	Helpers string
	// Sent collects the lines of its source that have been in the stack of a write.
	Sent map[report.Position]bool

	// manifests are those of Install, for this server.
	manifests []*unstructured.Unstructured
	// hopeless are the places in which a reconcile has waited in vain.
	hopeless []wire.Line
	// hasRestarted says that it has had the one restart that it may ask for.
	hasRestarted bool
}

const (
	crdResource = "customresourcedefinitions"
	rbacGroup   = "rbac.authorization.k8s.io"
)

func isAdmission(ref audit.Ref) bool {
	return strings.HasSuffix(ref.Resource.Resource, "webhookconfigurations")
}

// Prepare installs the new build's manifests, which can be done while the programs compile.
// Without a ref, both builds are the same.
func (s *Server) Prepare(ctx context.Context, old, current *Build) error {
	for _, crd := range old.Install.CRDs {
		resource := schema.GroupResource{Group: crd.Spec.Group, Resource: crd.Spec.Names.Plural}
		s.crds[resource] = crd
		last := crdschema.Find(current.Install.CRDs, crd.Name)
		// The stored version needs no webhook, so it can be read while no manager runs.
		for _, served := range crdschema.Served(crd) {
			isCommon := last == nil || slices.ContainsFunc(crdschema.Served(last), func(k crdschema.KindVersion) bool {
				return k.Version.Name == served.Version.Name
			})
			if isCommon && (served.Version.Storage || s.versions[resource] == "") {
				s.versions[resource] = served.Version.Name
			}
		}
	}
	return s.install(ctx, current, true)
}

// install applies what differs from the manifests that are there, and removes what the build does not have.
func (s *Server) install(ctx context.Context, build *Build, isEmpty bool) error {
	if err := s.localise(build); err != nil {
		return err
	}
	home := build.Install.Container.Namespace
	wanted := map[audit.Ref]bool{}
	for _, object := range build.manifests {
		ref, err := s.locate(object, home)
		if meta.IsNoMatchError(err) {
			continue // such as a Certificate or a ServiceMonitor
		}
		if err == nil {
			wanted[ref] = true
			err = s.put(ctx, ref, object, isEmpty)
		}
		if err != nil {
			return fmt.Errorf("the server refuses the %s %s of %s: %w",
				object.GetKind(), object.GetName(), build.Name, err)
		}
	}
	return s.uninstall(ctx, func(ref audit.Ref) bool {
		return !wanted[ref] && (ref.Resource.Group == rbacGroup || isAdmission(ref))
	})
}

// localise also adds the namespaces and the ServiceAccount, which a chart may leave to its user.
func (s *Server) localise(build *Build) (err error) {
	if build.manifests != nil {
		return nil
	}
	at := deploy.Webhooks{Address: s.box.WebhookAddress(), Certificate: s.box.Certificate}
	at.NoAdmission = build.NoAdmission
	build.manifests, build.LeftOut, err = build.Install.ForLocalServer(at)
	addIfMissing := func(kind, name string) {
		isThere := slices.ContainsFunc(build.manifests, func(o *unstructured.Unstructured) bool {
			return o.GetKind() == kind && o.GetName() == name
		})
		if name != "" && !isThere {
			build.manifests = append(build.manifests, named(kind, name))
		}
	}
	addIfMissing("Namespace", build.Install.Container.Namespace)
	addIfMissing("ServiceAccount", build.Install.Container.ServiceAccount)
	for _, object := range build.Install.Objects {
		addIfMissing("Namespace", object.GetNamespace())
	}
	rank := func(o *unstructured.Unstructured) int {
		if deploy.IsAdmission(o.GetKind()) {
			return 1
		}
		return -1 - slices.Index([]string{"CustomResourceDefinition", "Namespace"}, o.GetKind())
	}
	slices.SortStableFunc(build.manifests, func(a, b *unstructured.Unstructured) int { return rank(a) - rank(b) })
	return err
}

// put returns a refusal only of what the manager's work depends on.
func (s *Server) put(ctx context.Context, ref audit.Ref, object *unstructured.Unstructured, isEmpty bool) error {
	text := string(jsonobj.Encode(object.Object))
	previous, wasInstalled := s.installed[ref]
	if text == previous {
		return nil
	}
	object = object.DeepCopy()
	object.SetNamespace(ref.Namespace)
	apply := func() error {
		_, err := s.at(ref).Apply(ctx, ref.Name, object, metav1.ApplyOptions{FieldManager: "installer", Force: true})
		return err
	}
	isCRD := ref.Resource.Resource == crdResource
	err := apply()
	if apierrors.IsInvalid(err) && wasInstalled && (isEmpty || !isCRD) {
		// Such as a CRD without a version that the other build has stored, or a binding to another role.
		err = s.at(ref).Delete(ctx, ref.Name, metav1.DeleteOptions{})
		if err == nil {
			err = retry(ctx, apply)
		}
	}
	if err == nil && isCRD {
		err = retry(ctx, func() error { return s.checkServed(ctx, object) })
	}
	isNeeded := isCRD || isAdmission(ref) || ref.Resource.Group == rbacGroup
	if err != nil && (isNeeded || !isAnswer(err)) {
		return err
	}
	s.installed[ref] = text
	return nil
}

// checkServed fails until clients can find and list each version of a CRD.
func (s *Server) checkServed(ctx context.Context, crd *unstructured.Unstructured) error {
	group, _ := jsonobj.Get(crd.Object, "spec", "group").(string)
	kind, _ := jsonobj.Get(crd.Object, "spec", "names", "kind").(string)
	versions, _ := jsonobj.Get(crd.Object, "spec", "versions").(jsonobj.List)
	for _, item := range versions {
		version, _ := item.(jsonobj.Object)
		name, _ := version["name"].(string)
		if version["served"] != true {
			continue
		}
		mapping, err := s.mapper.RESTMapping(schema.GroupKind{Group: group, Kind: kind}, name)
		if err != nil {
			return err
		}
		_, err = s.client.Resource(mapping.Resource).List(ctx, metav1.ListOptions{Limit: 1})
		if apierrors.IsNotFound(err) {
			return err
		}
	}
	return nil
}

func (s *Server) uninstall(ctx context.Context, matches func(audit.Ref) bool) error {
	for ref := range s.installed {
		if !matches(ref) {
			continue
		}
		if err := s.at(ref).Delete(ctx, ref.Name, metav1.DeleteOptions{}); client.IgnoreNotFound(err) != nil {
			return err
		}
		delete(s.installed, ref)
	}
	return nil
}

// podOf has a token such as the kubelet would get.
func (s *Server) podOf(ctx context.Context, build *Build) (manager.Pod, error) {
	c := build.Install.Container
	request := &unstructured.Unstructured{Object: jsonobj.Object{
		"apiVersion": "authentication.k8s.io/v1",
		"kind":       "TokenRequest",
		"metadata":   jsonobj.Object{"name": c.ServiceAccount},
		"spec":       jsonobj.Object{"expirationSeconds": int64((24 * time.Hour).Seconds())},
	}}
	accounts := s.client.Resource(schema.GroupVersionResource{Version: "v1", Resource: "serviceaccounts"})
	answer, err := accounts.Namespace(c.Namespace).Create(ctx, request, metav1.CreateOptions{}, "token")
	if err != nil {
		return manager.Pod{}, fmt.Errorf("getting a token for the ServiceAccount %s: %w", c.ServiceAccount, err)
	}
	token, _ := jsonobj.Get(answer.Object, "status", "token").(string)
	return manager.Pod{
		Args:      c.Args,
		Env:       c.Env,
		Namespace: c.Namespace,
		Token:     token,
		Files:     c.Files,
		Mounts:    c.Mounts,
		CertDirs:  c.CertDirs,

		ProjectDirs: build.Install.ProjectDirs,
	}, nil
}
