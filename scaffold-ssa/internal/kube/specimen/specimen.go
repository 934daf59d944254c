// Package specimen owns the search for valid objects of a CRD. The server is the
// judge, and its objections steer the next try, so patterns, formats and CEL rules
// need no second implementation. The package must not know builders, or what the
// objects are used to show.
package specimen

import (
	"context"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// The field managers that apply the specimens.
const (
	First  = "first"
	Second = "second"
)

// SupplyOne ends the reason of a check that is skipped for want of a valid object.
const SupplyOne = "; supply a valid one in config/samples, or with --sample FILE"

// Target is what objects are wanted of.
type Target struct {
	crdschema.KindVersion
	// Trace follows a path through the Go types, which may take fewer values than the schema. It may be nil.
	Trace func(crdschema.Path) (fields []gotypes.Field, complete bool)
	// Samples are the project's own objects of it.
	Samples Samples
}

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
	// SecondsPart is what a second manager can apply beside Fullest. If that is
	// nothing although the schema lets managers share, NoSecondsPart says why.
	SecondsPart   jsonobj.Object
	NoSecondsPart string
	// Stored is how the search has made the fullest object, with its status and its second manager.
	Stored History

	// Name is one that the Kind's rules allow, and OneName says that they may allow no other.
	Name    string
	OneName bool

	target Target
}

// Applied is one apply.
type Applied struct {
	Fields jsonobj.Object
	How    cluster.How
}

// History is the applies that make one object.
type History []Applied

// NameFor gives each use its own object, where the rules allow that.
func (s *Specimens) NameFor(use string) string {
	if s.OneName {
		return s.Name
	}
	return s.Name + "-" + use
}

// Use reserves a name from [Specimens.NameFor]. If it is the only one, done frees it for the next use.
func (s *Specimens) Use(ctx context.Context, name string) (done func()) {
	if s.OneName {
		return s.Borrow(ctx, name)
	}
	return s.Reserve(name)
}

// Find searches for objects of a target whose CRD is installed.
func Find(ctx context.Context, server *cluster.Cluster, target Target) (*Specimens, error) {
	return find(ctx, server, target, (*finder).findShared)
}

func find(
	ctx context.Context, server *cluster.Cluster, target Target, search func(*finder, context.Context) error,
) (*Specimens, error) {
	resource, err := server.Resource(target.KindVersion)
	if err != nil {
		return nil, err
	}
	f := &finder{Specimens: &Specimens{Resource: resource, target: target}, hints: target.hints()}
	if err := search(f, ctx); err != nil {
		return nil, err
	}
	return f.Specimens, server.Failure()
}
