package world

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/deploy"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Build is one revision of the operator.
type Build struct {
	// Name goes into messages, as in "the work tree".
	Name    string
	Install *deploy.Install
	Program *manager.Program
	// NoAdmission leaves its admission webhooks out.
	NoAdmission bool
	// HelpersDir is the folder of the package that --helpers writes, if the build has one.
	// Its lines are left out of stacks, so that a finding names the user's call.
	HelpersDir string

	// WebhooksLeftOut names the webhooks that are not called. It is known once the build has been installed.
	WebhooksLeftOut []string
	// Sent collects the lines of its source that have been in the stack of a write.
	Sent map[report.Position]bool

	// manifests are those of Install, adapted to this server.
	manifests []*unstructured.Unstructured
	// timedOut lists the lines at which a reconcile has blocked for too long. Later ones are given up on there at once.
	timedOut []wire.Line
	// hasRestarted says that it has had the one restart that it may ask for.
	hasRestarted bool
}

const (
	crdResource = "customresourcedefinitions"
	rbacGroup   = "rbac.authorization.k8s.io"
)

func isAdmission(ref resourceRef) bool {
	return strings.HasSuffix(ref.Resource.Resource, "webhookconfigurations")
}

func (s *Server) hasAdmission() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(s.installed)), isAdmission)
}

// Prepare chooses the API version in which each of the project's Kinds is read, and installs the new
// build's manifests. That can be done while the programs compile. Without --against, both builds are the same.
func (s *Server) Prepare(ctx context.Context, old, current *Build) error {
	for _, crd := range old.Install.CRDs {
		resource := schema.GroupResource{Group: crd.Spec.Group, Resource: crd.Spec.Names.Plural}
		s.crds[resource] = crd
		newCRD := crdschema.Find(current.Install.CRDs, crd.Name)
		// The storage version needs no webhook, so it can be read while no manager runs.
		for _, served := range crdschema.Served(crd) {
			inNew := crdschema.VersionOf(cmp.Or(newCRD, crd), served.Version.Name)
			if inNew != nil && inNew.Served && (served.Version.Storage || s.versions[resource] == "") {
				s.versions[resource] = served.Version.Name
			}
		}
	}
	return s.install(ctx, current, true)
}

// install applies those of a build's manifests that differ from what is installed, and removes the roles and
// webhooks that the build does not have. isEmpty says that the cluster holds no sample, so a CRD may be replaced.
func (s *Server) install(ctx context.Context, build *Build, isEmpty bool) error {
	if err := s.adaptManifests(build); err != nil {
		return err
	}
	home := build.Install.Container.Namespace
	wanted := map[resourceRef]bool{}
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
	return s.uninstall(ctx, func(ref resourceRef) bool {
		return !wanted[ref] && (ref.Resource.Group == rbacGroup || isAdmission(ref))
	})
}

// adaptManifests aims the webhooks at the local manager, and adds the namespaces and the ServiceAccount, which a
// chart may leave to its user. It puts namespaces first, then CRDs, and admission webhooks last.
func (s *Server) adaptManifests(build *Build) (err error) {
	if build.manifests != nil {
		return nil
	}
	local := deploy.Webhooks{Address: s.box.WebhookAddress(), Certificate: s.box.Certificate}
	local.NoAdmission = build.NoAdmission
	build.manifests, build.WebhooksLeftOut, err = build.Install.ForLocalServer(local)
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

// put applies one manifest. A refusal is an error only for what the manager needs: CRDs, RBAC and webhooks.
func (s *Server) put(ctx context.Context, ref resourceRef, object *unstructured.Unstructured, isEmpty bool) error {
	text := string(jsonobj.Encode(object.Object))
	previous, wasInstalled := s.installed[ref]
	if text == previous {
		return nil
	}
	object = object.DeepCopy()
	object.SetNamespace(ref.Namespace)
	options := metav1.ApplyOptions{FieldManager: "installer", Force: true}
	apply := func() error {
		_, err := s.clientFor(ref).Apply(ctx, ref.Name, object, options)
		return err
	}
	isCRD := ref.Resource.Resource == crdResource
	err := apply()
	if apierrors.IsInvalid(err) && wasInstalled && (isEmpty || !isCRD) {
		// Such as a CRD without a version that the other build has stored, or a binding to another role.
		err = s.clientFor(ref).Delete(ctx, ref.Name, metav1.DeleteOptions{})
		if err == nil {
			err = retry(ctx, apply)
		}
	}
	if err == nil && isCRD {
		err = retry(ctx, func() error { return s.checkServed(ctx, object) })
	}
	isNeeded := isCRD || isAdmission(ref) || ref.Resource.Group == rbacGroup
	if err != nil && (isNeeded || !IsRefusal(err)) {
		return err
	}
	s.installed[ref] = text
	return nil
}

// checkServed fails until clients can find and list each version of a CRD.
func (s *Server) checkServed(ctx context.Context, manifest *unstructured.Unstructured) error {
	var crd crdschema.CRD
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(manifest.Object, &crd) // it was made from one
	kind := schema.GroupKind{Group: crd.Spec.Group, Kind: crd.Spec.Names.Kind}
	for _, served := range crdschema.Served(&crd) {
		mapping, err := s.mapper.RESTMapping(kind, served.Version.Name)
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

func (s *Server) uninstall(ctx context.Context, matches func(resourceRef) bool) error {
	for ref := range s.installed {
		if !matches(ref) {
			continue
		}
		if err := s.clientFor(ref).Delete(ctx, ref.Name, metav1.DeleteOptions{}); client.IgnoreNotFound(err) != nil {
			return err
		}
		delete(s.installed, ref)
	}
	return nil
}

// podOf describes the manager's Pod, with a ServiceAccount token such as the kubelet would get.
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
