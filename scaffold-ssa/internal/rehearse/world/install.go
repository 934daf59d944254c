package world

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/deploy"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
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
	Sent map[report.Position]run.Sent

	// manifests are those of Install, adapted to this server, and wanted says where they go.
	manifests []*unstructured.Unstructured
	wanted    map[resourceRef]bool
	// hasRestarted says that it has had the one restart that it may ask for.
	hasRestarted bool
}

func isCRD(ref resourceRef) bool { return ref.Resource.Resource == "customresourcedefinitions" }

func isRBAC(ref resourceRef) bool { return ref.Resource.Group == "rbac.authorization.k8s.io" }

// isNeeded reports whether the manager cannot do without a manifest.
func isNeeded(ref resourceRef) bool { return isCRD(ref) || isRBAC(ref) || isAdmission(ref) }

func isAdmission(ref resourceRef) bool {
	return strings.HasSuffix(ref.Resource.Resource, "webhookconfigurations")
}

func (s *Server) hasAdmission() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(s.installed)), isAdmission)
}

// HasWebhookFor reports whether either build has an admission webhook whose rules name a sample's resource.
func (w *World) HasWebhookFor(s *Sample) bool {
	return slices.ContainsFunc(w.Input.Objects(), func(o *unstructured.Unstructured) bool {
		return deploy.IsAdmission(o.GetKind()) &&
			bytes.Contains(jsonobj.Encode(o.Object), jsonobj.Encode(s.ref.Resource.Resource))
	})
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
	return s.installAfresh(ctx, current)
}

// installAfresh leaves the server as if a build were the first to be installed. The cluster must hold no sample.
func (s *Server) installAfresh(ctx context.Context, build *Build) error {
	err := s.eachManifest(build, func(ref resourceRef, object *unstructured.Unstructured) error {
		_, wasInstalled := s.installed[ref]
		err := s.apply(ctx, ref, object)
		if IsRefusal(err) && wasInstalled {
			// Such as a CRD without a version that the other build has stored, or a binding to another role.
			err = s.replace(ctx, ref, object)
		}
		if IsRefusal(err) && !isNeeded(ref) {
			s.missing[object.GetKind()+" "+object.GetName()] = true
			return nil
		}
		return err
	})
	if err != nil {
		return err
	}
	return s.uninstall(ctx, func(ref resourceRef) bool {
		return !build.wanted[ref] && (isRBAC(ref) || isAdmission(ref))
	})
}

// installOver installs a build over the last one, and returns an incident for each manifest that the server refuses.
// Such an object is then deleted and made again, as its user would have to, unless it is a CRD.
func (s *Server) installOver(ctx context.Context, build *Build, keepsCRDs bool) (incidents []run.Incident, err error) {
	err = s.eachManifest(build, func(ref resourceRef, object *unstructured.Unstructured) error {
		if keepsCRDs && isCRD(ref) {
			return nil
		}
		_, wasInstalled := s.installed[ref]
		err := s.apply(ctx, ref, object)
		if !IsRefusal(err) || (!wasInstalled && !isNeeded(ref)) {
			return unlessRefusal(err)
		}
		id := run.ID{Group: ref.Resource.Group, Kind: object.GetKind(), Namespace: ref.Namespace, Name: ref.Name}
		incidents = append(incidents, run.Incident{
			Kind: run.IsRefused, Location: run.Location{Object: id}, Detail: err.Error(),
		})
		if isCRD(ref) {
			return errNotInstalled
		}
		return unlessRefusal(s.replace(ctx, ref, object))
	})
	if err != nil {
		return incidents, err
	}
	// kubectl apply would leave a role too. But a build that needs one which it does not ship fails on a new cluster.
	return incidents, s.uninstall(ctx, func(ref resourceRef) bool {
		return !build.wanted[ref] && (isRBAC(ref) || (isAdmission(ref) && build.Install.IsChart))
	})
}

// RemoveLaterCRDs deletes the CRDs that the first build does not have, and that earlier runs have installed.
func (w *World) RemoveLaterCRDs(ctx context.Context) error {
	return w.server.uninstall(ctx, func(ref resourceRef) bool { return isCRD(ref) && !w.First.wanted[ref] })
}

func (s *Server) eachManifest(build *Build, put func(resourceRef, *unstructured.Unstructured) error) error {
	if err := s.adaptManifests(build); err != nil {
		return err
	}
	build.wanted = map[resourceRef]bool{}
	for _, object := range build.manifests {
		ref, err := s.locate(object, build.Install.Container.Namespace)
		if meta.IsNoMatchError(err) {
			continue // such as a Certificate or a ServiceMonitor
		}
		if err == nil {
			build.wanted[ref] = true
			err = put(ref, object)
		}
		if err != nil {
			return fmt.Errorf("installing the %s %s of %s: %w", object.GetKind(), object.GetName(), build.Name, err)
		}
	}
	return nil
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
