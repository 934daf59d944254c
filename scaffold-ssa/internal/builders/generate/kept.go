package generate

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/makefile"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// Later runs read these flags of the program back from users' Makefiles, so their names must not change.
const (
	apiFlag    = "api"
	folderFlag = "folder"
	keepFlag   = "keep-field"
)

// completeBuilders is the advice for getting rid of kept fields and folders.
const completeBuilders = "run scaffold-ssa migrate --complete-builders, which changes the builders' Go API"

var buildersKept = report.Define(report.Rule{
	Name:     "builders-kept",
	Topic:    report.GeneratedBuilders,
	Severity: report.Note,
	Rank:     8,
	Summary:  "Builders keep types or import paths that `--complete-builders` would improve.",
})

// kept is what must stay as a bare generator wrote it, when the program takes over. The builders' import
// paths and field types are part of the user's Go API, so they change only under --complete-builders.
type kept struct {
	// folders maps a package's import path to the folder of its builders, relative to the output.
	folders map[string]string
	// outputs maps an API package's folder to its output folder, if it has an output to itself.
	outputs map[string]string
	// fields go to the generator as they are declared. Each is "import/path.Type.Field".
	fields []string
}

func nothingKept() kept { return kept{folders: map[string]string{}, outputs: map[string]string{}} }

// planKept decides what is kept: what a bare generator wrote, or else what the Makefile already keeps.
func (recipe *Recipe) planKept(ctx context.Context, ws *workspace.Workspace) error {
	rules := recipe.project.Makefile
	recorded, err := rules.Options()
	if err != nil {
		return err
	}
	wasBare := rules.RunsBareGenerator() && recorded.Generator == ""
	existing := recipe.recordedKept()
	if wasBare {
		existing = recipe.bareLayout()
	}
	if recipe.Options.CompleteBuilders {
		recipe.kept = nothingKept()
		recipe.Moved = recipe.moves(existing)
		return nil
	}

	if wasBare {
		existing.fields, err = recipe.incompleteFields(ctx, ws, existing)
		if err != nil {
			return err
		}
		// The folders stay if any field does, since they tell the program which packages had builders.
		if len(existing.fields) == 0 && len(recipe.moves(existing)) == 0 {
			existing = nothingKept()
		}
	}
	recipe.kept = existing
	recipe.reportKept(len(recipe.moves(existing)))
	return nil
}

// recordedKept reads what is kept from the flags in the Makefile.
func (recipe *Recipe) recordedKept() kept {
	rules := recipe.project.Makefile
	k := nothingKept()
	k.fields = rules.FlagValues(keepFlag)
	for _, entry := range rules.FlagValues(folderFlag) {
		importPath, folder, _ := strings.Cut(entry, ":")
		k.folders[importPath] = folder
	}
	for _, entry := range rules.FlagValues(apiFlag) {
		root, out, _ := strings.Cut(entry, ":")
		if slices.ContainsFunc(recipe.Builders.Dirs, func(top string) bool { return strings.HasPrefix(out, top+"/") }) {
			k.outputs[root] = out
		}
	}
	return k
}

// bareLayout returns the folders in which a bare generator puts the builders.
func (recipe *Recipe) bareLayout() kept {
	k := nothingKept()
	for _, out := range recipe.outputs {
		for _, pkg := range out.packages {
			k.folders[pkg.ImportPath] = project.BuilderFolder(pkg.ImportPath)
			if !slices.Contains(recipe.Builders.Dirs, out.dir) {
				k.outputs[pkg.Dir] = out.dir
			}
		}
		for _, extra := range out.extraInputs {
			k.folders[extra] = strings.TrimPrefix(out.finalDir(extra), out.dir+"/")
		}
	}
	return k
}

// incompleteFields asks the program which fields would get another type or setter than a bare generator gave them.
func (recipe *Recipe) incompleteFields(ctx context.Context, ws *workspace.Workspace, layout kept) ([]string, error) {
	flags := append(recipe.flagsWith(layout), "-list-incomplete")
	listed, err := recipe.runProgram(ctx, ws, recipe.Tool.Name, flags, "audit")
	if err != nil {
		return nil, fmt.Errorf("cannot tell which builders must keep their types: %w", err)
	}
	// A field is nobody's Go API, and need not be kept, if its builder does not compile or was never generated.
	var uncompiled []string
	for _, out := range recipe.outputs {
		for _, h := range out.hazards {
			uncompiled = append(uncompiled, fieldName(h.field.Owner, h.field.Name()))
		}
	}
	areCommitted := slices.ContainsFunc(recipe.project.Makefile.OutputDirs(), ws.HasGoFiles)
	fields := slices.DeleteFunc(strings.Fields(string(listed)), func(name string) bool {
		typeName := packageOf(name)
		folder := layout.folders[packageOf(typeName)]
		file := path.Join(folder, project.BuilderFile(path.Ext(typeName)[1:]))
		exists := slices.ContainsFunc(recipe.project.Files(), func(name string) bool {
			return strings.HasSuffix(name, "/"+file)
		})
		return slices.Contains(uncompiled, name) || folder == "" || (areCommitted && !exists)
	})
	slices.Sort(fields)
	return slices.Compact(fields), nil
}

// moves maps the old import paths of builders to the new ones that they would have if nothing were kept.
func (recipe *Recipe) moves(existing kept) map[string]string {
	moved := map[string]string{}
	for _, user := range recipe.packages {
		from, to := recipe.sourceOf(user, existing).out, recipe.sourceOf(user, kept{}).out
		for _, importPath := range slices.Sorted(maps.Keys(existing.folders)) {
			if other := recipe.project.Package(importPath); other != nil && other != user {
				continue
			}
			oldDir := path.Join(from, existing.folders[importPath])
			newDir := path.Join(to, recipe.defaultFolder(importPath, user))
			if oldDir != newDir {
				moved[user.Module.ImportPath(oldDir)] = user.Module.ImportPath(newDir)
			}
		}
	}
	return moved
}

func (recipe *Recipe) reportKept(packages int) {
	var what []string
	if fields := recipe.kept.fields; len(fields) > 0 {
		var names []string
		for _, name := range fields {
			_, short, _ := strings.Cut(path.Base(name), ".")
			names = append(names, short)
		}
		what = append(what, "the types that "+report.ListFirst(names, 4)+" had")
	}
	if packages > 0 {
		what = append(what, "the import paths of "+report.Count(packages, "package"))
	}
	if len(what) == 0 {
		return
	}
	recipe.Findings = append(recipe.Findings, buildersKept.Found(report.Finding{
		Position: report.TopOf(recipe.project.Makefile.Path),
		Field:    makefile.Target,
		Message:  "the builders keep " + strings.Join(what, ", and ") + ", so that the code that uses them compiles",
		Fix: completeBuilders + "; or delete a -" + keepFlag + " line from the Makefile, run make generate " +
			"and adapt the calls",
	}))
}
