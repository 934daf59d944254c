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

// printRehearsals measures make rehearse, with the sample's objects, with ten times as many, and for one check of one.
func (b bench) printRehearsals(ctx context.Context) error {
	const times = 10
	more := filepath.Join(b.scratch, "more-samples")
	count, err := copySamples(more, times-1)
	if err != nil {
		return err
	}
	// Of the checks without variations, drift has the most steps, and upgrade the most starts. The other two have
	// variations.
	single := []string{"drift", "upgrade", "same-result", "removal"}
	peaks := make([]int, 2+len(single))
	rehearse := func(i int, args ...string) timer {
		return func() (time.Duration, error) {
			cmd := gotool.Runner{Dir: "."}.Command(ctx, "hack/rehearse.sh", args...)
			return timeAndWatch(cmd, withChildren, &peaks[i])
		}
	}
	timers := []timer{rehearse(0), rehearse(1, "--sample", more)}
	for i, check := range single {
		timers = append(timers, rehearse(2+i, "--only", check, "--only-sample", "site-sample-v1"))
	}
	took, err := b.medians(timers...)
	if err != nil {
		return fmt.Errorf("hack/rehearse.sh: %w", err)
	}
	var rows [][]string
	names := []string{strconv.Itoa(count), strconv.Itoa(count * times)}
	for _, check := range single {
		names = append(names, "1, with --only "+check)
	}
	for i, name := range names {
		rows = append(rows, []string{name, seconds(took[i]), ratio(took[i], took[0]), mebibytes(peaks[i])})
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
