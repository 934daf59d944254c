package main

import (
	"context"
	"errors"
	"log"
	"os"
	"path/filepath"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// scaffolds is what real Kubebuilder CLIs do, with the two patches and without them.
type scaffolds struct {
	Date    string `json:"date"`
	Classic string `json:"classicRelease"`
	Pinned  string `json:"pinnedRelease"`
	// WithFlag is create api --ssa of the pinned release, and Patched a plain create api of the patched one.
	WithFlag newAPI `json:"withFlag"`
	Patched  newAPI `json:"patched"`
	// The first two go from the classic release to the pinned one, and the others from that to the patched one.
	UpdateClassic  update `json:"updateClassic"`
	UpdateMigrated update `json:"updateMigrated"`
	UpdatePlain    update `json:"updatePlain"`
	UpdateWithFlag update `json:"updateWithFlag"`
}

// newAPI is the proof of the builders that a scaffold's own Makefile writes.
type newAPI struct {
	// Passes is whether every check does, on the Kind as it is scaffolded.
	Passes bool `json:"passes"`
	// SendsOnlySet is the check only-set, once the spec has a corev1.PodSpec.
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
		start  shop
		result *newAPI
	}{
		{shop{release: pinnedRelease, withFlag: true}, &record.WithFlag},
		{shop{release: patchedRelease}, &record.Patched},
	} {
		if *experiment.result, err = r.proveNewAPI(ctx, experiment.start); err != nil {
			return err
		}
	}
	for _, experiment := range []struct {
		start  shop
		to     string
		result *update
	}{
		{shop{release: classicRelease}, pinnedRelease, &record.UpdateClassic},
		{shop{release: classicRelease, migrated: true}, pinnedRelease, &record.UpdateMigrated},
		{shop{release: pinnedRelease}, patchedRelease, &record.UpdatePlain},
		{shop{release: pinnedRelease, withFlag: true}, patchedRelease, &record.UpdateWithFlag},
	} {
		if *experiment.result, err = r.tryUpdate(ctx, experiment.start, experiment.to); err != nil {
			return err
		}
	}
	return save(scaffoldsFile, record)
}

// shop is a new project with the one Kind Widget.
type shop struct {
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

func (r *releases) scaffold(ctx context.Context, s shop) (folder, error) {
	log.Printf("scaffolding %+v", s)
	// One path for all, so that Go's build cache serves them.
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

// proveNewAPI relies on assess, which proves the builders that a project generates itself as they are.
func (r *releases) proveNewAPI(ctx context.Context, s shop) (newAPI, error) {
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
