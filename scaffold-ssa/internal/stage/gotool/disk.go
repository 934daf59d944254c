package gotool

import (
	"fmt"
	"syscall"
)

// FullDisk returns an error for the first of some folders whose disk has less than so many bytes free.
// A program that runs out of room may fail with any message, or lose what it writes in silence.
func FullDisk(least uint64, dirs ...string) error {
	for _, dir := range dirs {
		var disk syscall.Statfs_t
		if syscall.Statfs(dir, &disk) != nil || disk.Blocks == 0 {
			continue
		}
		if free := disk.Bavail * uint64(disk.Bsize); free < least {
			return fmt.Errorf("the disk of %s has %d MiB free: %w", dir, free>>20, syscall.ENOSPC)
		}
	}
	return nil
}
