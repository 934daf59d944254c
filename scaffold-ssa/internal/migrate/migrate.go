// Package migrate decides what to change in a project's own files, as byte
// edits. It runs nothing and writes nothing. On a migrated project it plans nothing.
package migrate

import (
	"errors"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Choice says which edits to make. The study turns them off one at a time.
type Choice struct {
	DocGo, Rename, Alias, Genclient, Scope bool
	// ACMarkers are those of controller-gen's generator.
	ACMarkers bool
	// SchemeBuilder converts controller-runtime's scheme.Builder.
	SchemeBuilder bool
}

// Default is what a generator needs. controller-gen reads the group from any
// file and the scope from the CRD's marker.
func Default(generator string) Choice {
	if generator == project.ControllerGen {
		return Choice{Rename: true, Alias: true, ACMarkers: true}
	}
	return Choice{DocGo: true, Rename: true, Alias: true, Genclient: true, Scope: true}
}

// Plan is the edits, and what there is to say about them.
type Plan struct {
	Edits    []change.Edit
	Findings []report.Finding
	// Breaks lists the exported names, as "import/path.Name", that the plan
	// removes or changes because the user asked for it.
	Breaks []string
}

// Sources plans the edits to the Go files.
func Sources(p *project.Project, choice Choice) (*Plan, error) {
	plan := &Plan{}
	var errs []error
	var renamed []*project.Package
	for _, pkg := range p.Packages {
		if choice.SchemeBuilder {
			errs = append(errs, plan.convertSchemeBuilder(p, pkg))
		}
		if pkg.Adopted {
			continue
		}
		if choice.Rename {
			uses, err := plan.declare(p, pkg, choice.Alias)
			if errs = append(errs, err); uses {
				renamed = append(renamed, pkg)
			}
		}
		if choice.DocGo {
			errs = append(errs, plan.moveGroup(p, pkg))
		} else {
			plan.tidyGroup(pkg.GroupMarkers[0])
		}
		errs = append(errs, plan.markKinds(p, pkg, choice), plan.tagObjectMeta(pkg))
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	plan.renameUses(p, renamed)
	return plan, nil
}

func (plan *Plan) replace(s *project.Source, start, end int, text string) {
	plan.Edits = append(plan.Edits, change.Edit{Path: s.Path, Start: start, End: end, Text: text})
}

// covered reports whether an edit already replaces this byte.
func (plan *Plan) covered(s *project.Source, offset int) bool {
	for _, e := range plan.Edits {
		if e.Path == s.Path && e.Start <= offset && offset < e.End {
			return true
		}
	}
	return false
}

// insertAbove puts lines above the one at offset, indented like it.
func (plan *Plan) insertAbove(s *project.Source, offset int, lines ...string) {
	start, _ := s.Line(offset)
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(indentAt(s, offset) + line + "\n")
	}
	if len(lines) > 0 {
		plan.replace(s, start, start, text.String())
	}
}

func indentAt(s *project.Source, offset int) string {
	start, end := s.Line(offset)
	line := string(s.Data[start:end])
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// create adds a file to a package, with the header and line ends of another.
func (plan *Plan) create(p *project.Project, name string, like *project.Source, body string) {
	text := change.ToLF(licenceHeader(p, like) + body)
	if change.UsesCRLF(like.Data) {
		text = change.ToCRLF(text)
	}
	plan.Edits = append(plan.Edits, change.Edit{Path: name, Text: text})
}
