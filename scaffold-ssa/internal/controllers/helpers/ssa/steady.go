package ssa

import (
	"crypto/sha256"
	"reflect"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/cache"
)

// steady has digests of the recent calls, each with the object that it has left. Defaults make many an object
// differ from what was asked for, and then only dry runs, or this, show that there is nothing to do.
// An entry that is lost costs requests, and changes no result.
var steady = cache.NewLRUExpireCache(1 << 15)

// unlessSteady skips a write that has been made, if the object is still as that has left it.
// wanted is all that the caller has given, and chosen is the content that it has set.
func (w *write) unlessSteady(wanted any, chosen object, store func() error) error {
	isSteady := false
	for _, digest := range w.digests(wanted) {
		_, isKnown := steady.Get(digest)
		isSteady = isSteady || isKnown
	}
	if !isSteady || !w.exists() {
		if err := store(); err != nil || w.isUnfinished {
			return err
		}
		// What the server has dropped or changed is tried again: its CRD or its webhook may be another by then.
		if !contains(w.ownPart(w.contentOf(w.current)), w.ownPart(chosen)) {
			return nil
		}
	}
	for _, digest := range w.digests(wanted) {
		steady.Add(digest, nil, 24*time.Hour)
	}
	return nil
}

// digests has two ways to know the object again. One leaves its other part out, so that the status of a child
// can change at no cost. The other is its resourceVersion, since an answer in protobuf is not quite what a read gives.
func (w *write) digests(wanted any) (digests [2][sha256.Size]byte) {
	var entries []metav1.ManagedFieldsEntry
	for _, e := range w.current.GetManagedFields() {
		if e.Subresource == w.part {
			entries = append(entries, e)
		}
	}
	call := sha256.Sum256(asJSON([]any{w.Owner, w.part, w.current.GetUID(), wanted}))
	digests[0] = sha256.Sum256(asJSON([]any{call, w.ownPart(w.contentOf(w.current)), entries}))
	digests[1] = sha256.Sum256(asJSON([]any{call, w.current.GetResourceVersion()}))
	return digests
}

func (w *write) ownPart(content object) object {
	if w.part == mainPart {
		return without(content, statusPart)
	}
	return content
}

// contains reports whether a stored value has all of a wanted one, but for zeros, which may have got a default.
func contains(stored, wanted any) bool {
	switch wanted := wanted.(type) {
	case object:
		for name, value := range wanted {
			if !contains(only(stored, name)[name], value) {
				return false
			}
		}
		return true
	case []any:
		items, _ := stored.([]any)
		found := 0
		for _, item := range items {
			if found < len(wanted) && contains(item, wanted[found]) {
				found++
			}
		}
		return found == len(wanted)
	}
	return stored == wanted || reflect.ValueOf(wanted).IsZero()
}
