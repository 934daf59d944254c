package project

import (
	"path"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/relpath"
)

// adopt sets pkg.Adopted if the project generates the package's builders itself, and records where they are.
func (p *Project) adopt(pkg *Package) {
	for _, k := range pkg.Kinds {
		if file := p.ownBuilderOf(k); file != nil {
			k.OwnBuilders = file.ImportPath()
			pkg.Adopted = true
		}
	}
	// The project may have controller-gen generate builders, and not commit them.
	isMarked := slices.ContainsFunc(pkg.Files.Markers("kubebuilder:ac:generate"), func(m gosource.Marker) bool {
		return m.Value != "false"
	})
	if isMarked && strings.Contains(p.Makefile.WithoutBlock(), "applyconfiguration") {
		pkg.Adopted = true
	}
	for _, k := range pkg.Kinds {
		if pkg.Adopted && k.OwnBuilders == "" {
			k.Skip = SkippedByOwnGenerator
		}
	}
}

func (p *Project) ownBuilderOf(k *Kind) *gosource.File {
	// Older generators named the folder after the group.
	shortGroup, _, _ := strings.Cut(k.Package.Group, ".")
	for _, importPath := range []string{k.Package.ImportPath, shortGroup + "/" + k.Package.Version} {
		file := p.OwnBuilder(importPath, k.Name)
		if file == nil {
			continue
		}
		// A builder with a wrong apiVersion still counts, unless it names another of the project's groups.
		isOfAnotherGroup := slices.ContainsFunc(p.Packages, func(other *Package) bool {
			return other.Group != k.Package.Group && file.Contains(`WithAPIVersion("`+other.Group+"/")
		})
		if !isOfAnotherGroup {
			return file
		}
	}
	return nil
}

// OwnBuilder returns the file with a builder that the project has generated itself for a type,
// or nil. The output of the tool's Make target does not count.
func (t *Tree) OwnBuilder(importPath, typeName string) *gosource.File {
	suffix := "/" + path.Join(BuilderFolder(importPath), BuilderFile(typeName))
	var nearest *gosource.File
	for _, f := range t.Sources {
		isBuilder := strings.HasSuffix("/"+f.Path, suffix) && f.IsBuilder()
		if !isBuilder || relpath.WithinAny(f.Path, t.Makefile.OutputDirs()) {
			continue
		}
		if nearest == nil || matchScore(f, importPath) > matchScore(nearest, importPath) {
			nearest = f
		}
	}
	return nearest
}

// matchScore rates how likely a file is to hold the builders of a package. A file below that package
// wins. Otherwise each element of the import path that is also in the file's folder scores one point.
func matchScore(f *gosource.File, importPath string) int {
	score := 0
	if strings.HasPrefix(f.ImportPath(), importPath+"/") {
		score += 100
	}
	dir := strings.ReplaceAll(f.Dir(), "_", "-")
	for part := range strings.SplitSeq(importPath, "/") {
		if relpath.HasElement(dir, part) {
			score++
		}
	}
	return score
}
