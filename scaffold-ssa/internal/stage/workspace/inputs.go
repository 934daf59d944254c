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

// shellState are the variables that a shell changes between two commands, and that no build reads.
var shellState = []string{"_", "PWD", "OLDPWD", "SHLVL", "LINES", "COLUMNS"}

// Inputs is a digest of all that a run in this stage can depend on, besides its options: the files as
// they were read, the environment, the Go toolchain and this program. Modules count by their go.sum.
// It reports false if the go command would read files that the stage knows nothing of.
func (s *Stage) Inputs() (digest [sha256.Size]byte, isWhole bool) {
	if s.inventory.readsInPlace || slices.ContainsFunc(s.env.flags, bringsInFiles) {
		return digest, false
	}
	hash := sha256.New()
	s.describeFiles(hash)
	s.env.describe(hash)
	err := describeProgram(hash)
	return [sha256.Size]byte(hash.Sum(nil)), err == nil
}

func bringsInFiles(goFlag string) bool {
	name, _, _ := strings.Cut(strings.TrimLeft(goFlag, `-"'`), "=")
	return slices.Contains([]string{"overlay", "toolexec", "vettool", "pgo", "pkgdir"}, name)
}

func (s *Stage) describeFiles(w io.Writer) {
	for _, place := range slices.Sorted(maps.Keys(s.staged)) {
		f := s.staged[place]
		_, _ = fmt.Fprintf(w, "%q %q %d %q %x %o\n", place, f.source, f.kind, f.target, f.sum, f.mode)
	}
	// What was not copied still decides where a change may be written.
	for _, paths := range []map[string]bool{s.inventory.met, s.inventory.leftOut} {
		_, _ = fmt.Fprintf(w, "%q\n", slices.Sorted(maps.Keys(paths)))
	}
}

func (env goEnv) describe(w io.Writer) {
	variables := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(shellState, name)
	})
	slices.Sort(variables)
	settings, _ := os.ReadFile(env.settingsFile) // most users have none
	_, _ = fmt.Fprintf(w, "%q %q %q %q\n", variables, settings, env.toolchain, env.goWork)
}

// describeProgram knows the running program by its size and time too, as a development build has no version.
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
