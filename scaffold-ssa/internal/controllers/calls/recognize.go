package calls

import (
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
)

// This file recognises the functions that write by their names and signatures, not by their packages. That way the
// clientset of any Kind counts too, and so does an interface that the project declares.

const (
	clientPackage       = gomod.ControllerRuntime + "/pkg/client"
	cachePackage        = gomod.ControllerRuntime + "/pkg/cache"
	utilPackage         = gomod.ControllerRuntime + "/pkg/controller/controllerutil"
	metaPackage         = gotypes.MetaV1
	restPackage         = gomod.ClientGo + "/rest"
	upgradePackage      = gomod.ClientGo + "/util/csaupgrade"
	unstructuredPackage = metaPackage + "/unstructured"
	conditionsPackage   = gomod.APIMachinery + "/pkg/api/meta"
	schemaPackage       = gomod.APIMachinery + "/pkg/runtime/schema"
)

// writeMethod says how a function writes. Its verb is empty for a function that does not.
type writeMethod struct {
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

// is reports whether an object is declared in a package under one of the names.
func is(object types.Object, importPath string, names ...string) bool {
	return object != nil && object.Pkg() != nil && object.Pkg().Path() == importPath &&
		slices.Contains(names, object.Name())
}

// isUtil is [is] for package controllerutil, and for the aliases of its functions in controller-runtime's top package.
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

// writeMethodOf recognises the writes of controller-runtime, of clientsets and of the helpers. For other libraries, see
// [model.isLibraryWrite].
func writeMethodOf(callee types.Object) writeMethod {
	signature := signatureOf(callee)
	name := callee.Name()
	switch {
	case signature == nil || signature.Params().Len() < 2:
		return writeMethod{}
	case isUtil(callee, "CreateOrUpdate", "CreateOrPatch"):
		return writeMethod{verb: CreateOrUpdate}
	case signature.Recv() == nil || gotypes.Qualified(signature.Params().At(0).Type()) != "context.Context":
		return writeMethod{}
	case isHelper(callee):
		return writeMethod{verb: helperVerbs[name], client: Helpers, isSubresource: name == "ApplyStatus"}
	case strings.HasPrefix(name, "Evict") && isIn(callee, gomod.ClientGo):
		return writeMethod{verb: Delete, client: Clientset}
	}
	for parameter := range signature.Params().Variables() {
		option := gotypes.Qualified(gotypes.Innermost(parameter.Type()))
		if match := runtimeOption.FindStringSubmatch(option); match != nil && match[2] == name {
			// Until v0.14, the status writer took the options of the client.
			isStatusWriter := strings.HasSuffix(gotypes.Qualified(signature.Recv().Type()), ".StatusWriter")
			return writeMethod{verb: verbs[name], isSubresource: match[1] != "" || isStatusWriter}
		}
		match := clientsetOption.FindStringSubmatch(option)
		if match != nil && (strings.HasPrefix(name, match[1]) || isIn(callee, gomod.ClientGo)) {
			return writeMethod{verb: verbs[match[1]], client: Clientset}
		}
	}
	return writeMethod{}
}

// IsWrite reports whether a function sends a write request with controller-runtime, a clientset or the helpers.
func IsWrite(callee types.Object) bool { return writeMethodOf(callee).verb != "" }

// isHelper reports whether a function belongs to the helpers. Users may move or rename that package, so it is
// recognised by two of its declarations.
func isHelper(callee types.Object) bool {
	pkg := callee.Pkg()
	return pkg != nil && pkg.Scope().Lookup("ErrNoManagedFields") != nil && pkg.Scope().Lookup("Owner") != nil
}

var writingName = regexp.MustCompile(
	`^(Create|Update|Patch|Apply|Upsert|Ensure|Reconcile|Sync|Set|Add|Remove|Delete|Install)`)

// isLibraryWrite guesses whether a third-party function writes to a cluster: its name suggests so, and it takes a
// context and has access to a client.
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
