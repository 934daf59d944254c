package scenario

import (
	"cmp"
	"encoding/base64"
	"slices"
	"time"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/recording"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/state"
)

// meddling is one edit of an object, or its deletion.
type meddling struct {
	of *object
	// path is empty for a deletion.
	path     state.Path
	do, undo operation
	// spoilt is the leaf that shows that it has not been repaired.
	spoilt    string
	isUnowned bool
}

// edit is a thing that people do to objects.
type edit struct {
	name string
	// matches has the leaves to edit, of which the first so many are.
	matches func(kind string, at state.Place) bool
	most    int
}

var edits = []edit{
	{"content", isContent, 8},
	{"replicas", func(_ string, at state.Place) bool { return at.Path == state.PathOf("spec", "replicas") }, 1},
	{"label", func(_ string, at state.Place) bool { return at.Path.Parent() == state.PathOf("metadata", "labels") }, 1},
}

// statusEdit is what a restore from a backup, or a person, may do to a sample. It shows a status apply without force.
var statusEdit = edit{"status", isPlainStatus, 3}

// isPlainStatus leaves out what an operator keeps or goes by, rather than works out: times, and what they date.
func isPlainStatus(_ string, at state.Place) bool {
	text, _ := at.Value.(string)
	_, err := time.Parse(time.RFC3339, text)
	isTime := err == nil
	isDated := at.Path.Last() == "status" || at.Path.Last() == "observedGeneration"
	return at.Steps[0] == "status" && !at.IsKey && !isTime && !isDated
}

// isContent holds for what an operator surely means to decide. Of the Kinds that it does not know, any text will do.
func isContent(kind string, at state.Place) bool {
	_, isText := at.Value.(string)
	switch kind {
	case "ConfigMap", "Secret":
		return at.Steps[0] == "data"
	case "Deployment", "StatefulSet", "DaemonSet", "CronJob", "Pod":
		return at.Path.Last() == "image" || at.Path.Last() == "value"
	case "Service":
		return at.Path.Parent() == state.PathOf("spec", "selector")
	}
	return isText && !at.IsKey && !slices.Contains([]string{"apiVersion", "kind", "metadata", "status"}, at.Steps[0])
}

// meddlingsOf goes by the paths, so that builds with their lists in different orders get the same.
func meddlingsOf(o *object, e edit) []meddling {
	var all []meddling
	state.Walk(o.last.Object, func(at state.Place) bool {
		if !at.IsLeaf() || !e.matches(o.id.Kind, at) {
			return at.Path != state.ManagedFields
		}
		other := another(at.Value, crdschema.Anything())
		if o.id.IsSecret() && at.Steps[0] == "data" {
			other = base64.StdEncoding.EncodeToString([]byte(editedSecret))
		}
		if other != nil && !recording.NeighbourMark.MatchString(at.Path.String()) {
			m := meddling{of: o, path: at.Path, do: replace(at, other), undo: replace(at, at.Value)}
			m.spoilt = string(jsonobj.Encode(other))
			all = append(all, m)
		}
		return true
	})
	slices.SortFunc(all, func(a, b meddling) int { return cmp.Compare(a.path, b.path) })
	all = all[:min(len(all), e.most)]
	for i := range all {
		all[i].isUnowned = len(o.last.Holders(all[i].path)) == 0
	}
	return all
}

func (m meddling) isRepairedIn(objects state.State) bool {
	now := objects[m.of.id]
	if m.path == "" {
		return now != nil && now.Leaf(state.UID) != m.spoilt
	}
	return now != nil && now.Leaf(m.path) != m.spoilt
}
