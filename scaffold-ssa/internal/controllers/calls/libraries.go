package calls

import (
	"fmt"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/flow"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
)

// This file has the stubs for functions that prepare a request, log, copy, or return a new value on each call.

// These pseudo-fields and marker strings let one stub pass a fact to another through the interpreter's memory. No real
// field has such a name.
const (
	// These four hold the arguments that a client or a patch was made from.
	subresourceKey = "(subresource)"
	optionsKey     = "(options)"
	patchTypeKey   = "(type)"
	patchDataKey   = "(data)"
	// writingRequest marks a raw REST request that is not a GET.
	writingRequest = "(writes)"
	// upgradePatch stands for the bytes of the patch that csaupgrade makes.
	upgradePatch = "(hand-over)"
	// existingIgnored marks an error that has passed through client.IgnoreAlreadyExists.
	existingIgnored = "(exists)"
	// foundItem stands for the item that FindStatusCondition returns.
	foundItem = "(found)"
	// missingKey is the source path of the result of IsNotFound.
	missingKey = ".(missing)"
)

// newResultWith returns a new result that has v in the field name.
func newResultWith(c *flow.Call, name string, v flow.Value) flow.Value {
	result := c.New()
	c.Set(c.AtPath(result.Cells, name), v)
	return result
}

// clientCall is the stub for the functions that make a client, a patch, a key or a raw request.
func clientCall(c *flow.Call) (flow.Value, bool) {
	switch {
	case is(c.Callee, clientPackage, "SubResource") && c.Receiver.Type != nil:
		return newResultWith(c, subresourceKey, c.Args[0].Value), true
	case is(c.Callee, clientPackage, "Status"):
		return c.Receiver.Value, true
	case is(c.Callee, clientPackage, "WithFieldOwner"):
		result := c.New()
		c.Set(c.AtPath(result.Cells, optionsKey, "FieldManager"), c.Args[1].Value)
		return result, true
	case is(c.Callee, clientPackage, "RawPatch"):
		patch := newResultWith(c, patchTypeKey, c.Args[0].Value)
		c.Set(c.AtPath(patch.Cells, patchDataKey), c.Args[1].Value)
		return patch, true
	case is(c.Callee, clientPackage, "MergeFrom", "MergeFromWithOptions", "StrategicMergeFrom"):
		return c.New(), true
	case is(c.Callee, clientPackage, "IgnoreAlreadyExists"):
		return flow.String(existingIgnored), true
	case is(c.Callee, clientPackage, "ApplyConfigurationFromUnstructured"):
		return c.Args[0].Value, true
	case is(c.Callee, clientPackage, "ObjectKeyFromObject"):
		key := newResultWith(c, "Name", c.ScalarAt(c.Args[0].Cells, "metadata", "name"))
		c.Set(c.AtPath(key.Cells, "Namespace"), c.ScalarAt(c.Args[0].Cells, "metadata", "namespace"))
		return key, true
	case is(c.Callee, restPackage, "Post", "Put", "Patch", "Delete"):
		return newResultWith(c, "verb", flow.String(writingRequest)), true
	}
	return flow.Value{}, false
}

// loggingCall is the stub for loggers. Nothing flows back from them, so reading their arguments would waste time.
func loggingCall(c *flow.Call) (flow.Value, bool) {
	return flow.Value{}, slices.Contains([]string{"logr", "klog", "log", "slog", "zap"}, c.Callee.Pkg().Name())
}

// inputCall is the stub for the clock, for random values, and for reading files.
func inputCall(c *flow.Call) (flow.Value, bool) {
	importPath, name := c.Callee.Pkg().Path(), c.Callee.Name()
	isRandomPackage := slices.Contains([]string{"rand", "uuid", "password"}, c.Callee.Pkg().Name())
	takesRandomReader := slices.ContainsFunc(c.Args, func(arg flow.Argument) bool {
		return slices.ContainsFunc(c.Scalar(arg.Cells).Sources, func(s flow.Source) bool {
			return s.Name == "crypto/rand.Reader"
		})
	})
	takesTime := len(c.Args) == 1 && gotypes.Qualified(c.Args[0].Type) == "time.Time"
	switch {
	case name == "Now" || is(c.Callee, metaPackage, "NowMicro") || is(c.Callee, "time", "Since", "Until"):
		return c.FromInput(flow.Clock), true
	case takesRandomReader || (isRandomPackage && randomName.MatchString(name)):
		for _, arg := range c.Args {
			if _, isBuffer := arg.Type.Underlying().(*types.Slice); isBuffer {
				c.AddInput(arg.Cells, flow.Random, name)
			}
		}
		return c.FromInput(flow.Random), true
	case strings.Contains(importPath, ".") && !strings.HasPrefix(importPath, "k8s.io/") && takesTime:
		return c.FromInput(flow.Unknown), true // such as a schedule's next run, which rarely changes
	case name == "ReadFile" && (importPath == "os" || importPath == "io/ioutil"):
		return c.FromInput(flow.File), true
	}
	return flow.Value{}, false
}

// randomName matches the functions of rand, uuid and password packages that are random. Others, such as
// SafeEncodeString and NewSHA1, only compute.
var randomName = regexp.MustCompile(
	`^(Read|Text|String|N|(Int|Uint|Float).*|Perm|New(String|UUID|Random|V[47])?|(Must)?Generate)$`)

// deepCopyCall is the stub for the generated DeepCopy methods.
func (m *model) deepCopyCall(c *flow.Call) (flow.Value, bool) {
	switch name := c.Callee.Name(); {
	case c.Receiver.Type == nil || !strings.HasPrefix(name, "DeepCopy"):
		return flow.Value{}, false
	case name == "DeepCopyInto" && len(c.Args) == 1:
		c.Copy(c.Args[0].Cells, c.Receiver.Cells)
		return flow.Value{}, true
	}
	clones, of := m.clone(c, c.Receiver.Cells)
	for i, originals := range of {
		// A clone of several objects takes the history of the first, with which the most fields count as edits.
		m.synced[clones.Cells[i]] = slices.Clone(m.synced[originals[0]])
	}
	return clones, true
}

// clone copies objects. It keeps those of different Kinds apart, even if they share a Go type such as Unstructured.
func (m *model) clone(c *flow.Call, objects []*flow.Cell) (clones flow.Value, of [][]*flow.Cell) {
	return c.Clone(objects, func(object *flow.Cell) string {
		declaredIn := gotypes.PackageOf(object.Type)
		if object.HasConcreteType() && declaredIn != "" && declaredIn != unstructuredPackage {
			return ""
		}
		return fmt.Sprint(m.kindsOf(c.Event, object))
	})
}
