package apiserver

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
)

// makeTempDir makes a folder that goes with this process, after a SIGKILL too: etcd's log takes over 100 MB.
func makeTempDir(pattern string) (dir string, remove func() error, err error) {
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
