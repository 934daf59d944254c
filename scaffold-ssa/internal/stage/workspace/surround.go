package workspace

import (
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// This file finds the modules around a project: those that its relative replace lines and its go.work name.
// Its names are relative to the inventory's home, and may lead above it.

// addModulesNamedIn takes the modules that a go.mod or a go.work names.
func (inv *inventory) addModulesNamedIn(name string) error {
	used, replacements := foldersNamedIn(inv.toRead(name))
	for i, target := range append(used, replacements...) {
		if filepath.IsAbs(target) {
			if err := inv.refuseAbsolute(name, target); err != nil {
				return err
			}
			inv.readsInPlace = true
			continue // the go command only reads it
		}
		dir := path.Join(path.Dir(name), target)
		if err := inv.addModule(dir); err != nil {
			return err
		}
		// A go.work obeys the replace lines of the modules that it uses.
		if i < len(used) {
			if err := inv.addModulesNamedIn(path.Join(dir, "go.mod")); err != nil {
				return err
			}
		}
	}
	return nil
}

func (inv *inventory) addModule(dir string) error {
	inv.levels = max(inv.levels, levelsOf(dir))
	if inv.isExported(filepath.Join(inv.home, dir, "go.mod")) {
		return nil
	}
	end, ok := inv.reach(inv.home, dir)
	if !ok || !isProject(end) {
		return nil // loading the project reports it
	}
	return inv.addFolder(end, noLimit)
}

// addGoWork takes a go.work that lies above home, with what belongs to it.
func (inv *inventory) addGoWork(name string) error {
	dir := path.Dir(name)
	for _, file := range []string{"go.work", "go.work.sum"} {
		if err := inv.addNamed(inv.home, reference{pattern: path.Join(dir, file)}); err != nil {
			return err
		}
	}
	if vendor, ok := inv.reach(inv.home, path.Join(dir, "vendor")); ok && exists(filepath.Join(vendor, "modules.txt")) {
		if err := inv.addFolder(vendor, noLimit); err != nil {
			return err
		}
	}
	return inv.addModulesNamedIn(path.Join(dir, "go.work"))
}

func (inv *inventory) refuseAbsolute(name, target string) error {
	end, _ := filepath.EvalSymlinks(target) // one that is not there is judged as it is written
	_, isInside := below(inv.home, target)
	_, endsInside := below(inv.home, end)
	if inv.exported != "" || (!isInside && !endsInside) {
		return nil
	}
	return report.InFile(name).Problemf(
		"it names %s by its absolute path, so a copy of the project would not build from its own files",
		target).Next("make the path relative")
}

// toRead is the path of a file as a ref has it, or else as it is today.
func (inv *inventory) toRead(name string) string {
	today := filepath.Join(inv.home, name)
	if inv.isExported(today) {
		return filepath.Join(inv.exported, inv.relative(today))
	}
	return today
}

// levelsOf says how many folders up a relative path leads.
func levelsOf(dir string) int {
	levels := 0
	for rest := path.Clean(dir) + "/"; strings.HasPrefix(rest, "../"); rest = rest[len("../"):] {
		levels++
	}
	return levels
}

// foldersNamedIn lists the folders that a go.mod or go.work points to. A file that
// does not parse has none; loading the project reports it.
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
