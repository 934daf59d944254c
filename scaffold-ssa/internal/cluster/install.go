package cluster

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/util/retry"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/crdschema"
)

// keepAllVersion is a storage version that keeps every field. It stands in for a
// conversion webhook, without which the server would prune one version's
// fields by another's schema.
const keepAllVersion = "stored"

// Revision is one state of a CRD on the server. For as long as that has not
// changed, [Cluster.Revision] returns the same pointer.
type Revision struct {
	// given is what Install was called with, and bare the same without descriptions.
	given, bare *crdschema.CRD
	number      int
	// keepsAll says that objects are stored in keepAllVersion.
	keepsAll bool
	// created is when the CRD's first revision was served.
	created time.Time
}

// Revision returns what is installed of a CRD, or nil.
func (c *Cluster) Revision(name string) *Revision {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.revisions[name]
}

func (c *Cluster) setRevision(name string, revision *Revision) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.revisions[name] = revision
}

// Install creates or updates a CRD, and returns once the server serves that very revision.
func (c *Cluster) Install(ctx context.Context, crd *crdschema.CRD) error {
	previous := c.Revision(crd.Name)
	if previous != nil && previous.given == crd {
		return nil
	}
	bare := crdschema.WithoutDescriptions(crd)
	if previous != nil && reflect.DeepEqual(previous.bare.Spec, bare.Spec) {
		return nil
	}

	next := &Revision{given: crd, bare: bare, keepsAll: crdschema.VersionsDiffer(crd)}
	var err error
	if previous == nil {
		_, err = c.crds.CustomResourceDefinitions().Create(ctx, next.forServer(), metav1.CreateOptions{})
	} else {
		next.number = previous.number + 1
		next.keepsAll = next.keepsAll || previous.keepsAll // a version that has stored objects cannot go
		next.created = previous.created
		err = c.update(ctx, next.forServer())
	}
	if err != nil {
		return err
	}
	err = c.awaitServed(ctx, next)
	if previous == nil {
		next.created = time.Now()
	}
	c.setRevision(crd.Name, next) // served or not, the server has it now
	return err
}

func (c *Cluster) update(ctx context.Context, crd *crdschema.CRD) error {
	api := c.crds.CustomResourceDefinitions()
	// The server's own controllers write the CRD's status meanwhile.
	return retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		current, err := api.Get(ctx, crd.Name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		current.Spec = crd.Spec
		_, err = api.Update(ctx, current, metav1.UpdateOptions{})
		return err
	})
}

// Reinstall is [Cluster.Install] for a CRD that may differ in ways that no update
// allows. Its objects are then lost.
func (c *Cluster) Reinstall(ctx context.Context, crd *crdschema.CRD) error {
	err := c.Install(ctx, crd)
	if !apierrors.IsInvalid(err) || c.Revision(crd.Name) == nil {
		return err
	}
	if err := c.Uninstall(ctx, crd.Name); err != nil {
		return err
	}
	return c.Install(ctx, crd)
}

// Uninstall deletes a CRD, if it is installed, and waits until it is gone.
func (c *Cluster) Uninstall(ctx context.Context, name string) error {
	if c.Revision(name) == nil {
		return nil
	}
	api := c.crds.CustomResourceDefinitions()
	if err := api.Delete(ctx, name, metav1.DeleteOptions{}); err != nil {
		return err
	}
	c.setRevision(name, nil)
	return poll(ctx, func(ctx context.Context) (bool, error) {
		_, err := api.Get(ctx, name, metav1.GetOptions{})
		return apierrors.IsNotFound(err), nil
	})
}

// tag is the deprecation warning that the revision's versions carry. It comes
// from the same handler as the schema, so it tells which revision is served.
func (r *Revision) tag() string { return fmt.Sprintf("revision %d", r.number) }

// forServer is the CRD with what the proof needs: none of it touches a served schema.
func (r *Revision) forServer() *crdschema.CRD {
	crd := r.bare.DeepCopy()
	crd.Status = apiextensionsv1.CustomResourceDefinitionStatus{}
	// Projects in Kubernetes' own groups often add this with a patch.
	const approval = "unapproved, on a throwaway server"
	metav1.SetMetaDataAnnotation(&crd.ObjectMeta, apiextensionsv1.KubeAPIApprovedAnnotation, approval)
	for i := range crd.Spec.Versions {
		version := &crd.Spec.Versions[i]
		version.Deprecated = true
		version.DeprecationWarning = new(r.tag())
		version.Storage = version.Storage && !r.keepsAll
	}
	if r.keepsAll {
		anything := &crdschema.Schema{Type: "object", XPreserveUnknownFields: new(true)}
		crd.Spec.Versions = append(crd.Spec.Versions, crdschema.Version{
			Name:    keepAllVersion,
			Storage: true,
			Schema:  &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: anything},
		})
	}
	return crd
}

func (c *Cluster) awaitServed(ctx context.Context, r *Revision) error {
	spec := r.bare.Spec
	served := slices.IndexFunc(spec.Versions, func(v crdschema.Version) bool { return v.Served })
	if served < 0 {
		return nil
	}
	hasTag := func(warning utilnet.WarningHeader) bool { return strings.Contains(warning.Text, r.tag()) }
	failures := 0
	return poll(ctx, func(ctx context.Context) (bool, error) {
		list := c.crds.RESTClient().Get().AbsPath("/apis", spec.Group, spec.Versions[served].Name, spec.Names.Plural)
		result := list.Do(ctx)
		if result.Error() == nil {
			return slices.ContainsFunc(result.Warnings(), hasTag), nil
		}
		// A CRD can be large, so it is asked only now and then whether it will ever be served.
		failures++
		if failures%20 != 0 {
			return false, nil
		}
		return false, c.namesRefused(ctx, r.bare.Name)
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
