package deploy

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/secret"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/relpath"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

const chartFile = "Chart.yaml"

func isChart(ws *workspace.Workspace, name string) bool {
	return workspace.InPlace(inWorkspace(ws, name)).Has(chartFile)
}

// isAside is true for a file in a folder that has nothing which the project ships.
func isAside(name string) bool {
	return relpath.HiddenFromGo(name) || relpath.HasElement(name,
		"test", "tests", "e2e", "hack", "example", "examples", "samples", "demo", "docs", "third_party")
}

var (
	workloadTemplate = regexp.MustCompile(`(?m)^kind: *"?(Deployment|StatefulSet|DaemonSet|\{\{)`)
	bindingTemplate  = regexp.MustCompile(`(?m)^kind: .*RoleBinding`)
)

// findChart returns the project's chart that has a workload and gives it rights, or "" if there is none.
// Other charts of a project hold its CRDs, or its custom resources.
func (r *revision) findChart() (string, error) {
	names, err := r.stage.Files()
	var charts []string
	for _, name := range names {
		dir := path.Dir(name)
		isSubchart := path.Base(path.Dir(dir)) == "charts" && isChart(r.stage, path.Join(dir, "../.."))
		if path.Base(name) != chartFile || isAside(name) || isSubchart {
			continue
		}
		var text []byte
		for _, template := range workspace.ReadDocuments(inWorkspace(r.stage, dir), ".yaml", ".yml", ".tpl") {
			text = append(append(text, template.Data...), '\n')
		}
		if workloadTemplate.Match(text) && bindingTemplate.Match(text) {
			charts = append(charts, dir)
		}
	}
	named := slices.DeleteFunc(slices.Clone(charts), func(dir string) bool { return !managerName.MatchString(dir) })
	switch {
	case err != nil || len(charts) == 0:
		return "", err
	case len(charts) == 1:
		return charts[0], nil
	case len(named) == 1:
		return named[0], nil
	}
	return "", report.InFile(path.Join(charts[0], chartFile)).
		Problemf("the operator's chart may be any of %s", strings.Join(charts, ", ")).
		Next("name it in " + config.File + ":\n    rehearse:\n      manifests: [" + strconv.Quote(charts[0]) + "]")
}

var managerName = regexp.MustCompile(`(operator|controller|manager)$`)

// renderChart runs helm template, as for a release that has the chart's name, in the namespace default.
func (r *revision) renderChart(ctx context.Context, from *workspace.Workspace, name string) (manifests, error) {
	at := report.InFile(path.Join(name, chartFile))
	if _, err := exec.LookPath("helm"); err != nil {
		return nil, at.Problemf("the operator is installed by this Helm chart, but there is no helm on the PATH").
			Next("install helm; or " + giveManifests)
	}
	chart, err := r.linkChart(from, name)
	if err != nil {
		return nil, at.Problemf("%v", err).Next("mend the chart, so that helm lint passes")
	}
	defer chart.remove()
	args := []string{"template", "--include-crds", "--namespace=default"}
	values := map[string][]byte{}
	for _, file := range r.settings.Values {
		document := workspace.ReadDocuments(inWorkspace(r.holderOf(file), file))
		if len(document) != 1 || document[0].Err != nil {
			return nil, report.InFile(config.File).Problemf("rehearse.values: cannot read the file %s", file).
				Next("name a YAML file of the chart's values, relative to the project")
		}
		// helm splits this flag's value at commas, unless it is quoted as in CSV.
		args = append(args, `--values="`+strings.ReplaceAll(document[0].Path, `"`, `""`)+`"`)
		values[file] = append([]byte("kind: Secret\n"), document[0].Data...) // any value may end up in one
	}
	var madeUp []string
	for {
		objects, err := r.runHelm(ctx, append(args, "--", chart.name, chart.dir))
		failure := gotool.AsFailure(err)
		if failure == nil {
			r.noteChart(name, chart.leftOut, madeUp)
			return objects, err
		}
		key := requiredValue(chart.dir, failure.Stderr)
		if key == "" || slices.Contains(madeUp, key) {
			_, said, _ := strings.Cut(failure.Stderr, "Error: ")
			said, _, _ = strings.Cut(strings.ReplaceAll(cmp.Or(said, failure.Stderr), chart.dir, name), "\nUse --debug")
			cause := secret.WithoutQuotes(errors.New(report.Clip(strings.TrimSpace(said), 600)), values)
			return nil, at.Problemf("helm template fails: %v", cause).Next(chartAdvice(name, chart.leftOut))
		}
		madeUp = append(madeUp, key)
		args = append(args, "--set-string="+key+"="+madeUpValue)
	}
}

const madeUpValue = "rehearsal"

func (r *revision) noteChart(name string, leftOut, madeUp []string) {
	r.install.IsChart = true
	if len(leftOut) > 0 {
		const text = "%s was rendered without %s, which helm dependency build would download"
		r.install.Limits = append(r.install.Limits, fmt.Sprintf(text, name, strings.Join(leftOut, ", ")))
	}
	if len(madeUp) > 0 {
		const text = "%s requires %s, which got the value %q; rehearse.values can give another"
		r.install.Limits = append(r.install.Limits, fmt.Sprintf(text, name, strings.Join(madeUp, ", "), madeUpValue))
	}
}

func chartAdvice(name string, leftOut []string) string {
	advice := "give it values in " + config.File + ":\n    rehearse:\n      values: [FILE]"
	if len(leftOut) > 0 {
		const form = "if it needs %s, run helm dependency build in %s; or %s"
		return fmt.Sprintf(form, strings.Join(leftOut, ", "), name, advice)
	}
	return advice
}

var (
	// failedCall matches helm's message for a call of required or fail.
	failedCall = regexp.MustCompile(`execution error at \(.*?\): (.*)`)
	valueKey   = regexp.MustCompile(`\.Values\.([\w.]+)`)
)

// requiredValue returns the key of the value that a template requires and does not have, or "". helm gives only the
// chart's own message, so this looks for the call of required that has that message.
func requiredValue(dir, stderr string) string {
	match := failedCall.FindStringSubmatch(stderr)
	if match == nil {
		return ""
	}
	call := []byte("required " + strconv.Quote(strings.TrimSpace(match[1])))
	for _, template := range workspace.ReadDocuments(path.Join(dir, "templates"), ".yaml", ".yml", ".tpl") {
		before, after, found := bytes.Cut(template.Data, call)
		// The value follows the message, or it is piped into the call.
		before = before[bytes.LastIndex(before, []byte("{{"))+1:]
		after, _, _ = bytes.Cut(after, []byte("}}"))
		if key := valueKey.FindSubmatch(slices.Concat(after, []byte(" "), before)); found && key != nil {
			return string(key[1])
		}
	}
	return ""
}
