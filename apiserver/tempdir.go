package apiserver

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// makeTempDir makes a folder that goes with this process, after a SIGKILL too: etcd's log takes over 100 MB.
func makeTempDir(pattern string) (dir string, remove func() error, err error) {
	if err := needRoom(os.TempDir(), etcdNeeds); err != nil {
		return "", nil, err
	}
	dir, err = os.MkdirTemp("", pattern)
	if err != nil {
		return "", nil, err
	}
	// The input ends without a line only if this process does.
	watcher := exec.Command("/bin/sh", "-c", `read -r line || rm -rf -- "$1"`, "sh", dir)
	watcher.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, err := watcher.StdinPipe()
	if err != nil || watcher.Start() != nil {
		return dir, func() error { return os.RemoveAll(dir) }, nil //nolint:nilerr // the server runs as well without it
	}
	return dir, func() error {
		removeErr := os.RemoveAll(dir)
		_, _ = input.Write([]byte("\n")) // one that has been killed needs no telling
		closeErr := input.Close()
		_ = watcher.Wait()
		return errors.Join(removeErr, closeErr)
	}, nil
}

// etcdNeeds is the size of etcd's first log file, and a little for the rest. Without that, etcd panics.
const etcdNeeds = 80 << 20

func needRoom(dir string, needed uint64) error {
	var disk syscall.Statfs_t
	if syscall.Statfs(dir, &disk) != nil || disk.Blocks == 0 {
		return nil //nolint:nilerr // making the folder says what is wrong, if anything is
	}
	if free := disk.Bavail * uint64(disk.Bsize); free < needed {
		const form = "the disk of %s has %d MiB free, and etcd needs %d: %w"
		return fmt.Errorf(form, dir, free>>20, needed>>20, syscall.ENOSPC)
	}
	return nil
}
