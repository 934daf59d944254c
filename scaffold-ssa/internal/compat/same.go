package compat

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// CRDFiles is the CRDs by name, in a form that Same takes.
func CRDFiles(crds []*project.CRD) map[string]string {
	files := map[string]string{}
	for _, crd := range crds {
		data, _ := json.Marshal(crd) // API types always encode
		files[crd.Name] = string(data)
	}
	return files
}

// Same checks that a generator's output is byte for byte what it was.
func Same(id, subject, noun string, before, after map[string]string) report.Check {
	all := maps.Clone(before)
	maps.Copy(all, after)
	differ := slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(name string) bool { return before[name] == after[name] })
	check := report.Check{ID: id, Subject: subject, Status: report.Failed, Reason: "controller-gen's output differs: " + report.Some(differ, 5)}
	if len(differ) == 0 {
		check.Status, check.Reason = report.Passed, "controller-gen writes the same "+report.Count(len(all), noun)+" before and after"
	}
	return check
}
