package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report/render"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// printRehearsals measures make rehearse, with the sample's objects and with ten times as many.
func (b bench) printRehearsals(ctx context.Context) error {
	const times = 10
	more := filepath.Join(b.scratch, "more-samples")
	count, err := copySamples(more, times-1)
	if err != nil {
		return err
	}
	peaks := make([]int, 2)
	rehearse := func(i int, args ...string) timer {
		return func() (time.Duration, error) {
			cmd := gotool.Runner{Dir: "."}.Command(ctx, "hack/rehearse.sh", args...)
			return timeAndWatch(cmd, withChildren, &peaks[i])
		}
	}
	took, err := b.medians(rehearse(0), rehearse(1, "--sample", more))
	if err != nil {
		return fmt.Errorf("hack/rehearse.sh: %w", err)
	}
	var rows [][]string
	for i, samples := range []int{count, count * times} {
		row := []string{strconv.Itoa(samples), seconds(took[i]), ratio(took[i], took[0]), mebibytes(peaks[i])}
		rows = append(rows, row)
	}
	fmt.Println(render.Table([]string{"Samples", "rehearse --against", "Ratio", "Peak memory of all processes"}, rows))
	return nil
}

// copySamples writes copies of the sample's objects, each with its own name and host. It counts the originals.
func copySamples(dir string, copies int) (count int, err error) {
	var all []byte
	for _, document := range workspace.ReadDocuments(filepath.Join(sample, "config/samples"), ".yaml") {
		objects, err := jsonobj.DecodeAll(document.Data)
		if err != nil {
			return 0, err
		}
		for _, object := range objects {
			name, isNamed := jsonobj.Get(object, "metadata", "name").(string)
			if !isNamed {
				continue
			}
			count++
			for i := range copies {
				own := fmt.Sprintf("%s-%d", name, i)
				object = jsonobj.With(object, own, "metadata", "name")
				object = jsonobj.With(object, jsonobj.List{own + ".example.com"}, "spec", "hosts")
				all = append(all, jsonobj.Encode(object)...)
			}
		}
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return 0, err
	}
	return count, os.WriteFile(filepath.Join(dir, "samples.json"), all, 0o644)
}
