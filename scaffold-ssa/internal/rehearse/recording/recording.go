// Package recording owns what one run of a scenario has shown, as data. It must not know how
// a run is made, or how runs are compared.
package recording

import (
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/state"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Check is the ID of a question that is asked of each sample.
type Check string

// The checks.
const (
	Settles     Check = "settles"
	SameResult  Check = "same-result"
	Upgrade     Check = "upgrade"
	Removal     Check = "removal"
	Drift       Check = "drift"
	Neighbours  Check = "neighbours"
	Deletion    Check = "deletion"
	Permissions Check = "permissions"
	Rollback    Check = "rollback"
)

// Checks lists them all.
var Checks = []Check{Settles, SameResult, Upgrade, Removal, Drift, Neighbours, Deletion, Permissions, Rollback}

// Sample is a custom resource that the manager is given.
type Sample struct {
	Object *unstructured.Unstructured
	Kind   crdschema.KindVersion
	// File is where it is from. Searched says that the search has made it, for want of a real one.
	File     string
	Searched bool
}

// Subject is how checks name a sample. The empty one stands for what the manager does for none.
type Subject string

// Subject is unique among the samples of a rehearsal.
func (s Sample) Subject() Subject { return Subject(s.Kind.Subject() + "/" + s.Object.GetName()) }

// Cast says which builds have run so far.
type Cast string

// The casts. The last build that each names is the one that runs.
const (
	Old        Cast = "old"
	New        Cast = "new"
	OldThenNew Cast = "old, then new"
	NewThenOld Cast = "new, then old"
)

// RunsNew reports whether the manager that runs is the new build.
func (c Cast) RunsNew() bool { return c == New || c == OldThenNew }

// Recording is one run, from an empty cluster.
type Recording struct {
	// Script is the name of what was played, and Cast that of its end.
	Script string
	Cast   Cast
	Steps  []*Step
	// Halted says why the run has ended early, if it has.
	Halted string
	// Unheld says what the observer could not hold back, so that timers and races have had a say in the run.
	Unheld string

	// Owners says for which sample each object was written.
	Owners map[state.ID]Subject
	// Samples has the object of each, and Refused the server's reason for those that it has not taken.
	Samples map[Subject]state.ID
	Refused map[Subject]string
	// UIDs has every one that an object has had.
	UIDs map[string]state.ID
	// Foreign are the objects that were written to, and that the run has not made. No state has them.
	Foreign map[state.ID]Subject
}

// IsSample reports whether an object is a sample itself, and not one that was made for it.
func (r *Recording) IsSample(id state.ID) bool { return r.Samples[r.Owners[id]] == id }

// HasFlooded reports whether the run has ended because the manager created objects without end.
func (r *Recording) HasFlooded() bool {
	return slices.ContainsFunc(r.Steps[len(r.Steps)-1].Trials, func(t Trial) bool { return t.Question == Floods })
}

// The steps that scripts share, or that are judged in a way of their own.
const (
	StepInstall = "install"
	StepRestart = "restart"
	// StepDropAll cuts the samples down to what they require, and StepInstallSmall installs them so.
	StepDropAll      = "drop all"
	StepInstallSmall = "install small"
)

// Step is one thing that was done to each sample, and all that followed.
type Step struct {
	// Name is the same in every run that does the same.
	Name string
	Cast Cast
	// Check is that for which it is done. TrialsOnly says that its state is not to be compared.
	Check      Check
	TrialsOnly bool
	Did        map[Subject]Deed

	// Before and After are the objects once the manager has come to rest. After is nil if it has ended instead.
	Before, After state.State
	Requests      []Request
	Trials        []Trial
	// NoOps counts the requests that a reconcile sends at rest, and that change nothing.
	NoOps map[Subject]int
}

// Deed is what was done to one sample.
type Deed struct {
	// When goes into a sentence, as in "after spec.hosts is dropped". It shows no value.
	When string
	// Values are what a sample's field held before and afterwards.
	Values []jsonobj.Value
	// Gap says what should have been done too.
	Gap string
}

// Request is a write of the manager, or a read that RBAC has refused.
type Request struct {
	Sample Subject
	Object state.ID
	// Verb and Resource are as RBAC has them.
	Verb        string
	Resource    schema.GroupResource
	Subresource string
	// Manager is the field manager.
	Manager             string
	IsApply, IsHandOver bool

	Code      int
	Message   string
	Forbidden bool
	// HasEffect says that it has changed the object, and Changed in which leaves.
	HasEffect bool
	Changed   []state.Path
	// Stack has the project's lines that have sent it, the innermost first.
	Stack []report.Position
}

// Question is what a trial asks.
type Question string

// Trials of these are recorded only if they go wrong.
const (
	Crashes Question = "crashes"
	// Loops is a write that sets off the next. Restless is one in every reconcile, that sets off none.
	Loops    Question = "loops"
	Restless Question = "restless"
	// Floods is objects that are created without end. Its spot has only their Kind, and its detail is our own text.
	Floods Question = "floods"
	// Errs is a reconcile that still returns an error when all else has come to rest.
	Errs           Question = "errs"
	Waits          Question = "waits"
	RollsOut       Question = "rolls out"
	KeepsFinalizer Question = "keeps a finalizer"
	BringsBack     Question = "brings back"
)

// Trials of these are recorded whatever their grade, since a run may not get to make them.
const (
	Repairs Question = "repairs"
	Spares  Question = "spares"
)

// Grade is higher for a worse outcome.
type Grade int

// Partly is a repair that waits for another reconcile, or a neighbour's addition that the manager owns too.
const (
	Right Grade = iota
	Partly
	Wrong
)

// Trial is a fact that needs no other run to be told right or wrong.
type Trial struct {
	Question Question
	Sample   Subject
	state.Spot
	Grade Grade
	// Detail completes the question's sentence. It may hold secrets.
	Detail string
	At     report.Position
	// IsOfNamesake marks an addition by another operator that has the old build's field manager.
	IsOfNamesake bool
	// Unowned marks the edit of a field that no manager had: a default.
	Unowned bool
}

// NeighbourMark is in the name of all that neighbours add, and so in all that the manager copies of it.
var NeighbourMark = regexp.MustCompile(`neighbour\d\d`)

// ServicePrefix starts each address that the server hands out.
const ServicePrefix = "10.96."

// PodTemplate is where a workload has it. A change below it rolls the Pods out.
var PodTemplate = state.PathOf("spec", "template")
