package run

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// This file keeps what Kubernetes' own controllers write out of the comparison. It follows from what the manager has
// written, and tells of the past besides: how often a Deployment was rolled out, or which ReplicaSet came last.

// IsWorkload is true for the Kinds that run containers, themselves or through their Pods.
func (id ID) IsWorkload() bool {
	kinds := []string{"Pod", "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "Job"}
	return slices.Contains(kinds, id.Kind) && !id.IsCustom()
}

func (id ID) IsClaim() bool { return id.Group == "" && id.Kind == "PersistentVolumeClaim" }

var revision = PathOf("metadata", "annotations", "deployment.kubernetes.io/revision")

// WithoutDerived drops the leaves of a workload or a claim that Kubernetes keeps up, unless the manager has written
// them. The content stays whole.
func (o *Object) WithoutDerived(id ID, written []Path) *Object {
	if !id.IsWorkload() && !id.IsClaim() {
		return o
	}
	leaves := maps.Clone(o.leaves)
	maps.DeleteFunc(leaves, func(p Path, _ string) bool {
		return p == revision || (p.Within(Status) && !slices.Contains(written, p))
	})
	return &Object{Unstructured: o.Unstructured, leaves: leaves}
}

// AsDependent is for an object that one of Kubernetes' controllers has created. Two of those are compared only in the
// leaves that the manager has written to in either, and claims also in their UIDs.
func (o *Object) AsDependent(id ID, written []Path) *Object {
	compared := append([]Path{}, written...)
	if id.IsClaim() {
		compared = append(compared, UID)
	}
	content := o.Object
	isInMetadata := func(p Path) bool { return p.Within(PathOf("metadata")) }
	if id.Kind == "Pod" && !slices.ContainsFunc(written, func(p Path) bool { return !isInMetadata(p) }) {
		// A run has thousands of Pods, each of which repeats its template.
		content = jsonobj.Object{"metadata": content["metadata"], "status": content["status"]}
	}
	dependent := &Object{Unstructured: &unstructured.Unstructured{Object: content}, leaves: maps.Clone(o.leaves)}
	maps.DeleteFunc(dependent.leaves, func(p Path, _ string) bool {
		// These give the value that the other build's manager has left as it was.
		isKept := p != UID && !p.Within(Status) && (isInMetadata(p) || id.IsClaim())
		return !isKept && !slices.Contains(compared, p)
	})
	dependent.leaves = maps.Collect(maps.All(dependent.leaves)) // a map keeps its size
	dependent.compared = compared
	return dependent
}

// IsDependent reports whether the object comes from [Object.AsDependent].
func (o *Object) IsDependent() bool { return o != nil && o.compared != nil }

// isCompared is true for any leaf of an object that is no dependent.
func (o *Object) isCompared(at Path) bool {
	return o != nil && (!o.IsDependent() || slices.Contains(o.compared, at))
}
