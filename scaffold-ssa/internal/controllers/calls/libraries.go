package calls

import (
	"fmt"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/flow"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
)

// This file stands in for the functions that prepare a request, or bring a value that is new in each call.

const (
	unstructuredPackage = metaPackage + "/unstructured"
	conditionsPackage   = gomod.APIMachinery + "/pkg/api/meta"
	schemaPackage       = gomod.APIMachinery + "/pkg/runtime/schema"
)

// The names under which the model keeps what a client or a patch was made from. No field has such a name.
const (
	subresourceKey = "(subresource)"
	optionsKey     = "(options)"
	patchTypeKey   = "(type)"
	patchDataKey   = "(data)"
	// writingRequest marks a raw request that is no GET.
	writingRequest = "(writes)"
	// upgradePatch stands for the one that csaupgrade makes.
	upgradePatch = "(hand-over)"
	// existingIgnored marks an error that is nil for an object which exists.
	existingIgnored = "(exists)"
	// foundItem stands for the condition that a search of a list has found.
	foundItem = "(found)"
	// missingKey is the path of the answer to whether a read has found nothing.
	missingKey = ".(missing)"
)

// holding is a new result with a value under a name.
func holding(c *flow.Call, name string, v flow.Value) flow.Value {
	result := c.New()
	c.Set(c.At(result.Cells, name), v)
	return result
}

func clientCall(c *flow.Call) (flow.Value, bool) {
	switch {
	case is(c.Callee, clientPackage, "SubResource") && c.Receiver.Type != nil:
		return holding(c, subresourceKey, c.Args[0].Value), true
	case is(c.Callee, clientPackage, "Status"):
		return c.Receiver.Value, true
	case is(c.Callee, clientPackage, "WithFieldOwner"):
		result := c.New()
		c.Set(c.At(result.Cells, optionsKey, "FieldManager"), c.Args[1].Value)
		return result, true
	case is(c.Callee, clientPackage, "RawPatch"):
		patch := holding(c, patchTypeKey, c.Args[0].Value)
		c.Set(c.At(patch.Cells, patchDataKey), c.Args[1].Value)
		return patch, true
	case is(c.Callee, clientPackage, "MergeFrom", "MergeFromWithOptions", "StrategicMergeFrom"):
		return c.New(), true
	case is(c.Callee, clientPackage, "IgnoreAlreadyExists"):
		return flow.Text(existingIgnored), true
	case is(c.Callee, clientPackage, "ApplyConfigurationFromUnstructured"):
		return c.Args[0].Value, true
	case is(c.Callee, clientPackage, "ObjectKeyFromObject"):
		key := holding(c, "Name", c.Scalar(c.At(c.Args[0].Cells, "metadata", "name")))
		c.Set(c.At(key.Cells, "Namespace"), c.Scalar(c.At(c.Args[0].Cells, "metadata", "namespace")))
		return key, true
	case is(c.Callee, restPackage, "Post", "Put", "Patch", "Delete"):
		return holding(c, "verb", flow.Text(writingRequest)), true
	}
	return flow.Value{}, false
}

// loggingCall saves going through all that is logged. None of it comes back.
func loggingCall(c *flow.Call) (flow.Value, bool) {
	return flow.Value{}, slices.Contains([]string{"logr", "klog", "log", "slog", "zap"}, c.Callee.Pkg().Name())
}

// changingCall stands in for the clock, for chance, and for reading files.
func changingCall(c *flow.Call) (flow.Value, bool) {
	importPath, name := c.Callee.Pkg().Path(), c.Callee.Name()
	isRandomPackage := slices.Contains([]string{"rand", "uuid", "password"}, c.Callee.Pkg().Name())
	takesRandomReader := slices.ContainsFunc(c.Args, func(arg flow.Argument) bool {
		return slices.ContainsFunc(c.Scalar(arg.Cells).Sources, func(s flow.Source) bool {
			return s.Name == "crypto/rand.Reader"
		})
	})
	switch {
	case name == "Now" || is(c.Callee, metaPackage, "NowMicro") || is(c.Callee, "time", "Since", "Until"):
		return c.From(flow.Clock), true
	case takesRandomReader || (isRandomPackage && randomName.MatchString(name)):
		for _, arg := range c.Args {
			if _, isBuffer := arg.Type.Underlying().(*types.Slice); isBuffer {
				c.Fill(arg.Cells, flow.Chance, name)
			}
		}
		return c.From(flow.Chance), true
	case strings.Contains(importPath, ".") && !strings.HasPrefix(importPath, "k8s.io/") && takesTime(c):
		return c.From(flow.Unknown), true // such as a schedule's next time, which stays the same for long
	case name == "ReadFile" && (importPath == "os" || importPath == "io/ioutil"):
		return c.From(flow.Machine), true
	}
	return flow.Value{}, false
}

func takesTime(c *flow.Call) bool {
	return len(c.Args) == 1 && gotypes.Qualified(c.Args[0].Type) == "time.Time"
}

// randomName leaves out what such packages compute, such as SafeEncodeString and NewSHA1.
var randomName = regexp.MustCompile(
	`^(Read|Text|String|N|(Int|Uint|Float).*|Perm|New(String|UUID|Random|V[47])?|(Must)?Generate)$`)

func (m *model) deepCopy(c *flow.Call) (flow.Value, bool) {
	switch name := c.Callee.Name(); {
	case c.Receiver.Type == nil || !strings.HasPrefix(name, "DeepCopy"):
		return flow.Value{}, false
	case name == "DeepCopyInto" && len(c.Args) == 1:
		c.Copy(c.Args[0].Cells, c.Receiver.Cells)
		return flow.Value{}, true
	}
	clones, of := m.clone(c, c.Receiver.Cells)
	for i, originals := range of {
		// Of several, the one that was read or written first leaves the most of its fields as edits.
		m.synced[clones.Cells[i]] = slices.Clone(m.synced[originals[0]])
	}
	return clones, true
}

// clone keeps objects of different Kinds apart, which their Go type may not.
func (m *model) clone(c *flow.Call, objects []*flow.Cell) (clones flow.Value, of [][]*flow.Cell) {
	return c.Clone(objects, func(object *flow.Cell) string {
		declaredIn := ""
		if object.Type != nil && !types.IsInterface(gotypes.Deref(object.Type)) {
			declaredIn = gotypes.PackageOf(object.Type)
		}
		if declaredIn != "" && declaredIn != unstructuredPackage {
			return ""
		}
		return fmt.Sprint(m.kindsOf(c.Event, object))
	})
}
