package main

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report/render"
)

// printWrites measures writes, which must take no longer than assess.
func (b bench) printWrites(ctx context.Context, dirs []string) error {
	var rows [][]string
	for _, dir := range dirs {
		command := func(name string) func() (time.Duration, error) {
			return func() (time.Duration, error) { return timeCommands(ctx, dir, []string{b.tool, name}) }
		}
		took, err := b.medians(command("assess"), command("writes"))
		if err != nil {
			return fmt.Errorf("%s: %w", dir, err)
		}
		ratio := fmt.Sprintf("%.2f", took[1].Seconds()/took[0].Seconds())
		rows = append(rows, []string{filepath.Base(dir), seconds(took[0]), seconds(took[1]), ratio})
	}
	fmt.Println(render.Table([]string{"Project", "assess", "writes", "Ratio"}, rows))
	return nil
}
