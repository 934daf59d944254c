package actor

import (
	"cmp"
	"encoding/base64"
	"slices"
	"time"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/vary"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
)

// Target is a part of an object that people edit.
type Target struct {
	Name    string
	matches func(run.ID, run.Node) bool
	// limit is how many of the matching leaves are edited, since a large object has hundreds.
	limit int
}

var (
	// Content is what an operator surely means to decide, such as a ConfigMap's data or a container's image.
	Content = Target{"content", isContent, 8}
	// Zeros are the numbers and switches that an operator may never have set: a Go struct sends them unasked.
	Zeros = Target{"zeros", isZero, 8}
	Label = Target{"label", isLabel, 1}
	// Status is what a restore from a backup, or a person, may change in a sample.
	Status = Target{"status", isComputedStatus, 6}
)

func isZero(id run.ID, at run.Node) bool {
	return id.IsCustom() && at.Tokens[0] == "spec" && at.Path != run.Replicas &&
		(at.Value == false || at.Value == int64(0))
}

func isLabel(_ run.ID, at run.Node) bool { return at.Path.Parent() == run.PathOf("metadata", "labels") }

// isContent takes any text outside the metadata and the status, for a Kind that it does not know.
func isContent(id run.ID, at run.Node) bool {
	_, isText := at.Value.(string)
	switch id.Kind {
	case "ConfigMap", "Secret":
		return at.Tokens[0] == "data"
	case "Deployment", "StatefulSet", "DaemonSet", "CronJob", "Pod":
		return at.Path.Last() == "image" || at.Path.Last() == "value"
	case "Service":
		return at.Path.Parent() == run.PathOf("spec", "selector")
	}
	return isText && !at.IsListKey && !jsonobj.IsEnvelope(at.Tokens[0]) && at.Tokens[0] != "status"
}

// isComputedStatus leaves out what an operator reads back and does not compute anew: times, and the fields
// whose change gives a new time, which are a condition's status and observedGeneration.
func isComputedStatus(_ run.ID, at run.Node) bool {
	text, _ := at.Value.(string)
	_, err := time.Parse(time.RFC3339, text)
	isTime := err == nil
	setsTime := at.Path.Last() == "status" || at.Path.Last() == "observedGeneration"
	return at.Tokens[0] == "status" && !at.IsListKey && !isTime && !setsTime
}

// editsOf picks leaves by the order of their paths, so that it picks the same ones however a build orders its lists.
func (t Target) editsOf(o *world.Object, fieldManager string) []Edit {
	var edits []Edit
	run.Walk(o.Last.Object, func(at run.Node) bool {
		if !at.IsLeaf() || !t.matches(o.ID, at) {
			return at.Path != run.ManagedFields
		}
		other := vary.Another(at.Value, crdschema.Anything())
		if o.ID.IsSecret() && at.Tokens[0] == "data" {
			other = base64.StdEncoding.EncodeToString([]byte(world.EditedSecret))
		}
		if other != nil && !run.NeighbourMark.MatchString(at.Path.String()) {
			action := run.Action{Actor: fieldManager, Sample: o.Sample, Value: string(jsonobj.Encode(other))}
			action.Location = run.Location{Object: o.ID, Path: at.Path}
			edits = append(edits, Edit{Action: action, object: o, do: replace(at, other), undo: replace(at, at.Value)})
		}
		return true
	})
	slices.SortFunc(edits, func(a, b Edit) int { return cmp.Compare(a.Path, b.Path) })
	edits = edits[:min(len(edits), t.limit)]
	for i := range edits {
		edits[i].WasDefault = len(o.Last.Owners(edits[i].Path)) == 0
	}
	return edits
}
