package judge

import (
	"cmp"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Exception is a named rule that explains a difference. Without one, a difference is an error.
type Exception struct {
	// Reason is shown as the cause.
	Reason string
	// Severity is what the difference gets instead. [report.Off] is only for one that an outcome reports.
	Severity report.Severity
	Holds    func(Comparison) bool
}

// exceptions hold in every check.
var exceptions = []Exception{
	{"the order of this list has no meaning", report.Note, isOrderWithoutMeaning},
	{"the old build's reconcile failed here, and the new one gets further", report.Note, getsFurther},
	{"the old build had not caught up, and the new one gives what a new sample gets", report.Note, catchesUp},
	{"an update sends the zeros of a Go struct unasked", report.Note, isZeroInSample},
	{"an update sends an empty Go struct unasked, and an apply does not; if it is a pointer, it has a meaning",
		report.Warning, isEmptyStructInChild},
}

// isOrderWithoutMeaning holds for the Kinds whose lists are all sets. In a Pod template another order rolls the Pods
// out, and in an Ingress or a custom resource it may decide which rule wins.
func isOrderWithoutMeaning(c Comparison) bool {
	kinds := []string{"Service", "ServiceAccount", "RoleBinding", "ClusterRoleBinding", "Endpoints"}
	return c.Path.IsOrder() && slices.Contains(kinds, c.Object.Kind) && !c.Object.IsCustom()
}

// getsFurther holds for what the new build adds, or says in the status, where the old build's reconcile failed.
func getsFurther(c Comparison) bool {
	succeedsNow := c.Old.ReconcileFails(c.Sample) && !c.New.ReconcileFails(c.Sample) && c.New.HasWrittenFor(c.Sample)
	return succeedsNow && (c.How == Adds || c.Path.Within(run.Status))
}

// catchesUp holds where the new build comes to what both builds give a sample that is created with the same content,
// and the old one has left a value as it was: it did not follow an edit, or kept a copy of a label that is gone.
func catchesUp(c Comparison) bool {
	content := c.New.Contents[c.Sample]
	byOld, byNew := c.creationOf(false, c.Sample, content), c.creationOf(true, c.Sample, content)
	// What an earlier step has lost is no better for being absent from a new sample too.
	isStale := c.Old.Before[c.Object] != nil &&
		c.Old.Before[c.Object].JSON(c.Path) == c.Old.After[c.Object].JSON(c.Path)
	if byOld.Step == nil || byNew.Step == nil || !isStale || c.How == Renews || c.How == Keeps || c.losesData() {
		return false
	}
	isUnlike := func(created, step Step) bool {
		return slices.ContainsFunc(c.Unlike(created, step, []run.ID{c.Object}), func(d Difference) bool {
			return d.Overlaps(c.Location)
		})
	}
	// A sample that is paused gets no children, which does not make it right to delete those that it has.
	return byOld.hasChildren(c.Sample) && isUnlike(byOld, c.Old) && !isUnlike(byOld, c.New) && !isUnlike(byNew, c.New)
}

// isZeroInSample holds for a zero that is in a sample under one build only, and that its user has not written.
// The project's Go types read it as they read no value at all, since it came from them.
func isZeroInSample(c Comparison) bool {
	if !c.New.Run.IsSample(c.Object) || (c.How != Lacks && c.How != Adds) {
		return false
	}
	content, _ := jsonobj.Decode([]byte(c.New.Contents[c.Sample])) // it was made from an object
	return !run.NewObject(content).Has(c.Path) && c.hasOnly(func(leaf string) bool {
		return isEmpty(leaf) || (!c.Path.Within(run.Status) && (leaf == "false" || leaf == "0" || leaf == `""`))
	})
}

// isEmptyStructInChild holds for {} in a custom resource that the old build has updated, and the new one applies.
func isEmptyStructInChild(c Comparison) bool {
	return c.Object.IsCustom() && c.How == Lacks && c.hasOnly(isEmpty) &&
		AnyApply(c.New.requestsOn(c.Location)) && !AnyApply(c.Old.requestsOn(c.Location))
}

// hasOnly reports whether all leaves of a differing field are of one sort.
func (c Comparison) hasOnly(isOfSort func(leaf string) bool) bool {
	was, is := c.Old.After[c.Object], c.New.After[c.Object]
	return c.Path != "" && !slices.ContainsFunc(run.Paths(was, is), func(p run.Path) bool {
		return p.Within(c.Path) && !isOfSort(cmp.Or(was.Leaf(p), is.Leaf(p)))
	})
}
