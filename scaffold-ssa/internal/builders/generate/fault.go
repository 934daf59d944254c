package generate

import (
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Fault is a way in which a builder can get a field wrong.
type Fault int

// The faults.
const (
	// Unasked is a value that is sent although nobody set it.
	Unasked Fault = iota
	// NoSetter is a field without a setter that works.
	NoSetter
	// Lost is a value that was set, and is not sent as it was.
	Lost
	// EmptyLost is an empty list that is not sent. All builders do that, so it
	// counts only where the API type itself would have sent it.
	EmptyLost
	// NotExtracted is a value that a manager has applied, and that its Extract function does not return.
	NotExtracted
	// ZeroNotExtracted is such a value that is false, 0 or empty.
	ZeroNotExtracted
	// ExtractedZero is one that an Extract function returns, though the object does not have it.
	ExtractedZero
)

// Limit is the field of the project's types that explains a fault, and why.
type Limit struct {
	report.Position
	Field, Why, Fix string
}

// Explainer says which known limit of the generator lies behind a fault, if one does.
type Explainer func(*project.Kind, Fault, crdschema.Path) (Limit, bool)
