package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/calls"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/flow"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func init() {
	register(report.Rule{
		Name:     "applies-undo-each-other",
		Topic:    report.ControllerCode,
		Severity: report.Warning,
		Rank:     5,
		Summary:  "Two applies to one object have one field owner and different fields, so each removes the other's.",
	}, findUndoingApplies)
}

func findUndoingApplies(p *pass) {
	// An object that was fetched or extracted has the other apply's fields too.
	applies := slices.DeleteFunc(p.applies(), func(r *calls.Request) bool { return r.IsOpaque })
	for _, second := range applies {
		for _, first := range applies {
			if !first.At.IsBefore(second.At) || !shareObjectAndOwner(first, second) {
				continue
			}
			lost, isUndone := undone(first, second)
			if !isUndone {
				continue
			}
			atFirst, atSecond := distinctPositions(first, second)
			p.report(atSecond, second.Kind.Name,
				fmt.Sprintf("this apply and that at %s have one %s and one field owner, "+
					"and only one of them sets %s, so the other removes it", atFirst, second.Kind.Name, lost),
				"send all fields in one apply, or give each apply a field owner of its own")
			break
		}
	}
}

func shareObjectAndOwner(a, b *calls.Request) bool {
	// Two controllers name their children after different objects, however alike the code is.
	if a.At.Entry() != b.At.Entry() && (makesChild(a) || makesChild(b)) && len(a.Name.Constants) == 0 {
		return false
	}
	useClientsOwn := a.LacksManager && b.LacksManager
	isSameOwner := useClientsOwn || (a.Manager.Fingerprint != "" && a.Manager.Fingerprint == b.Manager.Fingerprint)
	return isSameOwner && a.Kind.Is(b.Kind) && a.Subresource == b.Subresource &&
		a.Name.Fingerprint != "" && a.Name.Fingerprint == b.Name.Fingerprint &&
		a.Namespace.Fingerprint == b.Namespace.Fingerprint
}

// undone finds a field that one of two applies removes by mistake.
func undone(first, second *calls.Request) (field string, found bool) {
	onlyFirst, isShared := lacking(first, second)
	onlySecond, _ := lacking(second, first)
	field = cmp.Or(onlyFirst, onlySecond)
	switch {
	case first.At.Entry() != second.At.Entry():
		return field, field != ""
	case !first.At.MayPrecede(second.At):
		// The applies are in branches that exclude each other, such as for failure and for success. Each may state the
		// whole desired state, so only fields with nothing in common are suspect.
		return field, onlyFirst != "" && onlySecond != "" && !isShared
	}
	// A first apply that only initialises the object stops running once the object exists or has a status.
	isStart := slices.ContainsFunc(first.At.Guards(nil), func(g flow.Guard) bool {
		return calls.IsOnlyIfMissing(g, first.Kind) || slices.ContainsFunc(g.Sources, func(s flow.Source) bool {
			return s.Origin == flow.Server && s.Name == first.Kind.Name && s.Within(calls.Status)
		})
	})
	// Repeating an apply without its finalizer is the usual way to remove that.
	if isShared && strings.HasPrefix(field, "metadata.finalizers") {
		return field, false
	}
	return field, onlyFirst != "" || (onlySecond != "" && !isStart)
}

// lacking returns the first field that one sets and other does not. isShared reports whether they have a field in
// common.
func lacking(one, other *calls.Request) (field string, isShared bool) {
	others := leaves(appliedFields(other))
	for _, f := range leaves(appliedFields(one)) {
		if slices.ContainsFunc(others, f.Overlaps) {
			isShared = true
		} else if field == "" {
			field = f.String()
		}
	}
	return field, isShared
}

// leaves returns the fields that contain none of the others.
func leaves(fields []calls.Field) []calls.Field {
	return slices.DeleteFunc(slices.Clone(fields), func(f calls.Field) bool {
		return slices.ContainsFunc(fields, func(other calls.Field) bool {
			return len(other.Path) > len(f.Path) && f.Overlaps(other)
		})
	})
}

// distinctPositions returns a different line for each request. If both go through one wrapper, those are its callers.
func distinctPositions(a, b *calls.Request) (atA, atB report.Position) {
	atA, atB = a.Position, b.Position
	for i := 0; atA == atB && i < min(len(a.Callers), len(b.Callers)); i++ {
		atA, atB = a.Callers[i], b.Callers[i]
	}
	return atA, atB
}
