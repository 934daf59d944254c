// Package actor has those who write to the cluster in a rehearsal besides the manager, each under a field manager
// of their own: the [User], an [Editor], a [Neighbour] and the [Autoscaler]. An actor
// writes, and returns what it has done. It must not know what the manager should do about that.
package actor

import (
	"fmt"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
)

// Words lists the words that actors put into objects. They come from no Secret, so a report may show them.
func Words() string {
	words := strings.Join([]string{world.EditedSecret, world.SuppliedSecret, Stranger, userName, run.TwinMark}, " ")
	for number := range 100 {
		words += fmt.Sprintf(" neighbour%02d", number)
	}
	return words
}

// operation is one entry of a JSON patch.
type operation struct {
	Op    string        `json:"op"`
	Path  string        `json:"path"`
	Value jsonobj.Value `json:"value"`
}

func replace(at run.Node, v jsonobj.Value) operation {
	return operation{Op: "replace", Path: at.Pointer(), Value: v}
}

func remove(at run.Node) operation { return operation{Op: "remove", Path: at.Pointer()} }

// patched returns a patched copy of an object. The operations come from a walk of that object, so they cannot fail.
func patched(object jsonobj.Object, operations ...operation) jsonobj.Object {
	patch, _ := jsonpatch.DecodePatch(jsonobj.Encode(operations))
	text, _ := patch.Apply(jsonobj.Encode(object))
	result, _ := jsonobj.Decode(text)
	return result
}
