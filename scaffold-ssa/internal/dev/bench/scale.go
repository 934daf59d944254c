package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report/render"
)

// printStudy measures a study of the sample, with all trials of both generators.
func (b bench) printStudy(ctx context.Context) error {
	took, err := b.besideAssess(ctx, sample, "study")
	if err != nil {
		return err
	}
	row := []string{seconds(took[0]), seconds(took[1]), ratio(took[1], took[0])}
	fmt.Println(render.Table([]string{"assess", "study", "Ratio"}, [][]string{row}))
	return nil
}

// printWide measures one Kind with all of its fields in one struct, which is the worst for the server.
func (b bench) printWide(ctx context.Context) error {
	return b.printShapes(ctx, shape{Kinds: 1, MoreFields: 1000}, shape{Kinds: 1, MoreFields: 5000})
}

func (b bench) printLarge(ctx context.Context) error { return b.printShapes(ctx, shape{Kinds: 1000}) }

// printShapes measures assess, and compares each shape with the first.
func (b bench) printShapes(ctx context.Context, shapes ...shape) error {
	var runs []func() (time.Duration, error)
	peaks := make([][]int, len(shapes))
	for i, s := range shapes {
		dir, err := b.generateProject(ctx, s)
		if err != nil {
			return err
		}
		runs = append(runs, func() (time.Duration, error) {
			took, peakKiB, err := b.assess(ctx, dir)
			peaks[i] = append(peaks[i], peakKiB)
			return took, err
		})
	}
	took, err := b.medians(runs...)
	if err != nil {
		return err
	}
	var rows [][]string
	for i, s := range shapes {
		peak := mebibytes(slices.Max(peaks[i]))
		rows = append(rows, []string{s.String(), seconds(took[i]), ratio(took[i], took[0]), peak})
	}
	fmt.Println(render.Table([]string{"Project", "assess", "Ratio", "Highest peak memory"}, rows))
	return nil
}
