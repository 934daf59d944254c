package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
)

// surround makes a workspace of an exported repository. What its links and module files
// lead to, and git does not hold, is copied as it is today.
func (s *Stage) surround(ctx context.Context, top, prefix, exported string) (*Workspace, error) {
	inv := newInventory(top, s.cache)
	inv.exported = exported
	// The samples and headers that today's files name behind links, the ref's may name too.
	for name, e := range s.inventory.entries {
		if _, isOwn := below(top, name); !isOwn && e.kind == copiedFile && !goInput.MatchString(filepath.Base(name)) {
			inv.entries[name] = e
		}
		if s.inventory.embeddedIgnored[name] && !inv.isExported(name) {
			inv.entries[name] = e
		}
	}
	links, err := walk(exported, noLimit, func(string) bool { return false })
	if err != nil {
		return nil, err
	}
	links = slices.DeleteFunc(links, func(f found) bool { return !f.isLink() })
	if err := inv.addExportedLinks(links); err != nil {
		return nil, err
	}
	project := filepath.Join(exported, prefix)
	if err := inv.addExportedModules(project); err != nil {
		return nil, err
	}
	if err := s.addGoWorkAbove(inv); err != nil {
		return nil, err
	}

	// The mirror makes anew those that a build can use.
	for _, l := range links {
		if err := os.Remove(l.path); err != nil {
			return nil, err
		}
	}
	m := newMirror(inv, s.scratch("ref"))
	if err := os.MkdirAll(filepath.Dir(m.place(top)), 0o755); err != nil {
		return nil, err
	}
	if err := os.Rename(exported, m.place(top)); err != nil {
		return nil, err
	}
	if _, err := m.fill(ctx, inv); err != nil {
		return nil, err
	}
	return s.env.workspace(m, m.place(filepath.Join(top, prefix)), s.scratch("tmp"))
}

// addExportedModules takes the modules that the module files of an exported project name.
func (inv *inventory) addExportedModules(project string) error {
	files, err := walk(project, noLimit, func(dir string) bool { return isIrrelevantDir(project, dir) })
	if err != nil {
		return err
	}
	var names []string
	if name, ok := nearestGoWork(inv.exported, project); ok {
		names = append(names, name)
	}
	for _, f := range files {
		if base := filepath.Base(f.path); base == "go.mod" || base == "go.work" {
			name, _ := below(inv.exported, f.path)
			names = append(names, name)
		}
	}
	for _, name := range names {
		if err := inv.addModulesNamedIn(name); err != nil {
			return err
		}
	}
	return nil
}

// addExportedLinks takes each link as it would lead in a checkout of the ref at home.
func (inv *inventory) addExportedLinks(links []found) error {
	for _, l := range links {
		if err := inv.rebaseLink(l.path); err != nil {
			return err
		}
	}
	for _, l := range links {
		end, err := filepath.EvalSymlinks(l.path)
		if err != nil {
			continue // a link that dangles or goes round is of no use to a build
		}
		name, target := inv.atHome(l.path), inv.atHome(end)
		_, isOwn := below(inv.home, target)
		switch {
		case filepath.Base(name) == ScratchDir:
		case inv.isExported(target):
			inv.entries[name] = entry{kind: link, target: target}
		case !isOwn:
			err = inv.addLink(inv.home, name, target)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// rebaseLink makes up for the export's lying elsewhere than home.
func (inv *inventory) rebaseLink(name string) error {
	target, err := os.Readlink(name)
	if err != nil {
		return err
	}
	if !filepath.IsAbs(target) {
		dir, _ := below(inv.exported, filepath.Dir(name))
		if filepath.IsLocal(filepath.Join(dir, target)) {
			return nil
		}
		target = filepath.Join(inv.home, dir, target)
	}
	if rel, isOwn := below(inv.home, target); isOwn {
		target = filepath.Join(inv.exported, rel)
	}
	return errors.Join(os.Remove(name), os.Symlink(target, name))
}

// atHome is the path that one in the export stands for. Any other stands for itself.
func (inv *inventory) atHome(name string) string {
	if rel, inside := below(inv.exported, name); inside {
		return filepath.Join(inv.home, rel)
	}
	return name
}
