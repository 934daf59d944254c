package rehearse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"syscall"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/secret"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/actor"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
)

// This file has the control runs, in which the Secrets have other values. A word that a control run repeats does not
// depend on a Secret, so a report may show it. These runs decide no verdict, since a manager may refuse the other
// values: one that fails only leaves more hidden. They get a server of their own, which never saw the real values.

// newFilter returns a filter that knows the values of all Secrets so far, and the words that are public.
func (r *Rehearsal) newFilter(ctx context.Context) *secret.Filter {
	filter := secret.NewFilter()
	values := r.Server.SecretValues()
	if len(values) == 0 {
		return filter
	}
	for _, value := range values {
		filter.AddValue(value)
	}
	description, _ := r.Server.OpenAPI(ctx) // without it, more is hidden
	filter.AddCommon(description + " " + actor.Words())
	for _, sample := range r.Input.Samples {
		filter.AddCommon(string(sample.Subject()) + " " + sample.Object.GetNamespace())
	}
	filter.AddPublic(r.Sources + " " + r.Plan.Variations.Text() + " " + world.PanicWords)
	for _, object := range world.WithOtherSecrets(r.Input.Objects(), func(string) string { return "" }) {
		filter.AddPublic(string(jsonobj.Encode(object.Object)))
	}
	return filter
}

// control plays scripts with other values in the Secrets.
type control struct {
	*Rehearsal
	server *world.Server
	input  world.Input
}

func (c *control) play(ctx context.Context, script world.Script, builds run.Builds) error {
	return c.Progress.Track(ctx, "with other values in the Secrets: "+script.Name, func(ctx context.Context) error {
		if err := c.start(ctx); err != nil {
			return err
		}
		played, err := c.server.Play(ctx, c.input, script, builds)
		for _, value := range c.server.SecretValues() {
			c.filter.AddControlValue(value)
		}
		if err == nil {
			c.controls = append(c.controls, played)
		}
		return err
	})
}

func (c *control) start(ctx context.Context) (err error) {
	if c.server != nil {
		return nil
	}
	if c.input, err = c.Input.WithOtherSecrets(c.filter.StandIn); err != nil {
		return err
	}
	if c.server, err = c.Server.Another(ctx); err != nil {
		return err
	}
	return c.server.Prepare(ctx, cmp.Or(c.input.Old, c.input.New), c.input.New)
}

func (c *control) stop() {
	if c.server != nil {
		c.server.Stop()
	}
}

// playControls plays a script only as far as its findings would have a word hidden otherwise.
func (r *Rehearsal) playControls(ctx context.Context) *judge.Judgement {
	c := &control{Rehearsal: r}
	defer c.stop()
	judgement := r.judge()
	for i, s := range r.series {
		// A finding shows the old build's value too, which needs a control run of that build.
		for _, builds := range []run.Builds{s.Builds, run.OldAlone} {
			until, hides := judgement.Hides(s.Name, s.Builds)
			if r.Input.KeepsLogs {
				until, hides = "", true // all of it will be shown
			}
			if !hides && i == 0 && builds == s.Builds && hidesAny(judgement) {
				until, hides = run.StepInstall, true
			}
			played := r.runOf(s.Name, builds)
			if !hides || played == nil {
				break
			}
			until = cmp.Or(until, played.LastStep().Name)
			err := c.play(ctx, r.scriptOf(s.Name, until), builds)
			if judgement = r.judge(); err != nil {
				return judgement
			}
		}
	}
	return judgement
}

// hidesAny reports whether a word is hidden in what a report would take from a judgement.
func hidesAny(j *judge.Judgement) bool {
	texts := j.Varying()
	results := j.Results(config.Config{}, nil)
	for _, result := range results.Checks {
		texts = append(texts, result.Reason)
	}
	for _, f := range results.Findings {
		texts = append(texts, f.Message)
	}
	return strings.Contains(fmt.Sprint(texts, results.Changes), secret.Hidden)
}

// failedPlay is an error with the script and the builds of the run that it ended.
type failedPlay struct {
	error
	script world.Script
	builds run.Builds
}

func (e *failedPlay) Unwrap() error { return e.error }

// withoutSecrets hides what may come from a Secret in the error of a run, and in the manager's log.
func (r *Rehearsal) withoutSecrets(ctx context.Context, err error) error {
	failed, ok := errors.AsType[*failedPlay](err)
	if !ok || len(r.Server.SecretValues()) == 0 || errors.Is(err, syscall.ENOSPC) {
		return err
	}
	c := &control{Rehearsal: r}
	defer c.stop()
	controlErr := c.play(ctx, failed.script, failed.builds)
	inControl := []string{fmt.Sprint(controlErr)}
	failure, isNotStarted := errors.AsType[*world.NotStarted](err)
	if !isNotStarted {
		return errors.New(r.filter.Show(err.Error(), inControl))
	}
	const enoughLines = 200 // for the advice, which looks further back than what is shown
	if other, ok := errors.AsType[*world.NotStarted](controlErr); ok {
		inControl = endOf(other.Log, enoughLines)
	}
	lines := endOf(failure.Log, enoughLines)
	for i, line := range lines {
		lines[i] = r.filter.Show(line, inControl)
	}
	failure.Log = strings.Join(lines, "\n")
	return failure
}
