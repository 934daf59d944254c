package ssa

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// This file tells the owner's fields from those of others.

// beforeFirstApply is the manager to which the server gives the fields of an object that had no managedFields.
const beforeFirstApply = "before-first-apply"

// patcher is the field manager of the writes that no apply can make.
func (o Owner) patcher() string { return o.Name + "/patch" }

func (o Owner) owns(e entry, part string) bool {
	return e.Manager == o.Name && e.Operation == metav1.ManagedFieldsOperationApply && e.Subresource == part
}

// takeOld removes from an entry what is the owner's though it has not applied it, and returns that.
// An applier of an old name keeps all, as that is never an earlier release's Update.
func (o Owner) takeOld(e *entry, part string, named paths) fieldSet {
	if e.Operation != metav1.ManagedFieldsOperationUpdate || e.Subresource != part {
		return nil
	}
	if e.Manager == o.patcher() {
		all := e.Fields
		e.Fields = nil
		return all
	}
	for _, name := range append([]string{beforeFirstApply}, o.OldNames...) {
		if e.Manager == name {
			return e.Fields.take(named)
		}
	}
	return nil
}

// place is a position in a stored object. Its sets are nil where they hold nothing at or below it.
// What is in none of them is nobody's: the server or an admission webhook has filled it in.
type place struct {
	// applied is what the owner has applied, old what [Owner.takeOld] finds, and theirs the rest.
	applied, old, theirs fieldSet
	// shape has all that is known of how the server divides the values: a list's keys, and what is atomic.
	shape fieldSet
	named scope
	// resets is where what is nobody's goes, so that the server fills it in anew.
	resets scope
}

// rootOf is the top of an object that has these managedFields. It leaves in them what is not the owner's.
func (o Owner) rootOf(entries []entry, part string, named paths) place {
	root := place{applied: fieldSet{}, old: fieldSet{}, theirs: fieldSet{}, shape: fieldSet{}}
	root.named.deeper = named
	for i := range entries {
		e := &entries[i]
		root.shape.add(e.Fields)
		root.old.add(o.takeOld(e, part, named))
		if o.owns(*e, part) {
			root.applied.add(e.Fields)
		} else {
			root.theirs.add(e.Fields)
		}
	}
	return root
}

func (p place) below(key string) place {
	below := place{
		applied: p.applied[key], old: p.old[key], theirs: p.theirs[key], shape: p.shape[key],
		named: p.named.below(key), resets: p.resets.below(key),
	}
	// In a Pod spec, the server keeps this deprecated field as a copy of the other, and restores that from it.
	// Who has once edited the one still holds the copy, after the owner has taken the field back.
	if key == "f:serviceAccount" && p.below("f:serviceAccountName").isOurs() && below.resets.covers {
		below.theirs = nil
	}
	return below
}

func (p place) isOurs() bool { return p.applied != nil || p.old != nil }

// resetting is the root with more paths in which nobody's fields go.
func (p place) resetting(more paths) place {
	p.resets = p.resets.with(more)
	return p
}

// overriding is the root with paths in which the fields of others go too.
func (p place) overriding(more paths) place {
	theirs := fieldSet{}
	theirs.add(p.theirs)
	theirs.take(more)
	p.theirs = theirs
	return p.resetting(more)
}
