package writes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/calls"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// This file has the paths that a group hands over.

// places are those that the calls of a group set which could convert.
type places struct {
	// assigned are set in an object that exists, and created in a new one.
	assigned []calls.Place
	created  []calls.Field
	// unseen says why there may be others, if that is so.
	unseen string
}

func placesOf(group []*Call) places {
	var all places
	for _, call := range group {
		for _, r := range call.Requests {
			if call.alone.Verdict != report.LeaveAlone {
				all.add(r)
			}
		}
	}
	return all
}

// unnamed are the fields that need no path. The helpers add owner references to those that are there.
var unnamed = []string{"metadata.ownerReferences", "metadata.finalizers", "metadata.generateName"}

func (all *places) add(r *calls.Request) {
	isEdited := r.IsFetched || r.Subresource == calls.Status || r.Verb == calls.Patch
	if r.IsRaw || (!isEdited && r.IsOpaque && r.Verb != calls.Create) {
		all.unseen = cmp.Or(all.unseen, fmt.Sprintf("%s sends content that is not set field by field", r.Position))
	}
	// Whatever else may change a status, one that is assigned as a whole has all of its fields named.
	isWholeStatus := r.Subresource == calls.Status && slices.ContainsFunc(r.Fields, func(f calls.Field) bool {
		place, _ := f.Assigned()
		return place.Path == calls.Status
	})
	var ofStatus []calls.Field // those that the status is assigned with, as a whole
	for _, f := range r.Fields {
		isSent := f.Within(calls.Status) == (r.Subresource == calls.Status)
		if f.Within(calls.Somewhere) {
			isSent = !isWholeStatus
		}
		if !isSent || f.Within(unnamed...) {
			continue
		}
		place, doubt := f.Assigned()
		switch {
		case r.Verb == calls.Create || f.IsOnlyIfNew || (r.Mutation != nil && !f.IsEdit && r.Subresource == ""):
			all.created = append(all.created, f)
			continue
		case !isEdited:
			place, doubt = f.Replaced()
		case !f.IsEdit && r.Subresource == "":
			continue
		}
		if doubt != nil {
			all.unseen = cmp.Or(all.unseen, explain(doubt))
		}
		if place.Path == calls.Status && r.Kind.Type != nil {
			ofStatus = append(ofStatus, f)
		} else {
			all.assigned = append(all.assigned, inStoredForm(place))
		}
	}
	if len(ofStatus) > 0 {
		isMadeElsewhere := func(f calls.Field) bool { return len(f.Path) == 1 && len(f.Sources) > 0 }
		isOpen := slices.ContainsFunc(ofStatus, isMadeElsewhere) || slices.ContainsFunc(r.Fields, isUnseen)
		all.assigned = append(all.assigned, statusFields(r.Kind, isOpen)...)
	}
}

func explain(doubt *calls.Doubt) string {
	if doubt.Cause == calls.SomeKinds {
		return fmt.Sprintf("%s may set a field for only some of the Kinds that share it", doubt.Position)
	}
	const form = "%s may change the object by reflection, by decoding or in code that is not followed"
	return fmt.Sprintf(form, doubt.Position)
}

// inStoredForm has a Secret's stringData as the data that it becomes. It never replaces that as a whole.
func inStoredForm(place calls.Place) calls.Place {
	if key, isText := strings.CutPrefix(place.Path, "stringData"); isText {
		return calls.Place{Path: "data" + key, IsOpen: place.IsOpen || key == ""}
	}
	return place
}

// statusFields stand for a status that is set as a whole, but for its conditions, of which others may keep some.
func statusFields(kind calls.Kind, mayHaveConditions bool) []calls.Place {
	var all []calls.Place
	for _, status := range new(gotypes.Index).Find(kind.Type, calls.Status) {
		for _, name := range jsonNames(status) {
			if isShared := name == "conditions"; !isShared || mayHaveConditions {
				all = append(all, calls.Place{Path: calls.Status + "." + name, IsOpen: isShared})
			}
		}
	}
	return all
}

func jsonNames(of gotypes.Field) []string {
	var names []string
	for _, f := range gotypes.Fields(of.Type()) {
		switch {
		case f.Inline():
			names = append(names, jsonNames(f)...)
		case f.Tagged:
			names = append(names, f.JSONName)
		}
	}
	return names
}

// describe gives no paths to hand over unless they are all.
func (all places) describe(group *report.WriteGroup) {
	whole := pathsOf(all.assigned, false, nil)
	group.Paths, group.OpenPaths = whole, pathsOf(all.assigned, true, whole)
	group.CreatePaths = pathsOf(all.onlyCreated(), false, nil)
	if all.unseen != "" {
		group.Paths, group.UnknownPaths = []string{}, &report.UnknownPaths{Reason: all.unseen, Seen: whole}
	}
}

// onlyCreated has the widest place around each field of a new object that no later assignment touches.
func (all places) onlyCreated() []calls.Place {
	isAssigned, holdsAssigned := map[string]bool{}, map[string]bool{}
	for _, later := range all.assigned {
		isAssigned[later.Path] = true
		for _, outer := range outerPaths(later.Path) {
			holdsAssigned[outer] = true
		}
	}
	var only []calls.Place
	for _, f := range all.created {
		for _, path := range f.Around() {
			place := calls.Place{Path: inStoredForm(calls.Place{Path: path}).Path}
			if !liesInAny(place.Path, isAssigned) && !holdsAssigned[place.Path] {
				only = append(only, place)
				break
			}
		}
	}
	return only
}

func liesInAny(path string, others map[string]bool) bool {
	return slices.ContainsFunc(outerPaths(path), func(outer string) bool { return others[outer] })
}

// outerPaths lists those that a path lies in, and the path itself.
func outerPaths(path string) []string {
	var outer []string
	for i, letter := range path {
		if letter == '.' || letter == '[' {
			outer = append(outer, path[:i])
		}
	}
	return append(outer, path)
}

// pathsOf has those of the open places or of the others. It leaves out what lies in another, or in one that is named.
func pathsOf(places []calls.Place, areOpen bool, named []string) []string {
	var candidates []string
	for _, place := range places {
		if place.Path != "" && place.IsOpen == areOpen {
			candidates = append(candidates, place.Path)
		}
	}
	slices.Sort(candidates)
	paths := []string{}
	isCovered := map[string]bool{}
	for _, path := range named {
		isCovered[path] = true
	}
	for _, path := range slices.Compact(candidates) {
		if !liesInAny(path, isCovered) {
			isCovered[path] = true
			paths = append(paths, path)
		}
	}
	return paths
}
