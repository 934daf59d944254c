package cluster

import (
	"context"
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
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// keepAllVersion is an extra storage version that preserves every field. It replaces a conversion webhook, which does
// not run here. Without it, the server would prune one version's fields by another version's schema.
const keepAllVersion = "stored"

// revision is one state of a CRD on the server.
type revision struct {
	// crd has no descriptions.
	crd    *crdschema.CRD
	number int
	// hasKeepAll is true once the CRD has had keepAllVersion. The server does not let a stored version be removed.
	hasKeepAll bool
	// created is when the CRD's first revision was served.
	created time.Time
}

// installed returns the current revision of a CRD, or nil if the CRD is not installed.
func (c *Cluster) installed(name string) *revision {
	entry, _ := c.revisions.Load(name)
	current, _ := entry.(*revision)
	return current
}

func firstRevision(crd *crdschema.CRD) *revision {
	return &revision{crd: crdschema.WithoutDescriptions(crd), hasKeepAll: crdschema.Converts(crd)}
}

// Validate returns the error with which the server would refuse to create a CRD, or nil. It installs nothing, and
// ignores an installed CRD of the same name.
func (c *Cluster) Validate(ctx context.Context, crd *crdschema.CRD) error {
	dryRun := metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}
	_, err := c.crds.CustomResourceDefinitions().Create(ctx, firstRevision(crd).forServer(), dryRun)
	if apierrors.IsAlreadyExists(err) { // the server checks the name last, so all else was valid
		return nil
	}
	return c.recordFailure(err)
}

// Install creates or updates a CRD, and returns once the server serves this revision of it. No conversion webhook runs:
// if the CRD asks for one, objects are stored with all their fields, whatever their version.
func (c *Cluster) Install(ctx context.Context, crd *crdschema.CRD) error {
	api := c.crds.CustomResourceDefinitions()
	previous, next := c.installed(crd.Name), firstRevision(crd)
	var err error
	if previous == nil {
		_, err = api.Create(ctx, next.forServer(), metav1.CreateOptions{})
	} else {
		next.number = previous.number + 1
		next.hasKeepAll = next.hasKeepAll || previous.hasKeepAll
		next.created = previous.created
		// Patch, since an Update could conflict with the server's own controllers, which write the CRD's status.
		patch := jsonobj.Encode([]jsonobj.Object{{"op": "replace", "path": "/spec", "value": next.forServer().Spec}})
		_, err = api.Patch(ctx, crd.Name, types.JSONPatchType, patch, metav1.PatchOptions{})
	}
	if err != nil {
		return c.recordFailure(err)
	}
	err = c.awaitServed(ctx, next)
	if previous == nil {
		next.created = time.Now()
	}
	c.revisions.Store(crd.Name, next) // served or not, the server has it now
	return c.recordFailure(err)
}

// tag is a deprecation warning that identifies the revision. The server sends it from the same handler that holds the
// schema, so a response with this warning shows that the new schema is in force.
func (r *revision) tag() string { return fmt.Sprintf("revision %d", r.number) }

// forServer returns the CRD as it is installed: with the tag, without a webhook, and with the same served schemas.
func (r *revision) forServer() *crdschema.CRD {
	crd := r.crd.DeepCopy()
	keepsAll := crdschema.Converts(crd)
	crd.Spec.Conversion = nil
	crd.Status = apiextensionsv1.CustomResourceDefinitionStatus{}
	// The server requires this annotation in Kubernetes' own groups, and projects often add it only with a patch.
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
		// Get an object that does not exist, which works even if the stored objects can no longer be read.
		get := c.crds.RESTClient().Get().AbsPath("/apis", spec.Group, spec.Versions[served].Name)
		get = get.NamespaceIfScoped(Namespace, spec.Scope == apiextensionsv1.NamespaceScoped)
		result := get.Resource(spec.Names.Plural).Name("none").Do(ctx)
		if len(result.Warnings()) > 0 {
			return slices.ContainsFunc(result.Warnings(), hasTag), nil
		}
		// The CRD is not served yet. Check only now and then whether it ever will be, since a CRD can be large to read.
		failures++
		if failures%20 != 0 {
			return false, nil
		}
		// While it takes up a new CRD, the server answers 404, or for a moment 503.
		if apierrors.IsForbidden(result.Error()) || (failures >= 60 && !apierrors.IsNotFound(result.Error())) {
			return false, result.Error()
		}
		return false, c.checkNamesAccepted(ctx, r.crd.Name)
	})
}

// checkNamesAccepted returns a refusal if another CRD already uses one of this CRD's names.
func (c *Cluster) checkNamesAccepted(ctx context.Context, name string) error {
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
