package revision

import (
	"cmp"
	"path"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/shipped"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// shippedID names a check that is only ever reported as skipped, to say which committed CRDs were not compared.
const shippedID = "shipped-crds"

var unreadable = report.DefineBreaking(12, "crds-unreadable",
	"Committed CRDs that could be read, or built by kustomize, no longer can be.")

// shippedComparison pairs the CRDs that two revisions commit. It pairs sources by name, and then looks for the CRDs
// that have moved to another file.
type shippedComparison struct {
	// groups are the project's own API groups. CRDs of other groups are copies from other projects, and are ignored.
	groups  []string
	current []*shipped.Source

	origins []*Origin
	// orphans are old CRDs whose source is gone, or is a plain file that no longer has them.
	orphans []orphan
	inBoth  int
	gaps    report.Part
}

type orphan struct {
	crd  *crdschema.CRD
	from *shipped.Source
}

func compareShipped(before, after *snapshot.Snapshot, groups []string) *shippedComparison {
	c := &shippedComparison{groups: groups, current: ofGroups(after.Shipped, groups)}
	old := ofGroups(before.Shipped, groups)
	for _, source := range c.current {
		earlier := named(old, source.Name)
		if source.SameAs(earlier) {
			c.inBoth++
		} else {
			c.compare(earlier, source)
		}
	}
	for _, source := range old {
		if named(c.current, source.Name) == nil {
			crds, _ := c.read(source, (*shipped.Source).Build) // a source that did not build had no users
			for _, crd := range crds {
				c.orphans = append(c.orphans, orphan{crd, source})
			}
		}
	}
	for _, s := range c.orphans {
		c.findSuccessor(s)
	}
	return c
}

func ofGroups(sources []*shipped.Source, groups []string) []*shipped.Source {
	return slices.DeleteFunc(slices.Clone(sources), func(s *shipped.Source) bool {
		return !slices.ContainsFunc(groups, s.Mentions)
	})
}

func named(sources []*shipped.Source, name string) *shipped.Source {
	for _, source := range sources {
		if source.Name == name {
			return source
		}
	}
	return nil
}

type reader = func(*shipped.Source) ([]*crdschema.CRD, error)

// read returns the project's own CRDs in a source, which may be nil.
func (c *shippedComparison) read(s *shipped.Source, how reader) ([]*crdschema.CRD, error) {
	if s == nil {
		return nil, nil
	}
	all, err := how(s)
	isForeign := func(crd *crdschema.CRD) bool { return !slices.Contains(c.groups, crd.Spec.Group) }
	return slices.DeleteFunc(all, isForeign), err
}

// compare adds an origin for a source that has changed. earlier is nil if the source is new.
func (c *shippedComparison) compare(earlier, source *shipped.Source) {
	old, oldErr := c.read(earlier, (*shipped.Source).Build)
	current, err := c.read(source, (*shipped.Source).Build)
	switch {
	case err != nil && earlier != nil && oldErr == nil:
		c.gaps.Findings = append(c.gaps.Findings, unreadable.Found(report.Finding{
			Position: source.Position(),
			Field:    source.Name,
			Change:   "unreadable",
			Message:  "the CRDs of " + source.Name + " can no longer be read: " + report.Clip(err.Error(), 400),
			Fix:      "mend the file or the patch that it names",
		}))
		return
	case err != nil || oldErr != nil:
		c.skip(source, "it cannot be built at both revisions: "+cmp.Or(err, oldErr).Error())
		old, oldErr = c.read(earlier, (*shipped.Source).Unpatched)
		current, err = c.read(source, (*shipped.Source).Unpatched)
		if err != nil || oldErr != nil {
			return
		}
	case source.NotApplied != "":
		c.skip(source, "it was compared without all of its patches: "+source.NotApplied)
	}

	origin := &Origin{Name: source.Name, After: current, Locate: source.Locator()}
	for _, crd := range old {
		if source.Kustomized || crdschema.Find(current, crd.Name) != nil {
			origin.Before = append(origin.Before, crd)
		} else {
			c.orphans = append(c.orphans, orphan{crd, earlier})
		}
	}
	c.origins = append(c.origins, origin)
	if len(old) > 0 {
		c.inBoth++
	}
}

func (c *shippedComparison) skip(source *shipped.Source, reason string) {
	claim := report.Claim{ID: shippedID, Subject: source.Name}
	c.gaps.Checks = append(c.gaps.Checks, claim.Skipped(report.Clip(reason, 500)))
}

// findSuccessor pairs an orphan with a CRD of the same name that is new in another source, preferably in the same
// folder. If there is none, the CRD counts as removed, unless the project ships no more CRD files from that folder.
func (c *shippedComparison) findSuccessor(s orphan) {
	name := s.crd.Name
	isSuccessor := func(o *Origin) bool {
		return crdschema.Find(o.After, name) != nil && crdschema.Find(o.Before, name) == nil
	}
	isNeighbour := func(other string) bool { return path.Dir(other) == path.Dir(s.from.Name) }
	successor := slices.IndexFunc(c.origins, func(o *Origin) bool { return isSuccessor(o) && isNeighbour(o.Name) })
	if successor < 0 {
		successor = slices.IndexFunc(c.origins, isSuccessor)
	}
	if successor >= 0 {
		c.origins[successor].Before = append(c.origins[successor].Before, s.crd)
		return
	}
	var neighbours []*shipped.Source
	for _, source := range c.current {
		if isNeighbour(source.Name) && !source.Kustomized && !s.from.Kustomized {
			neighbours = append(neighbours, source)
		}
	}
	isStillThere := slices.ContainsFunc(neighbours, func(source *shipped.Source) bool { return source.Mentions(name) })
	if len(neighbours) > 0 && !isStillThere {
		gone := &Origin{Name: path.Dir(s.from.Name), Before: []*crdschema.CRD{s.crd}, Locate: neighbours[0].Locator()}
		c.origins = append(c.origins, gone)
	}
}
