package workspace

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

// makeWorkspace makes the folder for the copy, in which the go command works as
// it does in the project. Relative replace lines and a go.work may reach above the
// project, so the copy gets as many parent folders as they need, each filled with
// links to the real one's other entries.
func (s *Stage) makeWorkspace(ctx context.Context, files []string) (*Workspace, error) {
	env, err := readGoEnv(ctx, s.project)
	if err != nil {
		return nil, err
	}
	s.levels, err = s.levelsAbove(files, env.goWork)
	if err != nil {
		return nil, err
	}
	dir, err := mirrorParents(s.project, s.scratch("src"), s.levels)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}

	// With -mod=mod, any go command could change go.mod behind the plan's back.
	flags := slices.DeleteFunc(env.flags, func(flag string) bool { return strings.TrimLeft(flag, "-") == "mod=mod" })
	// The copy is no checkout, and its cache folder may lie in one.
	flags = append(flags, "-buildvcs=false")
	goWork := "off"
	if env.goWork != "" {
		goWork = "" // found by looking upwards, as in the project
	}
	runner := gotool.Runner{Dir: dir}.With(
		"GOFLAGS="+strings.Join(flags, " "),
		"GOTMPDIR="+s.scratch("tmp"),
		"GOWORK="+goWork,
	)
	return &Workspace{runner: runner}, nil
}

// goEnv is how the go command is set up in the user's project.
type goEnv struct {
	// goWork is the path of the go.work in force, relative to the project, or empty.
	goWork string
	flags  []string
}

func readGoEnv(ctx context.Context, project string) (goEnv, error) {
	out, err := gotool.Runner{Dir: project}.Go(ctx, "env", "GOWORK", "GOFLAGS")
	if err != nil {
		const next = "install the Go version that go.mod asks for, and put it on the PATH"
		return goEnv{}, fmt.Errorf("cannot run go in %s: %w\n  %s", project, err, next)
	}
	goWork, flags, _ := strings.Cut(string(out), "\n")
	env := goEnv{flags: strings.Fields(flags)}
	if goWork != "" && goWork != "off" {
		env.goWork, err = filepath.Rel(project, goWork)
	}
	return env, err
}

// levelsAbove says how many folders above the project its module files reach.
func (s *Stage) levelsAbove(files []string, goWork string) (int, error) {
	levels := 0
	if goWork != "" {
		levels = levelsOf(path.Dir(goWork))
		files = append(slices.Clip(files), goWork)
	}
	for _, name := range files {
		for _, target := range foldersNamedIn(filepath.Join(s.project, name)) {
			if !filepath.IsAbs(target) {
				levels = max(levels, levelsOf(path.Join(path.Dir(name), target)))
				continue
			}
			if _, inside := below(s.project, target); inside {
				return 0, report.InFile(name).Problemf(
					"it names %s by its absolute path, so a copy of the project would not build from its own files",
					target).Next("make the path relative")
			}
		}
	}
	return levels, nil
}

// levelsOf says how many folders up a relative path leads.
func levelsOf(dir string) int { return strings.Count(path.Clean(dir)+"/", "../") }

// foldersNamedIn lists the folders that a go.mod or go.work points to. A file that
// does not parse has none; loading the project reports it.
func foldersNamedIn(name string) []string {
	base := filepath.Base(name)
	if base != "go.mod" && base != "go.work" {
		return nil
	}
	data, _ := os.ReadFile(name)
	var folders []string
	var replaces []*modfile.Replace
	if mod, err := modfile.Parse(name, data, nil); err == nil {
		replaces = mod.Replace
	} else if work, err := modfile.ParseWork(name, data, nil); err == nil {
		replaces = work.Replace
		for _, use := range work.Use {
			folders = append(folders, use.Path)
		}
	}
	for _, replace := range replaces {
		if replace.New.Version == "" {
			folders = append(folders, replace.New.Path)
		}
	}
	return folders
}

// mirrorParents makes top stand for the folder that is so many levels above dir,
// and returns the path below top that stands for dir.
func mirrorParents(dir, top string, levels int) (string, error) {
	if levels == 0 {
		return top, nil
	}
	parent, name := filepath.Dir(dir), filepath.Base(dir)
	mirrored, err := mirrorParents(parent, top, levels-1)
	if err != nil {
		return "", err
	}
	return filepath.Join(mirrored, name), mirror(parent, mirrored, name)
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
		source := filepath.Join(from, entry.Name())
		target := filepath.Join(to, entry.Name())
		switch entry.Name() {
		case except, ".git":
			continue
		case "go.mod", "go.sum", "go.work", "go.work.sum": // the go command writes to these
			err = copyContent(source, target)
		default:
			err = os.Symlink(source, target)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func copyContent(from, to string) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, data, 0o644)
}
