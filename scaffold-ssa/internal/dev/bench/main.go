// Command bench measures the time and memory that scaffold-ssa needs, compares them with doing the
// job by hand, and prints Markdown tables. Run it from the top of the repository, after make build.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/scaffold-ssa/scaffold-ssa/apiserver"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/makefile"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report/render"
)

const sample = "testdata/project-v4"

// bench holds what every measurement needs.
type bench struct {
	tool, controllerGen, scratch string
	// rounds is how many runs are measured, after one that warms the caches.
	rounds int
	// backends names the API servers whose start is measured.
	backends []string
	// sizes are the numbers of Kinds in the generated projects. others are the projects named on the command line.
	sizes  []int
	others []string
}

// parts lists the measurements that -parts chooses from, in the order in which they run.
var parts = []struct {
	name  string
	print func(bench, context.Context) error
}{
	{"projects", bench.printProjects},
	{"wide", bench.printWide},
	{"large", bench.printLarge},
	{"writes", bench.printWrites},
	{"analysis", bench.printAnalysis},
	{"rehearse", bench.printRehearsals},
	{"start", bench.printStartUps},
}

func main() {
	var b bench
	flag.IntVar(&b.rounds, "rounds", 5, "measured runs of each thing, after one that warms the caches")
	sizes := flag.String("kinds", "1,10,100", "the numbers of Kinds in the generated projects")
	backends := flag.String("backends", "embedded,envtest,kind", "the backends whose start is measured")
	wanted := flag.String("parts", "projects,wide,large,writes,analysis,rehearse,start", "what to measure")
	flag.Parse()
	klog.SetLogger(logr.Discard())
	ctrllog.SetLogger(logr.Discard())
	b.backends = strings.Split(*backends, ",")
	b.others = flag.Args()
	for size := range strings.FieldsFuncSeq(*sizes, func(r rune) bool { return r == ',' }) {
		kinds, err := strconv.Atoi(size)
		if err != nil {
			log.Fatal("-kinds: ", err)
		}
		b.sizes = append(b.sizes, kinds)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := b.run(ctx, strings.Split(*wanted, ","))
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func (b bench) run(ctx context.Context, wanted []string) error {
	top, err := os.Getwd()
	if err != nil {
		return err
	}
	b.tool = filepath.Join(top, "bin/scaffold-ssa")
	b.controllerGen = filepath.Join(top, "bin/controller-gen")
	b.scratch = filepath.Join(top, "out/bench")
	if err := errors.Join(os.RemoveAll(b.scratch), os.MkdirAll(b.scratch, 0o755)); err != nil {
		return err
	}
	fmt.Printf("%s/%s, %d cores, %s; medians of %d runs.\n\n",
		runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version(), b.rounds)
	for _, part := range parts {
		if !slices.Contains(wanted, part.name) {
			continue
		}
		if err := cmp.Or(part.print(b, ctx), ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

func (b bench) printProjects(ctx context.Context) error {
	dirs := []string{sample}
	for _, kinds := range b.sizes {
		dir, err := b.generateProject(ctx, shape{Kinds: kinds})
		if err != nil {
			return err
		}
		dirs = append(dirs, dir)
	}
	var rows, targetRows [][]string
	var steps []string
	for _, dir := range append(dirs, b.others...) {
		m, err := b.measure(ctx, dir)
		if err != nil {
			return fmt.Errorf("%s: %w", dir, err)
		}
		name := filepath.Base(dir)
		rows = append(rows, []string{
			name, seconds(m.byHand), seconds(m.assess), ratio(m.assess, m.byHand), mebibytes(m.peakKiB),
			seconds(m.migrate), ratio(m.migrate, m.assess), seconds(m.check), seconds(m.against),
		})
		targetRows = append(targetRows, []string{
			name, seconds(m.generator), seconds(m.target), ratio(m.target, m.generator),
		})
		steps = append(steps, fmt.Sprintf("- %s: %s.", name, strings.Join(m.steps, "; ")))
	}
	header := []string{
		"Project", "By hand", "assess", "Ratio", "Peak memory", "migrate next", "Of assess", "check", "check --against",
	}
	fmt.Println(render.Table(header, rows))
	fmt.Println(render.Table([]string{"Project", "Bare generator", "make " + makefile.Target, "Ratio"}, targetRows))
	fmt.Printf("The steps of assess, in seconds; some run side by side:\n\n%s\n\n", strings.Join(steps, "\n"))
	return nil
}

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
		runs = append(runs, func() (time.Duration, error) { return b.assess(ctx, dir, &peaks[i]) })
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

func (b bench) printStartUps(ctx context.Context) error {
	var rows [][]string
	for _, backend := range b.backends {
		took, err := b.medians(func() (time.Duration, error) {
			return applyEach(ctx, apiserver.Backend(backend), tinyCRD())
		})
		name := "First apply, " + backend
		if err != nil {
			rows = append(rows, []string{name, "not at hand: " + report.Clip(err.Error(), 80)})
		} else {
			rows = append(rows, []string{name, seconds(took[0])})
		}
	}
	for _, call := range []struct{ name, script string }{
		{"--help", `"$0" --help`},
		{"The plugin's metadata call", `echo '{"command":"metadata"}' | "$0"`},
	} {
		took, err := b.medians(timed(ctx, b.scratch, "sh", "-c", call.script, b.tool))
		if err != nil {
			return err
		}
		rows = append(rows, []string{call.name, fmt.Sprintf("%d ms", took[0].Milliseconds())})
	}
	fmt.Println(render.Table([]string{"Measure", "Time"}, rows))
	return nil
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.2f s", d.Seconds()) }

func ratio(a, b time.Duration) string { return fmt.Sprintf("%.2f", a.Seconds()/b.Seconds()) }

func mebibytes(kibibytes int) string {
	if kibibytes == 0 {
		return "needs /proc"
	}
	return fmt.Sprintf("%d MiB", kibibytes>>10)
}
