package generate

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
)

// Run does in the project's folder what the Make target does. A generator that
// ran and failed gives a *gotool.Failure.
func (recipe *Recipe) Run(ctx context.Context) error {
	p := recipe.project
	if err := recipe.clear(); err != nil || recipe.Empty() {
		return err
	}
	binary, err := recipe.Tool.Install(ctx)
	if err != nil {
		return err
	}
	abs := func(name string) string { return filepath.Join(p.Dir, name) }
	for name, schema := range recipe.schemas {
		if err := errors.Join(os.MkdirAll(filepath.Dir(abs(name)), 0o755), os.WriteFile(abs(name), schema, 0o644)); err != nil {
			return err
		}
	}
	for _, s := range recipe.steps {
		switch {
		case s.remove != "":
			err = os.Remove(abs(s.remove))
		case s.from != "":
			err = errors.Join(os.CopyFS(abs(s.to), os.DirFS(abs(s.from))), os.RemoveAll(abs(s.from)))
		default:
			// The generators type-check every dependency from source, and at Go's
			// default setting spend nearly half of their time collecting garbage.
			_, err = p.ModuleOf(s.module).With("GOGC=off", "GOMEMLIMIT=1536MiB").Run(ctx, binary, s.args...)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Schemas are the files that the Make target reads and cannot make, by path.
func (recipe *Recipe) Schemas() map[string][]byte { return recipe.schemas }

// clear removes the generators' own files, from the folders of an earlier recipe too.
func (recipe *Recipe) clear() error {
	p := recipe.project
	for _, dir := range slices.Concat(recipe.Dirs, p.Makefile.OutputDirs()) {
		if !filepath.IsLocal(dir) {
			continue
		}
		// A root follows no link out of the project, whatever the Makefile names.
		root, err := os.OpenRoot(p.Dir)
		if err != nil {
			return err
		}
		err = fs.WalkDir(root.FS(), filepath.Clean(dir), func(name string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() {
				return err
			}
			data, err := root.ReadFile(name)
			if err == nil && IsOutput(name, data) {
				err = root.Remove(name)
			}
			return err
		})
		if err = errors.Join(err, root.Close()); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// IsOutput reports whether a file is one that a recipe writes.
func IsOutput(name string, data []byte) bool {
	text := "\n" + string(data)
	if filepath.Base(name) == schemaFile {
		return strings.Contains(text, schemaTitle)
	}
	return filepath.Ext(name) == ".go" && !strings.HasPrefix(filepath.Base(name), "zz_generated") &&
		(strings.Contains(text, "\n"+Tool{Name: project.CodeGenerator}.header()) || strings.Contains(text, "\n"+Tool{Name: project.ControllerGen}.header()))
}
