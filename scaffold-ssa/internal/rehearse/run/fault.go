package run

import "github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"

// Point names a write that changes something, in a way that holds for other runs of the same build.
type Point struct {
	Step   string
	Sample Subject
	// Call stands for the whole stack that sends the write, and Target for its resource and object.
	Call, Target string
	// Turn counts those that Kubernetes has taken since the step's first write, and Number the like writes since the
	// last of them.
	Turn, Number int
}

// Fault is something that goes wrong at a write, as it may on any cluster.
type Fault struct {
	Point
	Kind FaultKind
	// Object is the one that the write is for in a run that is left alone. A creation's point has no name.
	Object ID
}

type FaultKind string

const (
	// Crash ends the manager right after the write, and starts it again.
	Crash FaultKind = "crash"
	// Conflict has someone else write to the object first, so that the write fails once.
	Conflict FaultKind = "conflict"
)

// Injection is a fault that a run has brought about.
type Injection struct {
	Fault
	// Line is that of the write.
	Line report.Position
	// For a conflict, Then has the later requests of its reconcile, and After the objects when that has ended.
	// Another conflict ends both.
	Then  []Request
	After State
}
