package workspace

import (
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"runtime/debug"
	"slices"
	"strings"
)

// shellVariables are the environment variables that a shell changes between commands, and that no build reads.
var shellVariables = []string{"_", "PWD", "OLDPWD", "SHLVL", "LINES", "COLUMNS"}

// Inputs returns a digest of everything that a run in this stage can depend on, apart from its options: the copied
// files, the environment, the Go toolchain and this program. Dependencies are covered by go.sum. It reports false if
// the digest is incomplete, because the go command would read files that were not copied.
func (s *Stage) Inputs() (digest [sha256.Size]byte, isComplete bool) {
	if s.inventory.readsInPlace || slices.ContainsFunc(s.env.flags(), readsOtherFiles) {
		return digest, false
	}
	hash := sha256.New()
	s.describeFiles(hash)
	s.env.describe(hash)
	err := describeProgram(hash)
	return [sha256.Size]byte(hash.Sum(nil)), err == nil
}

// readsOtherFiles reports whether a flag from GOFLAGS makes the go command use files that the stage does not track.
func readsOtherFiles(goFlag string) bool {
	name, _, _ := strings.Cut(strings.TrimLeft(goFlag, `-"'`), "=")
	return slices.Contains([]string{"overlay", "toolexec", "vettool", "pgo", "pkgdir"}, name)
}

func (s *Stage) describeFiles(w io.Writer) {
	for _, copyPath := range slices.Sorted(maps.Keys(s.staged)) {
		f := s.staged[copyPath]
		_, _ = fmt.Fprintf(w, "%q %q %d %q %x %o\n", copyPath, f.source, f.kind, f.target, f.sum, f.mode)
	}
	// Paths that were not copied matter too, as they decide whether a change may be written.
	for _, paths := range []map[string]bool{s.inventory.seen, s.inventory.excluded} {
		_, _ = fmt.Fprintf(w, "%q\n", slices.Sorted(maps.Keys(paths)))
	}
}

func (env goEnv) describe(w io.Writer) {
	variables := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(shellVariables, name)
	})
	slices.Sort(variables)
	settings, _ := os.ReadFile(env.GOENV) // most users have none
	_, _ = fmt.Fprintf(w, "%q %q %q %q %q\n", variables, settings, env.GOVERSION, env.GOROOT, env.GOWORK)
}

// describeProgram identifies the running binary. It includes the size and mtime, as a development build has no version.
func describeProgram(w io.Writer) error {
	name, err := os.Executable()
	if err != nil {
		return err
	}
	info, err := os.Stat(name)
	if err != nil {
		return err
	}
	build, _ := debug.ReadBuildInfo()
	_, err = fmt.Fprintln(w, name, info.Size(), info.ModTime().UnixNano(), build)
	return err
}
