package gotool

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/gofrs/flock"
)

type noticeKey struct{}

// WithWaitNotice returns a context that makes [Lock] call notify when it has to wait. The callback travels in the
// context because locks are taken deep inside many steps.
func WithWaitNotice(ctx context.Context, notify func(line string)) context.Context {
	return context.WithValue(ctx, noticeKey{}, notify)
}

// Lock takes an exclusive lock on a folder, waiting while another run holds it. It creates no lock file, and the system
// releases the lock if the process is killed.
func Lock(ctx context.Context, dir string) (unlock func(), err error) {
	if notify, ok := ctx.Value(noticeKey{}).(func(string)); ok {
		// The delay avoids a notice for a lock that is held only briefly.
		notice := time.AfterFunc(time.Second/2, func() { notify("waiting for another run, which is using " + dir) })
		defer notice.Stop()
	}
	lock := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return nil, fmt.Errorf("lock %s: %w", dir, err)
	}
	return func() { _ = lock.Unlock() }, nil
}

// TryLock is like [Lock], but does not wait. It reports false if another run holds the lock, or if dir does not exist.
func TryLock(dir string) (unlock func(), ok bool) {
	lock := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	ok, _ = lock.TryLock()
	return func() { _ = lock.Unlock() }, ok
}
