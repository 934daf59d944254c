// Package run holds what happened in one run of a rehearsal, as plain values: what the actors did, what the
// manager requested, and the objects after each step. It must not know the server, or how runs are compared.
package run

import (
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
)

// Run is one script, played from an empty cluster.
type Run struct {
	Script string
	// Builds names the build that starts on the empty cluster, and the one that takes over from it.
	Builds Builds
	Steps  []*Step
	// Planned has the faults that the run was to bring about. Each step has those that it did.
	Planned []Fault
	// Halted says why the run ended early, if it did.
	Halted string
	// Uncontrolled says what the observer could not hold back, so that timers and races affected the run.
	Uncontrolled string
	// LacksKubernetes says that its controllers could not be built, so there were no Pods and no garbage collector.
	LacksKubernetes bool
	// HasNoReadyPods says that every Pod was kept pending, and HasRefusedPods that a workload wanted too many.
	HasNoReadyPods, HasRefusedPods bool

	// Samples has the object of each sample that the server accepted, and Refused its reason for each other one.
	Samples map[Subject]ID
	Refused map[Subject]string
	// SampleOf says for which sample each object was created.
	SampleOf map[ID]Subject
	// WorkloadOf has the objects that Kubernetes' controllers have created, each with the one that it was for.
	WorkloadOf map[ID]ID
	// UIDs has every UID that an object has had, and Addresses every cluster IP that a Service has had.
	UIDs, Addresses map[string]ID
	// Inputs has the objects that an actor has created, other than the samples.
	Inputs map[ID]bool
	// Foreign lists the objects that the manager wrote to, but that the run did not create. No [State] holds them.
	Foreign map[ID]Subject
	// Logs has one for each start of a manager, if the rehearsal keeps them.
	Logs []Log
}

// Log is the end of what one process of a manager has printed. It may hold the values of Secrets.
type Log struct {
	IsOfNew bool
	Text    string
}

func New(script string, builds Builds) *Run {
	return &Run{
		Script:     script,
		Builds:     builds,
		Samples:    map[Subject]ID{},
		Refused:    map[Subject]string{},
		SampleOf:   map[ID]Subject{},
		WorkloadOf: map[ID]ID{},
		UIDs:       map[string]ID{},
		Addresses:  map[string]ID{},
		Inputs:     map[ID]bool{},
		Foreign:    map[ID]Subject{},
	}
}

// LastStep is the step that is being played, or with which the run ended.
func (r *Run) LastStep() *Step { return r.Steps[len(r.Steps)-1] }

// IsSample reports whether an object is a sample itself, and not one that was created for a sample.
func (r *Run) IsSample(id ID) bool { return r.Samples[r.SampleOf[id]] == id }

// Role is an object's Kind and name without the name of its sample, so the matching children of all samples share it.
func (r *Run) Role(id ID) string { return RoleOf(id, r.Samples[r.SampleOf[id]].Name) }

// RoleOf is [Run.Role] for an object that the run may not have. sample is the sample's name, or empty.
func RoleOf(id ID, sample string) string {
	if sample == "" {
		return id.Kind + " " + id.Name
	}
	return id.Kind + " " + strings.NewReplacer(sample+"-"+TwinMark, "*", sample, "*").Replace(id.Name)
}

// TwinMark is the namespace of one of a sample's twins, and the end of the other's name.
const TwinMark = "twin"

// HasFlooded reports whether the run ended because the manager created objects without end.
func (r *Run) HasFlooded() bool {
	return slices.ContainsFunc(r.LastStep().Incidents, func(i Incident) bool { return i.Kind == Floods })
}

// Builds says which build of the manager is running, and which ran before it.
type Builds string

const (
	OldAlone   Builds = "old"
	NewAlone   Builds = "new"
	OldThenNew Builds = "old, then new"
	NewThenOld Builds = "new, then old"
)

// RunsNew reports whether the running manager is the new build.
func (b Builds) RunsNew() bool { return b == NewAlone || b == OldThenNew }

// Sample is a custom resource that the manager is given.
type Sample struct {
	Object *unstructured.Unstructured
	Kind   crdschema.KindVersion
	File   string
	// IsGenerated marks a sample that package specimen found, for a Kind of which the project has no real one.
	IsGenerated bool
}

// Subject is the name of a sample in a report. The empty subject stands for what the manager does for no sample.
type Subject string

// Subject is unique among the samples of a rehearsal.
func (s Sample) Subject() Subject { return Subject(s.Kind.Subject() + "/" + s.Object.GetName()) }

// NeighbourMark matches the name of everything that a neighbour adds.
var NeighbourMark = regexp.MustCompile(`neighbour\d\d`)
