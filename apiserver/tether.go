package apiserver

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// tetherScript leaves a watcher beside the program, which kills it once its parent is gone.
// envtest starts its programs by itself, so they can be given no pipe to wait on.
// A server that lives for a minute is a tenth faster with a lazier collector.
const tetherScript = `#!/bin/sh
/bin/sh -c 'while kill -0 $1; do kill -0 $2 || kill -s KILL $1; sleep 1; done' sh $$ $PPID >/dev/null 2>&1 &
export GOGC=${GOGC:-250}
exec PROGRAM "$@"
`

// tether returns a stand-in for a program, in dir, that ends with this process even after a SIGKILL.
// Where dir can hold no program, it returns the program itself, which serves as well until a kill.
func tether(program, dir string) string {
	name := filepath.Join(dir, filepath.Base(program)+".sh")
	quoted := "'" + strings.ReplaceAll(program, "'", `'\''`) + "'"
	// A child that is forked meanwhile would hold the file open for writing, and nobody could run it.
	syscall.ForkLock.RLock()
	err := os.WriteFile(name, []byte(strings.Replace(tetherScript, "PROGRAM", quoted, 1)), 0o700)
	syscall.ForkLock.RUnlock()
	if err != nil {
		return program
	}
	if _, err := exec.LookPath(name); err != nil {
		return program
	}
	return name
}
