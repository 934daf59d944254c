// Package deploy works out how a project is installed in production: it renders the manifests, and finds
// the container in them that runs the manager. It must not know servers, or how a program is run.
package deploy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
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
	// Objects are all other manifests.
	Objects   []*unstructured.Unstructured
	Container Container
	// ProjectDirs are the folders on this machine that the container's arguments and variables may name.
	ProjectDirs []string
	// Borrowed are the files that the revision lacks, and that were taken from the work tree.
	Borrowed []string
	Findings []report.Finding
	IsChart  bool

	image    image
	settings config.Rehearse
}

// The folders of a Kubebuilder project.
const (
	defaultDir = "config/default"
	crdDir     = "config/crd"
	rbacDir    = "config/rbac"
	managerDir = "config/manager"
)

// giveManifests is the advice when the manifests cannot be worked out.
const giveManifests = "name what installs the operator in " + config.File + ", such as the output of helm template:\n" +
	"    rehearse:\n      manifests: [dist/install.yaml]"

// Read renders the manifests of a revision. What they name and the revision lacks, such as an env file that git
// ignores, is taken from today's folder. For the work tree both are the user's own folder: the stage has no Secrets.
func Read(ws, today *workspace.Workspace, settings config.Rehearse) (*Install, error) {
	files := &revision{ws: ws, today: today}
	install := &Install{}
	objects, err := files.readNamed(settings.Manifests)
	if len(settings.Manifests) == 0 {
		objects, install.Findings, err = files.renderDefault()
	}
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(objects, isCRD) {
		crds, err := files.renderPart(crdDir, crdDir+"/bases")
		if err != nil {
			return nil, err
		}
		objects = append(objects, crds...)
	}
	install.settings = files.withProjectDir(settings)
	install.image = readImage(ws, settings.Main)
	install.ProjectDirs = []string{ws.Dir(), today.Dir()}
	install.Findings = append(install.Findings, findRelativePaths(ws, settings)...)
	install.Borrowed = slices.Clone(files.borrowed)
	others, err := files.readNamed(settings.CRDs)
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
		install.Container, err = findContainer(install.Objects, install.image, install.settings)
	}
	if err != nil {
		return nil, source.Problemf("%v", err).Next(giveManifests)
	}
	return install, nil
}

const crdKind = "CustomResourceDefinition"

func isCRD(object *unstructured.Unstructured) bool { return object.GetKind() == crdKind }

// ofKind returns the objects of one Kind, converted to its Go type.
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

// WithObjects returns the install with other objects, from which the container's variables and files are read anew.
func (install *Install) WithObjects(objects []*unstructured.Unstructured) (*Install, error) {
	other := *install
	other.Objects = objects
	var err error
	other.Container, err = findContainer(objects, install.image, install.settings)
	return &other, err
}
