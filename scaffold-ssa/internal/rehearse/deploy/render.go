package deploy

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/shipped"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// revision reads the files of one revision of a project, and today's where that has none.
type revision struct {
	// ws, today and stage are as in [Folders].
	ws, today, stage *workspace.Workspace
	settings         config.Rehearse
	// install is what is being read.
	install *Install
	// borrowed are the paths that were taken from today's.
	borrowed []string
}

// holderOf returns the workspace from which a path is taken.
func (r *revision) holderOf(name string) *workspace.Workspace {
	if r.ws.Has(name) || r.ws.Dir() == r.today.Dir() || !r.today.Has(name) {
		return r.ws
	}
	r.borrow(name)
	return r.today
}

func (r *revision) borrow(name string) {
	if !slices.Contains(r.borrowed, name) {
		r.borrowed = append(r.borrowed, name)
	}
}

// ReadNamed renders what the user has named: kustomizations, files, and folders of files.
func ReadNamed(ws *workspace.Workspace, names []string) ([]*unstructured.Unstructured, error) {
	return (&revision{ws: ws, today: ws}).readNamed(names)
}

func (r *revision) readNamed(names []string) ([]*unstructured.Unstructured, error) {
	var all []*unstructured.Unstructured
	for _, name := range names {
		objects, err := r.render(r.holderOf(name), name)
		if err != nil {
			return nil, report.InFile(name).Problemf("%v", err).
				Next("name a kustomization, a YAML file or a folder of them")
		}
		all = append(all, objects...)
	}
	return all, nil
}

// renderPart renders the folder kustomized. If that fails, it reads the files in the folder plain instead.
func (r *revision) renderPart(kustomized, plain string) ([]*unstructured.Unstructured, error) {
	if !r.ws.Has(kustomized) {
		return nil, nil
	}
	objects, err := r.render(r.ws, kustomized)
	if err == nil || !r.ws.Has(plain) {
		return objects, nil
	}
	objects, err = readFiles(r.ws, plain)
	if err != nil {
		return nil, report.InFile(plain).Problemf("%v", err).Next(giveManifests)
	}
	return objects, nil
}

func (r *revision) render(from *workspace.Workspace, name string) ([]*unstructured.Unstructured, error) {
	text, isKustomization, err := shipped.Render(inWorkspace(from, name), r.readTodays)
	switch {
	case err != nil:
		return nil, errors.New(from.Relative(err.Error()))
	case isKustomization:
		return decode(text)
	}
	objects, err := readFiles(from, name)
	if err == nil && from.Dir() != r.today.Dir() {
		objects = r.withTodaysSecrets(objects, name)
	}
	return objects, err
}

// readTodays reads today's file in the place of one that the revision lacks.
func (r *revision) readTodays(missing string) ([]byte, bool) {
	name, _ := filepath.Rel(r.ws.Dir(), missing) // both are absolute
	data, err := r.holderOf(name).ReadFile(name)
	return data, err == nil
}

// withTodaysSecrets adds the Secrets that a folder has only in the work tree, since few projects commit Secrets.
func (r *revision) withTodaysSecrets(objects []*unstructured.Unstructured, dir string) []*unstructured.Unstructured {
	todays, _ := readFiles(r.today, dir) // an error was reported when the work tree was read
	for _, candidate := range todays {
		isSame := func(o *unstructured.Unstructured) bool {
			return o.GetKind() == secretKind && o.GetName() == candidate.GetName()
		}
		if candidate.GetKind() == secretKind && !slices.ContainsFunc(objects, isSame) {
			objects = append(objects, candidate)
			r.borrow("the Secret " + candidate.GetName())
		}
	}
	return objects
}

const secretKind = "Secret"

func inWorkspace(ws *workspace.Workspace, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(ws.Dir(), name)
}

func readFiles(ws *workspace.Workspace, name string) ([]*unstructured.Unstructured, error) {
	var all []*unstructured.Unstructured
	for _, document := range workspace.ReadDocuments(inWorkspace(ws, name), ".yaml", ".yml", ".json") {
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
		if object := Named(document); object.GetKind() != "" && object.GetName() != "" {
			objects = append(objects, object)
		}
	}
	return objects, err
}

// Named gives an object that has only a generateName a name, which is the same in every run.
func Named(content jsonobj.Object) *unstructured.Unstructured {
	object := &unstructured.Unstructured{Object: content}
	if object.GetName() == "" {
		object.SetName(strings.TrimSuffix(object.GetGenerateName(), "-"))
	}
	return object
}
