// Package vary chooses the variations of the samples that a rehearsal tries. It must not know the server or the
// manager: its caller says how each variation has fared.
//
//  1. Each sample gets a list of edits: those that drop or change what it has (given.go), and those that set what it
//     lacks (sets.go, members.go, leaves.go). Values come from dictionary.yaml, or else from the schema.
//  2. The edits are put into batches, and dealt to the queues of the samples (batches.go, share.go). A batch
//     is one trial.
//  3. The queues are played in the order of their phases, as far as the budget goes (trial.go, budget.go).
//  4. A trial that fails is split, or tried with other values (retry.go).
//  5. What has worked is combined (fullest.go).
package vary

import (
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// Hint says that the manager's source reads a field of a custom resource.
type Hint struct {
	Kind string
	// Path is as in spec.ports[].name. For an annotation or a label, it is metadata, that map's name, and the key.
	Path crdschema.Path
	// Values are the constants with which the source compares the field.
	Values []jsonobj.Value
	// IsUrgent says that changed code reads the field, or a condition in front of a write that the change touches.
	IsUrgent bool
}
