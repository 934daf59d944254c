package generate

import (
	"context"
	"go/types"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// mapping says where the builder of each struct type of an output comes from. A type
// without one stays plain in the builders, and sends its zero values.
type mapping struct {
	// helpers are the inputs that hold field types and no Kinds, by import path.
	helpers []string
	// built are the types of the inputs that get a builder, and external those
	// that have one elsewhere. The keys are "import/path.Name".
	built    map[string]*types.Named
	external map[string]string
	// unfit says why a package cannot be a helper.
	unfit map[string]string
	// immovable are the helpers whose builders those of another helper import.
	immovable map[string]bool
	hazards   []hazard
}

// builtIn are the types of package metav1 that the generator maps by itself.
var builtIn = []string{
	"Condition", "DeleteOptions", "LabelSelector", "LabelSelectorRequirement",
	"ManagedFieldsEntry", "ObjectMeta", "OwnerReference", "TypeMeta",
}

func isBuiltIn(qualified string) bool {
	name, ok := strings.CutPrefix(qualified, gotypes.MetaV1+".")
	return ok && slices.Contains(builtIn, name)
}

func (out *output) hasBuilder(t types.Type) bool {
	name := gotypes.Qualified(t)
	return out.built[name] != nil || out.external[name] != "" || isBuiltIn(name)
}

func (out *output) isHelper(importPath string) bool { return slices.Contains(out.helpers, importPath) }

func (out *output) isInput(importPath string) bool {
	return out.isHelper(importPath) || slices.ContainsFunc(out.packages, func(pkg *project.Package) bool {
		return pkg.ImportPath == importPath
	})
}

// externalWithHelpers is the mapping for a pass in which the helpers are no longer inputs.
func (out *output) externalWithHelpers() map[string]string {
	external := maps.Clone(out.external)
	for name, t := range out.built {
		if input := gotypes.PackageOf(t); out.isHelper(input) {
			external[name] = out.buildersOf(input)
		}
	}
	return external
}

// wantsBuilder is the generator's own test: a struct with a json tag.
func wantsBuilder(t types.Type) bool {
	return gotypes.Qualified(t) != "" && len(gotypes.TaggedFields(t)) > 0
}

// builderSlot is the type for which a field would take a builder: its own, or
// that of its items. Inside any other collection the generator keeps the plain type.
func builderSlot(t types.Type) types.Type {
	switch collection := gotypes.Deref(t).(type) {
	case *types.Slice:
		return gotypes.Deref(collection.Elem())
	case *types.Map:
		return types.Unalias(collection.Elem())
	}
	return gotypes.Deref(t)
}

// mapTypes walks every output's types until nothing changes, since the builders of
// one may serve another, and a helper may turn out to be unfit.
func (recipe *Recipe) mapTypes(ctx context.Context, ws *workspace.Workspace) error {
	finder := &builderFinder{ws: ws, recipe: recipe, sources: map[string]fs.FS{}}
	for _, out := range recipe.outputs {
		out.unfit = map[string]string{}
	}
	for {
		settled := true
		for _, out := range recipe.outputs {
			previous := out.mapping
			unfitBefore := len(out.unfit)
			if err := remap(ctx, out, finder); err != nil {
				return err
			}
			if !out.mapping.sameAs(previous) || len(out.unfit) != unfitBefore {
				settled = false
			}
		}
		if settled {
			return nil
		}
	}
}

func (m mapping) sameAs(other mapping) bool {
	return slices.Equal(m.helpers, other.helpers) &&
		len(m.built) == len(other.built) &&
		maps.Equal(m.external, other.external)
}

// remap works out an output's mapping anew, from what is known of its helpers so far.
func remap(ctx context.Context, out *output, finder *builderFinder) error {
	isUnfit := func(helper string) bool { return out.unfit[helper] != "" }
	out.mapping = mapping{
		helpers:   slices.DeleteFunc(slices.Clone(out.helpers), isUnfit),
		built:     map[string]*types.Named{},
		external:  map[string]string{},
		unfit:     out.unfit,
		immovable: map[string]bool{},
	}
	w := &walker{output: out, finder: finder, seen: map[types.Type]bool{}}
	for _, pkg := range out.packages {
		for _, k := range project.Wanted(pkg.Kinds) {
			if err := w.visit(ctx, k, k.Type); err != nil {
				return err
			}
		}
	}

	// A helper that only an unfit one needed is not needed any more.
	needed := map[string]bool{}
	for _, t := range out.built {
		needed[gotypes.PackageOf(t)] = true
	}
	out.helpers = slices.DeleteFunc(out.helpers, func(helper string) bool { return !needed[helper] })
	slices.Sort(out.helpers)
	return nil
}

// walker follows the types of one output as the generator will.
type walker struct {
	*output
	finder *builderFinder
	seen   map[types.Type]bool
}

// visit maps a type that a Kind leads to, and all below it.
func (w *walker) visit(ctx context.Context, k *project.Kind, t types.Type) error {
	t = gotypes.Innermost(t)
	if w.seen[t] {
		return nil
	}
	w.seen[t] = true
	getsBuilder := wantsBuilder(t) && w.isInput(gotypes.PackageOf(t))
	if getsBuilder {
		w.built[gotypes.Qualified(t)] = gotypes.Named(t)
		if err := w.mapFields(ctx, t); err != nil {
			return err
		}
	}
	for _, f := range gotypes.TaggedFields(t) {
		if err := w.visit(ctx, k, f.Type()); err != nil {
			return err
		}
	}
	if getsBuilder {
		w.findHazards(k, t) // last, when it is known which of its fields have builders
	}
	return nil
}

// mapFields finds builders for the fields of a struct.
func (w *walker) mapFields(ctx context.Context, owner types.Type) error {
	for _, f := range gotypes.TaggedFields(owner) {
		slot := builderSlot(f.Type())
		if gotypes.IsPointer(slot) || !wantsBuilder(slot) {
			continue
		}
		if err := w.mapType(ctx, gotypes.Named(slot), gotypes.PackageOf(owner)); err != nil {
			return err
		}
		// The setters of an embedded struct are written again on its owner, so its fields need builders too.
		if f.Embedded() && w.external[gotypes.Qualified(slot)] != "" {
			if err := w.mapFields(ctx, slot); err != nil {
				return err
			}
		}
	}
	return nil
}

// mapType finds a builder for a type that a struct of the package user has a field of.
func (w *walker) mapType(ctx context.Context, t *types.Named, user string) error {
	from := gotypes.PackageOf(t)
	if w.isInput(from) {
		if from != user && w.isHelper(user) {
			w.immovable[from] = true
		}
		return nil
	}
	if isBuiltIn(gotypes.Qualified(t)) || w.finder.recipe.LeaveForeignTypes {
		return nil
	}
	builders, err := w.finder.find(ctx, w.output, t)
	if err != nil {
		return err
	}
	if builders != "" {
		w.external[gotypes.Qualified(t)] = builders
		return nil
	}
	// An external builder keeps the types that it has, so a new one for them would be of no use.
	if !w.isInput(user) || gotypes.WritesOwnJSON(t) || w.unfit[from] != "" {
		return nil
	}
	why, err := w.finder.whyUnfit(ctx, w.output, from)
	if why == "" {
		w.helpers = append(w.helpers, from)
	} else {
		w.unfit[from] = why
	}
	return err
}
