package rehearse

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/checks"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/controlplane/protocol"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/reach"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Describe says what a rehearsal has seen and what it had to do without. The findings are about what has not run.
func (r *Rehearsal) Describe(
	judgement *judge.Judgement, results judge.Results,
) (*report.Rehearsed, []report.Finding, error) {
	seen, err := r.seen()
	if err != nil {
		return nil, nil, err
	}
	hasChanged := seen.Changed > 0 || r.old == nil || r.old.sources() != r.today.sources()
	described := &report.Rehearsed{
		Runs:               len(r.Runs),
		Writes:             seen.Writes,
		WritesRan:          seen.WritesRan,
		ChangedWrites:      seen.Changed,
		ChangedWritesRan:   seen.ChangedRan,
		Unseen:             slices.Concat(seen.Unseen, judgement.Unseen(hasChanged)),
		ExpectsChanges:     r.ExpectsChanges,
		Changes:            results.Changes,
		FailsOnlyOnChanges: results.FailsOnlyOnChanges,
		Limits:             slices.Concat(outsideLimit(seen.Outside), r.limits(judgement)),
	}
	if hasChanged && r.NoControllers != nil {
		described.Unseen = append(described.Unseen, "there were no Pods and no garbage collector")
	}
	if len(r.Input.Samples) < len(r.Input.Spare) {
		described.Unseen = append(described.Unseen, "--only-sample leaves out the other samples")
	}
	if !slices.ContainsFunc(r.Runs, func(played *run.Run) bool { return len(played.Samples) > 0 }) {
		described.Unseen = append(described.Unseen, "the server has taken no sample")
	}
	for _, sample := range r.Input.Samples {
		described.Samples = append(described.Samples, judgement.Describe(sample))
	}
	return described, seen.Findings, nil
}

// seen holds the change against what has run so far.
func (r *Rehearsal) seen() (reach.Result, error) {
	var old reach.Ran
	today, err := r.today.Ran()
	if err == nil && r.old != nil {
		old, err = r.old.Ran()
	}
	if err != nil {
		return reach.Result{}, err
	}
	return r.change.Result(old, today, reach.Inputs{
		WasSet: r.wasSet, WasEdited: r.wasEdited, HasExisted: r.hasExisted, HasVaried: r.hasVaried,
		HasVariable: func(name string) bool { return r.today.Install.Container.Env[name] != "" },
	}), nil
}

func (r *Rehearsal) isAllSeen() bool {
	seen, err := r.seen()
	return err == nil && len(seen.Unseen) == 0 // Describe reports the error
}

// hasVaried reports whether a field in the status of a workload has had more than one value, if only by being absent.
func (r *Rehearsal) hasVaried(kind string, path crdschema.Path) bool {
	values := sets.New[string]()
	for _, step := range judge.StepsOf(r.Runs...) {
		for id, object := range step.After {
			if id.Kind == kind && object != step.Before[id] && !step.IsTrial {
				values.Insert(string(jsonobj.Encode(jsonobj.ValuesAt(object.Object, path))))
			}
		}
	}
	return len(values) > 1
}

// wasSet reports whether a variation that has worked had a field, or an object that is no sample.
func (r *Rehearsal) wasSet(kind string, path crdschema.Path) bool {
	hasIt := func(o *unstructured.Unstructured) bool { return o.GetKind() == kind && jsonobj.Reaches(o.Object, path) }
	return r.Plan.Variations.WasSet(kind, path) ||
		slices.ContainsFunc(slices.Concat(r.Input.Needed, r.Input.Others), hasIt)
}

// wasEdited reports whether an actor has changed or deleted an object of a Kind. A workload must have got ready.
func (r *Rehearsal) wasEdited(kind string) bool {
	if (run.ID{Kind: kind}).IsWorkload() {
		return r.NoControllers == nil && !r.Plan.HasNoReadyPods && r.hasExisted(kind)
	}
	return slices.ContainsFunc(r.Runs, func(played *run.Run) bool {
		isSample := slices.ContainsFunc(slices.Collect(maps.Values(played.Samples)), func(id run.ID) bool {
			return id.Kind == kind
		})
		return isSample || slices.ContainsFunc(played.Steps, func(step *run.Step) bool {
			return slices.ContainsFunc(step.Actions, func(a run.Action) bool { return a.Object.Kind == kind })
		})
	})
}

// hasExisted reports whether any run has had an object of a Kind.
func (r *Rehearsal) hasExisted(kind string) bool {
	kinds := sets.New("Namespace", "CustomResourceDefinition")
	for _, object := range r.Input.Objects() {
		kinds.Insert(object.GetKind())
	}
	for _, played := range r.Runs {
		for id := range played.SampleOf {
			kinds.Insert(id.Kind)
		}
	}
	return kinds.Has(kind)
}

func outsideLimit(calls []reach.OutsideCall) []string {
	var names []string
	for _, call := range calls {
		names = append(names, fmt.Sprintf("%s at %s", call.Call, call.Position))
	}
	if len(names) == 0 {
		return nil
	}
	return []string{"calls to other systems are not compared: " + report.ListFirst(names, 3)}
}

// inOneLine keeps the start of a build's error, which has a line for each import, and the advice at its end.
func inOneLine(err error) string {
	lines := strings.Split(err.Error(), "\n")
	text := strings.Join(lines[:min(2, len(lines))], " ")
	if len(lines) > 2 {
		text = report.Clip(text, 300) + "; " + lines[len(lines)-1]
	}
	return strings.Join(strings.Fields(text), " ")
}

func (r *Rehearsal) podLimits(judgement *judge.Judgement) []string {
	switch {
	case r.NoControllers != nil:
		return []string{"there were no Pods and no garbage collector, so nothing became ready: " +
			inOneLine(r.NoControllers)}
	case r.Plan.HasNoReadyPods:
		return []string{"the config keeps all Pods pending, so nothing became ready"}
	}
	var limits, stuck []string
	if lines := judgement.Dials(); len(lines) > 0 {
		limits = append(limits, "the manager calls its Pods, which run no program, so what follows was not rehearsed: "+
			report.ListFirst(lines, 3))
	}
	for _, s := range r.Runs[0].Steps[0].Stuck {
		stuck = append(stuck, fmt.Sprintf("%s lacks %s", judgement.Redact.ID(s.Workload), judgement.Redact.ID(s.Lacks)))
	}
	if len(stuck) > 0 {
		limits = append(limits,
			"these did not get ready, for want of what rehearse.objects can give: "+report.ListFirst(stuck, 3))
	}
	if slices.ContainsFunc(r.Runs, func(played *run.Run) bool { return played.HasRefusedPods }) {
		limits = append(limits, fmt.Sprintf("a workload wanted more than its %d Pods", protocol.MaxPods))
	}
	return limits
}

func (r *Rehearsal) limits(judgement *judge.Judgement) []string {
	limits := r.podLimits(judgement)
	if writes, crashes, conflicts := checks.Share(judgement); crashes < writes || conflicts < writes {
		text := fmt.Sprintf("of %s, %d were followed by a crash and %d met a conflict",
			report.Count(writes, "write"), crashes, conflicts)
		if !r.Crashes.TriesAll {
			text += "; --all-crashes tries each, in more variations"
		}
		limits = append(limits, text)
	}
	for _, s := range r.Input.Samples {
		fields, _ := r.Plan.Variations.Untried(s.Subject())
		text := fmt.Sprintf("no %s that worked has had %s", s.Object.GetKind(), report.ListFirst(fields, 8))
		if len(fields) > 0 && !slices.Contains(limits, text) {
			limits = append(limits, text)
		}
	}
	if names := judgement.Varying(); len(names) > 0 && r.Input.Old != nil {
		const text = "these differ from run to run, so it was only compared that they are there and when they change: "
		limits = append(limits, text+report.ListFirst(names, 6))
	}
	if binary := r.Input.New.Install.Container.Binary; binary.IsGuessed {
		const text = "nothing names the manager's binary, so it ran as %q, and that was its field manager; " +
			"if production differs, set rehearse.binary in %s"
		limits = append(limits, fmt.Sprintf(text, binary.Name, config.File))
	}
	if names := r.Input.New.WebhooksLeftOut; len(names) > 0 {
		limits = append(limits, "these webhooks were not called: "+report.ListFirst(names, 6))
	}
	limits = append(limits, r.Input.New.Install.Limits...)
	var supplied []string
	for _, crd := range r.Input.New.Install.Supplied {
		supplied = append(supplied, crd.Name+" from "+crd.From)
	}
	if len(supplied) > 0 {
		limits = append(limits,
			"these CRDs were installed for the manager, without their controllers: "+report.ListFirst(supplied, 3))
	}
	if names := r.Server.Missing(); len(names) > 0 {
		limits = append(limits, "the server did not take these objects: "+report.ListFirst(names, 6))
	}
	if old := r.Input.Old; old != nil && len(old.Install.Borrowed) > 0 {
		const text = "%s does not have %s, so its manager ran with today's"
		limits = append(limits, fmt.Sprintf(text, old.Name, report.ListFirst(old.Install.Borrowed, 3)))
	}
	if hidesAny(judgement) {
		const text = "<secret> stands for what may depend on a Secret: a run with other values did not repeat it"
		limits = append(limits, text)
	}
	if len(r.Ignore) > 0 {
		limits = append(limits, "the config ignores "+strings.Join(r.Ignore, ", "))
	}
	return limits
}
