package run

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// These are the first two steps of most scripts.
const (
	StepInstall = "install"
	StepRestart = "restart"
)

// Step is one thing that was done to each sample, and all that followed from it.
type Step struct {
	// Name is the same in every run that does the same thing, which is how steps are paired for comparison.
	Name   string
	Builds Builds
	// Check is the name of the check that played the step.
	Check string
	// SkipsComparison says that the builds may rightly leave different objects after this step.
	SkipsComparison bool
	// IsUndisturbed says that the samples are as the project has them, and that nobody has touched their children.
	// The manager then has no excuse to fail.
	IsUndisturbed bool
	// IsTakeOver says that another process of the manager has started, on the objects of the last one.
	IsTakeOver bool
	// MatchesCreation says that each sample's children should now be as if it had just been created.
	MatchesCreation bool
	// MayBeRefused says that the user's write is a variation, which a release may mean to refuse.
	MayBeRefused bool
	// IsTrial says that the step tries what is not expected to work, so only its own check judges it.
	IsTrial bool

	// Descriptions says what was done to each sample. A sample without one was not tested in this step.
	Descriptions map[Subject]Description
	// Occasion is the [Description.When] of a step that does the same to every sample.
	Occasion string
	// Refusals has each sample whose creation, edit or deletion the server has refused.
	Refusals map[Subject]Refusal
	// Actions has those of the actors' writes that a check wants to follow up.
	Actions   []Action
	Requests  []Request
	Incidents []Incident
	// Recreated lists the objects that the manager created again, after the step had deleted them for good.
	Recreated []ID
	// Faults has the crashes and conflicts that were brought about, in order.
	Faults []Injection
	// Collected has what the garbage collector has deleted, apart from Pods and their kin.
	Collected []Collection
	// Stuck has the workloads whose Pods cannot start when the step ends.
	Stuck []Stuck
	// Dials has, for each sample, where the manager has first tried to reach one of its Pods since it was created.
	// It is empty if all Pods stay pending: in a cluster, too, nobody would answer then, so the call excuses nothing.
	Dials map[Subject]report.Position
	// NoOps counts the requests that change nothing, in one reconcile of a sample that is up to date.
	NoOps map[Subject]int
	// Contents has the JSON of each sample as its user has applied it last. It is empty for one that was deleted.
	Contents map[Subject]string
	// Rests says how each sample's last reconcile ended, in this step or an earlier one. It lacks those that had none.
	Rests map[Subject]Rest

	// Before and After are the objects while the manager is idle. After is nil if the run halted in this step.
	Before, After State
	// BeforeResync is the objects after the reconciles that the manager's own watches set off.
	// Woken has the samples of those reconciles. Only a step that goes on to force a resync records these two.
	BeforeResync State
	Woken        map[Subject]bool
}

// Collection is an object that the garbage collector has deleted, with the references that it went by.
type Collection struct {
	Object ID
	Owners []metav1.OwnerReference
}

// Stuck is a workload with the Secret, ConfigMap or claim that its Pods lack. Key is set if they lack only that entry.
type Stuck struct {
	Workload, Lacks ID
	Key             string
}

// HasCollected reports whether the garbage collector has deleted an object in the step.
func (s *Step) HasCollected(id ID) bool {
	return slices.ContainsFunc(s.Collected, func(c Collection) bool { return c.Object == id })
}

// HasDialled reports whether the manager has tried to reach a Pod for a sample. That always fails in a rehearsal.
func (s *Step) HasDialled(sample Subject) bool {
	_, ok := s.Dials[sample]
	return ok
}

// IsCutShort reports whether the manager has called a sample's Pods, or was left waiting. It has then not got to its
// end, and a run with a fault may rightly be stuck elsewhere.
func (s *Step) IsCutShort(sample Subject) bool {
	return s.HasDialled(sample) || slices.ContainsFunc(s.Incidents, func(i Incident) bool {
		return i.Kind == Waits && i.Sample == sample
	})
}

// Refusal is the server's no to a write by a sample's user. When is that of the [Description] that it would have had.
type Refusal struct{ When, Reason string }

// Rest is how the last reconciles of a sample ended.
type Rest struct {
	// IsDone says that none of them returned an error or was left waiting.
	IsDone bool
	// Requeues says that one of them asked for another reconcile, after RequeueAfter.
	Requeues     bool
	RequeueAfter time.Duration
}

// IsFixedDelay is false for a RequeueAfter that is drawn by lot, or that runs to a time of day.
func IsFixedDelay(delay time.Duration) bool { return delay%time.Millisecond == 0 }

// When completes a sentence about what happened to a sample in this step.
func (s *Step) When(sample Subject) string {
	if description, ok := s.Descriptions[sample]; ok {
		return description.When
	}
	return cmp.Or(s.Refusals[sample].When, s.Occasion, "while other samples are changed")
}

// Changes reports whether a leaf that existed before the step has another value, or none, after it.
func (s *Step) Changes(at Location) bool {
	before := s.Before.Leaf(at)
	return before != "" && before != s.After.Leaf(at)
}

// ReconcileFails reports whether the last reconcile of a sample returned an error.
func (s *Step) ReconcileFails(sample Subject) bool {
	return slices.ContainsFunc(s.Incidents, func(i Incident) bool { return i.Sample == sample && i.Kind == Errs })
}

// LastRefusal finds a request for a sample that the server has refused, and that has not succeeded since.
// A missing object and an update's conflict do not count, since controllers meet those all the time.
func (s *Step) LastRefusal(sample Subject) (Request, bool) {
	for i, request := range slices.Backward(s.Requests) {
		isRoutine := request.Code == http.StatusNotFound || (request.Code == http.StatusConflict && !request.IsApply)
		succeeds := func(later Request) bool {
			return later.Object == request.Object && later.Subresource == request.Subresource &&
				later.IsHandOver == request.IsHandOver && later.Succeeded()
		}
		isRefused := request.Code >= http.StatusBadRequest && !isRoutine && !s.IsProbe(request)
		if request.Sample == sample && isRefused && !slices.ContainsFunc(s.Requests[i:], succeeds) {
			return request, true
		}
	}
	return Request{}, false
}

// IsProbe reports whether a refused request was a dry run, by which the manager has only found out what it may do.
func (s *Step) IsProbe(request Request) bool {
	return request.IsDryRun && !s.ReconcileFails(request.Sample)
}

// HasDeleted reports whether an actor has deleted an object in this step.
func (s *Step) HasDeleted(id ID) bool {
	return slices.ContainsFunc(s.Actions, func(a Action) bool { return a.Location == Location{Object: id} })
}

// KeepsChanging reports whether the manager wrote another value to a location in every reconcile.
func (s *Step) KeepsChanging(at Location) bool {
	return slices.ContainsFunc(s.Incidents, func(i Incident) bool {
		return (i.Kind == Loops || i.Kind == Rewrites) && at.Within(i.Location)
	})
}

// Description says what a step did to one sample.
type Description struct {
	// When goes into a sentence, as in "after spec.hosts is dropped". It shows no value.
	When string
	// IsCreation says that the step has created the sample, and that nothing of an earlier one was left.
	IsCreation bool
}

// Action is one write by an actor.
type Action struct {
	// Actor is the field manager.
	Actor  string
	Sample Subject
	// Location has an empty path for the deletion of an object.
	Location
	// Value is the JSON that an edit wrote, or the UID of a deleted object.
	Value string
	// WasDefault marks the edit of a field that no field manager owned.
	WasDefault bool
}

// Request is a write by the manager, or a read that RBAC refused.
type Request struct {
	Sample Subject
	Object ID
	// Verb and Resource are as in an RBAC rule, where an apply is a patch.
	Verb        string
	Resource    schema.GroupResource
	Subresource string
	// Manager is the field manager.
	Manager string
	// IsHandOver marks a patch of managedFields, and IsHelpersPatch a write that the helpers could not make an apply.
	IsApply, IsHandOver, IsHelpersPatch bool
	// IsDryRun marks one that the server has refused, since no other dry run is recorded.
	IsDryRun bool
	// IsByHelpers says that the package which --helpers writes has sent the request.
	IsByHelpers bool

	Code int
	// Message is the server's reason for a refusal.
	Message string
	// Forbidden says that RBAC refused the request.
	Forbidden bool
	// HasEffect says that the request changed the object, and Changed lists the leaves that it changed.
	HasEffect bool
	Changed   []Path
	// Stack has the project's lines that sent the request, the innermost first.
	Stack []report.Position
	// Point is zero unless a reconcile has sent it, and it had an effect.
	Point Point
}

// Sent is the most that has come of the requests that had a line in their stacks.
type Sent int

const (
	// Refused means that the server has accepted none of them, and NoOp that none has changed an object.
	Refused Sent = iota + 1
	NoOp
	Effective
)

// Line is that of the call itself. It is zero if the observer has not seen the call.
func (r Request) Line() report.Position { return cmp.Or(r.Stack...) }

func (r Request) Succeeded() bool { return r.Code < http.StatusMultipleChoices }

func (r Request) Creates() bool { return r.Code == http.StatusCreated && r.Subresource == "" }

// Deletes reports whether it has deleted or evicted its object.
func (r Request) Deletes() bool {
	return r.HasEffect && (r.Verb == "delete" || r.Subresource == "eviction")
}

// Incident is something that kept the manager from becoming idle with its work done.
type Incident struct {
	Kind   IncidentKind
	Sample Subject
	Location
	// Detail is the text of an error or a panic. It may hold the value of a Secret.
	Detail string
	// At is the line of the project at which it happened, if that is known.
	At report.Position
}

// IncidentKind completes "the manager".
type IncidentKind string

const (
	// Crashes is a manager that exits, panics or hangs.
	Crashes IncidentKind = "crashes"
	// Loops is a write that sets off the next reconcile, which writes again.
	Loops IncidentKind = "loops"
	// Rewrites is a write of another value in every reconcile, which sets off no further one.
	Rewrites IncidentKind = "rewrites"
	// Floods is objects that are created without end. The location has only their Kind, and the detail is our own text.
	Floods IncidentKind = "floods"
	// Errs is a reconcile that still returns an error when everything else is idle.
	Errs IncidentKind = "errs"
	// Waits is a reconcile that blocks for longer than the config's patience.
	Waits IncidentKind = "waits"
	// IsRefused is a manifest that the server does not take over the one that is installed.
	IsRefused IncidentKind = "is refused"
	// LeavesWebhook is a webhook that the last build has installed, and that fails since this one does not serve it.
	LeavesWebhook IncidentKind = "leaves a webhook"
)
