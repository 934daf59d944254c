package apiserver

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// makeTempDir makes a folder for etcd's data. The folder is removed even if this process gets SIGKILL, because etcd's
// write-ahead log takes over 100 MB.
func makeTempDir(pattern string) (dir string, remove func() error, err error) {
	if err := checkFreeSpace(os.TempDir(), etcdNeeds); err != nil {
		return "", nil, err
	}
	dir, err = os.MkdirTemp("", pattern)
	if err != nil {
		return "", nil, err
	}
	// This shell removes the folder if its input closes before a line arrives, which means that this process has died.
	watcher := exec.Command("/bin/sh", "-c", `read -r line || rm -rf -- "$1"`, "sh", dir)
	watcher.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, err := watcher.StdinPipe()
	if err != nil || watcher.Start() != nil {
		return dir, func() error { return os.RemoveAll(dir) }, nil //nolint:nilerr // the watcher is optional
	}
	return dir, func() error {
		removeErr := os.RemoveAll(dir)
		_, _ = input.Write([]byte("\n")) // it fails only if the watcher was killed
		closeErr := input.Close()
		_ = watcher.Wait()
		return errors.Join(removeErr, closeErr)
	}, nil
}

// etcdNeeds is the disk space for etcd's first log file, plus a little. With less, etcd panics.
const etcdNeeds = 80 << 20

func checkFreeSpace(dir string, needed uint64) error {
	var disk syscall.Statfs_t
	if syscall.Statfs(dir, &disk) != nil || disk.Blocks == 0 {
		return nil //nolint:nilerr // MkdirTemp reports a bad folder
	}
	if free := disk.Bavail * uint64(disk.Bsize); free < needed {
		return diskFullError(fmt.Sprintf("the disk of %s has %d MiB free", dir, free>>20))
	}
	return nil
}

// diskFullError is an ENOSPC that says how much space is left. Package cli recognises it by its SpaceLeft method.
type diskFullError string

func (e diskFullError) SpaceLeft() string { return string(e) }
func (e diskFullError) Unwrap() error     { return syscall.ENOSPC }
func (e diskFullError) Error() string {
	return fmt.Sprintf("%s, and etcd needs %d: %v", string(e), etcdNeeds>>20, syscall.ENOSPC)
}
