package judge

import (
	"fmt"
	"path"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/recording"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/state"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func permissionOf(request recording.Request) report.Permission {
	return report.Permission{
		Group:    request.Resource.Group,
		Resource: path.Join(request.Resource.Resource, request.Subresource),
		Verb:     request.Verb,
	}
}

// refusals has a fault for each permission that a step has lacked.
func (j *Judgement) refusals(now moment) []fault {
	var faults []fault
	for _, request := range now.Requests {
		if !request.Forbidden || !now.Cast.RunsNew() {
			continue
		}
		lacking := permissionOf(request)
		message := fmt.Sprintf("RBAC refuses to let the manager %s %s", lacking.Verb, lacking.Resource)
		if request.Object.Name != "" && lacking.Resource != "events" {
			message += ", for " + j.shown.id(request.Object).String()
		}
		at := state.Spot{Object: state.ID{Kind: request.Object.Kind}}
		why := j.explainRefusal(request)
		f := j.newFault(now, recording.Permissions, request.Sample, permissionRefused, at, message, why)
		f.key += fmt.Sprint(lacking)
		f.Change = lacking.Verb + " " + lacking.Resource
		f.Observed.Object = j.shown.id(request.Object).String()
		f.Observed.Old, f.Observed.New = "", ""
		if j.oldLacks(lacking) {
			f.Severity = report.Warning
			f.Message += "; the old build is no better"
		}
		faults = append(faults, f)
	}
	return faults
}

func (j *Judgement) oldLacks(lacking report.Permission) bool {
	for _, plays := range j.olds {
		for _, play := range plays {
			if slices.ContainsFunc(play.Requests, func(r recording.Request) bool {
				return r.Forbidden && permissionOf(r) == lacking
			}) {
				return true
			}
		}
	}
	return false
}
