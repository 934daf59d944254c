package report_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func TestTrackReportsTheCauseOfAnInterruption(t *testing.T) {
	var log []string
	progress := report.Progress(func(title string) func(error) {
		return func(err error) { log = append(log, fmt.Sprint(title, ": ", err)) }
	})
	ctx, abort := context.WithCancelCause(t.Context())
	cause := errors.New("the server is gone")
	succeed := func(context.Context) error { return nil }

	fixture.Must(t, errors.Join(
		progress.Track(ctx, "first", succeed),
		progress.Track(ctx, "", succeed),
		report.Progress(nil).Track(ctx, "unreported", succeed),
	))
	err := progress.Track(ctx, "second", func(context.Context) error {
		abort(cause)
		return errors.New("connection refused")
	})
	if !errors.Is(err, cause) || !slices.Equal(log, []string{"first: <nil>", "second: the server is gone"}) {
		t.Errorf("got %v and %q", err, log)
	}
}
