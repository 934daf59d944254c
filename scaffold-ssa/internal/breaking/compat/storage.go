package compat

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Without a conversion webhook, the server converts an object by changing its apiVersion, and then prunes and defaults
// it by the other version's schema. So a change to the storage version affects every served version.

var (
	storageLacksField = report.DefineBreaking(4, "storage-lacks-field",
		"The storage version cannot hold a field of a served one, and nothing converts between them.")
	versionLacksField = defineOther(report.Warning, 1, "version-lacks-field",
		"A newly served version lacks a stored field and has no conversion, so a write to it loses that.")
	storageMoved = defineOther(report.Note, 1, "storage-moved",
		"Objects are now stored in another version.")
)

func (c *comparison) noteStorageMove() {
	was, is := crdschema.StorageOf(c.Old), crdschema.StorageOf(c.New)
	if was == nil || is == nil || was.Name == is.Name {
		return
	}
	c.report(storageMoved, nil, wording{
		change: fromTo("storage", was.Name, is.Name),
		what:   fmt.Sprintf("is now stored as %s, and was as %s", is.Name, was.Name),
		fix: fmt.Sprintf("an object stays in %s until it is written, so migrate all before %s goes; "+
			"a rollback must keep %s in the CRD", was.Name, was.Name, is.Name),
	})
}

// compareNewVersions reports stored fields that a newly served version lacks. That is only a warning, since nothing is
// lost until a client uses the new version.
func (c *comparison) compareNewVersions() {
	store := crdschema.StorageOf(c.New)
	if store == nil || crdschema.Converts(c.New) {
		return
	}
	for _, k := range crdschema.Served(c.New) {
		if old := crdschema.VersionOf(c.Old, k.Version.Name); old != nil && old.Served {
			continue
		}
		schema := crdschema.FlatSchema(k.Version)
		for _, d := range crdschema.Differences(crdschema.FlatSchema(store), schema) {
			if d.Is == nil && !crdschema.KeepsUnknown(crdschema.At(schema, d.Path[:len(d.Path)-1])) {
				c.report(versionLacksField, d.Path, wording{
					change: "not in " + k.Version.Name,
					what:   "is not in the new version " + k.Version.Name + ", so any write through that loses it",
					fix:    "give that version the field, or ship the CRD with a conversion webhook",
				})
			}
		}
	}
}

// storedField is a field of a served version, together with the same field in the storage version.
type storedField struct {
	// field has the served version's old and new schema.
	field
	// oldStored and newStored are the storage version's old and new schema, or nil where it prunes the field.
	oldStored, newStored *crdschema.Schema
	store                string
}

func (c *comparison) compareStorage(before, after *crdschema.Version) {
	oldStore := crdschema.StorageOf(c.Old)
	if crdschema.Converts(c.New) || oldStore == nil {
		return
	}
	top := storedField{field: field{old: crdschema.FlatSchema(before), new: crdschema.FlatSchema(after)}}
	top.oldStored = crdschema.FlatSchema(oldStore)
	if crdschema.Converts(c.Old) {
		top.oldStored = top.old
	}
	for _, store := range crdschema.StorageVersions(c.Old, c.New) {
		if store.Name != after.Name || oldStore.Name != before.Name {
			top.newStored = crdschema.FlatSchema(store)
			top.store = store.Name
			c.compareStored(top)
		}
	}
}

func (c *comparison) compareStored(s storedField) {
	reportLack := func(change, what string) {
		const fix = "make the two versions agree on it, or ship the CRD with a conversion webhook"
		c.report(storageLacksField, s.at, wording{change: change + " in " + s.store, what: what, fix: fix})
	}
	store := "the storage version " + s.store
	switch {
	case s.new == nil, s.newStored == nil && (s.old == nil || s.oldStored == nil):
		return // compareSchema reports a removal, and a field that was never stored is no change
	case s.newStored == nil:
		reportLack("not stored", "is not in "+store+", so it is lost on the next write")
		return
	case s.old != nil && !typeFits(s.new, s.newStored) &&
		(s.oldStored == nil || typeName(s.oldStored) != typeName(s.newStored)):
		reportLack("stored as "+typeName(s.newStored), "has the type "+typeName(s.newStored)+" in "+store)
		return
	}
	c.compareStoredDefault(s)
	if s.old == nil {
		c.compareNewlyServed(s)
		return
	}
	if s.oldStored == nil && !s.isShared() {
		c.report(topologyChanged, s.at, wording{
			change: "now stored in " + s.store,
			what:   "was lost and is now stored, inside an atomic value, so managers who differ in it now conflict",
			fix:    "tell users, and accept this finding",
		})
		return
	}
	if s.old.Nullable && s.new.Nullable && !keepsNull(s.newStored) && s.oldStored != nil && keepsNull(s.oldStored) {
		reportLack("not nullable", "cannot be null in "+store+", so a null is lost on the next write")
	}
	for _, name := range memberNames(s.old, s.new, cmp.Or(s.oldStored, s.old), s.newStored) {
		member := storedField{field: s.member(name), newStored: crdschema.Member(s.newStored, name), store: s.store}
		if s.oldStored != nil {
			member.oldStored = crdschema.Member(s.oldStored, name)
		}
		c.compareStored(member)
	}
}

// compareNewlyServed compares a field that is new in a served version. Stored objects may have it already, from a write
// to another version or from a default, and the new schema may refuse that value.
func (c *comparison) compareNewlyServed(s storedField) {
	held := s.oldStored
	if held == nil && (s.new.Default != nil || s.newStored.Default != nil) {
		held = s.newStored
	}
	if held == nil || reflect.DeepEqual(s.new, crdschema.Anything()) {
		return
	}
	trial := &comparison{Pair: c.Pair, crd: c.crd, seen: map[string]bool{}}
	trial.compareSchema(field{at: s.at, old: held, new: s.new, parent: s.parent})
	refuses := slices.ContainsFunc(trial.findings, func(f report.Finding) bool {
		return slices.Contains([]string{typeChanged.Name, tightened.Name, fieldRequired.Name}, f.Rule)
	})
	// The rules on its ancestors were compared on the assumption that no old object has this field.
	for above := s.parent; above != nil && s.oldStored != nil; above = above.parent {
		refuses = refuses || !reflect.DeepEqual(above.old.XValidations, above.new.XValidations) ||
			!reflect.DeepEqual(crdschema.Constraints(above.old), crdschema.Constraints(above.new))
	}
	if refuses {
		c.report(tightened, s.at, wording{
			change: "added, and unlike in " + s.store,
			what:   "is new, but may refuse what objects hold under that name in the storage version " + s.store,
			fix:    "make the two versions agree on it; or, if they do, accept this finding",
		})
	}
}

// keepsNull reports whether the server stores a null in a field: it is nullable, or a preserved unknown field.
func keepsNull(s *crdschema.Schema) bool {
	return s.Nullable || reflect.DeepEqual(s, crdschema.Anything())
}

// typeFits reports whether the storage version's field has the served field's type, or takes any value.
func typeFits(served, kept *crdschema.Schema) bool {
	return typeName(served) == typeName(kept) || typeName(kept) == anyValue
}

// compareStoredDefault reports a change in a default that a served version gets from the storage version, and a served
// version's default that takes effect because the storage version no longer prunes it.
func (c *comparison) compareStoredDefault(s storedField) {
	if s.old != nil && s.oldStored == nil && s.new.Default != nil {
		c.compareDefault(field{at: s.at, old: &crdschema.Schema{}, new: s.new}, ", now that "+s.store+" stores it")
		return
	}
	if s.new.Default != nil || (s.old != nil && s.old.Default != nil) {
		return
	}
	if s.old == nil {
		if s.newStored.Default != nil {
			c.compareNewDefault(s.field, s.newStored)
		}
		return
	}
	inStorage := field{at: s.at, old: cmp.Or(s.oldStored, s.old), new: s.newStored}
	c.compareDefault(inStorage, " from the storage version "+s.store)
}

// memberNames lists the properties of all the schemas, and [crdschema.Each] for items and unknown fields.
func memberNames(schemas ...*crdschema.Schema) []string {
	properties := sets.New[string]()
	for _, s := range schemas {
		properties.Insert(crdschema.PropertyNames(s)...)
	}
	// Stop where every schema takes any value, or the recursion would never end.
	isConstrained := func(s *crdschema.Schema) bool { return !crdschema.IsLeaf(s) || typeName(s) != anyValue }
	if !slices.ContainsFunc(schemas, isConstrained) {
		return nil
	}
	return append(sets.List(properties), crdschema.Each)
}
