package calls

import (
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/flow"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// This file finds code whose effect on an object's fields the source does not show.

// Uncertainty is a place in such code.
type Uncertainty struct {
	report.Position
	Cause Cause
}

// Cause is why the fields are not known.
type Cause int

const (
	// Unfollowed is a change by reflection, by decoding, or by code that is not interpreted.
	Unfollowed Cause = iota
	// SomeKinds is an assignment in code that several Kinds share, which may run for only some of them.
	SomeKinds
)

func (m *model) uncertainty(cause Cause, e *flow.Event) *Uncertainty {
	at, _ := m.source.position(e.Pos())
	return &Uncertainty{Position: at, Cause: cause}
}

// unfollowedRest returns a field that stands for all those of a request that were too costly to follow.
func (m *model) unfollowedRest(e *flow.Event) Field {
	rest := Field{Path: []string{UnknownField}, steps: []string{""}, Made: e, Placed: e, IsEdit: true}
	rest.Uncertainty = m.uncertainty(Unfollowed, e)
	return rest
}

// changeUnknownField records that anything below the cells may have changed.
func changeUnknownField(c *flow.Call, cells []*flow.Cell) {
	c.Add(c.AtPath(cells, UnknownField), flow.Value{})
}

var (
	editingName = regexp.MustCompile(`^(Set|Add|Remove|Mark|Merge|Delete|Ensure|Mutate|Copy|Update|Apply|` +
		`Default|Inject|WithDefaults|Decode|Unmarshal)`)
	readingName = regexp.MustCompile(`^(Event|Annotated|Record|Log|Print|Validate|Check|Verify|Wait|Watch)`)
)

// Skipped records that a function which is not interpreted may have changed the objects passed to it.
func (m *model) Skipped(c *flow.Call) {
	if !mayEdit(c) {
		return
	}
	// A small part of an object only counts as changed if it is the first pointer argument. Later ones are inputs.
	isFirst := true
	for _, arg := range append([]flow.Argument{c.Receiver}, c.Args...) {
		if arg.Type == nil || (!gotypes.IsPointer(arg.Type) && !types.IsInterface(arg.Type)) ||
			gotypes.Qualified(arg.Type) == "context.Context" {
			continue
		}
		for _, cell := range arg.Cells {
			isPart := slices.Contains([]string{"metadata", "spec", Status, "conditions"}, cell.Step.Name)
			wasReadOrWritten := len(m.synced[cell]) > 0
			if isPart || isKindType(cell.Type) || wasReadOrWritten || (isFirst && isField(cell)) {
				changeUnknownField(c, []*flow.Cell{cell})
			}
		}
		isFirst = false
	}
}

// isField reports whether a cell is a field with parts of its own. A time or a quantity is one string in JSON.
func isField(cell *flow.Cell) bool {
	return cell.Step.Name != "" && cell.Type != nil && !gotypes.WritesOwnJSON(cell.Type)
}

// mayEdit guesses from its name whether a function changes its arguments. A function without a result is also assumed
// to, unless it belongs to the standard library or to Kubernetes.
func mayEdit(c *flow.Call) bool {
	switch {
	case c.Callee == nil:
		return c.ReturnsNoValue()
	case editingName.MatchString(c.Callee.Name()):
		return true
	case c.Callee.Pkg() == nil || readingName.MatchString(c.Callee.Name()):
		return false
	}
	host, _, _ := strings.Cut(c.Callee.Pkg().Path(), "/")
	isThirdParty := strings.Contains(host, ".") && host != "k8s.io" && !isIn(c.Callee, gomod.ControllerRuntime)
	return c.ReturnsNoValue() && (isThirdParty || c.HasSource)
}

// markSharedEdits marks a field as uncertain if several Kinds get it from one assignment, and a condition that can tell
// Kinds apart guards that assignment. The interpreter takes every branch with every Kind, so it cannot say which of
// them really get the field.
func (m *model) markSharedEdits(requests []*Request) {
	type assignment struct {
		site Site
		made ssa.Instruction
	}
	kindsAt := map[assignment][]string{}
	for _, r := range requests {
		for _, f := range r.Fields {
			if key := (assignment{r.Site, f.Placed.Instruction}); !slices.Contains(kindsAt[key], r.Kind.Name) {
				kindsAt[key] = append(kindsAt[key], r.Kind.Name)
			}
		}
	}
	for _, r := range requests {
		isForSome := map[*flow.Event]bool{} // one assignment often places many fields
		for i, f := range r.Fields {
			kinds := kindsAt[assignment{r.Site, f.Placed.Instruction}]
			if _, isKnown := isForSome[f.Placed]; !isKnown {
				isForSome[f.Placed] = len(kinds) > 1 && f.IsEdit && isForSomeKinds(f, r, kinds, requests)
			}
			if isForSome[f.Placed] {
				r.Fields[i].Uncertainty = m.uncertainty(SomeKinds, f.Placed)
			}
		}
	}
}

// isForSomeKinds reports whether the assignment of f may depend on which of the kinds the object has.
func isForSomeKinds(f Field, r *Request, kinds []string, all []*Request) bool {
	// A dynamic call may pick its callee by Kind. That is no problem for a method of the object itself, which is only
	// interpreted for its own Kind, so another Kind must have got the same assignment.
	if f.Placed.DynamicCallee(r.At) != nil && slices.ContainsFunc(all, func(other *Request) bool {
		isSame := func(g Field) bool { return g.Placed == f.Placed }
		return other.At == r.At && !other.Kind.Is(r.Kind) && slices.ContainsFunc(other.Fields, isSame)
	}) {
		return true
	}
	isKindName := func(text string) bool {
		return slices.ContainsFunc(kinds, func(kind string) bool { return strings.EqualFold(kind, text) })
	}
	// An entry point's parameters include the reconciler, whose settings may differ from Kind to Kind.
	isSetting := func(s flow.Source) bool { return s.Origin == flow.Unknown && s.At.Instruction == nil && s.Path != "" }
	return slices.ContainsFunc(f.Placed.GuardsApartFrom(r.At), func(g flow.Guard) bool {
		isAboutObject := slices.ContainsFunc(g.Sources, func(s flow.Source) bool { return s.Origin == flow.Server })
		return g.IsTypeTest || slices.ContainsFunc(g.Strings, isKindName) ||
			(!isAboutObject && !g.IsLoop && !g.IsErrorExit && slices.ContainsFunc(g.Sources, isSetting))
	})
}
