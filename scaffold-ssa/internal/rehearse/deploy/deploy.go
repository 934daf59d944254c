// Package deploy works out how a project is installed in production: it renders the manifests, and finds
// the container in them that runs the manager. It must not know servers, or how a program is run.
package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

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
	// Sources are the kustomizations, charts and files that the manifests come from.
	Sources []string
	// IsChart says that a Helm chart is among them. helm deletes what a release has dropped, and kubectl does not.
	IsChart bool
	// CRDs are the project's own. OtherCRDs are those that the config adds, and those in Supplied.
	CRDs, OtherCRDs []*crdschema.CRD
	// Supplied are the CRDs of other projects that nobody named, and that the tool has found for the manager.
	Supplied []Supplied
	// Objects are all other manifests.
	Objects   []*unstructured.Unstructured
	Container Container
	// ProjectDirs are the folders on this machine that the container's arguments and variables may name.
	ProjectDirs []string
	// Borrowed are the files that the revision lacks, and that were taken from the work tree.
	Borrowed []string
	// ModuleCRDs are the entries of rehearse.crds that are import paths. [Read] leaves them to its caller.
	ModuleCRDs []string
	// Limits are sentences for the report. They say what was guessed, and what differs from a real install.
	Limits   []string
	Findings []report.Finding

	image    image
	settings config.Rehearse
	// randomValues are the values in Secrets that a chart makes anew whenever it is rendered.
	randomValues []secretKey
}

// Supplied is a CRD that the tool has found.
type Supplied struct {
	// Name is the CRD's. From is the file that has it, or the Go package from whose types it was made.
	Name, From string
}

// Folders are where the files of a revision are.
type Folders struct {
	// Own has the revision. For the work tree it is the user's own folder, since the stage has no Secrets.
	Own *workspace.Workspace
	// Today is the user's own folder. It has what Own names and lacks, such as an env file that git ignores.
	Today *workspace.Workspace
	// Stage is a private copy of the revision. It is searched in the place of Own, and takes scratch files.
	Stage *workspace.Workspace
}

// AllIn is for a work tree that is a private copy already.
func AllIn(ws *workspace.Workspace) Folders { return Folders{Own: ws, Today: ws, Stage: ws} }

// The folders of a Kubebuilder project.
const (
	defaultDir = "config/default"
	crdDir     = "config/crd"
	rbacDir    = "config/rbac"
	managerDir = "config/manager"
)

// giveManifests is the advice when the manifests cannot be worked out.
const giveManifests = "name what installs the operator in " + config.File +
	": a kustomization, a Helm chart or YAML files:\n    rehearse:\n      manifests: [dist/install.yaml]"

// Read renders the manifests of a revision: those that the config names, or else those that it finds.
func Read(ctx context.Context, folders Folders, settings config.Rehearse) (*Install, error) {
	install := &Install{Sources: settings.Manifests}
	files := &revision{ws: folders.Own, today: folders.Today, stage: folders.Stage, install: install}
	files.settings = settings
	objects, err := files.readManifests(ctx)
	if err != nil {
		return nil, err
	}
	isWorkTree := folders.Own.Dir() == folders.Today.Dir() // a ref may be from before the project had a chart
	if len(settings.Values) > 0 && !install.IsChart && isWorkTree {
		return nil, report.InFile(config.File).Problemf("rehearse.values is set, but the manifests are no Helm chart").
			Next("name the chart's folder under rehearse.manifests")
	}
	install.settings = files.withProjectDir(settings)
	install.image = readImage(folders.Own, settings.Main)
	install.image.readFiles(folders.Stage)
	install.ProjectDirs = []string{folders.Own.Dir(), folders.Today.Dir()}
	install.Findings = append(install.Findings, findRelativePaths(folders.Own, settings)...)
	install.Objects = slices.DeleteFunc(slices.Clone(objects), isCRD)
	substitute(install.Objects, install.settings.Env)

	inSource := func(err error) error {
		return report.InFile(install.Sources[0]).Problemf("%v", err).Next(giveManifests)
	}
	if install.Container, err = findContainer(install.Objects, install.image, install.settings); err != nil {
		return nil, inSource(err)
	}
	if install.CRDs, err = ofKind[crdschema.CRD](objects, crdKind); err != nil {
		return nil, inSource(err)
	}
	if len(install.CRDs) == 0 {
		if install.CRDs, err = files.findOwnCRDs(); err != nil {
			return nil, err
		}
	}
	if len(install.CRDs) == 0 {
		return nil, inSource(errors.New("there is no CRD"))
	}
	install.addLimits()
	install.Borrowed = slices.Clone(files.borrowed)
	return install, files.readOtherCRDs()
}

func (install *Install) addLimits() {
	if len(install.settings.Manifests) == 0 && !slices.Contains(install.Sources, defaultDir) {
		const text = "the manager was set up as %s installs it; rehearse.manifests can name something else"
		install.Limits = slices.Insert(install.Limits, 0, fmt.Sprintf(text, strings.Join(install.Sources, " with ")))
	}
	if args := install.Container.LeftOutArgs; len(args) > 0 {
		const text = "no init container runs, so the manager did not get %s, which names a file that one makes"
		install.Limits = append(install.Limits, fmt.Sprintf(text, strings.Join(args, " ")))
	}
	if slices.ContainsFunc(install.CRDs, crdschema.Converts) && reaches(install.Rules(), "apiextensions.k8s.io") {
		const text = "if the manager has put a CA into a CRD, that write was not carried out"
		install.Limits = append(install.Limits, text)
	}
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
