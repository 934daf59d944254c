package main

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report/render"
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
