package compat

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// SameManifests is the check that all of controller-gen's output is byte for byte what it was.
func SameManifests(_ context.Context, before, after *snapshot.Snapshot) (report.Part, error) {
	var part report.Part
	for _, output := range report.Outputs {
		if result, applies := SameOutput(output, before, after); applies {
			part.Checks = append(part.Checks, result)
		}
	}
	return part, nil
}

// SameOutput checks that one kind of output is unchanged. applies is false if the project has no such output.
func SameOutput(output report.Output, before, after *snapshot.Snapshot) (result report.Result, applies bool) {
	result = sameOutput(output, before, after)
	isEmpty := output != report.OutputCRD && len(after.Manifests.Others[output].Content) == 0
	return result, result.Status != report.Passed || !isEmpty
}

func sameOutput(output report.Output, before, after *snapshot.Snapshot) report.Result {
	const failsAfter = "controller-gen fails after the change: "
	claim := report.Claim{ID: "same-" + string(output), Subject: after.Project.Name()}
	if output == report.OutputCRD {
		if err := after.Manifests.CRDError; err != nil {
			return claim.Failed(report.Clip(failsAfter+err.Error(), 700))
		}
		return sameFiles(claim, "CRD", asFiles(before.Manifests.CRDs), asFiles(after.Manifests.CRDs))
	}

	was, is := before.Manifests.Others[output], after.Manifests.Others[output]
	result := sameFiles(claim, "file", was.Content, is.Content)
	switch {
	case result.Status == report.Failed:
		return result
	case was.Problem != "":
		return claim.Skipped("controller-gen had a problem before the change too: " + report.Clip(was.Problem, 300))
	case is.Problem != "":
		return claim.Failed(failsAfter + report.Clip(is.Problem, 300))
	}
	return result
}

func asFiles(crds []*crdschema.CRD) map[string]string {
	files := map[string]string{}
	for _, crd := range crds {
		files[crd.Name] = string(jsonobj.Encode(crd))
	}
	return files
}

func sameFiles(claim report.Claim, noun string, before, after map[string]string) report.Result {
	if differing := differingKeys(before, after); len(differing) > 0 {
		return claim.Failed("controller-gen's output differs: " + report.ListFirst(differing, 5))
	}
	return claim.Passed("controller-gen writes the same " + report.Count(len(after), noun) + " before and after")
}

// differingKeys lists, in order, the keys that only one map has or whose values differ.
func differingKeys(a, b map[string]string) []string {
	keys := sets.List(sets.KeySet(a).Union(sets.KeySet(b)))
	return slices.DeleteFunc(keys, func(key string) bool { return a[key] == b[key] })
}
