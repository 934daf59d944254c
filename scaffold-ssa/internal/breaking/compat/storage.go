package compat

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Without a webhook, the server only relabels an object as another version, and prunes and
// defaults it by that version's schema. So the storage version bears on every served one.

var (
	storageLacksField = report.DefineBreaking(4, "storage-lacks-field",
		"The storage version cannot hold a field of a served one, and nothing converts between them.")
	versionLacksField = report.Define(report.Rule{
		Name:     "version-lacks-field",
		Topic:    report.OtherChanges,
		Severity: report.Warning,
		Rank:     1,
		Summary:  "A newly served version lacks a stored field and has no conversion, so a write to it loses that.",
	})
	storageMoved = report.Define(report.Rule{
		Name:     "storage-moved",
		Topic:    report.OtherChanges,
		Severity: report.Note,
		Rank:     1,
		Summary:  "Objects are now stored in another version.",
	})
)

func (c *comparison) noteStorageMove() {
	was, is := crdschema.StorageOf(c.Old), crdschema.StorageOf(c.New)
	if was == nil || is == nil || was.Name == is.Name {
		return
	}
	c.report(storageMoved, nil, changed{
		change: fromTo("storage", was.Name, is.Name),
		what:   fmt.Sprintf("is now stored as %s, and was as %s", is.Name, was.Name),
		fix: fmt.Sprintf("an object stays in %s until it is written, so migrate all before %s goes; "+
			"a rollback must keep %s in the CRD", was.Name, was.Name, is.Name),
	})
}

// compareNewVersions only warns, since nothing is lost until a client turns to one of them.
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
				c.report(versionLacksField, d.Path, changed{
					change: "not in " + k.Version.Name,
					what:   "is not in the new version " + k.Version.Name + ", so any write through that loses it",
					fix:    "give that version the field, or ship the CRD with a conversion webhook",
				})
			}
		}
	}
}

// stored is a field of a served version, and what storage makes of it.
type stored struct {
	// field has the served version's schemas.
	field
	// wasKept and isKept are the storage version's, or nil where that prunes the field.
	wasKept, isKept *crdschema.Schema
	store           string
}

func (c *comparison) compareStorage(before, after *crdschema.Version) {
	oldStore := crdschema.StorageOf(c.Old)
	if crdschema.Converts(c.New) || oldStore == nil {
		return
	}
	top := stored{field: field{was: crdschema.FlatSchema(before), is: crdschema.FlatSchema(after)}}
	top.wasKept = crdschema.FlatSchema(oldStore)
	if crdschema.Converts(c.Old) {
		top.wasKept = top.was
	}
	for _, store := range crdschema.Stores(c.Old, c.New) {
		if store.Name != after.Name || oldStore.Name != before.Name {
			top.isKept = crdschema.FlatSchema(store)
			top.store = store.Name
			c.compareStored(top)
		}
	}
}

func (c *comparison) compareStored(s stored) {
	const fix = "make the two versions agree on it, or ship the CRD with a conversion webhook"
	switch {
	case s.is == nil, s.wasKept == nil && s.was != nil && s.isKept == nil:
		return // the served version's own change is reported, and a field that was lost already is no change
	case s.was != nil && s.isKept == nil:
		c.report(storageLacksField, s.at, changed{
			change: "not stored in " + s.store,
			what:   "is not in the storage version " + s.store + ", so it is lost on the next write",
			fix:    fix,
		})
		return
	case s.isKept == nil:
		return
	case s.was != nil && !fits(s.is, s.isKept) && (s.wasKept == nil || typeName(s.wasKept) != typeName(s.isKept)):
		c.report(storageLacksField, s.at, changed{
			change: "stored as " + typeName(s.isKept) + " in " + s.store,
			what:   fmt.Sprintf("has the type %s in the storage version %s", typeName(s.isKept), s.store),
			fix:    fix,
		})
		return
	}
	c.compareStoredDefault(s)
	if s.was == nil {
		c.compareShown(s)
		return
	}
	if s.wasKept == nil && !s.isShared() {
		c.report(topologyChanged, s.at, changed{
			change: "now stored in " + s.store,
			what:   "was lost and is now stored, inside an atomic value, so managers who differ in it now conflict",
			fix:    "tell users, and accept this finding",
		})
		return
	}
	if s.was.Nullable && s.is.Nullable && !keepsNull(s.isKept) && s.wasKept != nil && keepsNull(s.wasKept) {
		c.report(storageLacksField, s.at, changed{
			change: "not nullable in " + s.store,
			what:   "cannot be null in the storage version " + s.store + ", so a null is lost on the next write",
			fix:    fix,
		})
	}
	for _, name := range memberNames(s.was, s.is, cmp.Or(s.wasKept, s.was), s.isKept) {
		member := stored{field: s.member(name), isKept: crdschema.Member(s.isKept, name), store: s.store}
		if s.wasKept != nil {
			member.wasKept = crdschema.Member(s.wasKept, name)
		}
		c.compareStored(member)
	}
}

// compareShown is for a field that is new to a served version, but that old objects may have, by a
// write to another version or by a default.
func (c *comparison) compareShown(s stored) {
	held := s.wasKept
	if held == nil && (s.is.Default != nil || s.isKept.Default != nil) {
		held = s.isKept
	}
	if held == nil || reflect.DeepEqual(s.is, crdschema.Anything()) {
		return
	}
	trial := &comparison{Pair: c.Pair, crd: c.crd, seen: map[string]bool{}}
	trial.compareSchema(field{at: s.at, was: held, is: s.is, parent: s.parent})
	refuses := slices.ContainsFunc(trial.findings, func(f report.Finding) bool {
		return slices.Contains([]string{typeChanged.Name, tightened.Name, fieldRequired.Name}, f.Rule)
	})
	// The conditions above it have been judged as if no old object had it.
	for above := s.parent; above != nil && s.wasKept != nil; above = above.parent {
		refuses = refuses || !reflect.DeepEqual(above.was.XValidations, above.is.XValidations) ||
			!reflect.DeepEqual(crdschema.Apart(above.was), crdschema.Apart(above.is))
	}
	if refuses {
		c.report(tightened, s.at, changed{
			change: "added, and unlike in " + s.store,
			what:   "is new, but may refuse what objects hold under that name in the storage version " + s.store,
			fix:    "make the two versions agree on it; or, if they do, accept this finding",
		})
	}
}

// keepsNull is true of an unknown field too.
func keepsNull(s *crdschema.Schema) bool {
	return s.Nullable || reflect.DeepEqual(s, crdschema.Anything())
}

// fits reports whether the values of a served version's field are of a type that storage has for it.
func fits(served, kept *crdschema.Schema) bool {
	return typeName(served) == typeName(kept) || typeName(kept) == anyValue
}

// compareStoredDefault is for a default that a served version gets from storage, or that storage has pruned so far.
func (c *comparison) compareStoredDefault(s stored) {
	if s.was != nil && s.wasKept == nil && s.is.Default != nil {
		c.compareDefault(field{at: s.at, was: &crdschema.Schema{}, is: s.is}, ", now that "+s.store+" stores it")
		return
	}
	if s.is.Default != nil || (s.was != nil && s.was.Default != nil) {
		return
	}
	if s.was == nil {
		if s.isKept.Default != nil {
			c.compareNewDefault(s.field, s.isKept)
		}
		return
	}
	c.compareDefault(field{at: s.at, was: cmp.Or(s.wasKept, s.was), is: s.isKept}, " from the storage version "+s.store)
}

// memberNames lists the members that any of the schemas has a name for, and [crdschema.Each] for the rest.
func memberNames(schemas ...*crdschema.Schema) []string {
	var names []string
	for _, s := range schemas {
		names = append(names, crdschema.PropertyNames(s)...)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	// Below an unknown field that storage keeps whatever it holds, there is nothing more to find.
	isOpen := func(s *crdschema.Schema) bool { return crdschema.IsLeaf(s) && typeName(s) == anyValue }
	if slices.ContainsFunc(schemas, func(s *crdschema.Schema) bool { return !isOpen(s) }) {
		names = append(names, crdschema.Each)
	}
	return names
}
