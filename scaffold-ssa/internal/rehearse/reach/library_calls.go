package reach

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
)

// This file says what a library's function does with its arguments, since its body is not read. Unless a rule here
// says otherwise, it reads all of them, and changes all that it can.

const (
	clientPackage = "sigs.k8s.io/controller-runtime/pkg/client"
	utilPackage   = "sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

var (
	readerName = regexp.MustCompile(`^(len|cap|append|min|max|DeepCopy(Object)?|String|Error|Must|(Get|Is|Has|` +
		`Contains|Equal|DeepEqual|DeepDeriv|Diff|Cmp|Compare|Find|Index|Len|List|Keys|Values|Clone|Concat|Sorted|` +
		`New|To|From|Deref|Parse|Marshal|Sprint|Errorf|Join|Match|Selector|Label|Object|GVK|MergeFrom)\w*)$`)
	editorName = regexp.MustCompile(`^(Decode|Read|Scan|Load|Store|Swap|Pop|Push|Put|Reset|Sub|Delete|Update|Ensure)`)
	// editsFirst has the functions that change only their receiver, or else their first argument.
	editsFirst = regexp.MustCompile(
		`^(delete|copy|clear|Copy|Merge|Sort|Slice|Fprint|With|Set|Add|Remove|Insert|Write)`)
	setsMetadata = regexp.MustCompile(`^Set(Labels|Annotations)$`)
	setsOwner    = regexp.MustCompile(`^(Set|Remove)(Controller|Owner)Reference$`)
	// isConnection has the types that lead to the API server, and that no call changes in a way that a write shows.
	isConnection = regexp.MustCompile(`^(sigs.k8s.io/controller-runtime/pkg/((manager|cluster|cache)\.` +
		`(Manager|Cluster|Cache)|client\.(Client|WithWatch|\w*Reader|\w*Writer))|` +
		`k8s.io/client-go/((kubernetes|dynamic|discovery)\b.*|rest\.(Interface|RESTClient))|` +
		`k8s.io/apimachinery/pkg/runtime\.Scheme)$`)
)

// identity has the fields that say which object is meant. An unstructured one has all its content in Object.
var identity = []fieldPath{"ObjectMeta.Name.", "ObjectMeta.Namespace.", "ObjectMeta.UID.", "Object."}

// editedBy returns the arguments that a call of a library may change.
func (s *Source) editedBy(c *call) []value {
	if !s.isForeign(c) || s.logs(c.CallExpr) || len(c.targets) > 0 && c.isDynamic() {
		return nil
	}
	var values []value
	add := func(v value, t types.Type) {
		if holdsReference(s.typeOf(v.expr)) && !isConnection.MatchString(gotypes.Qualified(t)) {
			values = append(values, v)
		}
	}
	field, isSetter := metadataField(c, "Set")
	switch {
	case s.onlyReads(c):
	case isSetter:
		add(value{expr: c.method.X, path: field}, nil)
	case isKubernetes(packageOf(c.callee)) && setsMetadata.MatchString(c.name()) && len(c.Args) > 1:
		add(value{expr: c.Args[0], path: fieldPath("ObjectMeta." + strings.TrimPrefix(c.name(), "Set") + ".")}, nil)
	case setsOwner.MatchString(c.name()) && len(c.Args) > 1:
		add(value{expr: c.Args[1], path: "ObjectMeta.OwnerReferences."}, nil)
	case packageOf(c.callee) == utilPackage && strings.HasSuffix(c.name(), "Finalizer"):
		add(value{expr: c.Args[0], path: "ObjectMeta.Finalizers."}, nil)
	case editsFirst.MatchString(c.name()) && !c.takesContext() && c.method == nil && len(c.Args) > 0:
		add(value{expr: c.Args[0]}, c.paramType(0))
	default:
		if c.method != nil && !s.isOnConnection(c) {
			add(s.receiver(c), nil)
		}
		for i, arg := range c.Args {
			mayEdit := c.takesContext() || !editsFirst.MatchString(c.name()) || isObject(s.typeOf(arg))
			if sendsWrite(c) && (isObject(s.typeOf(arg)) || kindOf(s.typeOf(arg)) != "") {
				// The rest of the server's answer is what was sent, or what the object has had all along.
				add(value{expr: arg, path: "Status."}, c.paramType(i))
			} else if !sendsWrite(c) && mayEdit {
				add(value{expr: arg}, c.paramType(i))
			}
		}
	}
	return values
}

// onlyReads reports whether a call of a library only computes a result. The names in Go's and in Kubernetes' libraries
// are known to say when one does more.
func (s *Source) onlyReads(c *call) bool {
	results := c.signature.Results().Len()
	if c.takesContext() || c.isUnused() || results == 1 && c.returnsError() && !makesError(c.callee) {
		return false
	}
	if c.method != nil && strings.HasPrefix(c.name(), "New") {
		return false // it may add the new part to its receiver
	}
	isKnown := c.callee != nil && !s.isOwn(c.callee) && !s.libraries.isThirdParty(packageOf(c.callee))
	return readerName.MatchString(c.name()) ||
		isKnown && !editsFirst.MatchString(c.name()) && !editorName.MatchString(c.name())
}

// readBy returns what a call of a library reads. result is the field of its result that is wanted.
func (s *Source) readBy(c *call, result fieldPath) []value {
	var values []value
	if c.method != nil && (!s.isOnConnection(c) || !c.takesContext()) {
		receiver := s.receiver(c)
		if strings.HasPrefix(c.name(), "DeepCopy") {
			receiver.path = receiver.path.then(result)
		}
		values = append(values, receiver)
	} else if c.isDynamic() {
		values = append(values, value{expr: c.Fun, path: noField})
	}
	for i, arg := range c.Args {
		for _, at := range s.fieldsUsed(c, i, result) {
			values = append(values, value{expr: arg, path: at})
		}
	}
	return values
}

// fieldsUsed returns the fields of an argument that a call of a library reads.
func (s *Source) fieldsUsed(c *call, i int, result fieldPath) []fieldPath {
	t, name := s.typeOf(c.Args[i]), c.name()
	switch {
	case name == "append":
		return []fieldPath{result}
	case name == "len":
		return []fieldPath{noField}
	case !isKubernetes(packageOf(c.callee)) && !sendsWrite(c):
	case isContext(t):
		return nil
	case !isObject(t) && name != "List":
	case name == "List" && i == 1, name == "Get":
		return []fieldPath{noField}
	case strings.HasSuffix(name, "Finalizer"):
		return []fieldPath{"ObjectMeta.Finalizers.", "Object."}
	case setsOwner.MatchString(name), strings.Contains(name, "MergeFrom"),
		slices.Contains([]string{"ObjectKeyFromObject", "NewControllerRef", "Delete"}, name):
		return identity
	case sendsWrite(c) && (strings.HasSuffix(name, "Status") || strings.Contains(types.ExprString(c.Fun), "Status().")):
		return append(slices.Clone(identity), "ObjectMeta.ResourceVersion.", "Status.")
	case sendsWrite(c) && kindOf(t) != "":
		// The status of a Kind without that subresource is written too, but few have none.
		var fields []fieldPath
		for _, field := range gotypes.Fields(t) {
			if field.Name() != "Status" || c.name() == "Create" {
				fields = append(fields, fieldPath(field.Name()+"."))
			}
		}
		return fields
	}
	return []fieldPath{""}
}

// passedThrough returns the arguments whose memory the result of a library's function may be, as with append, with
// FindStatusCondition, and with the setters of a builder.
func (s *Source) passedThrough(c *call, result fieldPath) []value {
	isCopy := strings.HasPrefix(c.name(), "DeepCopy") || slices.Contains([]string{"Clone", "To", "Concat"}, c.name())
	switch {
	case gotypes.Qualified(c.paramType(0)) == "io.Writer" && len(c.Args) > 0:
		return []value{{expr: c.Args[0]}}
	case isCopy || c.takesContext() || c.method == nil && strings.HasPrefix(c.name(), "New"):
		return nil
	case s.isOnConnection(c):
		return nil
	case c.method != nil:
		return []value{s.receiver(c)}
	case c.name() == "append" && result != "":
		return s.readBy(c, result)
	case (c.name() == "Accessor" || c.name() == "ValueOf") && len(c.Args) == 1:
		return []value{{expr: c.Args[0], path: result}}
	case len(c.Args) > 0 && !isObject(s.typeOf(c.Args[0])) && !is[*ast.FuncLit](c.Args[0]):
		return []value{{expr: c.Args[0]}}
	}
	return nil
}

// isOnConnection reports whether a call is of a method of a client, a manager or a scheme. Those hold no object.
func (s *Source) isOnConnection(c *call) bool {
	if c.method == nil {
		return false
	}
	importPath := packageOf(c.callee)
	return isConnection.MatchString(gotypes.Qualified(s.typeOf(c.method.X))) ||
		isKubernetes(importPath) && c.takesContext() || importPath == clientPackage && len(c.Args) == 0
}

// isObject reports whether a type is that of a Kubernetes object.
func isObject(t types.Type) bool {
	has := func(name string) bool {
		method, _, _ := types.LookupFieldOrMethod(t, true, nil, name)
		return method != nil
	}
	return has("GetObjectKind") && has("GetNamespace")
}
