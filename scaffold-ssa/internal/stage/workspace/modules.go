package workspace

import (
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// This file adds the modules that a project's replace directives and go.work refer to. Relative paths here start at the
// inventory's root, and may climb above it.

// addModulesNamedIn adds the local modules that a go.mod or a go.work refers to.
func (inv *inventory) addModulesNamedIn(name string) error {
	file := filepath.Join(inv.root, name)
	if inv.isExported(file) {
		file = filepath.Join(inv.exported, inv.relative(file))
	}
	used, replacements := foldersNamedIn(file)
	for i, target := range append(used, replacements...) {
		if filepath.IsAbs(target) {
			if err := inv.refuseAbsolute(name, target); err != nil {
				return err
			}
			inv.readsInPlace = true
			continue // it need not be copied, as the go command only reads it
		}
		dir := path.Join(path.Dir(name), target)
		if err := inv.addModule(dir); err != nil {
			return err
		}
		// The replace directives of the modules that a go.work uses apply too.
		if i < len(used) {
			if err := inv.addModulesNamedIn(path.Join(dir, "go.mod")); err != nil {
				return err
			}
		}
	}
	return nil
}

func (inv *inventory) addModule(dir string) error {
	inv.levelsAbove = max(inv.levelsAbove, levelsUp(dir))
	if inv.isExported(filepath.Join(inv.root, dir, "go.mod")) {
		return nil
	}
	resolved, ok := inv.follow(inv.root, dir)
	if !ok || !isProject(resolved) {
		return nil // loading the project reports it
	}
	return inv.addFolder(resolved, noLimit)
}

// addGoWork adds a go.work above root, with its go.work.sum, its vendor folder and its modules.
func (inv *inventory) addGoWork(name string) error {
	dir := path.Dir(name)
	for _, file := range []string{"go.work", "go.work.sum"} {
		if err := inv.addReferenced(inv.root, reference{pattern: path.Join(dir, file)}); err != nil {
			return err
		}
	}
	vendor, ok := inv.follow(inv.root, path.Join(dir, "vendor"))
	if ok && exists(filepath.Join(vendor, "modules.txt")) {
		if err := inv.addFolder(vendor, noLimit); err != nil {
			return err
		}
	}
	return inv.addModulesNamedIn(path.Join(dir, "go.work"))
}

// refuseAbsolute returns an error if the module file name refers to a folder of the project by its absolute path,
// target. The copy would then build from the user's files. A ref is exempt.
func (inv *inventory) refuseAbsolute(name, target string) error {
	resolved, _ := filepath.EvalSymlinks(target) // if it does not exist, only the literal path is checked
	_, isInside := below(inv.root, target)
	_, resolvesInside := below(inv.root, resolved)
	if inv.exported != "" || (!isInside && !resolvesInside) {
		return nil
	}
	return report.InFile(name).Problemf(
		"it names %s by its absolute path, so a copy of the project would not build from its own files",
		target).Next("make the path relative")
}

// levelsUp counts the leading ".." elements of a relative path.
func levelsUp(dir string) int {
	levels := 0
	for rest := path.Clean(dir) + "/"; strings.HasPrefix(rest, "../"); rest = rest[len("../"):] {
		levels++
	}
	return levels
}

// foldersNamedIn lists the folders in the use and replace directives of a go.work or go.mod. It returns none for a file
// that does not parse, which is reported when the project is loaded.
func foldersNamedIn(name string) (used, replacements []string) {
	data, _ := os.ReadFile(name)
	var replaces []*modfile.Replace
	if mod, err := modfile.Parse(name, data, nil); err == nil {
		replaces = mod.Replace
	} else if work, err := modfile.ParseWork(name, data, nil); err == nil && filepath.Base(name) == "go.work" {
		replaces = work.Replace
		for _, use := range work.Use {
			used = append(used, use.Path)
		}
	}
	for _, replace := range replaces {
		if replace.New.Version == "" {
			replacements = append(replacements, replace.New.Path)
		}
	}
	return used, replacements
}
