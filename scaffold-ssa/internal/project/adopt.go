package project

import (
	"path"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/relpath"
)

// adopt finds out whether the project generates a package's builders on its own.
func (p *Project) adopt(pkg *Package) {
	for _, k := range pkg.Kinds {
		if file := p.ownBuilderOf(k); file != nil {
			k.OwnBuilders = file.ImportPath()
			pkg.Adopted = true
		}
	}
	// It may ask controller-gen for builders, and not have committed any.
	isMarked := slices.ContainsFunc(pkg.Files.Markers("kubebuilder:ac:generate"), func(m gosource.Marker) bool {
		return m.Value != "false"
	})
	if isMarked && strings.Contains(p.Makefile.Own(), "applyconfiguration") {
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
		// A builder with a wrong apiVersion is still this Kind's, unless it is another group's.
		isOthers := slices.ContainsFunc(p.Packages, func(other *Package) bool {
			return other.Group != k.Package.Group && file.Contains(`WithAPIVersion("`+other.Group+"/")
		})
		if !isOthers {
			return file
		}
	}
	return nil
}

// OwnBuilder finds the file with a type's builder that the tool's Make target did
// not write, or returns nil.
func (t *Tree) OwnBuilder(importPath, typeName string) *gosource.File {
	suffix := "/" + path.Join(BuilderFolder(importPath), BuilderFile(typeName))
	var nearest *gosource.File
	for _, f := range t.Sources {
		if !strings.HasSuffix("/"+f.Path, suffix) || !f.IsBuilder() {
			continue
		}
		if relpath.WithinAny(f.Path, t.Makefile.OutputDirs()) {
			continue
		}
		if nearest == nil || nearness(f, importPath) > nearness(nearest, importPath) {
			nearest = f
		}
	}
	return nearest
}

// nearness ranks the files that could hold the builders of a package: first one
// inside that package, and then one whose folder has more of its name.
func nearness(f *gosource.File, importPath string) int {
	score := 0
	if strings.HasPrefix(f.ImportPath(), importPath+"/") {
		score += 100
	}
	dir := strings.ReplaceAll(f.Dir(), "_", "-")
	for part := range strings.SplitSeq(importPath, "/") {
		if relpath.HasPart(dir, part) {
			score++
		}
	}
	return score
}
