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
	// groups has that of each of the project's API packages, by import path.
	groups    map[string]string
	ownGroups map[string]bool
	source    source
	all       *Inventory

	reads []*Read
	// synced has, by object, when it was read or written.
	synced map[*flow.Cell][]*flow.Event
	// stored has the Kind with which each time or random value was first written.
	stored map[*flow.Input]Kind
	wanted map[types.Object]bool
	listed map[listing]int
	// reflected are the values that were given to package reflect.
	reflected []reflected
	// standsInExcept has the parts of objects that stand for every Go type but some.
	standsInExcept map[*flow.Cell][]types.Type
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
		listed:    map[listing]int{},

		standsInExcept: map[*flow.Cell][]types.Type{},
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
	// The model goes by names, so code that it has not foreseen must cost no more than this one check.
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
	m.doubtSharedEdits(m.all.Requests[earlier:])
	if gaps.Overrun != nil {
		m.doubtAll(m.all.Requests[earlier:])
		m.all.Overrun = gaps.Overrun.String() + " passes its objects through too much code to follow all of it"
	}
	m.addUnreached(gaps.Unreached)
	for _, f := range gaps.Cut {
		m.all.Cut = append(m.all.Cut, f.String())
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

func (m *model) IsInline(field *types.Var) bool {
	return is(field, unstructuredPackage, "Object") || (is(field, metaPackage, "Time", "Duration") && field.Embedded())
}

func (m *model) Call(c *flow.Call) (flow.Value, bool) {
	if m.Wants(c.Callee) {
		return m.write(c)
	}
	// These are generated, and so the same in the project as in a library.
	for _, standIn := range []func(*flow.Call) (flow.Value, bool){m.read, m.deepCopy, builderCall, toBuilder} {
		if result, isDone := standIn(c); isDone {
			return result, true
		}
	}
	if c.HasSource || c.Callee.Pkg() == nil {
		return flow.Value{}, false
	}
	for _, standIn := range []func(*flow.Call) (flow.Value, bool){
		loggingCall, clientCall, m.isNotFound, m.metadataCall, editingCall,
		m.encodingCall, m.reflectingCall, changingCall,
	} {
		if result, isDone := standIn(c); isDone {
			return result, true
		}
	}
	return flow.Value{}, false
}

// addUnreached lists the sites that the flow of values has not led to, as far as their signatures tell.
func (m *model) addUnreached(mentions []flow.Mention) {
	isListed := map[Site]bool{}
	for _, r := range m.all.Requests {
		isListed[r.Site] = true
	}
	for _, mention := range mentions {
		site, isOwn := m.source.siteAt(mention.Pos())
		if isOwn && !isListed[site] && !isRawRequest(mention.Callee) && !isUpgrade(mention.Callee) {
			isListed[site] = true
			m.all.Requests = append(m.all.Requests, &Request{Site: site, Verb: Hidden})
		}
	}
}
