package specimen

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

var sampleUnread = report.Define(report.Rule{
	Name:     "sample-unread",
	Topic:    report.ProjectLayout,
	Severity: report.Note,
	Rank:     8,
	Summary:  "A file in `config/samples` does not parse, so its objects were not used.",
})

// samplesDir is where Kubebuilder scaffolds sample objects.
const samplesDir = "config/samples"

// Samples are a project's own objects. The search falls back on them where it cannot satisfy a schema's rules.
type Samples []jsonobj.Object

type SampleFile struct {
	jsonobj.Object
	File string
}

// ReadSamples is [ReadSampleFiles] without the files.
func ReadSamples(ws *workspace.Workspace, settings config.Config, named []string) (Samples, []report.Finding, error) {
	filed, findings, err := ReadSampleFiles(ws, settings, named)
	var samples Samples
	for _, f := range filed {
		samples = append(samples, f.Object)
	}
	return samples, findings, err
}

// ReadSampleFiles reads the samples in the files and folders named on the command line and in the config, and then in
// config/samples. A named file that cannot be read is an error. In config/samples it is only a finding, since that
// folder may hold templates.
func ReadSampleFiles(
	ws *workspace.Workspace, settings config.Config, named []string,
) ([]SampleFile, []report.Finding, error) {
	roots := slices.Clone(named)
	for _, name := range settings.Samples {
		roots = append(roots, filepath.Join(ws.Dir(), name))
	}
	const next = "name a YAML or JSON file of objects, or a folder of them"
	var all []SampleFile
	for _, root := range roots {
		samples, problems := readSamples(ws, root)
		if len(problems) > 0 {
			return nil, nil, report.InFile(problems[0].file).Problemf("%s", problems[0].cause).Next(next)
		}
		all = append(all, samples...)
	}
	if !ws.Has(samplesDir) {
		return all, nil, nil
	}
	samples, problems := readSamples(ws, filepath.Join(ws.Dir(), samplesDir))
	var findings []report.Finding
	for _, problem := range problems {
		findings = append(findings, sampleUnread.Found(report.Finding{
			Position: report.TopOf(problem.file),
			Field:    path.Base(problem.file),
			Message:  path.Base(problem.file) + ": " + problem.cause,
			Fix:      "mend it; or, if it is a template, accept this finding",
		}))
	}
	return append(all, samples...), findings, nil
}

type unreadSample struct{ file, cause string }

// readSamples returns the samples at or below root, and the files that it could not read.
func readSamples(ws *workspace.Workspace, root string) ([]SampleFile, []unreadSample) {
	var all []SampleFile
	var problems []unreadSample
	for _, document := range workspace.ReadDocuments(root, ".yaml", ".yml", ".json") {
		samples, err := jsonobj.DecodeAll(document.Data)
		for _, sample := range samples {
			all = append(all, SampleFile{Object: sample, File: ws.Relative(document.Path)})
		}
		if err := cmp.Or(document.Err, err); err != nil {
			cause := "cannot read the sample: " + report.Clip(ws.Relative(err.Error()), 300)
			problems = append(problems, unreadSample{file: ws.Relative(document.Path), cause: cause})
		}
	}
	return all, problems
}

// Of keeps the samples of one version of a Kind.
func (samples Samples) Of(k crdschema.KindVersion) Samples {
	return slices.DeleteFunc(slices.Clone(samples), func(o jsonobj.Object) bool {
		return o["apiVersion"] != k.APIVersion() || o["kind"] != k.CRD.Spec.Names.Kind
	})
}

// someSamples returns the first few samples, since a search from each costs many requests.
func (t Target) someSamples() Samples {
	const most = 20
	return t.Samples[:min(len(t.Samples), most)]
}

// hints maps a field's path to a value from the samples. That value is the field's first candidate.
type hints map[string]jsonobj.Value

// hints takes, for each scalar field, the value of the first sample that sets it to a non-zero value of its type.
func (t Target) hints() hints {
	found := hints{}
	for _, sample := range slices.Backward(t.someSamples()) {
		draft := newDraft(t, wholeObject, nil)
		draft.root.load(sample)
		draft.root.walk(func(n *node) bool {
			if n.isLeaf() && isScalarOf(n.schema, n.value()) && !isZero(n.value()) {
				found[n.path.String()] = n.value()
			}
			return true
		})
	}
	return found
}

func isScalarOf(s *crdschema.Schema, v jsonobj.Value) bool {
	switch v.(type) {
	case string:
		return s.Type == "string" || s.XIntOrString
	case bool:
		return s.Type == "boolean"
	case int64:
		return isNumeric(s)
	case float64:
		return s.Type == "number"
	}
	return false
}
