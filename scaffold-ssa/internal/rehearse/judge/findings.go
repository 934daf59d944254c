package judge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/recording"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/state"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func (j *Judgement) faultOfDifference(old, now moment, d difference) (f fault, matters bool) {
	sample := j.ownerOf(d.Object)
	rule := ruleOfCheck[now.Check]
	isNew := d.how == adds && !now.Before[d.Object].Has(d.Path)
	switch {
	case now.Check == recording.Rollback && d.how == adds:
		return fault{}, false // nothing is lost
	case now.Check == recording.Upgrade && isNew, now.Check == recording.Removal && followsFurther(old, now, sample, d):
		rule = behaviourChanges
	case d.Path.IsOrder() && !d.Path.Within(recording.PodTemplate):
		// Lists with keys often come from Go maps, whose likeliest order every run of the old build may have had.
		rule = behaviourChanges
	case old.errs(sample) && !now.errs(sample) && sentAny(now, sample) && (d.how == adds || d.Path.Within(status)):
		rule = behaviourChanges // the new build gets further, and says so
	}

	was, is := j.shown.value(old.After, d.Spot), j.shown.value(now.After, d.Spot)
	when := now.when(sample)
	other := "with the old build"
	if now.Check == recording.Rollback {
		other = "where the new build has never run"
	}
	at := j.shown.spot(d.Spot)
	var message string
	switch {
	case d.Path == "" && d.how == lacks:
		message = fmt.Sprintf("%s is missing %s; it is there %s", at.Object, when, other)
	case d.Path == "":
		message = fmt.Sprintf("%s is there %s; it is not %s", at.Object, when, other)
	case d.Path == state.UID:
		message = fmt.Sprintf("%s is deleted and made again %s; it stays %s", at.Object, when, other)
	case d.how == renews:
		message = fmt.Sprintf("%s: %s gets a new value %s; it stays %s", at.Object, at.Path, when, other)
	case d.how == keeps:
		message = fmt.Sprintf("%s: %s keeps its value %s; it gets a new one %s", at.Object, at.Path, when, other)
	case was == is: // they are hidden, or differ only far in
		message = fmt.Sprintf("%s: %s has another value %s than it has %s", at.Object, at.Path, when, other)
	default:
		message = fmt.Sprintf("%s: %s is %s %s; it is %s %s", at.Object, at.Path, is, when, was, other)
	}
	why := j.explainDifference(now, sample, d)
	if rule == behaviourChanges {
		why.fix = "tell users, if they may rely on what the old build did"
	}
	return j.newFault(now, now.Check, sample, rule, d.Spot, message, why), true
}

// followsFurther reports whether the new build passes on an edit that the old one took no notice of.
// That is so if a leaf that the old build has left alone holds a name or a value from the edited field.
func followsFurther(old, now moment, sample recording.Subject, d difference) bool {
	if d.Path == "" || d.Path == state.UID || old.Before[d.Object].JSON(d.Path) != old.After[d.Object].JSON(d.Path) {
		return false
	}
	texts := []string{d.Path.String(), now.Before[d.Object].JSON(d.Path), now.After[d.Object].JSON(d.Path)}
	follows := false
	state.Walk(jsonobj.Object{"": now.Did[sample].Values}, func(at state.Place) bool {
		values := jsonobj.List{at.Value}
		if list, isList := at.Value.(jsonobj.List); isList {
			values = list
		}
		for _, value := range values {
			word, _ := value.(string)
			follows = follows || slices.ContainsFunc(texts, func(text string) bool {
				return text == string(jsonobj.Encode(value)) || (len(word) > 2 && strings.Contains(text, word))
			})
		}
		return true
	})
	return follows
}

// newFault is about a spot. Its position is that of the call that has led to it, or else its sample's file.
func (j *Judgement) newFault(
	now moment, check recording.Check, sample recording.Subject, rule report.Rule, at state.Spot,
	message string, why explanation,
) fault {
	named := j.shown.spot(at)
	observed := &report.Observation{Object: named.Object.String(), Path: named.Path.String(), Cause: why.cause}
	if now.After != nil && at.Object.Kind != "" {
		observed.New = j.shown.value(now.After, at)
		if olds := j.finished(now.Name); len(olds) > 0 {
			observed.Old = j.shown.value(olds[0].After, at)
		}
	}
	position := j.fileOf(sample)
	for _, request := range slices.Backward(why.requests) {
		observed.Requests = slices.Insert(observed.Requests, 0, j.describe(request, at))
		// The lines of the ref are not the work tree's.
		if len(request.Stack) > 0 && now.Cast.RunsNew() {
			position = request.Stack[0]
		}
	}
	// The like children of several samples share a fact.
	role := strings.Replace(named.Object.Name, now.run.Samples[sample].Name, "", 1)
	finding := rule.Found(report.Finding{
		Position: position,
		Field:    j.shown.field(at),
		Message:  message,
		Fix:      why.fix,
		Fact:     report.Digest(rule.Name, at.Object.Kind, role, why.cause),
		Observed: observed,
	})
	key := fmt.Sprintf("%s %s %q %q", check, rule.Name, sample, at)
	return fault{check: check, sample: sample, key: key, step: now.Name, Finding: finding}
}

func (j *Judgement) fileOf(subject recording.Subject) report.Position {
	for _, sample := range j.Samples {
		if sample.Subject() == subject && !sample.Searched {
			return report.TopOf(sample.File)
		}
	}
	return report.TopOf("go.mod")
}
