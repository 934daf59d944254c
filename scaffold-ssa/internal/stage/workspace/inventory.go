package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// maxLinkedFiles is the number of entries at which a symlinked folder's content is no longer copied. A link may lead to
// a data disk or a home folder.
const maxLinkedFiles = 20_000

// inventory lists what to copy into a workspace: the project's files, and the files elsewhere that they refer to. It is
// built by walking the project, and following each symlink and reference on the way. All its paths are absolute, with
// the symlinks in their parent folders resolved.
type inventory struct {
	// root is the project's folder. In the inventory of a git ref, it is the repository's folder.
	root    string
	entries map[string]entry
	// levelsAbove is the furthest that a relative path in the project climbs above root: 2 for ../../lib.
	levelsAbove int
	// excluded holds the folders that are never walked.
	excluded map[string]bool
	// seen holds every file that the walk of the project found, whether it is copied or not.
	seen map[string]bool
	// embeddedIgnored holds the git-ignored files that the code embeds. A ref needs them too, but git lacks them.
	embeddedIgnored map[string]bool
	// readsInPlace is true if a go.mod or go.work names a folder by its absolute path. Such a folder is not copied.
	readsInPlace bool

	git    gitFiles
	walked map[string]bool
	// exported is set only in the inventory of a git ref. It is the folder to which git wrote the ref's files. Files
	// from the work tree must not replace those.
	exported string
}

// entry is a file, symlink or folder to create in a workspace.
type entry struct {
	kind entryKind
	// target is the fully resolved target of a symlink.
	target string
}

type entryKind int

const (
	copiedFile entryKind = iota + 1
	// emptyFile is a placeholder for a secret file that a Makefile or a kustomization refers to.
	emptyFile
	link
	folder
)

func newInventory(root, cache string) *inventory {
	return &inventory{
		root:     root,
		entries:  map[string]entry{},
		excluded: map[string]bool{cache: true}, // the cache may be inside the project
		seen:     map[string]bool{},
		git:      gitFiles{tracked: sets.New[string](), ignored: sets.New[string]()},
		walked:   map[string]bool{},

		embeddedIgnored: map[string]bool{},
	}
}

// walkProject lists the files outside the excluded folders, and calls enter for each subfolder that it walks.
func (inv *inventory) walkProject(enter func(dir string)) ([]walkedFile, error) {
	return walk(inv.root, noLimit, func(dir string) bool {
		if inv.isExcluded(inv.root, dir) {
			return true
		}
		enter(dir)
		return false
	})
}

func (inv *inventory) isExcluded(walkRoot, dir string) bool {
	return inv.excluded[dir] || isIrrelevantDir(walkRoot, dir)
}

// addProject adds the files below root. It may create a temporary folder at scratch.
func (inv *inventory) addProject(ctx context.Context, scratch string) error {
	if inv.git.readRepository(ctx, inv.root) {
		for dir := range inv.git.ignored {
			// The build needs a vendor folder, whatever its size.
			if filepath.Base(dir) != "vendor" && isLarge(dir) {
				inv.excluded[dir] = true
			}
		}
	} else {
		inv.git.readIgnoreFiles(ctx, inv.root, scratch)
	}
	inv.walked[inv.root] = true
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
		inv.seen[f.path] = true
	}
	for _, f := range files {
		if err := errors.Join(ctx.Err(), inv.add(inv.root, f, inv.git.statusOf(f.path))); err != nil {
			return err
		}
	}
	return inv.addReferenced(inv.root, reference{pattern: samplesDir, wants: manifest.MatchString})
}

// add adds a file or symlink that a walk of walkRoot found, if a run may need it.
func (inv *inventory) add(walkRoot string, f walkedFile, s gitStatus) error {
	if isVendored(walkRoot, f.path) {
		s = min(s, untracked)
	}
	switch base := filepath.Base(f.path); {
	case base == ".git" || base == ScratchDir: // .git is a file in a submodule or a linked work tree
		return nil
	case !f.isLink():
		return inv.addIfNeeded(f.path, f, s)
	}
	target, err := filepath.EvalSymlinks(f.path)
	if err != nil {
		return nil //nolint:nilerr // a build cannot use a dangling or cyclic symlink
	}
	return inv.addLink(walkRoot, f.path, target)
}

// addLink adds a symlink and its target.
func (inv *inventory) addLink(walkRoot, name, target string) error {
	info, err := os.Stat(target)
	if err != nil {
		return nil //nolint:nilerr // a build could not read it either
	}
	if info.IsDir() {
		if isIrrelevantDir(walkRoot, name) {
			return nil
		}
		inv.entries[name] = entry{kind: link, target: target}
		return inv.addFolder(target, maxLinkedFiles)
	}
	// The target's own status counts: a tracked symlink may point at a secret.
	s := external
	if inv.seen[target] {
		s = inv.git.statusOf(target)
	}
	if err := inv.addIfNeeded(name, walkedFile{path: target, info: info}, s); err != nil {
		return err
	}
	if inv.entries[target].kind == copiedFile || inv.isExported(target) {
		inv.entries[name] = entry{kind: link, target: target}
	}
	return nil
}

// addFolder adds what a build needs from a folder that a symlink, a go.mod or a go.work refers to. If the folder has
// limit entries or more, it is added empty.
func (inv *inventory) addFolder(dir string, limit int) error {
	if inv.isExported(dir) {
		return nil
	}
	inv.entries[dir] = entry{kind: folder}
	if inv.walked[dir] {
		return nil
	}
	files, err := walk(dir, limit, func(sub string) bool {
		// Skip nested modules and vendor folders: an import of this module never resolves to them, and Go uses only the
		// main module's vendor folder.
		isOtherModule := !isVendored(dir, sub) && (isProject(sub) || filepath.Base(sub) == "vendor")
		return isOtherModule || sub == inv.root || inv.walked[sub] || inv.isExcluded(dir, sub)
	})
	if errors.Is(err, errTooMany) {
		return nil
	}
	if err != nil {
		return err
	}
	inv.walked[dir] = true
	for _, f := range files {
		if err := inv.add(dir, f, external); err != nil {
			return err
		}
	}
	return nil
}

// addIfNeeded adds a file, unless no run needs it or it looks like a secret. name is the path by which a build opens
// the file, which differs from f.path if it is a symlink.
func (inv *inventory) addIfNeeded(name string, f walkedFile, s gitStatus) error {
	if ok, err := inv.canCopy(name, f); !ok {
		return err
	}
	if !isNeeded(name, f, s) || (s != tracked && isSecret(name, f)) {
		return nil
	}
	inv.entries[f.path] = entry{kind: copiedFile}
	return inv.addReferencesIn(name, f)
}

// maxFileSize is the size of the largest file that is copied. A larger Go file is an error, and others are skipped.
const maxFileSize = 32 << 20

// canCopy reports whether f is a regular file within the size limit, and not one that comes from the ref.
func (inv *inventory) canCopy(name string, f walkedFile) (bool, error) {
	if !f.info.Mode().IsRegular() || inv.isExported(f.path) {
		return false, nil
	}
	if f.info.Size() > maxFileSize && filepath.Ext(name) == ".go" {
		return false, report.InFile(inv.relative(name)).
			Problemf("it is larger than the limit of %d MiB", maxFileSize>>20).Next("split the file")
	}
	return f.info.Size() <= maxFileSize, nil
}

// follow resolves the path name, relative to dir, and adds each symlink on the way. It reports false if the path does
// not exist.
func (inv *inventory) follow(dir, name string) (resolved string, ok bool) {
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

// relative makes a path relative to root.
func (inv *inventory) relative(name string) string {
	rel, _ := below(inv.root, name)
	return rel
}

// isExported reports whether this is the inventory of a git ref, and the ref has a file or folder at this path.
func (inv *inventory) isExported(name string) bool {
	rel, inside := below(inv.root, name)
	return inv.exported != "" && inside && exists(filepath.Join(inv.exported, rel))
}
