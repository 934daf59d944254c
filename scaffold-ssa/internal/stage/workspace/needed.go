package workspace

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// This file decides which git-ignored and external files are copied anyway.

var (
	// goInput matches the files that the go command reads.
	goInput = regexp.MustCompile(`(?i)\.(go|mod|sum|work|s|sx|c|cc|cpp|cxx|h|hh|hpp|hxx|inc|m|f|for|f90|` +
		`swig|swigcxx|syso|a)$|^modules\.txt$`)
	// toolInput matches the files that scaffold-ssa reads, apart from manifests.
	toolInput = regexp.MustCompile(`^(PROJECT|openapi\.json|boilerplate.*)$|\.go\.txt$`)
	// licence matches the legal files that go mod vendor copies from a module.
	licence = regexp.MustCompile(`^(AUTHORS|CONTRIBUTORS|COPYLEFT|COPYING|COPYRIGHT|LEGAL|LICENSE|NOTICE|PATENTS)`)

	manifest      = regexp.MustCompile(`(?i)\.(ya?ml|json)$`)
	configFile    = regexp.MustCompile(`^\.scaffold-ssa\.ya?ml$`)
	kustomization = regexp.MustCompile(`^(kustomization\.ya?ml|Kustomization)$`)
	makeRules     = regexp.MustCompile(`(?i)^(gnu)?makefile$|\.mk$`)
)

const crdKind = "CustomResourceDefinition"

// isNeeded reports whether a run may read a file. name is the path by which it is opened, which may be a symlink.
func isNeeded(name string, file walkedFile, s gitStatus) bool {
	base := filepath.Base(name)
	switch {
	case s <= untracked:
		return true
	case s == external && name == file.path && strings.HasSuffix(base, "_test.go"):
		return false // only the project's own tests are vetted
	case goInput.MatchString(base), makeRules.MatchString(base), toolInput.MatchString(base):
		return true
	case configFile.MatchString(base), kustomization.MatchString(base):
		return true
	case manifest.MatchString(base):
		data, _ := os.ReadFile(file.path) // an unreadable file is not needed
		return bytes.Contains(data, []byte(crdKind))
	}
	// The Makefile may run the scripts of a linked hack folder.
	isScript := filepath.Ext(base) == ".sh" && file.info.Mode()&0o100 != 0
	return s == external && (isScript || licence.MatchString(base))
}
