package deploy

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/makefile"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// This file finds what installs the operator. The choice depends on the project's files alone, and not on which
// programs this machine has, so that a rehearsal is the same everywhere.

// manifests are rendered objects.
type manifests = []*unstructured.Unstructured

// readManifests takes what the config names. Without that, it takes the first place that has the manager's workload.
func (r *revision) readManifests(ctx context.Context) (manifests, error) {
	if len(r.install.Sources) > 0 {
		return r.readSources(ctx)
	}
	objects, whyNot := r.fromKustomizations()
	if whyNot != nil {
		return r.fromParts(whyNot)
	}
	if objects == nil {
		objects = r.fromUsualPlaces()
	}
	if objects != nil {
		return objects, nil
	}
	chart, err := r.findChart()
	if err != nil {
		return nil, err
	}
	if chart == "" {
		return r.fromParts(errors.New("no kustomization, Helm chart or YAML file has the manager's Deployment"))
	}
	r.install.Sources = []string{chart}
	return r.readSources(ctx)
}

func (r *revision) readSources(ctx context.Context) (manifests, error) {
	var all manifests
	for _, name := range r.install.Sources {
		var objects manifests
		var err error
		if holder := r.holderOf(name); isChart(holder, name) {
			objects, err = r.renderChart(ctx, holder, name)
		} else {
			objects, err = r.readNamed([]string{name})
		}
		if err != nil {
			return nil, err
		}
		all = append(all, objects...)
	}
	return all, nil
}

// fromKustomizations renders what "make deploy" builds, or else config/default. It returns nil if neither has a
// workload, and an error only if config/default is needed and does not render.
func (r *revision) fromKustomizations() (manifests, error) {
	var all manifests
	var sources []string
	deployed := r.deployedByMake()
	for _, dir := range append(deployed, defaultDir) {
		hasManager := slices.ContainsFunc(all, isWorkload)
		isOnlyDefault := dir == defaultDir && !slices.Contains(deployed, dir)
		if !r.ws.Has(dir) || slices.Contains(sources, dir) || (hasManager && isOnlyDefault) {
			continue
		}
		objects, err := r.render(r.ws, dir)
		switch {
		case err != nil && dir == defaultDir && !hasManager:
			return nil, err
		case err != nil:
			r.warnNotRendered(dir, "the rehearsal did without it", err)
		case !hasManager || !slices.ContainsFunc(objects, isWorkload): // a second workload is another way to install
			all, sources = withObjects(all, objects), append(sources, dir)
		}
	}
	if !slices.ContainsFunc(all, isWorkload) {
		return nil, nil
	}
	r.install.Sources = sources
	return all, nil
}

// withObjects adds those objects that are not there yet. A Makefile often applies the CRDs by themselves as well.
func withObjects(all, more manifests) manifests {
	for _, object := range more {
		isThere := slices.ContainsFunc(all, func(o *unstructured.Unstructured) bool {
			return o.GetKind() == object.GetKind() && o.GetName() == object.GetName() &&
				o.GetNamespace() == object.GetNamespace()
		})
		if !isThere {
			all = append(all, object)
		}
	}
	return all
}

func (r *revision) deployedByMake() []string {
	for _, name := range makefile.Names {
		if text, err := r.ws.ReadFile(name); err == nil {
			file, _ := makefile.Parse(name, string(text)) // with a broken block of ours, config/default is used
			dirs := file.Kustomizations(r.ws.FS(), "deploy")
			return slices.DeleteFunc(dirs, func(dir string) bool { return strings.Contains(dir, "sample") })
		}
	}
	return nil
}

// fromParts stands in for a config/default that does not render, as when it needs a file that the build writes.
func (r *revision) fromParts(whyNot error) (manifests, error) {
	var all manifests
	r.install.Sources = []string{rbacDir, managerDir}
	for _, dir := range r.install.Sources {
		part, err := r.renderPart(dir, dir)
		if err != nil || len(part) == 0 {
			return nil, report.InFile(defaultDir).Problemf("%v", whyNot).Next(giveManifests)
		}
		all = append(all, part...)
	}
	r.warnNotRendered(defaultDir, rbacDir+" and "+managerDir+" stood in for it", whyNot)
	return all, nil
}

func (r *revision) warnNotRendered(dir, consequence string, cause error) {
	r.install.Findings = append(r.install.Findings, notRendered.Found(report.Finding{
		Position: report.TopOf(dir + "/kustomization.yaml"),
		Message:  fmt.Sprintf("%s does not render, so %s: %s", dir, consequence, report.Clip(cause.Error(), 300)),
		Fix:      "mend it, or name the rendered manifests under rehearse.manifests in " + config.File,
	}))
}

// usualPlaces are where projects without Kubebuilder's layout keep what installs them.
var usualPlaces = []string{
	"deploy", "deployment", "deployments", "manifests", "k8s", "kubernetes", "kustomize", "install",
}

// fromUsualPlaces takes a folder only if it has a CRD, and a workload with rights on that. Such folders hold demos too.
func (r *revision) fromUsualPlaces() manifests {
	var names []string
	for _, dir := range usualPlaces {
		names = append(names, path.Join(dir, "default"), path.Join(dir, "base"), dir)
	}
	for _, name := range append(names, "dist/install.yaml", "install.yaml") {
		if !r.stage.Has(name) || isChart(r.ws, name) {
			continue
		}
		objects, _ := r.render(r.ws, name)
		crds, _ := ofKind[crdschema.CRD](objects, crdKind)
		manager, err := findContainer(objects, image{}, r.settings)
		rules := rulesOf(objects, manager.ServiceAccount)
		isManaged := func(crd *crdschema.CRD) bool { return reaches(rules, crd.Spec.Group) }
		if err != nil || !slices.ContainsFunc(crds, isManaged) {
			continue
		}
		r.install.Sources = []string{name}
		// A custom resource in such a folder is an example, and no part of the install.
		return slices.DeleteFunc(objects, func(object *unstructured.Unstructured) bool {
			isOf := func(crd *crdschema.CRD) bool { return crd.Spec.Names.Kind == object.GetKind() }
			return slices.ContainsFunc(crds, isOf)
		})
	}
	return nil
}
