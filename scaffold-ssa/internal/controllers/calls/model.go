package calls

import (
	"context"
	"fmt"
	"go/types"

	"golang.org/x/tools/go/packages"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/flow"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
)

// model is the [flow.Model] for one program.
type model struct {
	modules gomod.Modules
	// groups maps the import path of each of the project's API packages to its API group.
	groups    map[string]string
	ownGroups map[string]bool
	source    source
	all       *Inventory

	reads []*Read
	// synced lists, for each object, the events at which it was read from the server or written to it.
	synced map[*flow.Cell][]*flow.Event
	// stored maps each clock or random input to the Kind of the first fetched object that was written with it.
	stored map[*flow.Input]Kind
	// wanted caches the answers of Wants, and listed holds the counts of isListedOften.
	wanted map[types.Object]bool
	listed map[statusAssignment]int
	// reflected are the values that were passed to reflect.ValueOf.
	reflected []reflected
	// allTypesExcept marks the inline cells that stand for an object of any Go type but the listed ones.
	allTypesExcept map[*flow.Cell][]types.Type
}

func newModel(tree *project.Tree, from source, all *Inventory) *model {
	m := &model{
		modules:   tree.Modules,
		groups:    map[string]string{},
		ownGroups: map[string]bool{},
		source:    from,
		all:       all,
		synced:    map[*flow.Cell][]*flow.Event{},
		stored:    map[*flow.Input]Kind{},
		wanted:    map[types.Object]bool{},
		listed:    map[statusAssignment]int{},

		allTypesExcept: map[*flow.Cell][]types.Type{},
	}
	for _, pkg := range tree.API {
		m.groups[pkg.ImportPath] = pkg.Group
		m.ownGroups[pkg.Group] = true
	}
	for _, pkg := range tree.LeftAlone {
		m.groups[pkg.ImportPath] = pkg.Group
	}
	return m
}

func (m *model) run(ctx context.Context) {
	// The stubs match functions by name, so an unforeseen signature can make one panic. That must fail only this
	// analysis, not the whole run.
	defer func() {
		if cause := recover(); cause != nil {
			m.all.Failure = fmt.Sprintf("following the calls has failed, which is a bug to report: %v", cause)
		}
	}()
	var loaded []*packages.Package
	for _, pkg := range m.source.packages {
		loaded = append(loaded, pkg.Package)
		m.scan(pkg)
	}
	earlier := len(m.all.Requests)
	gaps, err := flow.Run(ctx, loaded, m)
	if err != nil {
		m.all.Failure = err.Error()
		return
	}
	m.markSharedEdits(m.all.Requests[earlier:])
	if gaps.OverBudget != nil {
		for _, r := range m.all.Requests[earlier:] { // any of them may have missed an assignment
			r.Fields = append(r.Fields, m.unfollowedRest(r.At))
		}
		m.all.OverBudget = gaps.OverBudget.String() + " passes its objects through too much code to follow all of it"
	}
	m.addUnreached(gaps.Unreached)
	for _, f := range gaps.Truncated {
		m.all.Truncated = append(m.all.Truncated, f.String())
	}
}

func (m *model) Wants(callee types.Object) bool {
	isWanted, isKnown := m.wanted[callee]
	if !isKnown {
		isWanted = IsWrite(callee) || m.isLibraryWrite(callee) || isRawRequest(callee) || isUpgrade(callee)
		m.wanted[callee] = isWanted
	}
	return isWanted
}

// IsInline makes the fields of Unstructured, metav1.Time and metav1.Duration match their JSON.
func (m *model) IsInline(field *types.Var) bool {
	return is(field, unstructuredPackage, "Object") || (is(field, metaPackage, "Time", "Duration") && field.Embedded())
}

// Call tries each stub in turn. A stub returns false for a call that it does not know.
func (m *model) Call(c *flow.Call) (flow.Value, bool) {
	if m.Wants(c.Callee) {
		return m.write(c)
	}
	// These stubs also replace the project's own code, since such functions are generated and behave alike everywhere.
	stubs := []func(*flow.Call) (flow.Value, bool){m.readCall, m.deepCopyCall, builderCall, toBuilderCall}
	if !c.HasSource && c.Callee.Pkg() != nil {
		stubs = append(stubs, loggingCall, clientCall, m.notFoundCall, m.metadataCall, editingCall,
			m.encodingCall, m.reflectingCall, inputCall)
	}
	for _, stub := range stubs {
		if result, isDone := stub(c); isDone {
			return result, true
		}
	}
	return flow.Value{}, false
}

// addUnreached adds a request with UnknownVerb for each site that the interpreter has not reached.
func (m *model) addUnreached(references []flow.Reference) {
	isListed := map[Site]bool{}
	for _, r := range m.all.Requests {
		isListed[r.Site] = true
	}
	for _, reference := range references {
		site, isOwn := m.source.siteAt(reference.Pos())
		if isOwn && !isListed[site] && !isRawRequest(reference.Callee) && !isUpgrade(reference.Callee) {
			isListed[site] = true
			m.all.Requests = append(m.all.Requests, &Request{Site: site, Verb: UnknownVerb})
		}
	}
}
