package ssa

import (
	"fmt"
	"regexp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// fieldSet is a tree of fields as managedFields has it. A key is "f:name" for a field or a map's
// entry, `k:{"type":"Ready"}` for a list's item, `v:"text"` for a set's, or "." for what holds them.
type fieldSet map[string]fieldSet

const itself = "."

// entry is one of managedFields. In JSON, its Fields take the place of the raw ones.
type entry struct {
	metav1.ManagedFieldsEntry
	Fields fieldSet `json:"fieldsV1"`
}

// entriesOf is a copy of an object's managedFields.
func entriesOf(obj client.Object) (entries []entry) {
	_ = convert(obj.GetManagedFields(), &entries) // the server has written them
	for i := range entries {
		entries[i].Fields = entries[i].Fields.respelled()
	}
	return entries
}

// respelled has the JSON in its keys as [asJSON] writes it, so that an item's key can be looked up.
func (set fieldSet) respelled() fieldSet {
	spelled := fieldSet{}
	for key, below := range set {
		if isItem(key) {
			key = key[:len("k:")] + string(asJSON(valueOfKey(key)))
		}
		spelled[key] = below.respelled()
	}
	return spelled
}

func isItem(key string) bool { return strings.HasPrefix(key, "k:") || strings.HasPrefix(key, "v:") }

// valueOfKey has the key fields of a list's item, or the item of a set. It is nil for a field.
func valueOfKey(key string) (value any) {
	if isItem(key) {
		_ = utiljson.Unmarshal([]byte(key[len("k:"):]), &value) // the server has written it
	}
	return value
}

func (set fieldSet) add(more fieldSet) {
	for key, below := range more {
		if set[key] == nil {
			set[key] = fieldSet{}
		}
		set[key].add(below)
	}
}

// take removes what the paths name, and returns it.
func (set fieldSet) take(named paths) fieldSet {
	taken := fieldSet{}
	for key, below := range set {
		deeper, isNamed := named.below(key)
		if isNamed {
			taken[key] = below
			delete(set, key)
			continue
		}
		part := below.take(deeper)
		if len(part) == 0 {
			continue
		}
		taken[key] = part
		// A struct or a list goes with the last of its content, or it would stay behind empty.
		if len(below) == 0 || (len(below) == 1 && below[itself] != nil) {
			part.add(below)
			delete(set, key)
		}
	}
	return taken
}

// paths each have one step for a name, or for what stands in brackets.
type paths [][]string

var (
	pathSyntax = regexp.MustCompile(`^[^.\[\]\s]+(\.[^.\[\]\s]+|\[[^\[\]]+\])*$`)
	pathStep   = regexp.MustCompile(`\[[^\[\]]+\]|[^.\[\]]+`)
)

func parsePath(text string) ([]string, error) {
	if !pathSyntax.MatchString(text) {
		return nil, fmt.Errorf("ssa: %q is no path; write it like status.conditions[type=Ready]", text)
	}
	steps := pathStep.FindAllString(text, -1)
	for i, step := range steps {
		steps[i] = strings.Trim(step, "[]")
	}
	return steps, nil
}

// below has the rest of the paths that lead through a key. isNamed says that one ends there.
func (named paths) below(key string) (deeper paths, isNamed bool) {
	for _, steps := range named {
		if !matches(steps[0], key) {
			continue
		}
		if len(steps) == 1 {
			return nil, true
		}
		deeper = append(deeper, steps[1:])
	}
	return deeper, false
}

func matches(step, key string) bool {
	value := valueOfKey(key)
	keys, hasKeys := value.(object)
	if !hasKeys {
		return key == "f:"+step || (value != nil && fmt.Sprint(value) == step)
	}
	for _, pair := range strings.Split(step, ",") {
		name, text, _ := strings.Cut(pair, "=")
		if keys[name] == nil || fmt.Sprint(keys[name]) != text {
			return false
		}
	}
	return true
}

// scope is some paths, as seen from one place in an object.
type scope struct {
	// covers says that the place is at one of the paths, or below one. deeper has those that lead further.
	covers bool
	deeper paths
}

func (s scope) below(key string) scope {
	if s.covers {
		return s
	}
	deeper, isNamed := s.deeper.below(key)
	return scope{covers: isNamed, deeper: deeper}
}

func (s scope) with(more paths) scope {
	return scope{covers: s.covers, deeper: append(append(paths{}, s.deeper...), more...)}
}
