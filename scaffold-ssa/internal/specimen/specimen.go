// Package specimen owns the search for valid objects of a CRD. The server is the
// judge, and its objections steer the next try, so patterns, formats and CEL rules
// need no second implementation. The package must not know builders, or what the
// objects are used to show.
package specimen

import (
	"context"
	"fmt"
	"maps"

	"golang.org/x/sync/errgroup"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// The field managers that apply the specimens.
const (
	First  = "first"
	Second = "second"
)

// SupplyOne ends the reason of a check that is skipped for want of a valid object.
const SupplyOne = "; supply a valid one in config/samples, or with --sample FILE"

// Specimens are objects of one Kind that the server accepts.
type Specimens struct {
	*cluster.Resource
	// Skip says why there are none.
	Skip string

	// Smallest has what the rules require, and Fullest all that they allow.
	Smallest, Fullest *Draft
	// Shallow is Smallest with the scalars of its structs. Requests cost by their
	// size, and the checks that are about one field need no more.
	Shallow *Draft
	// Status is nil without the subresource, or with NoStatus as the reason.
	Status   *Draft
	NoStatus string
	// SecondsPart is what a second manager can apply beside Fullest.
	SecondsPart jsonobj.Object
	// Stored are the applies that made the object named [Specimens.StoredName]. If the
	// Kind has only one name, that object has been deleted again.
	Stored []Applied

	// Name is one that the Kind's rules allow, and OneName says that they may allow no other.
	Name    string
	OneName bool

	// revision is that of the CRD which accepts them.
	revision *cluster.Revision
}

// Applied is an apply that the server has accepted.
type Applied struct {
	Fields jsonobj.Object
	How    cluster.How
}

// NameFor gives each use its own object, where the rules allow that.
func (s *Specimens) NameFor(use string) string {
	if s.OneName {
		return s.Name
	}
	return s.Name + "-" + use
}

// StoredName is the name of the object that the search has left on the server.
func (s *Specimens) StoredName() string { return s.NameFor("replay") }

// Use reserves a name from [Specimens.NameFor]. If it is the only one, done frees it for the next use.
func (s *Specimens) Use(ctx context.Context, name string) (done func()) {
	if s.OneName {
		return s.Borrow(ctx, name)
	}
	return s.Reserve(name)
}

// Collection holds the specimens of several Kinds, on one cluster.
type Collection struct {
	Cluster *cluster.Cluster

	samples   Samples
	bySubject map[string]*Specimens
}

// NewCollection starts with no Kind.
func NewCollection(c *cluster.Cluster, samples Samples) *Collection {
	return &Collection{Cluster: c, samples: samples, bySubject: map[string]*Specimens{}}
}

// Of returns the specimens of a Kind that has been added.
func (c *Collection) Of(k *project.Kind) *Specimens { return c.bySubject[k.Subject()] }

// With installs the Kinds' CRDs, and returns a collection that also has specimens for
// them. Those whose CRD has not changed are kept. It needs no builders, so it can run
// while the generator does.
func (c *Collection) With(ctx context.Context, kinds []*project.Kind) (*Collection, error) {
	perCRD := project.GroupByCRD(kinds)
	found := make([]map[string]*Specimens, len(perCRD))
	group, ctx := errgroup.WithContext(ctx)
	for i, versions := range perCRD {
		group.Go(func() (err error) {
			found[i], err = c.findForCRD(ctx, versions)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	grown := &Collection{Cluster: c.Cluster, samples: c.samples, bySubject: maps.Clone(c.bySubject)}
	for _, specimens := range found {
		maps.Copy(grown.bySubject, specimens)
	}
	return grown, nil
}

func (c *Collection) findForCRD(ctx context.Context, versions []*project.Kind) (map[string]*Specimens, error) {
	crd := versions[0].CRD
	refusal := c.Cluster.Reinstall(ctx, crd)
	if refusal != nil && !cluster.IsRefusal(refusal) {
		return nil, fmt.Errorf("install %s: %w", crd.Name, refusal)
	}
	revision := c.Cluster.Revision(crd.Name)

	found := map[string]*Specimens{}
	for _, k := range versions {
		known := c.Of(k)
		switch {
		case refusal != nil:
			found[k.Subject()] = &Specimens{Skip: "the server refuses the CRD: " + report.Clip(refusal.Error(), 500)}
		case !k.Version.Served:
			found[k.Subject()] = &Specimens{Skip: "the version is not served"}
		case known == nil || known.revision != revision:
			specimens, err := c.findForKind(ctx, k, known)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", k.Subject(), err)
			}
			specimens.revision = revision
			found[k.Subject()] = specimens
		}
	}
	return found, nil
}

// findForKind replaces the specimens that an earlier revision of the CRD had, if there are any.
func (c *Collection) findForKind(ctx context.Context, k *project.Kind, outdated *Specimens) (*Specimens, error) {
	resource, err := c.Cluster.Resource(k.CRD, k.Package.Version)
	if err != nil {
		return nil, err
	}
	if outdated != nil && outdated.Skip == "" {
		resource.Delete(ctx, outdated.StoredName())
	}
	samples := c.samples.of(k)
	f := &finder{Specimens: &Specimens{Resource: resource}, kind: k, samples: samples, hints: samples.scalars(k)}
	return f.Specimens, f.findAll(ctx)
}
