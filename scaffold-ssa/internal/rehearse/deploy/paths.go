package deploy

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// This file has the paths in the config's arguments and variables. The manager starts in an empty folder, as in a Pod.

var relativePath = report.Define(report.Rule{
	Name:     "relative-path",
	Topic:    report.Rehearsal,
	Severity: report.Warning,
	Summary:  "`rehearse.args` or `rehearse.env` names a file of the project by a path that the manager cannot follow.",
})

const projectDir = "$(PROJECT_DIR)"

// inProject matches a path that starts at the project's folder, up to the separator of a list of paths.
var inProject = regexp.MustCompile(regexp.QuoteMeta(projectDir) + `[^,:;]*`)

// withProjectDir gives each such path the revision's folder, or today's if only that has the file.
func (r *revision) withProjectDir(settings config.Rehearse) config.Rehearse {
	resolve := func(text string) string {
		return inProject.ReplaceAllStringFunc(text, func(match string) string {
			rest := strings.TrimPrefix(match, projectDir)
			return r.holderOf(path.Join(".", rest)).Dir() + rest
		})
	}
	settings.Args, settings.Env = slices.Clone(settings.Args), maps.Clone(settings.Env)
	for i, arg := range settings.Args {
		settings.Args[i] = resolve(arg)
	}
	for name, value := range settings.Env {
		settings.Env[name] = resolve(value)
	}
	return settings
}

// findRelativePaths warns of paths that lack $(PROJECT_DIR). It ignores single words, which are seldom meant as paths.
func findRelativePaths(ws *workspace.Workspace, settings config.Rehearse) []report.Finding {
	var findings []report.Finding
	for _, text := range append(slices.Sorted(maps.Values(settings.Env)), settings.Args...) {
		if strings.HasPrefix(text, "-") {
			_, text, _ = strings.Cut(text, "=")
		}
		name := path.Clean(text)
		if strings.ContainsAny(text, "./") && !path.IsAbs(name) && name != "." && ws.Has(name) {
			findings = append(findings, relativePath.Found(report.Finding{
				Position: report.TopOf(config.File),
				Field:    text,
				Message:  text + " is in the project, but the manager starts in an empty folder",
				Fix:      "write " + projectDir + "/" + name,
			}))
		}
	}
	return findings
}
