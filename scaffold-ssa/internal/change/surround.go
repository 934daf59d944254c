package change

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// place chooses the copy's folder and environment. Relative replace lines and a
// go.work may reach above the project, so the copy gets as many parent folders as
// they need, each filled with links to the real one's other entries.
func (s *Stage) place(ctx context.Context, files []string) error {
	out, err := gotool.Runner{Dir: s.Source}.Go(ctx, "env", "GOWORK", "GOFLAGS")
	if err != nil {
		return fmt.Errorf("cannot run go in %s: %w\n  install the Go version that go.mod asks for, and put it on the PATH", s.Source, err)
	}
	work, flags, _ := strings.Cut(string(out), "\n")
	if work == "off" {
		work = ""
	}
	levels := 0
	reach := func(rel string) { levels = max(levels, strings.Count(path.Clean(rel)+"/", "../")) }
	if work != "" {
		if work, err = filepath.Rel(s.Source, work); err != nil {
			return err
		}
		reach(path.Dir(work))
		files = append(files, work)
	}
	for _, rel := range files {
		for _, target := range localPaths(filepath.Join(s.Source, rel)) {
			if !filepath.IsAbs(target) {
				reach(path.Join(path.Dir(rel), target))
			} else if inside, err := filepath.Rel(s.Source, target); err == nil && filepath.IsLocal(inside) {
				return report.Position{File: rel}.Errorf("make the path relative", "it names %s by its absolute path, so a copy of the project would not build from its own files", target)
			}
		}
	}

	parents := []string{s.Source}
	for range levels {
		parents = slices.Insert(parents, 0, filepath.Dir(parents[0]))
	}
	s.Dir = s.Scratch("src")
	for i, parent := range parents[:levels] {
		next := filepath.Base(parents[i+1])
		if err := mirror(parent, s.Dir, next); err != nil {
			return err
		}
		s.Dir = filepath.Join(s.Dir, next)
	}

	// With -mod=mod, any go command could change go.mod behind the plan's back.
	kept := slices.DeleteFunc(strings.Fields(flags), func(flag string) bool { return strings.TrimLeft(flag, "-") == "mod=mod" })
	// The copy is no checkout, and its cache folder may lie in one.
	s.Env = []string{"GOFLAGS=" + strings.Join(append(kept, "-buildvcs=false"), " "), "GOTMPDIR=" + s.Scratch("tmp"), "GOWORK=off"}
	if work != "" {
		s.Env[len(s.Env)-1] = "GOWORK=" // found by looking upwards, as in the project
	}
	return os.MkdirAll(s.Dir, 0o755)
}

// mirror fills to with links to the entries of from, but for one.
func mirror(from, to, except string) error {
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(to, 0o755); err != nil {
		return err
	}
	for _, entry := range entries {
		source, target := filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())
		switch entry.Name() {
		case except, ".git":
		case "go.mod", "go.sum", "go.work", "go.work.sum": // the go command writes to these
			var data []byte
			if data, err = os.ReadFile(source); err == nil {
				err = os.WriteFile(target, data, 0o644)
			}
		default:
			err = os.Symlink(source, target)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// localPaths lists the folders that a go.mod or go.work points to. A file that
// does not parse has none; loading the project reports it.
func localPaths(name string) (paths []string) {
	base := filepath.Base(name)
	if base != "go.mod" && base != "go.work" {
		return nil
	}
	data, _ := os.ReadFile(name)
	var replaces []*modfile.Replace
	if mod, err := modfile.Parse(name, data, nil); err == nil {
		replaces = mod.Replace
	} else if work, err := modfile.ParseWork(name, data, nil); err == nil {
		replaces = work.Replace
		for _, use := range work.Use {
			paths = append(paths, use.Path)
		}
	}
	for _, r := range replaces {
		if r.New.Version == "" {
			paths = append(paths, r.New.Path)
		}
	}
	return paths
}
