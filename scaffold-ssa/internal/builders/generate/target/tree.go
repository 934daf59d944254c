//go:build go1.23

package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// tree is one output folder, and the API packages that have their builders there.
type tree struct {
	*options
	*loader
	roots []string // the folders to search for API packages
	out   string
	dirs  []string // the folders below the roots that have a +groupName marker
	api   []*apiPackage
}

// apiPackage is a package with a +groupName marker, and those of its Kinds that are not skipped.
type apiPackage struct {
	*source
	group, version string
	kinds          []*types.Named
}

// kubebuilderRoot is where kubebuilder create api puts a new package.
const kubebuilderRoot = "api"

// findPackages assigns each API package to the tree whose root is nearest above it.
func (o *options) findPackages() error {
	roots := []string{kubebuilderRoot}
	treeAt := map[string]*tree{}
	for _, t := range o.trees {
		for _, root := range t.roots {
			roots = append(roots, root)
			treeAt[root] = t
		}
	}
	slices.Sort(roots)
	var dirs []string
	for _, root := range slices.Compact(roots) {
		found, err := dirsWithGroup(root)
		if err != nil {
			return err
		}
		dirs = append(dirs, found...)
	}
	slices.Sort(dirs)
	for _, dir := range slices.DeleteFunc(slices.Compact(dirs), o.skipsPackage) {
		root := dir
		for treeAt[root] == nil && root != "." {
			root = filepath.Dir(root)
		}
		if treeAt[root] == nil {
			const next = "add -api=api:api/applyconfiguration to the Makefile, or run scaffold-ssa migrate"
			return fmt.Errorf("%s would get no builders: %s", dir, next)
		}
		treeAt[root].dirs = append(treeAt[root].dirs, dir)
	}
	return nil
}

// dirsWithGroup lists the packages in root/... that have a +groupName marker. It skips what the go command skips.
func dirsWithGroup(root string) (dirs []string, err error) {
	if _, err := os.Stat(root); err != nil && root == kubebuilderRoot {
		return nil, nil // many projects have none
	}
	err = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == root {
			return err
		}
		base := entry.Name()
		isHidden := base[0] == '.' || base[0] == '_' || base == "testdata" || base == "vendor"
		if entry.IsDir() && (isHidden || isModule(name)) {
			return fs.SkipDir
		}
		if isHidden || filepath.Ext(base) != ".go" || strings.HasSuffix(base, "_test.go") {
			return nil
		}
		data, err := os.ReadFile(name)
		if bytes.Contains(data, []byte("+"+groupMarker)) && !bytes.Contains(data, []byte("//go:build ignore")) {
			dirs = append(dirs, filepath.Dir(name))
		}
		return err
	})
	return dirs, err
}

const groupMarker = "groupName"

func isModule(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "go.mod"))
	return err == nil
}

func (o *options) skipsPackage(dir string) bool {
	for skipped := range o.skipPackages {
		parent, isPattern := strings.CutSuffix(skipped, "/...")
		if _, isBelow := below(parent, dir); dir == skipped || (isPattern && isBelow) {
			return true
		}
	}
	return false
}

// load reads the types of the API packages, and picks the Kinds as controller-gen does.
func (t *tree) load(ctx context.Context) (err error) {
	t.loader, err = newLoader(ctx, t.dirs)
	if err != nil {
		return err
	}
	for _, pkg := range t.requested {
		t.check(pkg)
		api := &apiPackage{source: pkg, group: pkg.comments.value(groupMarker)}
		api.version = cmp.Or(pkg.comments.value("versionName"), pkg.Name)
		for _, name := range pkg.types.Scope().Names() {
			kind, ok := pkg.types.Scope().Lookup(name).Type().(*types.Named)
			isSkipped := t.skipKinds[name] || t.skipKinds[name+"."+api.group] ||
				t.skipKinds[name+"."+api.version+"."+api.group]
			if !ok || kind.Obj() != pkg.types.Scope().Lookup(name) || !t.isKind(kind) {
				continue
			}
			t.withKinds[relative(pkg.Dir)] = api.group != ""
			if !isSkipped {
				api.kinds = append(api.kinds, kind)
			}
		}
		if api.group != "" && len(api.kinds) > 0 {
			t.api = append(t.api, api)
		}
	}
	return t.err()
}

func (l *loader) isKind(t *types.Named) bool {
	embeds := func(name string) bool {
		return slices.ContainsFunc(l.allFields(t), func(f field) bool {
			return f.embedded && nameOf(f.Type()) == metaV1+"."+name
		})
	}
	return t.Obj().Exported() && embeds("TypeMeta") && embeds("ObjectMeta")
}
