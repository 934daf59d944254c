package compat

import (
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// GoAPI lists what would keep importers of the old packages from compiling with
// the current ones of p. requested names, as "import/path.Name", the breaks that
// the user asked for.
func GoAPI(p *project.Project, old, current []*packages.Package, requested []string) (findings []report.Finding) {
	const fix = "keep the old name beside the new one; or tell importers, and accept this finding"
	for _, before := range old {
		i := slices.IndexFunc(current, func(pkg *packages.Package) bool { return pkg.PkgPath == before.PkgPath })
		if slices.Contains(strings.Split(before.PkgPath, "/"), "internal") {
			continue // nobody outside can import it
		}
		if i < 0 {
			findings = append(findings, report.GoAPIBroken.At(report.Position{File: p.Modules[0].GoMod(), Line: 1}, before.PkgPath, fix, "the package %s is gone", before.PkgPath))
			continue
		}
		after := current[i]
		for _, change := range apidiff.Changes(before.Types, after.Types).Changes {
			if change.Compatible {
				continue
			}
			name, what, _ := strings.Cut(change.Message, ": ")
			name = strings.NewReplacer("(*", "", ")", "").Replace(name)
			at, _ := p.Position(after.Fset, nearest(after, name))
			finding := report.GoAPIBroken.At(at, name, fix, "%s.%s: %s", before.PkgPath, name, what)
			switch {
			case slices.Contains(requested, before.PkgPath+"."+name):
				finding = report.GoAPIRequested.At(at, name, "tell importers, or leave out the flag that asks for it", "%s, which breaks importers that use it", finding.Message)
			case strings.Contains(what, "old is comparable, new is not"):
				finding = report.GoAPIMinor.At(at, name, "nothing, unless importers compare it with == or use it as a map key", "%s", finding.Message)
			}
			findings = append(findings, finding)
		}
	}
	return findings
}

// nearest is where "Type.Member" is declared, or its type, or else the package.
func nearest(pkg *packages.Package, name string) token.Pos {
	top, member, _ := strings.Cut(name, ".")
	object := pkg.Types.Scope().Lookup(top)
	if object == nil && top == "GroupVersion" {
		object = pkg.Types.Scope().Lookup("SchemeGroupVersion")
	}
	if object == nil {
		return pkg.Syntax[0].Package
	}
	if inner, _, _ := types.LookupFieldOrMethod(object.Type(), true, pkg.Types, member); inner != nil && inner.Pkg() == pkg.Types {
		return inner.Pos()
	}
	return object.Pos()
}
