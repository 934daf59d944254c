// Package specimen makes valid example objects, or specimens, for any CRD. It must not know builders, or what the
// objects are used to prove.
//
// The API server decides what is valid, so patterns, formats and CEL rules need no second implementation here:
//  1. A [Draft] is a tree with a node for every field of the schema. Each node is on or off, and each leaf has a list
//     of candidate values. The nodes that are on make up an object (draft.go, node.go, values.go).
//  2. The object is applied, and each validation error is traced to a node (repair.go).
//  3. Such a leaf moves on to its next candidate. Such a struct adds, drops or changes the fields that its broken rules
//     mention, and the change is undone unless it leaves fewer errors (attempts.go).
//  4. That repeats until the server accepts the object. A field that cannot be made valid is dropped, if optional. If
//     the search still fails, it starts again from each of the project's samples (find.go).
//
// Nothing is random: the same CRD and samples give the same objects. So the order of candidates and attempts shows in
// the reports. [Specimens.Edges] uses the same search for edge cases of one field.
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

// SampleAdvice is the advice appended to the reason of a check that is skipped because no valid object was found.
const SampleAdvice = "; supply a valid one in config/samples, or with --sample FILE"

// Target is the version of a Kind to find objects for.
type Target struct {
	crdschema.KindVersion
	// Trace returns the Go fields along a path, since a Go type may allow fewer values than its schema. It may be nil.
	Trace func(crdschema.Path) (fields []gotypes.Field, complete bool)
	// Samples are the project's own objects of this version.
	Samples Samples
}

// Specimens are objects of one Kind that the server accepts.
type Specimens struct {
	*cluster.Resource
	// Skip is the reason why no object was found. If it is set, the other fields must not be used.
	Skip string

	// Smallest has only the fields that validation requires, and Fullest as many as it allows.
	Smallest, Fullest *Draft
	// Shallow is Smallest plus the optional scalars of the structs in it. It is enough for checks of a single field,
	// and much cheaper to send than Fullest.
	Shallow *Draft
	// Status is the fullest valid status. It is nil if there is no status subresource, or for the reason in NoStatus.
	Status   *Draft
	NoStatus string
	// SecondManagerPart is what the manager [Second] can apply to Fullest without a conflict. If it is empty although
	// the schema lets managers share fields, NoSecondManagerPart says why.
	SecondManagerPart   jsonobj.Object
	NoSecondManagerPart string
	// Stored lists the applies that built the fullest object, including its status and the second manager's part.
	Stored History

	// Name is an object name that the Kind's rules allow. OneName is true if they may allow no other.
	Name    string
	OneName bool

	target Target
	hints  hints
}

type Applied struct {
	Fields jsonobj.Object
	How    cluster.ApplyOptions
}

// History is the sequence of applies that builds one object.
type History []Applied

// NameFor returns an object name for one purpose, such as a check. It differs for each use, unless OneName is set.
func (s *Specimens) NameFor(use string) string {
	if s.OneName {
		return s.Name
	}
	return s.Name + "-" + use
}

// Use reserves a name from [Specimens.NameFor]. If it is the only name allowed, done also deletes the object.
func (s *Specimens) Use(ctx context.Context, name string) (done func()) {
	if s.OneName {
		return s.Borrow(ctx, name)
	}
	return s.Reserve(name)
}

// Find searches for all the objects in [Specimens]. The target's CRD must be installed.
func Find(ctx context.Context, server *cluster.Cluster, target Target) (*Specimens, error) {
	return find(ctx, server, target, forReplay)
}

func find(ctx context.Context, server *cluster.Cluster, target Target, goal goal) (*Specimens, error) {
	resource, err := server.Resource(target.KindVersion)
	if err != nil {
		return nil, err
	}
	f := &finder{Specimens: &Specimens{Resource: resource, target: target, hints: target.hints()}, goal: goal}
	if err := f.run(ctx); err != nil {
		return nil, err
	}
	return f.Specimens, server.Failure()
}
