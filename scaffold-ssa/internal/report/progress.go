package report

import "context"

// Progress is told when a piece of work starts, and returns what to call when that
// ends. Goroutines may share it. A nil one reports nothing.
type Progress func(title string) (done func(error))

// Track does work under a title. Work without one shows nothing of its own.
func (p Progress) Track(ctx context.Context, title string, work func(context.Context) error) error {
	done := func(error) {}
	if p != nil && title != "" {
		done = p(title)
	}
	err := work(ctx)
	if ctx.Err() != nil {
		err = context.Cause(ctx) // and not what the interruption did to the work
	}
	done(err)
	return err
}
