package run

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// Path names a field of an object, as in spec.containers[name=server].image. A list item goes by its key if it
// has one, so that it keeps its path when other items come and go. The empty path is the whole object.
type Path string

// separator starts each element of a path. It is a control character, so that a name may hold dots and brackets.
const separator = "\x1f"

var (
	Status     = PathOf("status")
	Finalizers = PathOf("metadata", "finalizers")
	// UID is the leaf that shows that an object was deleted and created again.
	UID           = PathOf("metadata", "uid")
	ManagedFields = PathOf("metadata", "managedFields")
	// PodTemplate is the part of a workload in which a change rolls the Pods out.
	PodTemplate = PathOf("spec", "template")
)

func PathOf(names ...string) Path {
	var p Path
	for _, name := range names {
		p = p.Field(name)
	}
	return p
}

var plainName = regexp.MustCompile(`^[\w$-]+$`)

// Field returns the path of a field, or of a map's entry, below p.
func (p Path) Field(name string) Path {
	if !plainName.MatchString(name) {
		return p.item(name)
	}
	return p.Append("." + name)
}

func (p Path) item(selector string) Path { return p.Append("[" + selector + "]") }

// Append adds an element, as [Path.LastElement] returns it.
func (p Path) Append(element string) Path { return p + separator + Path(element) }

func (p Path) String() string { return strings.TrimPrefix(p.In(""), ".") }

// In is how findings and the config name a field of a Kind, as in Service.spec.type.
func (p Path) In(kind string) string { return kind + strings.ReplaceAll(string(p), separator, "") }

// Parent is empty for a top-level field.
func (p Path) Parent() Path { return p[:max(0, strings.LastIndex(string(p), separator))] }

// Last is the name of the field in which the path ends.
func (p Path) Last() string { return p[len(p.Parent()):].String() }

// LastElement is the end of the path with its punctuation, as in .image or [name=server].
func (p Path) LastElement() string { return p[len(p.Parent()):].In("") }

func (p Path) order() Path { return p.item("order") }

// IsOrder reports whether the path names the order of a list's items, as in env[order].
func (p Path) IsOrder() bool { return p == p.Parent().order() }

var index = regexp.MustCompile(`^\[\d+\]$`)

// IsIndex reports whether the last element is a position in a list, and so holds no text from the object.
func (p Path) IsIndex() bool { return p.IsOrder() || index.MatchString(p.LastElement()) }

// Within reports whether p is other or lies below it.
func (p Path) Within(other Path) bool {
	return p == other || strings.HasPrefix(string(p), string(other)+separator)
}

// Node is a value in an object.
type Node struct {
	Path  Path
	Value jsonobj.Value
	// Tokens are the names and indexes that lead to the node. The next node that is visited overwrites them.
	Tokens []string
	// ListKey is the field that tells the items apart, if the value is such a list. IsListKey marks that field.
	ListKey   string
	IsListKey bool
}

// Pointer returns the node's JSON pointer, for a JSON patch.
func (n Node) Pointer() string {
	escape := strings.NewReplacer("~", "~0", "/", "~1")
	var pointer string
	for _, token := range n.Tokens {
		pointer += "/" + escape.Replace(token)
	}
	return pointer
}

// IsLeaf is true for a scalar, an empty object, and a list that holds no objects.
// Finalizers are the exception: each has its own owner, so each is a leaf.
func (n Node) IsLeaf() bool {
	switch v := n.Value.(type) {
	case jsonobj.Object:
		return len(v) == 0
	case jsonobj.List:
		return !slices.ContainsFunc(v, isObject) && (n.Path != Finalizers || len(v) == 0)
	}
	return true
}

func isObject(v jsonobj.Value) bool {
	_, ok := v.(jsonobj.Object)
	return ok
}

// Walk visits every node of an object that is not null, parents first.
func Walk(object jsonobj.Object, visit func(Node) (descend bool)) {
	walk(Node{Value: object}, "", visit)
}

// walk visits the children of a node. If the node is a list item, key is that of its list.
func walk(at Node, key string, visit func(Node) bool) {
	enter := func(child Node, token string) {
		child.Tokens = append(at.Tokens, token)
		if list, ok := child.Value.(jsonobj.List); ok {
			child.ListKey = keyOf(list)
		}
		if child.Value != nil && visit(child) && !child.IsLeaf() {
			walk(child, at.ListKey, visit)
		}
	}
	switch v := at.Value.(type) {
	case jsonobj.Object:
		for _, name := range jsonobj.Keys(v) {
			enter(Node{Path: at.Path.Field(name), Value: v[name], IsListKey: name == key}, name)
		}
	case jsonobj.List:
		for i, item := range v {
			enter(Node{Path: itemPath(at.Path, at.ListKey, i, item), Value: item}, strconv.Itoa(i))
		}
	}
}

func itemPath(list Path, key string, index int, item jsonobj.Value) Path {
	switch {
	case key != "":
		return list.item(fmt.Sprintf("%s=%v", key, item.(jsonobj.Object)[key]))
	case list == Finalizers:
		return list.item(fmt.Sprint(item))
	}
	return list.item(strconv.Itoa(index))
}

// keyOf returns the first of the usual keys that has another value in every item, or "".
//
// The keys of the server's schema, and so structured-merge-diff's Compare, do not serve to compare two runs.
// ownerReferences is keyed by uid, which differs in every run. And an atomic list has no key, so one random value
// in one item would keep all of the list from being compared. Users' configs also name fields by these keys.
func keyOf(list jsonobj.List) string {
	for _, key := range []string{"mountPath", "name", "type", "path", "key", "containerPort", "port"} {
		seen := map[string]bool{}
		for _, item := range list {
			object, _ := item.(jsonobj.Object)
			switch v := object[key].(type) {
			case string, int64:
				seen[fmt.Sprint(v)] = true
			}
		}
		if len(seen) == len(list) && len(list) > 0 {
			return key
		}
	}
	return ""
}
