package reach

import (
	"go/ast"
	"go/types"
	"go/version"
)

// Manifests is what has changed in the manifests.
type Manifests struct {
	// AllTouchedBecause is set if the change may affect every write, as in "the container's arguments have changed".
	AllTouchedBecause string
	// Kinds are those whose CRDs have changed.
	Kinds []string
}

// Change is the difference between two builds.
type Change struct {
	// old is nil without a ref.
	old, today *build
	*diff
	writes []*write
	// isUrgent has the changed steps, and the conditions in front of the touched writes.
	isUrgent map[*step]bool
	// hasOtherVersion has the libraries that differ between the builds.
	hasOtherVersion map[string]bool
}

// build is one side of a change.
type build struct {
	fieldFinder
	isOld bool
	// hasChanged says that a step differs from the other build, or uses a library that does.
	hasChanged bool
}

// write is a write of the new build, of the old one, or of both.
type write struct {
	old, today *call
	isTouched  bool
}

// Compare works out which writes a change touches. If old is nil, all do.
func Compare(old, today *Source, manifests Manifests) *Change {
	c := &Change{diff: &diff{}, isUrgent: map[*step]bool{}, hasOtherVersion: map[string]bool{}}
	c.today = &build{fieldFinder: fieldFinder{today, map[*types.Var][]field{}}}
	isAllTouched := old == nil || manifests.AllTouchedBecause != ""
	if old != nil {
		c.old = &build{fieldFinder: fieldFinder{old, map[*types.Var][]field{}}, isOld: true}
		c.diff = newDiff(old, today)
		for importPath, now := range today.libraries.versions {
			before := old.libraries.versions[importPath]
			c.hasOtherVersion[importPath] = before != "" && before != now
		}
		// The release that go.mod names decides what a loop variable is, and how parts of the standard library behave.
		isAllTouched = isAllTouched || old.language() != today.language()
	}
	c.pairWrites()
	for _, b := range c.builds() {
		for st := range b.steps {
			c.isUrgent[st] = c.isChanged(b, st)
			b.hasChanged = b.hasChanged || c.isUrgent[st] || c.usesOtherVersion(b, st)
		}
	}
	for _, w := range c.writes {
		w.isTouched = isAllTouched || c.isTouched(w, manifests.Kinds)
	}
	for _, b := range c.builds() {
		guards := b.newFeeders()
		guards.isForWrite = true
		for _, w := range c.writes {
			if w.isTouched && w.in(b) != nil {
				guards.leadUpTo(w.in(b).step)
			}
		}
		for st := range guards.steps {
			c.isUrgent[st] = c.isUrgent[st] || st.isHead()
		}
	}
	return c
}

func (s *Source) language() string { return version.Lang("go" + s.own[len(s.own)-1].goVersion) }

// builds returns the new build, and then the old one if there is one.
func (c *Change) builds() []*build {
	if c.old == nil {
		return []*build{c.today}
	}
	return []*build{c.today, c.old}
}

func (w *write) in(b *build) *call {
	if b.isOld {
		return w.old
	}
	return w.today
}

// isChanged reports whether a step is new, altered or removed, and matters.
func (c *Change) isChanged(b *build, st *step) bool {
	// The value of a package-level variable is in the text of each step that uses it.
	if c.old == nil || c.isSame[st] || st.in.signature == nil && len(st.calls) == 0 {
		return false
	}
	// A check that only passes an error on does not matter, but one that now lets other errors through does.
	twin := c.twins[st]
	return b.matters[st] || twin != nil && b.isErrorCheck(st) && c.other(b).isErrorCheck(twin) && b.matters[st.in.root]
}

func (c *Change) other(b *build) *build {
	if b.isOld {
		return c.today
	}
	return c.old
}

func (c *Change) usesOtherVersion(b *build, st *step) bool {
	for node := range st.nodes {
		if name, ok := node.(*ast.Ident); ok && c.hasOtherVersion[packageOf(b.objectOf(name))] {
			return true
		}
	}
	return false
}
