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

// mapping says where the builder of each struct type in an output comes from. A struct without a
// builder stays "plain": setters take the API type itself, which also sends its zero values.
//
// It is worked out by walking the fields of each Kind, as the generator will. A struct from another package gets
// an existing builder if there is one. Otherwise its package becomes an extra input of the generator, unless that
// is known to break the output. Each such decision can change others, so the walk repeats until nothing changes.
type mapping struct {
	// extraInputs are the import paths of the generator's inputs that have field types but no Kinds.
	extraInputs []string
	// built has the types that get a builder in this output, and external the import paths of
	// builders that are elsewhere. The keys are "import/path.Name".
	built    map[string]*types.Named
	external map[string]string
	// unusable has the packages that cannot be extra inputs, with the reason.
	unusable map[string]string
	// immovable has the inputs whose builders cannot be moved, since those of an extra input import them.
	immovable map[string]bool
	hazards   []hazard
}

// builtIn are the types of package metav1 whose builders the generator knows without a flag.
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

func (out *output) isExtraInput(importPath string) bool {
	return slices.Contains(out.extraInputs, importPath)
}

func (out *output) isInput(importPath string) bool {
	return out.isExtraInput(importPath) || slices.ContainsFunc(out.packages, func(pkg *project.Package) bool {
		return pkg.ImportPath == importPath
	})
}

// externalWithExtras returns the external builders for the second pass, which include those of the extra inputs.
func (out *output) externalWithExtras() map[string]string {
	external := maps.Clone(out.external)
	for name, t := range out.built {
		if input := gotypes.PackageOf(t); out.isExtraInput(input) {
			external[name] = out.buildersOf(input)
		}
	}
	return external
}

// wantsBuilder is the generator's own test for writing a builder: a named struct with a json tag.
func wantsBuilder(t types.Type) bool {
	return gotypes.Qualified(t) != "" && len(gotypes.TaggedFields(t)) > 0
}

// elementType returns the type whose builder a field's setter would take: T for T, *T, []T, []*T
// and map[K]T. In any other collection, the generator keeps the plain type.
func elementType(t types.Type) types.Type {
	switch collection := gotypes.Deref(t).(type) {
	case *types.Slice:
		return gotypes.Deref(collection.Elem())
	case *types.Map:
		return types.Unalias(collection.Elem())
	}
	return gotypes.Deref(t)
}

// mapTypes works out the mapping of every output.
func (recipe *Recipe) mapTypes(ctx context.Context, ws *workspace.Workspace) error {
	finder := &builderFinder{ws: ws, recipe: recipe, sources: map[string]fs.FS{}}
	for _, out := range recipe.outputs {
		out.unusable = map[string]string{}
	}
	for changed := true; changed; {
		changed = false
		for _, out := range recipe.outputs {
			before := out.mapping
			unusableBefore := len(out.unusable) // remap keeps this map, and adds to it
			if err := remap(ctx, out, finder); err != nil {
				return err
			}
			if !slices.Equal(out.extraInputs, before.extraInputs) || !maps.Equal(out.external, before.external) ||
				len(out.built) != len(before.built) || len(out.unusable) != unusableBefore {
				changed = true
			}
		}
	}
	return nil
}

// remap works out an output's mapping again, starting from the extra inputs that are still usable.
func remap(ctx context.Context, out *output, finder *builderFinder) error {
	isUnusable := func(extra string) bool { return out.unusable[extra] != "" }
	out.mapping = mapping{
		extraInputs: slices.DeleteFunc(slices.Clone(out.extraInputs), isUnusable),
		built:       map[string]*types.Named{},
		external:    map[string]string{},
		unusable:    out.unusable,
		immovable:   map[string]bool{},
	}
	w := &walker{output: out, finder: finder, seen: map[types.Type]bool{}}
	for _, pkg := range out.packages {
		for _, k := range project.Wanted(pkg.Kinds) {
			w.visit(ctx, k, k.Type)
		}
	}

	// Drop the extra inputs that only an unusable one needed.
	needed := map[string]bool{}
	for _, t := range out.built {
		needed[gotypes.PackageOf(t)] = true
	}
	out.extraInputs = slices.DeleteFunc(out.extraInputs, func(extra string) bool { return !needed[extra] })
	slices.Sort(out.extraInputs)
	return w.err
}

// walker follows the types of one output as the generator will.
type walker struct {
	*output
	finder *builderFinder
	seen   map[types.Type]bool
	// err is the finder's first error, after which it is not asked again.
	err error
}

// visit maps a type that is reachable from a Kind, and all types below it.
func (w *walker) visit(ctx context.Context, k *project.Kind, t types.Type) {
	t = gotypes.Innermost(t)
	if w.seen[t] {
		return
	}
	w.seen[t] = true
	getsBuilder := wantsBuilder(t) && w.isInput(gotypes.PackageOf(t))
	if getsBuilder {
		w.built[gotypes.Qualified(t)] = gotypes.Named(t)
		w.mapFields(ctx, t)
	}
	for _, f := range gotypes.TaggedFields(t) {
		w.visit(ctx, k, f.Type())
	}
	if getsBuilder {
		w.findHazards(k, t) // last, when it is known which of its fields have builders
	}
}

// mapFields finds builders for the fields of a struct.
func (w *walker) mapFields(ctx context.Context, owner types.Type) {
	for _, f := range gotypes.TaggedFields(owner) {
		elem := elementType(f.Type())
		if gotypes.IsPointer(elem) || !wantsBuilder(elem) {
			continue
		}
		w.mapType(ctx, gotypes.Named(elem), gotypes.PackageOf(owner))
		// The generator repeats an embedded struct's setters on the outer builder, so its fields need builders too.
		if f.Embedded() && w.external[gotypes.Qualified(elem)] != "" {
			w.mapFields(ctx, elem)
		}
	}
}

// mapType finds a builder for a field's type. user is the import path of the struct that has the field.
func (w *walker) mapType(ctx context.Context, t *types.Named, user string) {
	from := gotypes.PackageOf(t)
	if w.isInput(from) {
		if from != user && w.isExtraInput(user) {
			w.immovable[from] = true
		}
		return
	}
	if w.err != nil || isBuiltIn(gotypes.Qualified(t)) || w.finder.recipe.LeaveForeignTypes {
		return
	}
	builders, err := w.finder.find(ctx, w.output, t)
	if err != nil {
		w.err = err
		return
	}
	if builders != "" {
		w.external[gotypes.Qualified(t)] = builders
		return
	}
	// An external builder's setters are fixed, so it could not use a new builder for one of its fields.
	if !w.isInput(user) || gotypes.WritesOwnJSON(t) || w.unusable[from] != "" {
		return
	}
	why, err := w.finder.whyUnusable(ctx, w.output, from)
	if why == "" {
		w.extraInputs = append(w.extraInputs, from)
	} else {
		w.unusable[from] = why
	}
	w.err = err
}
