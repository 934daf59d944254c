package main

import (
	"context"
	"errors"
	"log"
	"os"
	"path/filepath"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// scaffolds records what real Kubebuilder CLIs do, with and without the two patches of package upstream.
type scaffolds struct {
	Date    string `json:"date"`
	Classic string `json:"classicRelease"`
	Pinned  string `json:"pinnedRelease"`
	// WithFlag is create api --ssa of the pinned release, and Patched a plain create api of the patched one.
	WithFlag newAPI `json:"withFlag"`
	Patched  newAPI `json:"patched"`
	// The first two update from the classic to the pinned release, the others from the pinned to the patched one.
	UpdateClassic  update `json:"updateClassic"`
	UpdateMigrated update `json:"updateMigrated"`
	UpdatePlain    update `json:"updatePlain"`
	UpdateWithFlag update `json:"updateWithFlag"`
}

// newAPI records the result of assess on the builders that a scaffold's own Makefile generates.
type newAPI struct {
	// Passes says whether every check passes on the Kind as it is scaffolded.
	Passes bool `json:"passes"`
	// SendsOnlySet is the status of the check only-set after a corev1.PodSpec is added to the spec.
	SendsOnlySet report.Status `json:"sendsOnlySetWithPodSpec"`
}

func recordScaffolds(ctx context.Context, checkout string) error {
	checkout, err := filepath.Abs(checkout)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "scaffolds")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	r := newReleases(dir)
	defer r.server.Close()
	if err := r.build(ctx, checkout); err != nil {
		return err
	}

	record := scaffolds{Date: today(), Classic: classicRelease, Pinned: pinnedRelease}
	for _, experiment := range []struct {
		start  newProject
		result *newAPI
	}{
		{newProject{release: pinnedRelease, withFlag: true}, &record.WithFlag},
		{newProject{release: patchedRelease}, &record.Patched},
	} {
		if *experiment.result, err = r.proveNewAPI(ctx, experiment.start); err != nil {
			return err
		}
	}
	for _, experiment := range []struct {
		start  newProject
		to     string
		result *update
	}{
		{newProject{release: classicRelease}, pinnedRelease, &record.UpdateClassic},
		{newProject{release: classicRelease, migrated: true}, pinnedRelease, &record.UpdateMigrated},
		{newProject{release: pinnedRelease}, patchedRelease, &record.UpdatePlain},
		{newProject{release: pinnedRelease, withFlag: true}, patchedRelease, &record.UpdateWithFlag},
	} {
		if *experiment.result, err = r.tryUpdate(ctx, experiment.start, experiment.to); err != nil {
			return err
		}
	}
	return save(scaffoldsFile, record)
}

// newProject says how to scaffold a project whose only Kind is Widget.
type newProject struct {
	release string
	// withFlag passes --ssa, and has the controller use the builders. migrated runs scaffold-ssa migrate.
	withFlag, migrated bool
}

const (
	widgetTypes = "api/v1/widget_types.go"
	widgetSpec  = "type WidgetSpec struct {\n"

	usesBuilders = `package controller

import builders "example.com/shop/api/v1/applyconfiguration/api/v1"

var _ = builders.Widget
`
)

var (
	generate = []string{"make", "generate", "manifests"}
	tidy     = []string{"go", "mod", "tidy"}
)

func (r *releases) scaffold(ctx context.Context, s newProject) (folder, error) {
	log.Printf("scaffolding %+v", s)
	// All projects have the same path, so that they share Go's build cache.
	project, err := r.withoutLint(folderAt(filepath.Join(r.dir, "shop")))
	if err := errors.Join(err, os.RemoveAll(project.Dir), os.Mkdir(project.Dir, 0o755)); err != nil {
		return project, err
	}
	cli := r.cli(s.release)
	createAPI := []string{cli, "create", "api", "--group=shop", "--version=v1", "--kind=Widget"}
	createAPI = append(createAPI, "--resource", "--controller")
	if s.withFlag {
		createAPI = append(createAPI, "--ssa")
	}
	initialize := []string{cli, "init", "--domain=example.com", "--repo=example.com/shop"}
	err = project.run(ctx, initialize, createAPI, generate, tidy)
	if err == nil && s.withFlag {
		err = os.WriteFile(project.path("internal/controller/apply.go"), []byte(usesBuilders), 0o644)
	}
	if err == nil && s.migrated {
		_, err = project.scaffoldSSA(ctx, "migrate")
	}
	return project, err
}

// proveNewAPI scaffolds a project and assesses it. If a project generates its own builders, assess proves those.
func (r *releases) proveNewAPI(ctx context.Context, s newProject) (newAPI, error) {
	project, err := r.scaffold(ctx, s)
	if err != nil {
		return newAPI{}, err
	}
	asScaffolded, err := project.scaffoldSSA(ctx, "assess")
	if err != nil {
		return newAPI{}, err
	}
	if len(asScaffolded.Changes) > 0 {
		return newAPI{}, errors.New("assess would change the scaffold, so it has not proven that one's own builders")
	}
	err = errors.Join(
		project.replace(widgetTypes, "import (\n", "import (\n\tcorev1 \"k8s.io/api/core/v1\"\n"),
		project.replace(widgetTypes, widgetSpec, widgetSpec+"\tPod *corev1.PodSpec `json:\"pod,omitempty\"`\n"),
		project.run(ctx, generate),
	)
	if err != nil {
		return newAPI{}, err
	}
	withPodSpec, err := project.scaffoldSSA(ctx, "assess")
	if err != nil {
		return newAPI{}, err
	}
	result := newAPI{Passes: asScaffolded.Verdict == report.VerdictPassed, SendsOnlySet: report.Skipped}
	for _, c := range withPodSpec.Checks {
		if c.ID == "only-set" {
			result.SendsOnlySet = c.Status
		}
	}
	return result, nil
}
