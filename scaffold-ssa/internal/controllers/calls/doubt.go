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

// This file finds the code of which the source does not show which fields it sets.

// Doubt is a place in such code.
type Doubt struct {
	report.Position
	Cause Cause
}

// Cause is why the fields are not known.
type Cause int

// The causes.
const (
	// Unfollowed is a change by reflection, by decoding, or by code that is not gone through.
	Unfollowed Cause = iota
	// SomeKinds is an assignment in code that several Kinds share, which may be for only some of them.
	SomeKinds
)

func (m *model) doubt(cause Cause, e *flow.Event) *Doubt {
	at, _ := m.source.locate(m.source.packages[0], e.Pos())
	return &Doubt{Position: at, Cause: cause}
}

// unfollowedRest stands for the fields of a request that were too many to follow.
func (m *model) unfollowedRest(e *flow.Event) Field {
	rest := Field{Path: []string{Somewhere}, steps: []string{""}, Made: e, Placed: e, IsEdit: true}
	rest.Doubt = m.doubt(Unfollowed, e)
	return rest
}

// doubtAll is for a run that has used up its budget, and so may have missed any assignment.
func (m *model) doubtAll(requests []*Request) {
	for _, r := range requests {
		r.Fields = append(r.Fields, m.unfollowedRest(r.At))
	}
}

func changeSomewhere(c *flow.Call, cells []*flow.Cell) { c.Add(c.At(cells, Somewhere), flow.Value{}) }

var (
	editingName = regexp.MustCompile(`^(Set|Add|Remove|Mark|Merge|Delete|Ensure|Mutate|Copy|Update|Apply|` +
		`Default|Inject|WithDefaults|Decode|Unmarshal)`)
	readingName = regexp.MustCompile(`^(Event|Annotated|Record|Log|Print|Validate|Check|Verify|Wait|Watch)`)
)

// Skipped notes that code which is not gone through may have changed an object that it is given.
func (m *model) Skipped(c *flow.Call) {
	if !mayEdit(c) {
		return
	}
	// A function that changes a small part of an object takes that first. What follows is its input.
	isFirst := true
	for _, arg := range append([]flow.Argument{c.Receiver}, c.Args...) {
		if arg.Type == nil || (!gotypes.IsPointer(arg.Type) && !types.IsInterface(arg.Type)) ||
			gotypes.Qualified(arg.Type) == "context.Context" {
			continue
		}
		for _, cell := range arg.Cells {
			isPart := slices.Contains([]string{"metadata", "spec", Status, "conditions"}, cell.Step.Name)
			if isPart || isKindType(cell.Type) || m.isObject(cell) || (isFirst && isField(cell)) {
				changeSomewhere(c, []*flow.Cell{cell})
			}
		}
		isFirst = false
	}
}

// isObject reports whether a cell was read from the server, whatever its type.
func (m *model) isObject(cell *flow.Cell) bool { return len(m.synced[cell]) > 0 }

// isField is false for a value that is one string in JSON, such as a time or a quantity.
func isField(cell *flow.Cell) bool {
	return cell.Step.Name != "" && cell.Type != nil && !gotypes.WritesOwnJSON(cell.Type)
}

// mayEdit goes by the function's name. One that returns nothing is called for some effect, too,
// unless it is of the standard library or of Kubernetes.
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

// doubtSharedEdits marks the fields that several Kinds get from one assignment, if something
// that tells Kinds apart decides whether it is made. Every branch is gone through with all of them.
func (m *model) doubtSharedEdits(requests []*Request) {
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
				r.Fields[i].Doubt = m.doubt(SomeKinds, f.Placed)
			}
		}
	}
}

func isForSomeKinds(f Field, r *Request, kinds []string, all []*Request) bool {
	// A method of the object itself is one of several too, but is gone through for its Kind alone.
	if f.Placed.Alternative(r.At) != nil && slices.ContainsFunc(all, func(other *Request) bool {
		isSame := func(g Field) bool { return g.Placed == f.Placed }
		return other.At == r.At && !other.Kind.Is(r.Kind) && slices.ContainsFunc(other.Fields, isSame)
	}) {
		return true
	}
	isKindName := func(text string) bool {
		return slices.ContainsFunc(kinds, func(kind string) bool { return strings.EqualFold(kind, text) })
	}
	// The parameters of an entry point have the reconciler, whose settings differ from Kind to Kind.
	isSetting := func(s flow.Source) bool { return s.Origin == flow.Unknown && s.At.Instruction == nil && s.Path != "" }
	return slices.ContainsFunc(f.Placed.GuardsApartFrom(r.At), func(g flow.Guard) bool {
		isAboutObject := slices.ContainsFunc(g.Sources, func(s flow.Source) bool { return s.Origin == flow.Server })
		return g.IsTypeTest || slices.ContainsFunc(g.Texts, isKindName) ||
			(!isAboutObject && !g.IsLoop && !g.IsErrorExit && slices.ContainsFunc(g.Sources, isSetting))
	})
}
