package generate

import (
	"context"
	"fmt"
	"go/types"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
)

// mapping says where the builder of each struct type of a run comes from. A type
// without one stays plain in the builders, and sends its zero values.
type mapping struct {
	// helpers are the inputs that hold field types and no Kinds.
	helpers []string
	// built are the types of the inputs that get a builder, and external those
	// that have one elsewhere. The keys are "import/path.Name".
	built    map[string]*types.Named
	external map[string]string
	// unfit says why a package cannot be a helper.
	unfit map[string]string
	// pinned are the helpers that another helper imports, which cannot be moved.
	pinned  map[string]bool
	hazards []hazard
}

func builtIn(name string) bool {
	rest, ok := strings.CutPrefix(name, project.MetaV1+".")
	return ok && slices.Contains([]string{
		"Condition", "DeleteOptions", "LabelSelector", "LabelSelectorRequirement", "ManagedFieldsEntry", "ObjectMeta", "OwnerReference", "TypeMeta",
	}, rest)
}

func (r *run) hasBuilder(t types.Type) bool {
	name := project.Qualified(t)
	return r.built[name] != nil || r.external[name] != "" || builtIn(name)
}

func (r *run) isInput(importPath string) bool {
	return slices.Contains(r.helpers, importPath) || slices.ContainsFunc(r.packages, func(pkg *project.Package) bool { return pkg.ImportPath == importPath })
}

// home is where an input's builders end up. Under a folder named internal, no
// controller could import them.
func (r *run) home(input string) string {
	parts := strings.Split(project.LastTwo(input), "/")
	if i := slices.Index(parts, "internal"); i >= 0 && i < len(parts)-1 && slices.Contains(r.helpers, input) && !r.pinned[input] {
		parts[i] = "internaltypes"
	}
	return path.Join(r.importPath(), path.Join(parts...))
}

// withHelpers is the mapping for a pass in which the helpers are no longer inputs.
func (r *run) withHelpers() map[string]string {
	external := maps.Clone(r.external)
	for name, t := range r.built {
		if input := t.Obj().Pkg().Path(); slices.Contains(r.helpers, input) {
			external[name] = r.home(input)
		}
	}
	return external
}

// mapTypes walks every run's types until nothing changes, since one run's
// builders may serve another, and a helper may turn out to be unfit.
func (recipe *Recipe) mapTypes(ctx context.Context, mapForeign bool) error {
	finder := &builderFinder{ctx: ctx, recipe: recipe, dirs: map[string]string{}}
	state := func() (s string) {
		for _, r := range recipe.runs {
			s += fmt.Sprint(r.helpers, len(r.built), r.external, len(r.unfit))
		}
		return s
	}
	for _, r := range recipe.runs {
		r.unfit = map[string]string{}
	}
	for before := ""; before != state() && finder.err == nil; {
		before = state()
		for _, r := range recipe.runs {
			r.helpers = slices.DeleteFunc(r.helpers, func(helper string) bool { return r.unfit[helper] != "" })
			r.built, r.external, r.pinned, r.hazards = map[string]*types.Named{}, map[string]string{}, map[string]bool{}, nil
			w := &walker{run: r, finder: finder, mapForeign: mapForeign, seen: map[types.Type]bool{}}
			w.roots()
			// A helper that only an unfit one needed is not needed any more.
			r.helpers = slices.DeleteFunc(r.helpers, func(helper string) bool {
				return !slices.ContainsFunc(slices.Collect(maps.Values(r.built)), func(t *types.Named) bool { return t.Obj().Pkg().Path() == helper })
			})
			slices.Sort(r.helpers)
		}
	}
	return finder.err
}

// walker follows the types of one run as the generator will.
type walker struct {
	*run
	finder     *builderFinder
	mapForeign bool
	seen       map[types.Type]bool
	kind       *project.Kind
}

func (w *walker) roots() {
	for _, pkg := range w.packages {
		for _, k := range pkg.Kinds {
			if w.kind = k; k.Skip == "" {
				w.visit(k.Type)
			}
		}
	}
}

// wantsBuilder is the generator's own test: a struct with a json tag.
func wantsBuilder(t types.Type) bool {
	return project.Qualified(t) != "" && slices.ContainsFunc(project.Fields(t), func(f project.Field) bool { return f.Tagged })
}

// builderSlot is the type for which a field would take a builder: its own, or
// that of its items. Inside any other collection the generator keeps the plain type.
func builderSlot(t types.Type) types.Type {
	switch collection := project.Deref(t).(type) {
	case *types.Slice:
		return project.Deref(collection.Elem())
	case *types.Map:
		return types.Unalias(collection.Elem())
	}
	return project.Deref(t)
}

func (w *walker) visit(t types.Type) {
	if t = project.Innermost(t); w.seen[t] {
		return
	}
	w.seen[t] = true
	built := wantsBuilder(t) && w.isInput(project.Named(t).Obj().Pkg().Path())
	if built {
		w.built[project.Qualified(t)] = project.Named(t)
		w.members(t, true)
	}
	for _, f := range project.Fields(t) {
		if f.Tagged {
			w.visit(f.Type())
		}
	}
	if built {
		w.findHazards(t)
	}
}

// members finds builders for the fields of t. The setters of an embedded struct
// are written again on its owner, so its fields need them too.
func (w *walker) members(t types.Type, mayAddHelper bool) {
	for _, f := range project.Fields(t) {
		slot := builderSlot(f.Type())
		if _, pointer := slot.(*types.Pointer); !f.Tagged || pointer || !wantsBuilder(slot) {
			continue
		}
		name, from, owner := project.Qualified(slot), project.Named(slot).Obj().Pkg(), project.Named(t).Obj().Pkg().Path()
		switch {
		case w.isInput(from.Path()):
			w.pinned[from.Path()] = w.pinned[from.Path()] || from.Path() != owner && slices.Contains(w.helpers, owner)
		case builtIn(name) || !w.mapForeign:
		default:
			if builders := w.finder.find(w.run, project.Named(slot)); builders != "" {
				w.external[name] = builders
			} else if mayAddHelper && !project.OwnJSON(slot) {
				w.considerHelper(from)
			}
		}
		if f.Embedded() && w.external[name] != "" {
			w.members(slot, false)
		}
	}
}

func (w *walker) considerHelper(pkg *types.Package) {
	if w.unfit[pkg.Path()] == "" {
		w.unfit[pkg.Path()] = w.finder.whyUnfit(w.run, pkg)
	}
	if w.unfit[pkg.Path()] == "" {
		delete(w.unfit, pkg.Path())
		w.helpers = append(w.helpers, pkg.Path())
	}
}
