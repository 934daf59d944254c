package main

import (
	"context"
	"fmt"
	"time"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report/render"
)

// printWide measures one Kind with all of its fields in one struct, which is the worst case for the API server.
func (b bench) printWide(ctx context.Context) error {
	return b.printShapes(ctx, shape{Kinds: 1, MoreFields: 1000}, shape{Kinds: 1, MoreFields: 5000})
}

func (b bench) printLarge(ctx context.Context) error { return b.printShapes(ctx, shape{Kinds: 1000}) }

// printShapes measures assess on a generated project of each shape, and compares each time with the first.
func (b bench) printShapes(ctx context.Context, shapes ...shape) error {
	var runs []timer
	peaks := make([]int, len(shapes))
	for i, s := range shapes {
		dir, err := b.generateProject(ctx, s)
		if err != nil {
			return err
		}
		runs = append(runs, func() (time.Duration, error) {
			took, peakKiB, err := b.assess(ctx, dir)
			peaks[i] = max(peaks[i], peakKiB)
			return took, err
		})
	}
	took, err := b.medians(runs...)
	if err != nil {
		return err
	}
	var rows [][]string
	for i, s := range shapes {
		rows = append(rows, []string{s.String(), seconds(took[i]), ratio(took[i], took[0]), mebibytes(peaks[i])})
	}
	fmt.Println(render.Table([]string{"Project", "assess", "Ratio", "Highest peak memory"}, rows))
	return nil
}
