// Package deploy owns how a project is installed in production: its rendered manifests, and
// the container in them that runs the manager. It must not know servers, or how a program is run.
package deploy

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/shipped"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/workspace"
)

var notRendered = report.Define(report.Rule{
	Name:     "manifests-not-rendered",
	Topic:    report.Rehearsal,
	Severity: report.Warning,
	Summary:  "`config/default` does not render, so the manager was started from its parts, without its patches.",
})

// Install is one revision's manifests.
type Install struct {
	// CRDs are the project's own, and OtherCRDs those that the config adds.
	CRDs, OtherCRDs []*crdschema.CRD
	// Objects are all others.
	Objects   []*unstructured.Unstructured
	Container Container
	// Borrowed are the named manifests that the revision does not have itself.
	Borrowed []string
	Findings []report.Finding
}

// The folders of a Kubebuilder project.
const (
	defaultDir = "config/default"
	crdDir     = "config/crd"
	rbacDir    = "config/rbac"
	managerDir = "config/manager"
)

// GiveManifests is the next step when they cannot be worked out.
const GiveManifests = "name what installs the operator in " + config.File + ", such as the output of helm template:\n" +
	"    rehearse:\n      manifests: [dist/install.yaml]"

// Read renders a workspace's manifests. A path of the settings that it lacks is taken from today's.
func Read(ws, today *workspace.Workspace, settings config.Rehearse) (*Install, error) {
	install := &Install{Borrowed: slices.DeleteFunc(slices.Clone(settings.Manifests), ws.Has)}
	objects, err := ReadNamed(ws, today, settings.Manifests)
	if len(settings.Manifests) == 0 {
		objects, install.Findings, err = renderDefault(ws)
	}
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(objects, isCRD) {
		crds, err := renderPart(ws, crdDir, crdDir+"/bases")
		if err != nil {
			return nil, err
		}
		objects = append(objects, crds...)
	}
	others, err := ReadNamed(ws, today, settings.CRDs)
	if err != nil {
		return nil, err
	}

	source := report.InFile(cmp.Or(append(slices.Clone(settings.Manifests), defaultDir)...))
	install.CRDs, err = ofKind[crdschema.CRD](objects, crdKind)
	if err == nil {
		install.OtherCRDs, err = ofKind[crdschema.CRD](others, crdKind)
	}
	if err == nil && len(install.CRDs) == 0 {
		err = errors.New("there is no CRD")
	}
	install.Objects = slices.DeleteFunc(objects, isCRD)
	if err == nil {
		install.Container, err = findContainer(ws, install.Objects, settings)
	}
	if err != nil {
		return nil, source.Problemf("%v", err).Next(GiveManifests)
	}
	return install, nil
}

const crdKind = "CustomResourceDefinition"

func isCRD(object *unstructured.Unstructured) bool { return object.GetKind() == crdKind }

// ofKind returns those of one Kind in its Go type.
func ofKind[T any](objects []*unstructured.Unstructured, kind string) ([]*T, error) {
	var all []*T
	for _, object := range objects {
		if object.GetKind() != kind {
			continue
		}
		typed := new(T)
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, typed); err != nil {
			return nil, fmt.Errorf("the %s %s is malformed: %w", kind, object.GetName(), err)
		}
		all = append(all, typed)
	}
	return all, nil
}

// ReadNamed renders what the user has named: kustomizations, files, and folders of files.
func ReadNamed(ws, today *workspace.Workspace, names []string) ([]*unstructured.Unstructured, error) {
	var all []*unstructured.Unstructured
	for _, name := range names {
		from := today
		if ws.Has(name) {
			from = ws
		}
		objects, err := render(from, name)
		if err != nil {
			return nil, report.InFile(name).Problemf("%v", err).
				Next("name a kustomization, a YAML file or a folder of them")
		}
		all = append(all, objects...)
	}
	return all, nil
}

// renderDefault falls back on the parts where the whole needs a step of the project's build first.
func renderDefault(ws *workspace.Workspace) ([]*unstructured.Unstructured, []report.Finding, error) {
	objects, whyNot := render(ws, defaultDir)
	if whyNot == nil {
		return objects, nil, nil
	}
	for _, dir := range []string{rbacDir, managerDir} {
		part, err := renderPart(ws, dir, dir)
		if err != nil || len(part) == 0 {
			return nil, nil, report.InFile(defaultDir).Problemf("%v", whyNot).Next(GiveManifests)
		}
		objects = append(objects, part...)
	}
	finding := notRendered.Found(report.Finding{
		Position: report.TopOf(defaultDir + "/kustomization.yaml"),
		Message: fmt.Sprintf("%s does not render, so %s and %s stood in for it: %s",
			defaultDir, rbacDir, managerDir, report.Clip(whyNot.Error(), 300)),
		Fix: "mend it, or name the rendered manifests under rehearse.manifests in " + config.File,
	})
	return objects, []report.Finding{finding}, nil
}

// renderPart takes the plain files of one folder if another is no kustomization that renders.
func renderPart(ws *workspace.Workspace, kustomized, plain string) ([]*unstructured.Unstructured, error) {
	if !ws.Has(kustomized) {
		return nil, nil
	}
	objects, err := render(ws, kustomized)
	if err == nil || !ws.Has(plain) {
		return objects, nil
	}
	objects, err = readFiles(ws, filepath.Join(ws.Dir(), plain))
	if err != nil {
		return nil, report.InFile(plain).Problemf("%v", err).Next(GiveManifests)
	}
	return objects, nil
}

func render(ws *workspace.Workspace, name string) ([]*unstructured.Unstructured, error) {
	if !filepath.IsAbs(name) {
		name = filepath.Join(ws.Dir(), name)
	}
	text, isKustomization, err := shipped.Render(name)
	switch {
	case !isKustomization:
		return readFiles(ws, name)
	case err != nil:
		return nil, errors.New(ws.Relative(err.Error()))
	}
	return decode(text)
}

func readFiles(ws *workspace.Workspace, root string) ([]*unstructured.Unstructured, error) {
	var all []*unstructured.Unstructured
	for _, document := range workspace.ReadDocuments(root, ".yaml", ".yml", ".json") {
		if document.Err != nil {
			return nil, errors.New(ws.Relative(document.Err.Error()))
		}
		objects, err := decode(document.Data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", ws.Relative(document.Path), err)
		}
		all = append(all, objects...)
	}
	return all, nil
}

// decode passes over documents that are no objects, such as a manager's own config file.
func decode(text []byte) ([]*unstructured.Unstructured, error) {
	documents, err := jsonobj.DecodeAll(text)
	var objects []*unstructured.Unstructured
	for _, document := range documents {
		object := &unstructured.Unstructured{Object: document}
		if object.GetKind() != "" && object.GetName() != "" {
			objects = append(objects, object)
		}
	}
	return objects, err
}
