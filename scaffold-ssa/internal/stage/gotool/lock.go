package gotool

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/gofrs/flock"
)

type noticeKey struct{}

// WithWaitNotice returns a context under which [Lock] says when it has to wait. Locks are taken deep in many steps.
func WithWaitNotice(ctx context.Context, notify func(line string)) context.Context {
	return context.WithValue(ctx, noticeKey{}, notify)
}

// Lock waits until no other run holds dir. It leaves no file, and a kill releases it.
func Lock(ctx context.Context, dir string) (unlock func(), err error) {
	if notify, ok := ctx.Value(noticeKey{}).(func(string)); ok {
		// Some locks are held for a moment only.
		notice := time.AfterFunc(time.Second/2, func() { notify("waiting for another run, which is using " + dir) })
		defer notice.Stop()
	}
	lock := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return nil, fmt.Errorf("lock %s: %w", dir, err)
	}
	return func() { _ = lock.Unlock() }, nil
}

// TryLock is [Lock] for one who will not wait. It reports false if another run holds dir, or if that is gone.
func TryLock(dir string) (unlock func(), ok bool) {
	lock := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	ok, _ = lock.TryLock()
	return func() { _ = lock.Unlock() }, ok
}
