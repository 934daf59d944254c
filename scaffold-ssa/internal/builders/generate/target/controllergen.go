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

// copyDir is a temporary folder inside an API package, with a copy of that package: controller-gen
// writes only beside its input. The underscore hides the folder from the go command's patterns.
const copyDir = "_scaffold-ssa-aside"

// runControllerGen runs controller-gen on copies of a tree's API packages, and returns the builders.
func runControllerGen(ctx context.Context, t *tree) (files, error) {
	external := map[string]bool{}
	for typeName, builders := range t.external {
		if !isBuiltIn(typeName) && t.packages[typeName] == nil {
			external[typeName+"@"+builders] = true
		}
	}
	var paths []string
	for _, api := range t.api {
		tempDir := filepath.Join(api.Dir, copyDir)
		defer func() { _ = os.RemoveAll(tempDir) }()
		if err := copyPackage(api.source, tempDir); err != nil {
			return nil, err
		}
		paths = append(paths, "paths="+relativeTo(t.dir, filepath.Join(tempDir, api.ImportPath)))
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

// copyPackage copies a package below its whole import path, since the generator names its output after that path.
func copyPackage(pkg *source, tempDir string) error {
	if err := os.RemoveAll(tempDir); err != nil {
		return err
	}
	for _, name := range pkg.GoFiles {
		data, err := os.ReadFile(filepath.Join(pkg.Dir, name))
		if err == nil {
			err = writeFile(filepath.Join(tempDir, pkg.ImportPath, name), data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// findExternal adds to external the existing builders for a struct's fields, at any depth.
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
		// The generator repeats an embedded struct's setters on the outer builder, so its fields need builders too.
		if !seen[inner] && (builders == "" || f.embedded) {
			seen[inner] = true
			t.findExternal(ctx, inner, external, seen)
		}
	}
}

// collect reads the builders of a package's copy, and gives them the names and paths for the real package.
func (t *tree) collect(api *apiPackage, into files) error {
	tempDir := filepath.Join(api.Dir, copyDir)
	found, err := t.readGenerated(tempDir)
	if err != nil {
		return err
	}
	copyPath := path.Join(api.ImportPath, copyDir, api.ImportPath)
	replacer := strings.NewReplacer(
		path.Join(api.ImportPath, copyDir)+"/", "",
		schemaName(copyPath), schemaName(api.ImportPath),
	)
	written := map[string]bool{}
	for name, data := range found {
		rel, _ := below(filepath.Join(tempDir, api.Module.Path), name)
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
