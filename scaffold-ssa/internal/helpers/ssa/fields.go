package ssa

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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

func entriesOf(obj client.Object) ([]entry, error) {
	data, err := json.Marshal(obj.GetManagedFields())
	if err != nil {
		return nil, err
	}
	var entries []entry
	err = json.Unmarshal(data, &entries)
	return entries, err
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
	if key == "f:"+step || key == "v:"+step || key == fmt.Sprintf("v:%q", step) {
		return true
	}
	keys := keysOfItem(key)
	for _, pair := range strings.Split(step, ",") {
		name, text, _ := strings.Cut(pair, "=")
		if value, has := keys[name]; !has || fmt.Sprint(value) != text {
			return false
		}
	}
	return true
}

// keysOfItem is empty unless the key stands for a list's item.
func keysOfItem(key string) map[string]any {
	var keys map[string]any
	if strings.HasPrefix(key, "k:") {
		_ = decode([]byte(key[len("k:"):]), &keys) // the server has written it
	}
	return keys
}
