package main

import (
	"bytes"
	"cmp"
	"context"
	_ "embed" // for the project's template
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"text/template"
	"time"

	"golang.org/x/tools/txtar"
	"sigs.k8s.io/yaml"

	"github.com/scaffold-ssa/scaffold-ssa/apiserver"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/generate"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/makefile"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

//go:embed project.txtar.tmpl
var projectTemplate string

// shape is the size of a generated project. MoreFields is the number of fields to add to each Kind's spec.
type shape struct{ Kinds, MoreFields int }

func (s shape) String() string {
	if s.MoreFields > 0 {
		return fmt.Sprintf("%d-fields", s.MoreFields)
	}
	return fmt.Sprintf("%d-kinds", s.Kinds)
}

// generateProject writes a classic project, with the sample's dependencies.
func (b bench) generateProject(ctx context.Context, s shape) (string, error) {
	var archive bytes.Buffer
	if err := template.Must(template.New("").Parse(projectTemplate)).Execute(&archive, s); err != nil {
		return "", err
	}
	files, err := txtar.FS(txtar.Parse(archive.Bytes()))
	if err != nil {
		return "", err
	}
	dir := filepath.Join(b.scratch, s.String())
	if err := os.CopyFS(dir, files); err != nil {
		return "", err
	}
	if _, err := timeCommands(ctx, sample, []string{"cp", "go.mod", "go.sum", dir}); err != nil {
		return "", err
	}
	_, err = timeCommands(ctx, dir, []string{b.controllerGen, "object", "paths=./..."})
	return dir, err
}

type measurement struct {
	byHand, assess, check, against time.Duration
	// migrate runs straight after assess, and so reuses its result.
	migrate time.Duration
	// target is a warm run of the Make target, and generator a run of the generator by itself.
	target, generator time.Duration
	peakKiB           int
	steps             []string
}

func (b bench) measure(ctx context.Context, dir string) (measurement, error) {
	var m measurement
	dir, err := filepath.Abs(dir)
	if err != nil {
		return m, err
	}
	// The work by hand is timed on a migrated project, so making the edits is not counted.
	edited := filepath.Join(b.scratch, "edited", filepath.Base(dir))
	if err := freshCopy(ctx, dir, edited); err != nil {
		return m, err
	}
	migrate := []string{b.tool, "migrate", "--backend=none"}
	_, err = timeCommands(ctx, edited, migrate,
		[]string{"git", "add", "--all"},
		[]string{"git", "-c", "user.name=bench", "-c", "user.email=bench@example.com", "commit", "-qm", "base"},
	)
	if err != nil {
		return m, err
	}

	classic := filepath.Join(b.scratch, "classic", filepath.Base(dir))
	times, err := b.medians(
		func() (time.Duration, error) { return b.byHand(ctx, edited) },
		func() (time.Duration, error) {
			if err := freshCopy(ctx, dir, classic); err != nil {
				return 0, err
			}
			m.peakKiB = 0 // only the last round counts
			return b.assess(ctx, classic, &m.peakKiB)
		},
		timed(ctx, classic, b.tool, "migrate"),
		timed(ctx, edited, b.tool, "check"),
		timed(ctx, edited, b.tool, "check", "--against=HEAD"),
		timed(ctx, edited, "make", makefile.Target),
		func() (time.Duration, error) { return b.bareGenerator(ctx, edited) },
	)
	if err != nil {
		return m, err
	}
	m.byHand, m.assess, m.migrate = times[0], times[1], times[2]
	m.check, m.against = times[3], times[4]
	m.target, m.generator = times[5], times[6]
	// Use the same folder again, since Go's build cache knows packages by their path.
	if err := freshCopy(ctx, dir, classic); err != nil {
		return m, err
	}
	m.steps, err = timeSteps(ctx, classic)
	return m, err
}

// freshCopy replaces the folder to with a copy of from.
func freshCopy(ctx context.Context, from, to string) error {
	if err := errors.Join(os.RemoveAll(to), os.MkdirAll(to, 0o755)); err != nil {
		return err
	}
	// The copy needs its own repository, or git would treat it as an ignored folder of this one.
	_, err := timeCommands(ctx, to, []string{"cp", "-R", from + "/.", "."}, []string{"git", "init", "--quiet"})
	return err
}

func (b bench) assess(ctx context.Context, dir string, peakKiB *int) (time.Duration, error) {
	return timeAndWatch(gotool.Runner{Dir: dir}.Command(ctx, b.tool, "assess"), ownPeak, peakKiB)
}

// byHand times what a careful maintainer runs: the generators, go vet, and one apply for each Kind on envtest.
func (b bench) byHand(ctx context.Context, dir string) (time.Duration, error) {
	tree, err := project.Scan(workspace.InPlace(dir), nil)
	if err != nil {
		return 0, err
	}
	crdOptions := "crd:allowDangerousTypes=true"
	if length := tree.CRDOptions.MaxDescLen; length != nil {
		crdOptions += ",maxDescLen=" + strconv.Itoa(*length)
	}
	crdDir := filepath.Join(b.scratch, "output", filepath.Base(dir))
	controllerGen := []string{
		b.controllerGen, "object", crdOptions, "output:object:none", "output:crd:dir=" + strconv.Quote(crdDir),
	}
	for _, pkg := range tree.API {
		controllerGen = append(controllerGen, "paths=./"+pkg.Dir)
	}
	vet := []string{"go", "vet", "./..."}
	inTools, err := timeCommands(ctx, dir, controllerGen, vet)
	if err != nil {
		return 0, err
	}
	inGenerator, err := b.bareGenerator(ctx, dir)
	if err != nil {
		return 0, err
	}
	crds, err := readCRDs(crdDir)
	if err != nil {
		return 0, err
	}
	onServer, err := applyEach(ctx, apiserver.Envtest, crds...)
	return inTools + inGenerator + onServer, err
}

// bareGenerator times applyconfiguration-gen on the source of a migrated project, with nothing around it.
func (b bench) bareGenerator(ctx context.Context, dir string) (time.Duration, error) {
	ws := workspace.InPlace(dir)
	tree, err := project.Scan(ws, nil)
	if err != nil {
		return 0, err
	}
	tool, err := generate.ToolFor(tree, config.CodeGenerator)
	if err != nil {
		return 0, err
	}
	generator, err := tool.Install(ctx, ws)
	if err != nil {
		return 0, err
	}
	var total time.Duration
	for _, m := range tree.APIModules() {
		output := filepath.Join(b.scratch, "_builders") // the underscore keeps it out of this module's ./...
		command := []string{generator, "--output-dir=" + output, "--output-pkg=" + m.Path + "/builders"}
		took, err := timeCommands(ctx, filepath.Join(dir, m.Dir), append(command, tree.APIIn(m)...))
		if err != nil {
			return 0, err
		}
		total += took
	}
	return total, nil
}

func readCRDs(dir string) ([]*crdschema.CRD, error) {
	documents := workspace.ReadDocuments(dir, ".yaml")
	crds := make([]*crdschema.CRD, len(documents))
	for i, document := range documents {
		if err := cmp.Or(document.Err, yaml.Unmarshal(document.Data, &crds[i])); err != nil {
			return nil, err
		}
	}
	return crds, nil
}
