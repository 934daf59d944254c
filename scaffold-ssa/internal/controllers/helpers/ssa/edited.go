package ssa

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// This file writes an object that the caller has read and then edited. That is the target as it stands.

// storeEdited is told if the classic call would have sent nothing. It then only takes the fields over.
func (w *write) storeEdited(ctx context.Context, obj client.Object, isUnchanged bool) error {
	edited, err := w.sentOf(obj, nil)
	if err != nil {
		return err
	}
	if isUnchanged {
		edited = w.stored
	}
	return w.unlessSteady(edited, edited, func() error {
		if !w.exists() {
			return w.store(ctx, place{}, edited, edited)
		}
		seen, err := w.sentOf(w.current, nil)
		if err != nil {
			return err
		}
		root := w.root()
		if len(w.current.GetManagedFields()) == 0 {
			root = w.probe(ctx)
		}
		target, body := root.edit(w.stored, seen, edited)
		if w.isDone(root, without(target), without(body)) {
			return nil
		}
		return w.store(ctx, root, without(body), without(target))
	})
}

// edit returns what a value is to be, and what the owner applies of it: what has changed, and what is its own.
// seen is the stored value as the Go type has it.
func (p place) edit(stored, seen, edited any) (target, body any) {
	if edited == nil {
		// The caller cannot have meant to remove what its Go type does not know.
		if seen == nil && p.theirs != nil {
			return stored, nil
		}
		return nil, nil
	}
	isOwn := p.isOurs() || (p.named.covers && p.theirs == nil)
	pairs, isDivided := p.pairsOf(stored, edited)
	if !isDivided {
		if isOwn || !equal(stored, edited) {
			return edited, edited
		}
		return edited, nil
	}
	seenByKey := map[string]any{}
	for _, m := range p.membersOf(seen) {
		seenByKey[m.key] = m.value
	}
	var targets, bodies []member
	for _, pair := range pairs {
		target, body := p.below(pair.key).edit(pair.stored, seenByKey[pair.key], pair.value)
		targets = append(targets, member{key: pair.key, value: target})
		bodies = append(bodies, member{key: pair.key, value: withKeys(pair.member, body)})
	}
	target, body = assemble(stored, targets), assemble(stored, bodies)
	if isEmpty(body) && !isOwn {
		return target, nil
	}
	return target, body
}
