package generate

import (
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Fault is a way in which a builder can get a field wrong. The proof observes faults, and
// [Recipe.Explain] looks for their causes.
type Fault int

const (
	// FaultSendsUnset means that the builder sends a value that nobody set.
	FaultSendsUnset Fault = iota
	// FaultNoSetter means that a field has no setter that works.
	FaultNoSetter
	// FaultValueLost means that a value was set, and is not sent as it was set.
	FaultValueLost
	// FaultEmptyListLost means that an empty list is not sent. All builders drop empty lists, so
	// this counts only where the API type itself would have sent the list.
	FaultEmptyListLost
	// FaultNotExtracted means that an Extract function leaves out a value that the manager has applied.
	FaultNotExtracted
	// FaultZeroNotExtracted is FaultNotExtracted for a value that is false, 0 or empty.
	FaultZeroNotExtracted
	// FaultZeroExtracted means that an Extract function returns a zero value that the object does not have.
	FaultZeroExtracted
)

// Limit is a known shortcoming of the generator, at the field of the project's types that runs into it.
type Limit struct {
	report.Position
	Field, Why, Fix string
}

// Explainer returns the limit that causes a fault at a path of a Kind, if there is one.
type Explainer func(*project.Kind, Fault, crdschema.Path) (Limit, bool)
