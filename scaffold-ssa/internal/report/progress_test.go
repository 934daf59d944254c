package report

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
)

func TestTrackReportsTheCauseOfAnInterruption(t *testing.T) {
	var log []string
	reporter := Progress(func(title string) func(error) {
		return func(err error) { log = append(log, fmt.Sprint(title, ": ", err)) }
	})
	ctx, abort := context.WithCancelCause(t.Context())
	cause := errors.New("the server is gone")
	succeed := func(context.Context) error { return nil }

	err := errors.Join(
		reporter.Track(ctx, "first", succeed),
		reporter.Track(ctx, "", succeed),
		Progress(nil).Track(ctx, "unreported", succeed),
	)
	if err != nil {
		t.Fatal(err)
	}
	err = reporter.Track(ctx, "second", func(context.Context) error {
		abort(cause)
		return errors.New("connection refused")
	})
	if !errors.Is(err, cause) || !slices.Equal(log, []string{"first: <nil>", "second: the server is gone"}) {
		t.Errorf("got %v and %q", err, log)
	}
}
