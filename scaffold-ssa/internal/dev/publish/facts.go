package main

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kubebuilder/study"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report/render"
)

// templates hold the prose of the pages, and take every figure from the facts. Before a sentence that
// depends on a result they call must, which fails if the result no longer supports the sentence.
//
//go:embed templates
var templates embed.FS

// facts is the data that the templates get.
type facts struct {
	*report.Study
	Report  *report.Report
	Command string
	// CodeGenerator and ControllerGen are the two generators that got every trial.
	CodeGenerator, ControllerGen report.Tool
	Kubebuilder                  report.Tool
	// Source holds the lines found in Kubebuilder's source, by the name of the search.
	Source map[string][]report.SourceLink

	Operators  operators
	Scaffolds  scaffolds
	Rehearsals rehearsals
	Suite      suite
}

func gatherFacts(ctx context.Context, result *report.Report, command string) (*facts, error) {
	f := &facts{}
	if err := f.read(result, command); err != nil {
		return nil, err
	}
	return f, f.searchKubebuilder(ctx)
}

// read fills in the facts from a study and from the files in docs/evidence.
func (f *facts) read(result *report.Report, command string) error {
	f.Study = result.Study
	f.Report = result
	f.Command = command
	f.Kubebuilder = study.Kubebuilder
	generators := f.Generators()
	if len(generators) < 2 {
		return errors.New("the study has no trial of controller-gen")
	}
	f.CodeGenerator = generators[0]
	f.ControllerGen = generators[1]
	return errors.Join(
		read(operatorsFile, &f.Operators),
		read(scaffoldsFile, &f.Scaffolds),
		read(rehearsalsFile, &f.Rehearsals),
		read(suiteFile, &f.Suite),
	)
}

// searchKubebuilder fills in Source. The templates link to some of these lines, and claim that others do not exist.
func (f *facts) searchKubebuilder(ctx context.Context) (err error) {
	re := regexp.MustCompile
	f.Source, err = study.Search(ctx, study.KubebuilderModule, f.Kubebuilder.Version, map[string]*regexp.Regexp{
		"rename":        re(`SchemeGroupVersion = schema`),
		"alias":         re(`GroupVersion = SchemeGroupVersion`),
		"flag":          re(`SSA, "ssa"`),
		"flagIsAlpha":   re(`\(ALPHA\).*Server-Side Apply`),
		"docGo":         re(`"doc\.go"`),
		"codeGenerator": re(`applyconfiguration-gen`),
		"mapping":       re(`externalApplyConfigurations`),
		"controllerGen": re(`ControllerToolsVersion = "` + regexp.QuoteMeta(f.ControllerGen.Version) + `"`),
		"schemeBuilder": re(`SchemeBuilder = runtime\.NewSchemeBuilder`),
	})
	return err
}

func (f *facts) Step(name report.Task) (report.NextStep, error) {
	i := slices.IndexFunc(f.NextSteps, func(step report.NextStep) bool { return step.Name == name })
	if i < 0 {
		return report.NextStep{}, fmt.Errorf("the study has not tried %q", name)
	}
	return f.NextSteps[i], nil
}

// Needs lists the edits without which a generator's builders are wrong or missing, as "a, b".
func (f *facts) Needs(generator report.Tool) string {
	var edits []string
	for _, c := range f.Conclusions {
		if c.Generator == generator && c.Result == report.Necessary {
			edits = append(edits, string(c.Edit))
		}
	}
	return strings.Join(edits, ", ")
}

// Problem returns the first thing that went wrong in a trial.
func (f *facts) Problem(generator report.Tool, leftOut report.Edit) (string, error) {
	problem, found := f.Row(generator, leftOut).FirstProblem()
	if !found {
		return "", fmt.Errorf("nothing went wrong for %s without %s", generator, leftOut)
	}
	return problem, nil
}

// failing lists the next steps that do not work after the migration.
func failing(steps []report.NextStep) []report.NextStep {
	return slices.DeleteFunc(slices.Clone(steps), func(step report.NextStep) bool { return step.After.Works })
}

// must writes nothing, and fails unless all of its conditions hold.
func must(sentence string, conditions ...bool) (string, error) {
	if len(conditions) == 0 || slices.Contains(conditions, false) {
		const next = "rewrite that passage of the template"
		return "", fmt.Errorf("the evidence no longer supports that %s\n  %s", sentence, next)
	}
	return "", nil
}

// address returns the URL of the first line that a search found.
func address(links []report.SourceLink) (string, error) {
	if len(links) == 0 {
		return "", errors.New("the source no longer has the line that this links to")
	}
	return links[0].URL, nil
}

var templateFuncs = template.FuncMap{
	"must":     must,
	"address":  address,
	"contains": strings.Contains,
	"has":      slices.Contains[[]string],
	"join":     strings.Join,
	"add":      func(a, b int) int { return a + b },
	"count":    report.Count,
	"failing":  failing,
	"text":     render.Escape,
	"fence":    render.Fence,
	"link":     render.Link,
	"matrix":   render.Matrix,
}

// files returns the content of the two pages and of study.json, by path.
func (f *facts) files() (map[string][]byte, error) {
	pages, err := template.New("").Option("missingkey=error").Funcs(templateFuncs).ParseFS(templates, "templates/*")
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, page := range []struct{ file, template string }{
		{reportFile, "report.md.tmpl"},
		{commentFile, "comment.md.tmpl"},
	} {
		var text bytes.Buffer
		if err := pages.ExecuteTemplate(&text, page.template, f); err != nil {
			return nil, fmt.Errorf("%s: %w", page.file, err)
		}
		files[page.file] = text.Bytes()
	}
	files[commentFile] = unwrap(files[commentFile])
	files[studyFile], err = render.Reports(render.JSON, render.Screen{}, f.Report)
	return files, err
}

// blockStart matches a line that is never joined to the one above, and blockEnd one that the next is never joined to.
var (
	blockStart = regexp.MustCompile("^(- |\\d+\\. |```|\\s*$)")
	blockEnd   = regexp.MustCompile("^(<!--|```|\\s*$)")
)

// unwrap puts each paragraph on one line, since GitHub keeps the line breaks of a comment.
func unwrap(text []byte) []byte {
	var out, previous []byte
	for line := range bytes.Lines(text) {
		continues := !blockEnd.Match(previous) && !blockStart.Match(line)
		previous = line
		if continues {
			out[len(out)-1] = ' '
			line = bytes.TrimLeft(line, " ")
		}
		out = append(out, line...)
	}
	return out
}
