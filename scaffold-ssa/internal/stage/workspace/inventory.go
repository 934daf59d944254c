package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// maxLinkedFiles bounds a linked folder, which may be a disk of data or a home folder.
const maxLinkedFiles = 20_000

// inventory lists what a workspace is made of: the project's files, and those elsewhere that its
// links and module files lead to. Its paths are absolute, and have no link in them.
type inventory struct {
	// home is the project, or the repository of a ref.
	home    string
	entries map[string]entry
	// levels counts the folders above home that relative paths in its files reach.
	levels int
	// leftOut are folders that no walk enters.
	leftOut map[string]bool
	// met are the files that the walk of the project has met, whether they are staged or not.
	met map[string]bool
	// embeddedIgnored are the files that the code embeds, and that git ignores. No ref has them.
	embeddedIgnored map[string]bool
	// readsInPlace says that a module file names a folder by its absolute path, which is not copied.
	readsInPlace bool

	git    gitView
	walked map[string]bool
	// exported has the files of home at a ref, which today's must not join. It is empty for a stage.
	exported string
}

// entry is one thing to make in a workspace.
type entry struct {
	kind entryKind
	// target is where a link leads in the end.
	target string
}

type entryKind int

const (
	copiedFile entryKind = iota + 1
	// emptyFile stands for a secret that a Makefile or a kustomization names.
	emptyFile
	link
	folder
)

func newInventory(home, cache string) *inventory {
	return &inventory{
		home:    home,
		entries: map[string]entry{},
		leftOut: map[string]bool{cache: true}, // or a copy could hold itself
		met:     map[string]bool{},
		git:     newGitView(),
		walked:  map[string]bool{},

		embeddedIgnored: map[string]bool{},
	}
}

// walkProject lists the files of the project's folders, but for those that are left out.
func (inv *inventory) walkProject(enter func(dir string)) ([]found, error) {
	return walk(inv.home, noLimit, func(dir string) bool {
		if inv.isLeftOut(inv.home, dir) {
			return true
		}
		enter(dir)
		return false
	})
}

func (inv *inventory) isLeftOut(root, dir string) bool {
	return inv.leftOut[dir] || isIrrelevantDir(root, dir)
}

// addProject adds the files of home. scratch is a path that it may use.
func (inv *inventory) addProject(ctx context.Context, scratch string) error {
	if inv.git.readRepository(ctx, inv.home) {
		for _, dir := range inv.git.largeIgnored() {
			inv.leftOut[dir] = true
		}
	} else {
		inv.git.readIgnoreFiles(ctx, inv.home, scratch)
	}
	inv.walked[inv.home] = true
	files, err := inv.walkProject(func(dir string) {
		inv.walked[dir] = true
		if exists(filepath.Join(dir, ".git")) {
			inv.git.readRepository(ctx, dir)
		}
	})
	if err != nil {
		return err
	}
	for _, f := range files {
		inv.met[f.path] = true
	}
	for _, f := range files {
		if err := errors.Join(ctx.Err(), inv.add(inv.home, f, inv.git.standingOf(f.path))); err != nil {
			return err
		}
	}
	return inv.addNamed(inv.home, reference{pattern: samplesDir, wants: manifest.MatchString})
}

// add takes a file or a link that the walk of root has met, if a run may need it.
func (inv *inventory) add(root string, f found, s standing) error {
	if isVendored(root, f.path) {
		s = min(s, untracked)
	}
	switch base := filepath.Base(f.path); {
	case base == ".git" || base == ScratchDir: // the first is a file in a submodule or a linked work tree
		return nil
	case !f.isLink():
		return inv.addIfNeeded(f.path, f, s)
	}
	target, err := filepath.EvalSymlinks(f.path)
	if err != nil {
		return nil //nolint:nilerr // a link that dangles or goes round is of no use to a build
	}
	return inv.addLink(root, f.path, target)
}

// addLink takes a link together with what it leads to.
func (inv *inventory) addLink(root, name, target string) error {
	info, err := os.Stat(target)
	if err != nil {
		return nil //nolint:nilerr // a build could not read it either
	}
	if info.IsDir() {
		if isIrrelevantDir(root, name) {
			return nil
		}
		inv.entries[name] = entry{kind: link, target: target}
		return inv.addFolder(target, maxLinkedFiles)
	}
	// That git holds the link says nothing of the file.
	s := foreign
	if inv.met[target] {
		s = inv.git.standingOf(target)
	}
	if err := inv.addIfNeeded(name, found{path: target, info: info}, s); err != nil {
		return err
	}
	if inv.entries[target].kind == copiedFile || inv.isExported(target) {
		inv.entries[name] = entry{kind: link, target: target}
	}
	return nil
}

// addFolder takes what a build needs of a folder that a link or a module file leads to.
func (inv *inventory) addFolder(dir string, limit int) error {
	if inv.isExported(dir) {
		return nil
	}
	inv.entries[dir] = entry{kind: folder}
	if inv.walked[dir] {
		return nil
	}
	files, err := walk(dir, limit, func(sub string) bool {
		// No import leads into another module, and only a main module's vendor folder counts.
		isApart := !isVendored(dir, sub) && (isProject(sub) || filepath.Base(sub) == "vendor")
		return isApart || sub == inv.home || inv.walked[sub] || inv.isLeftOut(dir, sub)
	})
	if errors.Is(err, errTooMany) {
		return nil
	}
	if err != nil {
		return err
	}
	inv.walked[dir] = true
	for _, f := range files {
		if err := inv.add(dir, f, foreign); err != nil {
			return err
		}
	}
	return nil
}

// addIfNeeded takes a file that a build knows by this name, unless it is of no use or a secret.
func (inv *inventory) addIfNeeded(name string, f found, s standing) error {
	if fits, err := inv.fits(name, f); !fits {
		return err
	}
	if !isNeeded(name, f, s) || (s != tracked && isSecret(name, f)) {
		return nil
	}
	inv.entries[f.path] = entry{kind: copiedFile}
	return inv.addReferences(name, f)
}

func (inv *inventory) fits(name string, f found) (bool, error) {
	if !f.info.Mode().IsRegular() || inv.isExported(f.path) {
		return false, nil
	}
	return fitsStage(inv.relative(name), f.info)
}

// reach follows a relative path from a folder, and adds the links on the way. It returns where the path ends.
func (inv *inventory) reach(dir, name string) (end string, ok bool) {
	for part := range strings.SplitSeq(filepath.Clean(name), "/") {
		next := filepath.Join(dir, part)
		target, err := filepath.EvalSymlinks(next)
		if err != nil {
			return "", false
		}
		if target != next && !inv.isExported(next) {
			inv.entries[next] = entry{kind: link, target: target}
		}
		dir = target
	}
	return dir, true
}

// relative is a path as seen from home.
func (inv *inventory) relative(name string) string {
	rel, _ := below(inv.home, name)
	return rel
}

// isExported reports whether a ref has its own file or folder at this path.
func (inv *inventory) isExported(name string) bool {
	rel, inside := below(inv.home, name)
	return inv.exported != "" && inside && exists(filepath.Join(inv.exported, rel))
}
