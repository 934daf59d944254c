// Command bench measures scaffold-ssa beside doing its job by hand, and prints
// Markdown. It runs from the top of the repository, after make build.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/scaffold-ssa/scaffold-ssa/apiserver"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

var (
	rounds = flag.Int("rounds", 3, "measured runs of each thing, after one that warms the caches")
	sizes  = flag.String("kinds", "1,10,100", "the numbers of Kinds in the generated projects")
)

// bench holds the paths that every measurement needs.
type bench struct{ tool, controllerGen, scratch string }

func main() {
	flag.Parse()
	klog.SetLogger(logr.Discard())
	ctrllog.SetLogger(logr.Discard())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx)
	if stop(); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	top, err := os.Getwd()
	if err != nil {
		return err
	}
	b := bench{filepath.Join(top, "bin/scaffold-ssa"), filepath.Join(top, "bin/controller-gen"), filepath.Join(top, "out/bench")}
	if err := os.RemoveAll(b.scratch); err != nil {
		return err
	}
	projects := []string{"testdata/project-v4"}
	for size := range strings.FieldsFuncSeq(*sizes, func(r rune) bool { return r == ',' }) {
		dir, err := b.generated(ctx, size)
		if err != nil {
			return err
		}
		projects = append(projects, dir)
	}

	fmt.Printf("%s/%s, %d cores, %s; medians of %d runs.\n\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version(), *rounds)
	var rows [][]string
	var steps []string
	for _, dir := range append(projects, flag.Args()...) {
		m, err := b.measure(ctx, dir)
		if err != nil {
			return fmt.Errorf("%s: %w", dir, err)
		}
		name := filepath.Base(dir)
		rows = append(rows, []string{
			name, seconds(m.baseline), seconds(m.assess), fmt.Sprintf("%.2f", m.assess.Seconds()/m.baseline.Seconds()), m.memory, seconds(m.check),
		})
		steps = append(steps, fmt.Sprintf("- %s: %s.", name, m.steps))
	}
	fmt.Println(report.Table([]string{"Project", "By hand", "assess", "Ratio", "Peak memory", "check"}, rows))
	fmt.Printf("The steps of assess, in seconds; some run side by side:\n\n%s\n\n", strings.Join(steps, "\n"))

	rows = nil
	for _, backend := range []apiserver.Backend{apiserver.Embedded, apiserver.Envtest, apiserver.Kind} {
		took, err := median(func() (time.Duration, error) { return applyEach(ctx, backend, tinyCRD()) })
		if rows = append(rows, []string{"First apply, " + string(backend), seconds(took)}); err != nil {
			rows[len(rows)-1][1] = "not at hand: " + report.Clip(err.Error(), 80)
		}
	}
	for _, start := range [][2]string{{"--help", `"$0" --help`}, {"The plugin's metadata call", `echo '{"command":"metadata"}' | "$0"`}} {
		took, err := median(timed(ctx, gotool.Runner{Dir: top}, []string{"sh", "-c", start[1], b.tool}))
		if err != nil {
			return err
		}
		rows = append(rows, []string{start[0], fmt.Sprintf("%d ms", took.Milliseconds())})
	}
	fmt.Println(report.Table([]string{"Measure", "Time"}, rows))
	return ctx.Err()
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.2f s", d.Seconds()) }

// median runs once to warm the caches, and then measures.
func median(once func() (time.Duration, error)) (time.Duration, error) {
	var times []time.Duration
	for range 1 + *rounds {
		took, err := once()
		if err != nil {
			return 0, err
		}
		times = append(times, took)
	}
	return middle(times[1:]), nil
}

func middle(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

func timed(ctx context.Context, in gotool.Runner, commands ...[]string) func() (time.Duration, error) {
	return func() (time.Duration, error) {
		began := time.Now()
		for _, command := range commands {
			if _, err := in.Run(ctx, command[0], command[1:]...); err != nil {
				return 0, err
			}
		}
		return time.Since(began), nil
	}
}
