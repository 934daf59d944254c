// Package progress owns the way in which a run says what it is doing. It must not
// know how that is shown.
package progress

import "context"

// Reporter is told when a piece of work starts, and returns what to call when that
// ends. Goroutines may share it. A nil one reports nothing.
type Reporter func(title string) (done func(error))

// Track does work under a title. Work without one shows nothing of its own.
func (report Reporter) Track(ctx context.Context, title string, work func(context.Context) error) error {
	done := func(error) {}
	if report != nil && title != "" {
		done = report(title)
	}
	err := work(ctx)
	if ctx.Err() != nil {
		err = context.Cause(ctx) // and not what the interruption did to the work
	}
	done(err)
	return err
}

// AtEachStart returns a reporter that also calls a function whenever it is told of new work.
func (report Reporter) AtEachStart(call func()) Reporter {
	if report == nil {
		return nil
	}
	return func(title string) func(error) {
		call()
		return report(title)
	}
}
