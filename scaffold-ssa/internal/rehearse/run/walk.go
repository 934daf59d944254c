package run

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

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

var usualKeys = []string{"mountPath", "name", "type", "path", "key", "containerPort", "port", "podName", "nodeName"}

// keyOf returns the first of the usual keys that has another value in every item, or "".
//
// The keys of the server's schema, and so structured-merge-diff's Compare, do not serve to compare two runs.
// ownerReferences is keyed by uid, which differs in every run. And an atomic list has no key, so one random value
// in one item would keep all of the list from being compared. Users' configs also name fields by these keys.
func keyOf(list jsonobj.List) string {
	for _, key := range usualKeys {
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
