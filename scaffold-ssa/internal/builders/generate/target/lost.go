//go:build go1.23

package main

import (
	"bytes"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// refuseLoss keeps a typo from deleting the builders of a whole package. They may be deleted if the
// package is gone or skipped, but not if it is still there and has only lost its +groupName or its Kinds.
func (o *options) refuseLoss(outputDirs []string, obsolete files) error {
	for _, name := range slices.Sorted(maps.Keys(obsolete)) {
		// Only the constructor of a Kind's builder sets a name.
		if !bytes.Contains(obsolete[name], []byte("b.WithName(name)")) {
			continue
		}
		folder := filepath.Dir(name)
		dirs := o.sourcesOf(folder, outputDirs)
		isIntended := func(dir string) bool { return o.withKinds[dir] || o.skipsPackage(dir) }
		if len(dirs) == 0 || slices.ContainsFunc(dirs, isIntended) {
			continue
		}
		lack := "no Kind, which is a type that embeds TypeMeta and ObjectMeta"
		if _, hasKinds := o.withKinds[dirs[0]]; hasKinds || !o.mentionsGroup(dirs[0]) {
			lack = "no // +groupName=… marker"
		}
		const form = "%s has %s, so its builders would be deleted: mend that; or, if it is no API any more, delete %s"
		return fmt.Errorf(form, dirs[0], lack, folder)
	}
	return nil
}

func (o *options) mentionsGroup(dir string) bool {
	return slices.ContainsFunc(o.trees, func(t *tree) bool { return slices.Contains(t.dirs, dir) })
}

// sourcesOf lists the folders of the existing packages whose builders would go into a folder.
func (o *options) sourcesOf(folder string, outputDirs []string) []string {
	var dirs []string
	for _, out := range outputDirs {
		rel, isBelow := below(out, folder)
		if isBelow && filepath.Base(o.generator) == "controller-gen" {
			dirs = append(dirs, filepath.Dir(out))
		} else if isBelow {
			dirs = append(dirs, o.sourcesIn(out, rel)...)
		}
	}
	return slices.DeleteFunc(dirs, func(dir string) bool {
		goFiles, _ := filepath.Glob(filepath.Join(dir, "*.go"))
		return len(goFiles) == 0
	})
}

// sourcesIn works back from a folder in applyconfiguration-gen's output to the folders that its package could be in.
func (o *options) sourcesIn(out, folder string) (dirs []string) {
	for importPath, chosen := range o.folders {
		// The package's folder is some suffix of its import path, so try each.
		for found := chosen == folder; found; _, importPath, found = strings.Cut(importPath, "/") {
			dirs = append(dirs, importPath)
		}
	}
	roots := []string{filepath.Dir(out)}
	for _, t := range o.trees {
		if t.out == out {
			roots = append(roots, t.roots...)
		}
	}
	for _, root := range roots {
		dirs = append(dirs, filepath.Join(root, strings.ReplaceAll(folder, "internaltypes", "internal")))
		if filepath.Base(root) == folder { // the root is the package itself
			dirs = append(dirs, root)
		}
	}
	return dirs
}
