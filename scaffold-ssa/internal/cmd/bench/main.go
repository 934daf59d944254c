// Command bench measures scaffold-ssa beside doing its job by hand, and prints
// Markdown. It runs from the top of the repository, after make build.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/scaffold-ssa/scaffold-ssa/apiserver"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/makefile"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report/render"
)

const sample = "testdata/project-v4"

// bench holds what every measurement needs.
type bench struct {
	tool, controllerGen, scratch string
	// rounds is how many runs are measured, after one that warms the caches.
	rounds int
	// backends are those whose start is measured.
	backends []string
	// These each leave all other measurements out.
	onlyRehearse, onlyWrites bool
}

func main() {
	rounds := flag.Int("rounds", 3, "measured runs of each thing, after one that warms the caches")
	sizes := flag.String("kinds", "1,10,100", "the numbers of Kinds in the generated projects")
	backends := flag.String("backends", "embedded,envtest,kind", "the backends whose start is measured")
	var b bench
	flag.BoolVar(&b.onlyRehearse, "only-rehearse", false, "measure nothing but rehearse")
	flag.BoolVar(&b.onlyWrites, "only-writes", false, "measure nothing but writes, beside assess")
	flag.Parse()
	klog.SetLogger(logr.Discard())
	ctrllog.SetLogger(logr.Discard())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	b.rounds = *rounds
	b.backends = strings.Split(*backends, ",")
	err := b.run(ctx, *sizes, flag.Args())
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func (b bench) run(ctx context.Context, sizes string, otherProjects []string) error {
	top, err := os.Getwd()
	if err != nil {
		return err
	}
	b.tool = filepath.Join(top, "bin/scaffold-ssa")
	b.controllerGen = filepath.Join(top, "bin/controller-gen")
	b.scratch = filepath.Join(top, "out/bench")
	if err := os.RemoveAll(b.scratch); err != nil {
		return err
	}
	fmt.Printf("%s/%s, %d cores, %s; medians of %d runs.\n\n",
		runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version(), b.rounds)
	if b.onlyRehearse {
		return b.printRehearsals(ctx)
	}
	projects := []string{sample}
	if err := b.printWrites(ctx, append(projects, otherProjects...)); err != nil || b.onlyWrites {
		return err
	}
	for size := range strings.FieldsFuncSeq(sizes, func(r rune) bool { return r == ',' }) {
		dir, err := b.generateProject(ctx, size)
		if err != nil {
			return err
		}
		projects = append(projects, dir)
	}
	if err := b.printProjects(ctx, append(projects, otherProjects...)); err != nil {
		return err
	}
	if err := b.printRehearsals(ctx); err != nil {
		return err
	}
	return cmp.Or(b.printStartUps(ctx), ctx.Err())
}

func (b bench) printProjects(ctx context.Context, dirs []string) error {
	var rows, targetRows [][]string
	var steps []string
	for _, dir := range dirs {
		m, err := b.measure(ctx, dir)
		if err != nil {
			return fmt.Errorf("%s: %w", dir, err)
		}
		name := filepath.Base(dir)
		ratio := fmt.Sprintf("%.2f", m.assess.Seconds()/m.byHand.Seconds())
		rows = append(rows, []string{
			name, seconds(m.byHand), seconds(m.assess), ratio, mebibytes(m.peakKiB),
			seconds(m.check), seconds(m.against),
		})

		ratio = fmt.Sprintf("%.2f", m.target.Seconds()/m.generator.Seconds())
		targetRows = append(targetRows, []string{name, seconds(m.generator), seconds(m.target), ratio})

		var times []string
		for _, step := range m.steps {
			times = append(times, fmt.Sprintf("%s %.2f", step.title, step.took.Seconds()))
		}
		steps = append(steps, fmt.Sprintf("- %s: %s.", name, strings.Join(times, "; ")))
	}
	header := []string{"Project", "By hand", "assess", "Ratio", "Peak memory", "check", "check --against"}
	fmt.Println(render.Table(header, rows))
	fmt.Println(render.Table([]string{"Project", "Bare generator", "make " + makefile.Target, "Ratio"}, targetRows))
	fmt.Printf("The steps of assess, in seconds; some run side by side:\n\n%s\n\n", strings.Join(steps, "\n"))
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
		took, err := b.medians(func() (time.Duration, error) {
			return timeCommands(ctx, b.scratch, []string{"sh", "-c", call.script, b.tool})
		})
		if err != nil {
			return err
		}
		rows = append(rows, []string{call.name, fmt.Sprintf("%d ms", took[0].Milliseconds())})
	}
	fmt.Println(render.Table([]string{"Measure", "Time"}, rows))
	return nil
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.2f s", d.Seconds()) }

func mebibytes(kibibytes int) string {
	if kibibytes == 0 {
		return "needs /proc"
	}
	return fmt.Sprintf("%d MiB", kibibytes>>10)
}
