package rehearse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/secret"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/recording"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/scenario"
)

// This file has the control runs, in which the Secrets have other values. They decide no verdict, since a manager
// may not work with those. They only show which words do not depend on a Secret, so one that fails merely
// leaves more hidden. They have a server of their own, on which nothing is left of the real values.

// newFilter knows the values of the runs so far.
func (r *Rehearsal) newFilter(ctx context.Context) *secret.Filter {
	filter := secret.NewFilter()
	values := r.Server.SecretValues()
	if len(values) == 0 {
		return filter
	}
	for _, value := range values {
		filter.AddValue(value)
	}
	description, _ := r.Server.Description(ctx) // without it, more is hidden
	filter.AddCommon(description + " " + scenario.OwnWords())
	for _, sample := range r.Input.Samples {
		filter.AddCommon(string(sample.Subject()) + " " + sample.Object.GetNamespace())
	}
	filter.AddPublic(r.Sources)
	for _, object := range scenario.WithOtherSecrets(r.Input.Objects(), func(string) string { return "" }) {
		filter.AddPublic(string(jsonobj.Encode(object.Object)))
	}
	return filter
}

// control plays scripts with other values in the Secrets.
type control struct {
	*Rehearsal
	server *scenario.Server
	input  scenario.Input
}

func (c *control) play(ctx context.Context, script scenario.Script, cast recording.Cast) error {
	return c.Progress.Track(ctx, "with other values in the Secrets: "+script.Name, func(ctx context.Context) error {
		if err := c.start(ctx); err != nil {
			return err
		}
		played, err := c.server.Play(ctx, c.input, script, cast, false)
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

// playControls plays only the series whose findings would have a word hidden otherwise.
func (r *Rehearsal) playControls(ctx context.Context, all []series) {
	if len(r.Server.SecretValues()) == 0 {
		return
	}
	c := &control{Rehearsal: r}
	defer c.stop()
	for i, s := range all {
		hides := func() bool { return r.judge().Hides(s.script.Name, s.cast) }
		if (hides() || (i == 0 && HidesAny(r.judge()))) && c.play(ctx, s.script, s.cast) != nil {
			return
		}
		// A finding has the old build's value too.
		isPlayed := func(run *recording.Recording) bool {
			return run.Cast == recording.Old && run.Script == s.baseline.Name
		}
		isNeeded := s.baseline != nil && !slices.ContainsFunc(r.controls, isPlayed) && hides()
		if isNeeded && c.play(ctx, *s.baseline, recording.Old) != nil {
			return
		}
	}
}

// HidesAny reports whether a word is hidden in what a report would take from a judgement.
func HidesAny(j *judge.Judgement) bool {
	texts := j.Varying()
	part := j.Results(config.Config{})
	for _, result := range part.Checks {
		texts = append(texts, result.Reason)
	}
	for _, f := range part.Findings {
		texts = append(texts, f.Message)
	}
	return strings.Contains(strings.Join(texts, "\n"), secret.Hidden)
}

// failedPlay is an error with the run that it has ended.
type failedPlay struct {
	error
	script scenario.Script
	cast   recording.Cast
}

func (e *failedPlay) Unwrap() error { return e.error }

// withoutSecrets makes the error of a run fit to be printed, with the manager's log.
func (r *Rehearsal) withoutSecrets(ctx context.Context, err error) error {
	failed, ok := errors.AsType[*failedPlay](err)
	if !ok || len(r.Server.SecretValues()) == 0 || errors.Is(err, syscall.ENOSPC) {
		return err
	}
	c := &control{Rehearsal: r}
	defer c.stop()
	controlErr := c.play(ctx, failed.script, failed.cast)
	inControl := []string{fmt.Sprint(controlErr)}
	failure, isNotStarted := errors.AsType[*scenario.NotStarted](err)
	if !isNotStarted {
		return errors.New(r.filter.Show(err.Error(), inControl))
	}
	const enoughLines = 200 // for the advice, which looks further back than what is shown
	if other, ok := errors.AsType[*scenario.NotStarted](controlErr); ok {
		inControl = endOf(other.Log, enoughLines)
	}
	lines := endOf(failure.Log, enoughLines)
	for i, line := range lines {
		lines[i] = r.filter.Show(line, inControl)
	}
	failure.Log = strings.Join(lines, "\n")
	return failure
}
