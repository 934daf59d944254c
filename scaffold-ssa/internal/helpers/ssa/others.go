package ssa

import (
	"reflect"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// others tells what in a status is not the owner's.
type others struct {
	held, own fieldSet
	named     paths
}

func (o Owner) othersOf(obj client.Object) (others, error) {
	named, err := o.parsePaths()
	if err != nil {
		return others{}, err
	}
	entries, err := entriesOf(obj)
	all := others{held: fieldSet{}, own: fieldSet{}, named: named}
	for _, e := range entries {
		if o.owns(e.ManagedFieldsEntry) {
			all.own.add(e.Fields)
		} else {
			all.held.add(e.Fields)
		}
	}
	return all, err
}

// cutFromStatus returns an object's status without what is theirs, and that by its paths.
func (theirs others) cutFromStatus(obj client.Object) (status, cut map[string]any, err error) {
	fields, err := fieldsOf(obj)
	if err != nil {
		return nil, nil, err
	}
	status = mapIn(fields, statusPart)
	cut = map[string]any{}
	if below, isNamed := theirs.below("f:" + statusPart); !isNamed {
		below.cutFrom(status, statusPart, cut)
	}
	return status, cut, nil
}

func (theirs others) below(key string) (below others, isNamed bool) {
	deeper, isNamed := theirs.named.below(key)
	return others{held: theirs.held[key], own: theirs.own[key], named: deeper}, isNamed
}

// isAll is false for what the owner holds a part of, since leaving that out would delete it.
func (theirs others) isAll() bool { return theirs.own == nil && len(theirs.named) == 0 }

func (theirs others) cutFrom(fields map[string]any, at string, cut map[string]any) {
	for name, value := range fields {
		below, isNamed := theirs.below("f:" + name)
		if isNamed || below.held == nil {
			continue
		}
		if below.isAll() && len(below.held) == 0 {
			cut[at+"."+name] = value
			delete(fields, name)
			continue
		}
		switch value := value.(type) {
		case map[string]any:
			wasEmpty := len(value) == 0
			below.cutFrom(value, at+"."+name, cut)
			if len(value) == 0 && !wasEmpty {
				delete(fields, name)
			}
		case []any:
			kept := below.cutItems(value, at+"."+name, cut)
			fields[name] = kept
			if len(kept) == 0 {
				delete(fields, name)
			}
		}
	}
}

// cutItems keeps all of a list without keys, which the server only takes as a whole.
func (theirs others) cutItems(list []any, at string, cut map[string]any) []any {
	var kept []any
	for _, item := range list {
		key := theirs.held.keyOf(item)
		if below, isNamed := theirs.below(key); key != "" && !isNamed && below.isAll() {
			cut[at+"["+key[len("k:"):]+"]"] = item
		} else {
			kept = append(kept, item)
		}
	}
	return kept
}

// keyOf is the key under which a set has a list's item, or empty.
func (set fieldSet) keyOf(item any) string {
	fields, _ := item.(map[string]any)
	for key := range set {
		isItem := strings.HasPrefix(key, "k:")
		for name, value := range keysOfItem(key) {
			isItem = isItem && reflect.DeepEqual(fields[name], value)
		}
		if isItem {
			return key
		}
	}
	return ""
}
