package main

import (
	"context"
	_ "embed" // for the controllers' template
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/template"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report/render"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
)

// printWrites measures the writes command, which should take no longer than assess.
func (b bench) printWrites(ctx context.Context) error {
	var rows [][]string
	for _, dir := range append([]string{sample}, b.others...) {
		took, err := b.medians(timed(ctx, dir, b.tool, "assess"), timed(ctx, dir, b.tool, "writes"))
		if err != nil {
			return fmt.Errorf("%s: %w", dir, err)
		}
		rows = append(rows, []string{filepath.Base(dir), seconds(took[0]), seconds(took[1]), ratio(took[1], took[0])})
	}
	fmt.Println(render.Table([]string{"Project", "assess", "writes", "Ratio"}, rows))
	return nil
}

//go:embed controllers.txtar.tmpl
var controllersTemplate []byte

// printAnalysis measures the writes command on each generated controller, with 1, 500 and 5,000 functions.
func (b bench) printAnalysis(ctx context.Context) error {
	sizes := []int{1, 500, 5000}
	archive := txtar.Parse(controllersTemplate)
	var rows [][]string
	for _, shape := range archive.Files[1:] {
		text := string(archive.Files[0].Data) + string(shape.Data)
		var runs []timer
		peaks := make([]int, len(sizes))
		// followed is the largest size that stayed within the analysis's budget.
		// A run that gave up early says little about how the work grows.
		followed := 0
		for i, functions := range sizes {
			dir, err := b.generateController(ctx, text, shape.Name, functions)
			if err != nil {
				return err
			}
			runs = append(runs, func() (time.Duration, error) {
				var output strings.Builder
				cmd := gotool.Runner{Dir: dir}.Command(ctx, b.tool, "writes", "--format", "json")
				cmd.Stdout = &output
				took, err := timeAndWatch(cmd, ownPeak, &peaks[i])
				if !strings.Contains(output.String(), "too much code to follow") {
					followed = max(followed, functions)
				}
				return took, err
			})
		}
		took, err := b.medians(runs...)
		if err != nil {
			return fmt.Errorf("%s: %w", shape.Name, err)
		}
		one, small, large := peaks[0], peaks[1], peaks[2]
		rows = append(rows, []string{
			shape.Name, seconds(took[0]), seconds(took[1]), seconds(took[2]), ratio(took[2], took[1]),
			mebibytes(one), mebibytes(small), mebibytes(large), fmt.Sprintf("%.2f", float64(large)/float64(small)),
			fmt.Sprint(followed),
		})
	}
	bySize := []string{fmt.Sprint(sizes[0]), fmt.Sprint(sizes[1]), fmt.Sprint(sizes[2]), "Ratio"}
	fmt.Println(render.Table(slices.Concat([]string{"Functions"}, bySize, bySize, []string{"Within budget"}), rows))
	return nil
}

func (b bench) generateController(ctx context.Context, text, name string, functions int) (string, error) {
	b.scratch = filepath.Join(b.scratch, fmt.Sprintf("%s-%d", strings.ReplaceAll(name, " ", "-"), functions))
	dir, err := b.generateProject(ctx, shape{Kinds: 1})
	if err == nil {
		err = os.Mkdir(filepath.Join(dir, "controller"), 0o755)
	}
	if err != nil {
		return "", err
	}
	var source strings.Builder
	if err := template.Must(template.New("").Parse(text)).Execute(&source, functions); err != nil {
		return "", err
	}
	return dir, os.WriteFile(filepath.Join(dir, "controller/controller.go"), []byte(source.String()), 0o644)
}
