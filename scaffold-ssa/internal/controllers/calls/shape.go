package calls

import (
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
)

// This file tells what a function does from its name and its parameters, so that
// clientsets of any Kind and the project's own interfaces count too.

const (
	clientPackage  = gomod.ControllerRuntime + "/pkg/client"
	utilPackage    = gomod.ControllerRuntime + "/pkg/controller/controllerutil"
	metaPackage    = gotypes.MetaV1
	restPackage    = gomod.ClientGo + "/rest"
	upgradePackage = gomod.ClientGo + "/util/csaupgrade"
)

// shape is how a function writes. Its verb is empty if it does not.
type shape struct {
	verb          Verb
	client        Client
	isSubresource bool
}

var verbs = map[string]Verb{
	"Create": Create, "Update": Update, "Patch": Patch, "Apply": Apply, "Delete": Delete, "DeleteAllOf": Delete,
}

var helperVerbs = map[string]Verb{"Apply": Apply, "CreateOrApply": Apply, "ApplyStatus": Apply, "HandOver": HandOver}

var (
	runtimeOption   = regexp.MustCompile(`^` + regexp.QuoteMeta(clientPackage) + `\.(SubResource)?(\w+)Option$`)
	clientsetOption = regexp.MustCompile(`^` + regexp.QuoteMeta(metaPackage) + `\.(\w+)Options$`)
)

func is(object types.Object, importPath string, names ...string) bool {
	return object != nil && object.Pkg() != nil && object.Pkg().Path() == importPath &&
		slices.Contains(names, object.Name())
}

// isUtil also takes the variables under which controller-runtime's top package has some of those.
func isUtil(object types.Object, names ...string) bool {
	return is(object, utilPackage, names...) || is(object, gomod.ControllerRuntime, names...)
}

func isIn(object types.Object, module string) bool {
	return strings.HasPrefix(object.Pkg().Path(), module)
}

func signatureOf(callee types.Object) *types.Signature {
	signature, _ := callee.Type().Underlying().(*types.Signature)
	return signature
}

// shapeOf knows the calls that write, but for those of [model.isLibraryWrite].
func shapeOf(callee types.Object) shape {
	signature := signatureOf(callee)
	name := callee.Name()
	switch {
	case signature == nil || signature.Params().Len() < 2:
		return shape{}
	case isUtil(callee, "CreateOrUpdate", "CreateOrPatch"):
		return shape{verb: CreateOrUpdate}
	case signature.Recv() == nil || gotypes.Qualified(signature.Params().At(0).Type()) != "context.Context":
		return shape{}
	case isHelper(callee):
		return shape{verb: helperVerbs[name], client: Helpers, isSubresource: name == "ApplyStatus"}
	case strings.HasPrefix(name, "Evict") && isIn(callee, gomod.ClientGo):
		return shape{verb: Delete, client: Clientset}
	}
	for parameter := range signature.Params().Variables() {
		option := gotypes.Qualified(gotypes.Innermost(parameter.Type()))
		if match := runtimeOption.FindStringSubmatch(option); match != nil && match[2] == name {
			// Until v0.14, the status writer took the options of the client.
			isStatusWriter := strings.HasSuffix(gotypes.Qualified(signature.Recv().Type()), ".StatusWriter")
			return shape{verb: verbs[name], isSubresource: match[1] != "" || isStatusWriter}
		}
		match := clientsetOption.FindStringSubmatch(option)
		if match != nil && (strings.HasPrefix(name, match[1]) || isIn(callee, gomod.ClientGo)) {
			return shape{verb: verbs[match[1]], client: Clientset}
		}
	}
	return shape{}
}

// IsWrite reports whether a function is one with which a client writes.
func IsWrite(callee types.Object) bool { return shapeOf(callee).verb != "" }

// isHelper reports whether a function is of the package of --helpers, wherever that lies and whatever its name.
func isHelper(callee types.Object) bool {
	pkg := callee.Pkg()
	return pkg != nil && pkg.Scope().Lookup("ErrNoManagedFields") != nil && pkg.Scope().Lookup("Owner") != nil
}

var writingName = regexp.MustCompile(
	`^(Create|Update|Patch|Apply|Upsert|Ensure|Reconcile|Sync|Set|Add|Remove|Delete|Install)`)

// isLibraryWrite reports whether a function of another module has a client, and the name of one that writes.
func (m *model) isLibraryWrite(callee types.Object) bool {
	signature := signatureOf(callee)
	if signature == nil || callee.Pkg() == nil || !writingName.MatchString(callee.Name()) {
		return false
	}
	own, _ := m.modules.Locate(callee.Pkg().Path())
	if own != nil || isIn(callee, gomod.ControllerRuntime) || isIn(callee, gomod.ClientGo) {
		return false
	}
	parameters := slices.Collect(signature.Params().Variables())
	hasContext := len(parameters) > 0 && gotypes.Qualified(parameters[0].Type()) == "context.Context"
	if signature.Recv() != nil {
		parameters = append(parameters, signature.Recv())
	}
	return hasContext && slices.ContainsFunc(parameters, func(p *types.Var) bool {
		return isClient(p.Type()) ||
			slices.ContainsFunc(gotypes.Fields(p.Type()), func(f gotypes.Field) bool { return isClient(f.Type()) })
	})
}

func isClient(t types.Type) bool {
	update, _, _ := types.LookupFieldOrMethod(t, true, nil, "Update")
	importPath := gotypes.PackageOf(t)
	return (update != nil && IsWrite(update)) ||
		strings.HasPrefix(importPath, gomod.ClientGo+"/kubernetes") || importPath == gomod.ClientGo+"/dynamic"
}
