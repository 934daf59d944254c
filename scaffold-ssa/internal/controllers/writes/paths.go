package writes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/calls"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// This file works out the paths that a group must hand over to its new field manager.

// groupPaths collects what the convertible calls of a group set.
type groupPaths struct {
	// assigned is what they set in an existing object, and created what they set in a new one.
	assigned []calls.OwnedPath
	created  []calls.Field
	// unseen says why they may set more than the source shows, or is empty.
	unseen string
}

func groupPathsOf(group []*Call) groupPaths {
	var all groupPaths
	for _, call := range group {
		for _, r := range call.Requests {
			if call.Verdict != report.LeaveAlone {
				all.add(r)
			}
		}
	}
	return all
}

// needNoPath lists the fields that are never handed over. The helpers merge owner references with the stored ones.
var needNoPath = []string{"metadata.ownerReferences", "metadata.finalizers", "metadata.generateName"}

func (all *groupPaths) add(r *calls.Request) {
	isEdited := r.IsFetched || r.Subresource == calls.Status || r.Verb == calls.Patch
	if r.IsRaw || (!isEdited && r.IsOpaque && r.Verb != calls.Create) {
		all.unseen = cmp.Or(all.unseen, fmt.Sprintf("%s sends content that is not set field by field", r.Position))
	}
	// If the status is assigned as a whole, all of its fields are listed, so an unseen change can add none.
	isWholeStatus := r.Subresource == calls.Status && slices.ContainsFunc(r.Fields, func(f calls.Field) bool {
		owned, _ := f.AssignedPath()
		return owned.Path == calls.Status
	})
	var ofStatus []calls.Field // the fields of a status that is assigned as a whole
	for _, f := range r.Fields {
		isSent := f.Within(calls.Status) == (r.Subresource == calls.Status)
		if f.Within(calls.UnknownField) {
			isSent = !isWholeStatus
		}
		if !isSent || f.Within(needNoPath...) {
			continue
		}
		owned, uncertainty := f.AssignedPath()
		switch {
		case r.Verb == calls.Create || f.IsOnlyIfNew || (r.Mutation != nil && !f.IsEdit && r.Subresource == ""):
			all.created = append(all.created, f)
			continue
		case !isEdited:
			owned, uncertainty = f.ReplacedPath()
		case !f.IsEdit && r.Subresource == "":
			continue
		}
		if uncertainty != nil {
			all.unseen = cmp.Or(all.unseen, explain(uncertainty))
		}
		if owned.Path == calls.Status && r.Kind.Type != nil {
			ofStatus = append(ofStatus, f)
		} else {
			all.assigned = append(all.assigned, inStoredForm(owned))
		}
	}
	if len(ofStatus) > 0 {
		isMadeElsewhere := func(f calls.Field) bool { return len(f.Path) == 1 && len(f.Sources) > 0 }
		isOpen := slices.ContainsFunc(ofStatus, isMadeElsewhere) || slices.ContainsFunc(r.Fields, isUnseen)
		all.assigned = append(all.assigned, statusFields(r.Kind, isOpen)...)
	}
}

func explain(uncertainty *calls.Uncertainty) string {
	if uncertainty.Cause == calls.SomeKinds {
		return fmt.Sprintf("%s may set a field for only some of the Kinds that share it", uncertainty.Position)
	}
	const form = "%s may change the object by reflection, by decoding or in code that is not followed"
	return fmt.Sprintf(form, uncertainty.Position)
}

// inStoredForm turns a path in a Secret's stringData into the path in data where the server stores it. The server
// merges key by key, so all of stringData is only some of data.
func inStoredForm(owned calls.OwnedPath) calls.OwnedPath {
	if key, isText := strings.CutPrefix(owned.Path, "stringData"); isText {
		return calls.OwnedPath{Path: "data" + key, IsOpen: owned.IsOpen || key == ""}
	}
	return owned
}

// statusFields lists the paths of a status that is assigned as a whole. Its conditions are at most an open path, since
// other controllers may own some.
func statusFields(kind calls.Kind, mayHaveConditions bool) []calls.OwnedPath {
	var all []calls.OwnedPath
	for _, status := range new(gotypes.Index).Find(kind.Type, calls.Status) {
		for _, name := range jsonNames(status) {
			if isShared := name == "conditions"; !isShared || mayHaveConditions {
				all = append(all, calls.OwnedPath{Path: calls.Status + "." + name, IsOpen: isShared})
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

// describe fills in a group's paths. If some may be missing, it leaves Paths empty and sets UnknownPaths.
func (all groupPaths) describe(group *report.WriteGroup) {
	whole := outermost(all.assigned, false, nil)
	group.Paths, group.OpenPaths = whole, outermost(all.assigned, true, whole)
	group.CreatePaths = outermost(all.onlyCreated(), false, nil)
	if all.unseen != "" {
		group.Paths, group.UnknownPaths = []string{}, &report.UnknownPaths{Reason: all.unseen, Seen: whole}
	}
}

// onlyCreated lists what is set at creation and never later: for each such field, the widest path around it that no
// assignment touches.
func (all groupPaths) onlyCreated() []calls.OwnedPath {
	assigned, aroundAssigned := sets.New[string](), sets.New[string]()
	for _, later := range all.assigned {
		assigned.Insert(later.Path)
		aroundAssigned.Insert(outerPaths(later.Path)...)
	}
	var only []calls.OwnedPath
	for _, f := range all.created {
		for _, path := range f.EnclosingPaths() {
			owned := calls.OwnedPath{Path: inStoredForm(calls.OwnedPath{Path: path}).Path}
			if !assigned.HasAny(outerPaths(owned.Path)...) && !aroundAssigned.Has(owned.Path) {
				only = append(only, owned)
				break
			}
		}
	}
	return only
}

// outerPaths lists a path and all paths that contain it.
func outerPaths(path string) []string {
	var outer []string
	for i, letter := range path {
		if letter == '.' || letter == '[' {
			outer = append(outer, path[:i])
		}
	}
	return append(outer, path)
}

// outermost returns the open paths or the closed ones, sorted. It leaves out any that is inside another, or inside one
// of named.
func outermost(all []calls.OwnedPath, areOpen bool, named []string) []string {
	candidates := sets.New[string]()
	for _, owned := range all {
		if owned.Path != "" && owned.IsOpen == areOpen {
			candidates.Insert(owned.Path)
		}
	}
	paths := []string{}
	covered := sets.New(named...)
	for _, path := range sets.List(candidates) {
		if !covered.HasAny(outerPaths(path)...) {
			covered.Insert(path)
			paths = append(paths, path)
		}
	}
	return paths
}
