//go:build go1.23

package main

import (
	"context"
	"fmt"
	"go/format"
	"go/types"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

func init() { generators["controller-gen"] = runControllerGen }

// asideDir holds a copy of the package that it lies in, since controller-gen writes only
// beside its input. The underscore hides it from the go command's patterns.
const asideDir = "_scaffold-ssa-aside"

// runControllerGen has controller-gen write the builders of copies of the API packages.
func runControllerGen(ctx context.Context, t *tree) (files, error) {
	external := map[string]bool{}
	for typeName, builders := range t.external {
		if !isBuiltIn(typeName) && t.packages[typeName] == nil {
			external[typeName+"@"+builders] = true
		}
	}
	var paths []string
	for _, api := range t.api {
		aside := filepath.Join(api.Dir, asideDir)
		defer func() { _ = os.RemoveAll(aside) }()
		if err := copyPackage(api.source, aside); err != nil {
			return nil, err
		}
		paths = append(paths, "paths="+relativeTo(t.dir, filepath.Join(aside, api.ImportPath)))
		for _, kind := range api.kinds {
			t.findExternal(ctx, kind, external, map[types.Type]bool{})
		}
	}
	if t.err() != nil || len(paths) == 0 {
		return nil, t.err()
	}

	var arguments []string
	if t.header != "" {
		arguments = append(arguments, fmt.Sprintf("headerFile=%q", absolute(t.header)))
	}
	if len(external) > 0 {
		entries := strings.Join(slices.Sorted(maps.Keys(external)), `","`)
		arguments = append(arguments, `externalApplyConfigurations={"`+entries+`"}`)
	}
	generator := strings.TrimSuffix("applyconfiguration:"+strings.Join(arguments, ","), ":")
	if _, err := t.run(ctx, absolute(t.generator), append([]string{generator}, paths...)...); err != nil {
		return nil, err
	}
	generated := files{}
	for _, api := range t.api {
		if err := t.collect(api, generated); err != nil {
			return nil, err
		}
	}
	return generated, nil
}

func relativeTo(dir, name string) string {
	rel, _ := below(absolute(dir), name)
	return "./" + rel
}

// copyPackage keeps the whole import path, by whose end the generator names its output.
func copyPackage(pkg *source, aside string) error {
	if err := os.RemoveAll(aside); err != nil {
		return err
	}
	for _, name := range pkg.GoFiles {
		data, err := os.ReadFile(filepath.Join(pkg.Dir, name))
		if err == nil {
			err = writeFile(filepath.Join(aside, pkg.ImportPath, name), data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// findExternal adds the existing builders for the fields of a struct, and of those that it leads to.
func (t *tree) findExternal(ctx context.Context, owner types.Type, external map[string]bool, seen map[types.Type]bool) {
	for _, f := range t.fields(owner) {
		inner := deref(f.Type())
		for !seen[inner] && itemOf(inner) != nil {
			seen[inner] = true
			inner = itemOf(inner)
		}
		if inner == types.Typ[types.Invalid] {
			t.problemf("%s: the type of %s is not declared", t.position(f.Pos()), f.Name())
		}
		builders := t.existingBuilder(ctx, inner)
		if builders != "" && !isBuiltIn(nameOf(inner)) {
			external[nameOf(inner)+"@"+builders] = true
		}
		// The setters of an embedded struct are written again on its owner.
		if !seen[inner] && (builders == "" || f.embedded) {
			seen[inner] = true
			t.findExternal(ctx, inner, external, seen)
		}
	}
}

// collect gives the builders of a package's copy the names and places of the package's own.
func (t *tree) collect(api *apiPackage, into files) error {
	aside := filepath.Join(api.Dir, asideDir)
	found, err := t.readGenerated(aside)
	if err != nil {
		return err
	}
	copyPath := path.Join(api.ImportPath, asideDir, api.ImportPath)
	replacer := strings.NewReplacer(
		path.Join(api.ImportPath, asideDir)+"/", "",
		schemaName(copyPath), schemaName(api.ImportPath),
	)
	written := map[string]bool{}
	for name, data := range found {
		rel, _ := below(filepath.Join(aside, api.Module.Path), name)
		into[filepath.Join(t.dir, rel)], err = format.Source([]byte(replacer.Replace(string(data))))
		if err != nil {
			return fmt.Errorf("%s: %w", rel, err)
		}
		written[filepath.Base(name)] = true
	}
	for _, kind := range api.kinds {
		if !written[fileOf(kind.Obj().Name())] {
			const next = "mend what make manifests reports; or else mark it and its package " +
				"// +kubebuilder:ac:generate=true, or run scaffold-ssa migrate"
			name := kind.Obj().Name()
			return fmt.Errorf("%s: %s would get no builder: %s", t.position(kind.Obj().Pos()), name, next)
		}
	}
	return nil
}
