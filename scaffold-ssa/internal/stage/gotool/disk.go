package gotool

import (
	"fmt"
	"syscall"
)

// CheckFreeSpace returns an error for the first of dirs whose disk has fewer than minFree bytes free. It is worth
// asking, because a program that runs out of space may fail with any message, or silently lose what it writes.
func CheckFreeSpace(minFree uint64, dirs ...string) error {
	for _, dir := range dirs {
		var disk syscall.Statfs_t
		if syscall.Statfs(dir, &disk) != nil || disk.Blocks == 0 {
			continue
		}
		if free := disk.Bavail * uint64(disk.Bsize); free < minFree {
			return diskFullError(fmt.Sprintf("the disk of %s has %d MiB free", dir, free>>20))
		}
	}
	return nil
}

// diskFullError is an ENOSPC that says how much space is left. Package cli calls SpaceLeft.
type diskFullError string

func (e diskFullError) SpaceLeft() string { return string(e) }
func (e diskFullError) Error() string     { return string(e) + ": " + syscall.ENOSPC.Error() }
func (e diskFullError) Unwrap() error     { return syscall.ENOSPC }
