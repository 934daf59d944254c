package judge

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// This file groups findings by their cause, since one mistake shows in many steps, checks and samples. Two findings
// have the same cause if they are about the same field of matching children, or if they share one of their causes,
// which are keys made from the evidence: a refused request, an error's text, a call with what it has done.

// compareAsRoots puts first the finding that says the most of its cause.
func compareAsRoots(a, b Finding) int {
	return cmp.Or(
		cmp.Compare(a.Rank(), b.Rank()),
		compareBools(a.isConsequence, b.isConsequence),
		cmp.Compare(report.RuleNamed(a.Rule).Rank, report.RuleNamed(b.Rule).Rank),
		compareBools(a.IfMeant != "", b.IfMeant != ""),
		compareBools(a.sample == "", b.sample == ""),
		compareBools(a.isInVariation, b.isInVariation),
		cmp.Compare(a.step.Number, b.step.Number),
	)
}

// groupByCause returns the groups in the order of a report. Each starts with its root, and each other finding joins
// the first group with which it shares a key. It does not join two groups, or one vague finding could make one of all.
func groupByCause(findings []Finding) [][]Finding {
	findings = slices.Clone(findings)
	slices.SortStableFunc(findings, compareAsRoots)
	type key struct{ class, cause string }
	var groups [][]Finding
	groupOf := map[key]int{}
	for _, f := range findings {
		own, sought := f.fieldCauses()
		group := len(groups)
		for _, cause := range slices.Concat(sought, f.causes) {
			if other, ok := groupOf[key{f.class(), cause}]; ok {
				group = min(group, other)
			}
		}
		if group == len(groups) {
			groups = append(groups, nil)
		}
		groups[group] = append(groups[group], f)
		for _, cause := range slices.Concat(own, f.causes) {
			if _, ok := groupOf[key{f.class(), cause}]; !ok {
				groupOf[key{f.class(), cause}] = group
			}
		}
	}
	return groups
}

func compareBools(a, b bool) int {
	return strings.Compare(strconv.FormatBool(a), strconv.FormatBool(b))
}

// class keeps findings apart that a report treats differently.
func (f Finding) class() string { return fmt.Sprint(f.IsOld(), f.Accepted) }

// fieldCauses returns the keys by which later findings join this one, and those by which it joins an earlier one. Two
// fields match if one is the other or lies within it. An object that only one build makes explains all of its findings.
func (f Finding) fieldCauses() (own, sought []string) {
	const within = "within "
	if f.isConsequence {
		return nil, nil
	}
	self, owners := fieldCause(f.role, f.path), fieldCause(f.role, run.OwnerReferences)
	if run.NeighbourMark.MatchString(string(f.path)) { // what lies around a neighbour's addition is another matter
		if f.path.Within(run.OwnerReferences) {
			sought = []string{owners}
		}
		return []string{self}, append(sought, self)
	}
	isLater := report.RuleNamed(f.Rule).Rank > RankResult
	if f.path != "" || (f.isWholeObject && !isLater) {
		own = []string{self}
	}
	sought = []string{self, within + self, fieldCause(f.role, "")}
	if f.path == "" { // whether an object is collected, or taken from another, goes by its owners
		sought = append(sought, owners)
	}
	if f.path == "" && isLater {
		own, sought = append(own, self+f.Rule), append(sought, self+f.Rule)
	}
	for path := f.path.Parent(); path != ""; path = path.Parent() {
		own, sought = append(own, within+fieldCause(f.role, path)), append(sought, fieldCause(f.role, path))
	}
	return own, sought
}

func fieldCause(role string, path run.Path) string { return "the field " + path.In(role) }

// noteConsequences takes the findings of one step. Where a sample's reconcile has broken off, whatever else is wrong
// with the sample in that step follows from that, and has no cause of its own.
func noteConsequences(findings []Finding) {
	for _, root := range slices.Clone(findings) { // or each root would double the causes of the next
		if !root.ExplainsStep || root.IsOld() {
			continue
		}
		for i := range findings {
			f := &findings[i]
			switch {
			case f.sample != root.sample && root.sample != "", f.IsOld(), f.Rank() < root.Rank():
			case f.ExplainsStep:
				f.causes = append(slices.Clip(f.causes), root.causes...)
			default:
				f.causes, f.isConsequence = root.causes, true
			}
		}
	}
}

// noteErrors gives the findings of a step the key of a reconcile's error that the old build has not had, even where
// that error is no finding itself. The same error may be one in another step. After a rollback, the errors of the step
// before count too, since the old build then does what they have left undone.
func (j *Judgement) noteErrors(step Step, findings []Finding) {
	steps := []*run.Step{step.Step}
	if step.IsTakeOver && step.Builds == run.NewThenOld {
		steps = step.Run.Steps[step.Number-1 : step.Number+1]
	}
	for _, s := range steps {
		for _, incident := range s.Incidents {
			failsToo := func(old Step) bool { return old.ReconcileFails(incident.Sample) }
			olds := j.oldSteps[s.Name]
			if incident.Kind != run.Errs || len(olds) == 0 || slices.ContainsFunc(olds, failsToo) {
				continue
			}
			cause := j.incidentCause(incident.Sample, incident.At, incident.Detail)
			for i := range findings {
				if f := &findings[i]; f.sample == incident.Sample {
					f.causes = append(slices.Clip(f.causes), cause)
				}
			}
		}
	}
}

func (j *Judgement) incidentCause(sample run.Subject, at report.Position, detail string) string {
	return at.String() + textCause(detail, j.sample(sample).GetName())
}

// causes has the keys of a difference, besides its field: one call that is wrong in the same way about several
// fields of one step or entries of one map, and one value that is wrong in several objects.
func (c Comparison) causes(why Explanation) []string {
	var causes []string
	if len(why.Requests) > 0 && why.Cause == "" {
		request := why.Requests[0]
		causes = append(causes, fmt.Sprint(c.Object.Kind, request.Stack, c.How, c.New.Name))
		if parent := c.Path.Parent(); parent.Last() == "annotations" || parent.Last() == "labels" {
			causes = append(causes, fmt.Sprint(request.Line(), parent, c.How))
		}
	}
	if c.Path == "" { // such as one object that is missing and one that is extra, since a name has changed
		causes = append(causes, fmt.Sprint(c.Sample, c.Object.Kind, c.New.Name))
	}
	if (c.How == Lacks || c.How == Adds) && strings.HasPrefix(c.Path.LastElement(), "[") { // or a key has
		causes = append(causes, fmt.Sprint(c.Object, c.Path.Parent(), c.New.Name))
	}
	was, is := c.Old.After[c.Object].JSON(c.Path), c.New.After[c.Object].JSON(c.Path)
	if c.Path != "" && c.How != Renews && c.How != Keeps {
		causes = append(causes, fmt.Sprint(c.Sample, c.Path.Last(), was, is))
	}
	const shortest = len(`"abc"`) // numbers and switches are alike by chance
	if c.Path != "" && min(len(was), len(is)) >= shortest && strings.HasPrefix(was, `"`) {
		causes = append(causes, fmt.Sprint(c.Sample, was, is))
	}
	return causes
}

// particular matches what differs between the messages of one fault: quoted names and values, and numbers.
var particular = regexp.MustCompile(`\{.*\}|"[^"]*"|\d+`)

// textCause is the key of an error's text, whichever sample it is about.
func textCause(text, sampleName string) string {
	if sampleName != "" {
		text = strings.ReplaceAll(text, sampleName, "")
	}
	return particular.ReplaceAllString(text, "")
}

// refusalCause is the same whether the user or the manager has met a refusal.
func refusalCause(reason, sampleName string) string {
	return "refused: " + textCause(reason, sampleName)
}

// invalidField matches the field that the server's validation names, up to its first list.
var invalidField = regexp.MustCompile(`is invalid: \[?([\w.]+)`)

// causesOf returns the keys of an explanation.
func (j *Judgement) causesOf(why Explanation, sample run.Subject, at run.Location) []string {
	var causes []string
	var stack []report.Position
	for _, request := range why.Requests {
		stack = request.Stack
		if request.Succeeded() {
			continue
		}
		causes = append(causes, refusalCause(request.Message, j.sample(sample).GetName()))
		if field := invalidField.FindStringSubmatch(request.Message); field != nil && field[1] != "spec" {
			causes = append(causes, fieldCause(j.role(request.Object), run.PathOf(strings.Split(field[1], ".")...)))
		}
	}
	if why.OtherKey != "" {
		causes = append(causes, why.OtherKey)
	}
	switch {
	case why.Key != "":
		return append(causes, why.Key)
	case why.Cause != "" && len(causes) == 0:
		return []string{fmt.Sprint(why.Cause, at.Object.Kind, stack)}
	}
	return causes
}

// role is the same for the matching children of all samples of one Kind.
func (j *Judgement) role(id run.ID) string {
	sample := j.sample(j.sampleOf(id))
	return sample.GetKind() + " " + run.RoleOf(id, sample.GetName())
}

// sample returns an empty object for the empty subject.
func (j *Judgement) sample(subject run.Subject) *unstructured.Unstructured {
	if i := slices.IndexFunc(j.Samples, func(s run.Sample) bool { return s.Subject() == subject }); i >= 0 {
		return j.Samples[i].Object
	}
	return &unstructured.Unstructured{}
}
