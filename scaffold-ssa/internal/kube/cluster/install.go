package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	utilnet "k8s.io/apimachinery/pkg/util/net"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
)

// keepAllVersion is a storage version that keeps every field. It stands in for a
// conversion webhook, without which the server would prune one version's
// fields by another's schema.
const keepAllVersion = "stored"

// revision is one state of a CRD on the server.
type revision struct {
	// crd has no descriptions.
	crd    *crdschema.CRD
	number int
	// hasKeepAll says that the CRD has keepAllVersion, which cannot go once it has stored objects.
	hasKeepAll bool
	// created is when the CRD's first revision was served.
	created time.Time
}

// installed returns nil for a CRD that is not.
func (c *Cluster) installed(name string) *revision {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.revisions[name]
}

func (c *Cluster) setInstalled(name string, r *revision) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.revisions[name] = r
}

func firstRevision(crd *crdschema.CRD) *revision {
	return &revision{crd: crdschema.WithoutDescriptions(crd), hasKeepAll: crdschema.Converts(crd)}
}

// Validate returns the server's refusal of a CRD, if it would not install it on a cluster that has none of its name.
func (c *Cluster) Validate(ctx context.Context, crd *crdschema.CRD) error {
	dryRun := metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}
	_, err := c.crds.CustomResourceDefinitions().Create(ctx, firstRevision(crd).forServer(), dryRun)
	if apierrors.IsAlreadyExists(err) { // which it finds out last
		return nil
	}
	return c.watch(err)
}

// Install creates or updates a CRD, and returns once the server serves that very revision.
// No webhook runs: the versions of a CRD that asks for one are stored as they come.
func (c *Cluster) Install(ctx context.Context, crd *crdschema.CRD) error {
	previous, next := c.installed(crd.Name), firstRevision(crd)
	var err error
	if previous == nil {
		_, err = c.crds.CustomResourceDefinitions().Create(ctx, next.forServer(), metav1.CreateOptions{})
	} else {
		next.number = previous.number + 1
		next.hasKeepAll = next.hasKeepAll || previous.hasKeepAll
		next.created = previous.created
		err = c.update(ctx, next.forServer())
	}
	if err != nil {
		return c.watch(err)
	}
	err = c.awaitServed(ctx, next)
	if previous == nil {
		next.created = time.Now()
	}
	c.setInstalled(crd.Name, next) // served or not, the server has it now
	return c.watch(err)
}

func (c *Cluster) update(ctx context.Context, crd *crdschema.CRD) error {
	api := c.crds.CustomResourceDefinitions()
	// An update could conflict with the server's own controllers, which write the CRD's status meanwhile.
	patch, err := json.Marshal([]map[string]any{{"op": "replace", "path": "/spec", "value": crd.Spec}})
	if err != nil {
		return err
	}
	_, err = api.Patch(ctx, crd.Name, types.JSONPatchType, patch, metav1.PatchOptions{})
	return err
}

// tag is the deprecation warning that the revision's versions carry. It comes
// from the same handler as the schema, so it tells which revision is served.
func (r *revision) tag() string { return fmt.Sprintf("revision %d", r.number) }

// forServer is the CRD with what the proof needs: none of it touches a served schema.
func (r *revision) forServer() *crdschema.CRD {
	crd := r.crd.DeepCopy()
	keepsAll := crdschema.Converts(crd)
	crd.Spec.Conversion = nil
	crd.Status = apiextensionsv1.CustomResourceDefinitionStatus{}
	// Projects in Kubernetes' own groups often add this with a patch.
	const approval = "unapproved, on a throwaway server"
	metav1.SetMetaDataAnnotation(&crd.ObjectMeta, apiextensionsv1.KubeAPIApprovedAnnotation, approval)
	for i := range crd.Spec.Versions {
		version := &crd.Spec.Versions[i]
		version.Deprecated = true
		version.DeprecationWarning = new(r.tag())
		version.Storage = version.Storage && !keepsAll
	}
	if r.hasKeepAll {
		anything := &crdschema.Schema{Type: "object", XPreserveUnknownFields: new(true)}
		crd.Spec.Versions = append(crd.Spec.Versions, crdschema.Version{
			Name:    keepAllVersion,
			Storage: keepsAll,
			Schema:  &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: anything},
		})
	}
	return crd
}

func (c *Cluster) awaitServed(ctx context.Context, r *revision) error {
	spec := r.crd.Spec
	served := slices.IndexFunc(spec.Versions, func(v crdschema.Version) bool { return v.Served })
	if served < 0 {
		return nil
	}
	hasTag := func(warning utilnet.WarningHeader) bool { return strings.Contains(warning.Text, r.tag()) }
	failures := 0
	return poll(ctx, func(ctx context.Context) (bool, error) {
		// Asking for an object that is not there works even if stored ones can no longer be read.
		get := c.crds.RESTClient().Get().AbsPath("/apis", spec.Group, spec.Versions[served].Name)
		get = get.NamespaceIfScoped(Namespace, spec.Scope == apiextensionsv1.NamespaceScoped)
		result := get.Resource(spec.Names.Plural).Name("none").Do(ctx)
		if len(result.Warnings()) > 0 {
			return slices.ContainsFunc(result.Warnings(), hasTag), nil
		}
		// A CRD can be large, so it is asked only now and then whether it will ever be served.
		failures++
		if failures%20 != 0 {
			return false, nil
		}
		// Until then it answers 404, or for a moment 503.
		if apierrors.IsForbidden(result.Error()) || (failures >= 60 && !apierrors.IsNotFound(result.Error())) {
			return false, result.Error()
		}
		return false, c.namesRefused(ctx, r.crd.Name)
	})
}

// namesRefused returns a refusal if another CRD has one of this one's names.
func (c *Cluster) namesRefused(ctx context.Context, name string) error {
	current, err := c.crds.CustomResourceDefinitions().Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	for _, condition := range current.Status.Conditions {
		if condition.Type == apiextensionsv1.NamesAccepted && condition.Status == apiextensionsv1.ConditionFalse {
			return apierrors.NewBadRequest(condition.Message)
		}
	}
	return nil
}
