package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
)

// stageRef turns the files that git exported for a ref into a workspace. top is the repository's folder, and prefix is
// the project's path in it. The ref's symlinks, go.mod and go.work may refer to files that git does not have. Those are
// copied as they are now.
func (s *Stage) stageRef(ctx context.Context, top, prefix, exported string) (*Workspace, error) {
	inv := newInventory(top, s.cache)
	inv.exported = exported
	// Add the files that the ref probably needs as much as the work tree does: non-Go files outside the repository,
	// such as symlinked samples and licence headers, and git-ignored files that the code embeds.
	for name, e := range s.inventory.entries {
		if _, inside := below(top, name); !inside && e.kind == copiedFile && !goInput.MatchString(filepath.Base(name)) {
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
	links = slices.DeleteFunc(links, func(f walkedFile) bool { return !f.isLink() })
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

	// The mirror recreates the symlinks that a build can use, pointing at copies.
	for _, l := range links {
		if err := os.Remove(l.path); err != nil {
			return nil, err
		}
	}
	m := newMirror(inv, s.scratch("ref"))
	if err := os.MkdirAll(filepath.Dir(m.copyOf(top)), 0o755); err != nil {
		return nil, err
	}
	if err := os.Rename(exported, m.copyOf(top)); err != nil {
		return nil, err
	}
	if _, err := m.fill(ctx, inv); err != nil {
		return nil, err
	}
	return s.env.workspace(m, m.copyOf(filepath.Join(top, prefix)), s.scratch("tmp"))
}

// addExportedModules adds the modules that the ref's go.mod and go.work files refer to.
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

// addExportedLinks adds the ref's symlinks, with the targets that they would have if the ref were checked out at root.
func (inv *inventory) addExportedLinks(links []walkedFile) error {
	for _, l := range links {
		if err := inv.rebaseLink(l.path); err != nil {
			return err
		}
	}
	for _, l := range links {
		resolved, err := filepath.EvalSymlinks(l.path)
		if err != nil {
			continue // a build cannot use a dangling or cyclic symlink
		}
		name, target := inv.checkoutPath(l.path), inv.checkoutPath(resolved)
		_, inside := below(inv.root, target)
		switch {
		case filepath.Base(name) == ScratchDir:
		case inv.isExported(target):
			inv.entries[name] = entry{kind: link, target: target}
		case !inside:
			err = inv.addLink(inv.root, name, target)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// rebaseLink rewrites an exported symlink so that it resolves as it would in a checkout at root. A target inside the
// repository is pointed into the export, and a relative target outside it is made absolute.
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
		target = filepath.Join(inv.root, dir, target)
	}
	if rel, inside := below(inv.root, target); inside {
		target = filepath.Join(inv.exported, rel)
	}
	return errors.Join(os.Remove(name), os.Symlink(target, name))
}

// checkoutPath maps a path in the export to the same path below root. It returns any other path unchanged.
func (inv *inventory) checkoutPath(name string) string {
	if rel, inside := below(inv.exported, name); inside {
		return filepath.Join(inv.root, rel)
	}
	return name
}
