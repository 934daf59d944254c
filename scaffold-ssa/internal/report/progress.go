package report

import "context"

// Progress shows the user what a run is doing. It is called when a step starts, and returns the function
// to call when the step ends. It must be safe for concurrent use. A nil Progress shows nothing.
type Progress func(title string) (done func(error))

// Track runs work, and reports its start and end unless the title is empty. If ctx was cancelled,
// Track returns the cause, because work's own error is then only a symptom.
func (p Progress) Track(ctx context.Context, title string, work func(context.Context) error) error {
	done := func(error) {}
	if p != nil && title != "" {
		done = p(title)
	}
	err := work(ctx)
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	done(err)
	return err
}
