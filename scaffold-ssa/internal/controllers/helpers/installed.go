package helpers

import (
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
)

// released holds the [digest] of each file as earlier releases wrote it. A file that matches neither these nor the
// current text was edited by the user.
var released = map[string][]string{
	"builder.go":  {"8f236abf0bf48995"},
	"fields.go":   {"dc5ea3b84398bb9f"},
	"handover.go": {"55d8fdbcc74aa330"},
	"others.go":   {"77484f2846c3b70b"},
	"owner.go":    {"d792389adb424920"},
}

// installed says how a project's copy of the helpers differs from this release's.
type installed struct {
	outdated []outdated
	// edited are the paths of the files that match no release.
	edited []string
}

// outdated is a file that the project lacks (found is nil), or has from an earlier release. text is its current text.
type outdated struct {
	path, text string
	found      *gosource.File
}

// packageName matches the package clause and the package comment, which change when a user renames the package.
var packageName = regexp.MustCompile(`(?m)^(package|// Package) (\w+)`)

func installedIn(dir string, sources gosource.Files) installed {
	ownName := name
	inDir := map[string]*gosource.File{}
	for _, f := range sources {
		if f.Dir() != dir || f.IsTest() {
			continue
		}
		inDir[path.Base(f.Path)] = f
		if IsFile(f.Data) && f.SyntaxError() == nil {
			ownName = f.PackageName()
		}
	}
	var found installed
	files, _ := source.ReadDir(name) // embedded, so it cannot fail
	for _, file := range files {
		data, _ := source.ReadFile(path.Join(name, file.Name()))
		text := heading + packageName.ReplaceAllString(change.ToLF(string(data)), "$1 "+ownName)
		f := outdated{path: path.Join(dir, file.Name()), text: text, found: inDir[file.Name()]}
		delete(inDir, file.Name())
		switch {
		case f.found == nil || slices.Contains(released[file.Name()], digest(f.found.Data)):
			found.outdated = append(found.outdated, f)
		case digest(f.found.Data) != digest([]byte(text)):
			found.edited = append(found.edited, f.path)
		}
	}
	for _, f := range inDir {
		if IsFile(f.Data) { // the user has renamed it, or a later release wrote it
			found.edited = append(found.edited, f.Path)
		}
	}
	slices.Sort(found.edited)
	return found
}

// digest hashes a file without what users may freely change: the licence notice above the signature, the package's
// name, white space and the order of imports.
func digest(data []byte) string {
	_, text, _ := strings.Cut(change.ToLF(string(data)), signature)
	lines := strings.Split(packageName.ReplaceAllString(text, "$1 "+name), "\n")
	if start := slices.Index(lines, "import ("); start >= 0 {
		slices.Sort(lines[start : start+max(0, slices.Index(lines[start:], ")"))])
	}
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(strings.Fields(strings.Join(lines, " ")), ""))))
}

func (found installed) howToUpdate() string {
	const run = "run scaffold-ssa migrate --helpers"
	if len(found.edited) == 0 {
		return run
	}
	edited := report.ListFirst(found.edited, 3)
	return "move your own code out of " + edited + ", delete what is left of that, and " + run
}
