// Package vary chooses the variations of the samples that a rehearsal tries. It must not know the server or the
// manager: its caller says how each variation has fared.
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
