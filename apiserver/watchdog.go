package apiserver

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// watchdogScript runs a program, and starts a loop in the background that kills it once its parent process is gone. It
// has to poll: envtest starts its programs itself, so they cannot be given a pipe to wait on. The higher GOGC makes a
// server that lives for only a minute about a tenth faster.
const watchdogScript = `#!/bin/sh
/bin/sh -c 'while kill -0 $1; do kill -0 $2 || kill -s KILL $1; sleep 1; done' sh $$ $PPID >/dev/null 2>&1 &
export GOGC=${GOGC:-250}
exec PROGRAM "$@"
`

// withWatchdog writes a script into dir that runs program, and returns the script's path. The program then ends with
// this process, even after a SIGKILL. If no script can be run from dir (a noexec mount, say), it returns program
// itself, which works just as well unless this process is killed.
func withWatchdog(program, dir string) string {
	name := filepath.Join(dir, filepath.Base(program)+".sh")
	quoted := "'" + strings.ReplaceAll(program, "'", `'\''`) + "'"
	// Block forks during the write. A child would inherit the open file, and running the script would fail with
	// ETXTBSY.
	syscall.ForkLock.RLock()
	err := os.WriteFile(name, []byte(strings.Replace(watchdogScript, "PROGRAM", quoted, 1)), 0o700)
	syscall.ForkLock.RUnlock()
	if err != nil {
		return program
	}
	if _, err := exec.LookPath(name); err != nil {
		return program
	}
	return name
}
