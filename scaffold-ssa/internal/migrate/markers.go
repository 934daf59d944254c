package migrate

import (
	"errors"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

const (
	genclient  = "genclient"
	acGenerate = "kubebuilder:ac:generate"
)

// genclientTags are those that the generators know. They panic on any other.
var genclientTags = []string{"nonNamespaced", "noVerbs", "onlyVerbs", "skipVerbs", "noStatus", "readonly", "method"}

// markKinds asks the generator for a builder of each Kind.
func (plan *Plan) markKinds(p *project.Project, pkg *project.Package, choice Choice) error {
	var errs []error
	for _, d := range pkg.Types() {
		// On a spec or a template, +genclient makes the generator skip a builder that
		// others refer to. On a list it does nothing.
		stray := choice.Genclient && !d.IsObject() && !strings.HasSuffix(d.Spec.Name.Name, "List")
		for _, m := range d.Markers {
			if stray && strings.HasPrefix(m.Name, genclient) && !p.HasClientset() {
				plan.removeMarker(m)
				continue
			}
			if tag, ok := strings.CutPrefix(m.Name, genclient+":"); ok && !slices.Contains(genclientTags, tag) || m.Name == genclient && m.Value != "" {
				errs = append(errs, m.Position().Errorf("remove it, or use one of +genclient:"+strings.Join(genclientTags, ", "),
					"the generator does not know %s, and would panic", m.Text()))
			}
		}
	}
	if choice.ACMarkers && slices.ContainsFunc(pkg.Kinds, func(k *project.Kind) bool { return k.Skip == "" }) {
		plan.markPackage(pkg)
	}
	for _, k := range pkg.Kinds {
		missing, err := missingMarkers(k, choice)
		if errs = append(errs, err); len(missing) == 0 {
			continue
		}
		if slices.Contains(missing, "// +"+genclient) && p.HasClientset() {
			plan.Findings = append(plan.Findings, report.Clientset.At(k.Decl.Position(), k.Name, "expect that in its diff, or leave the Kind out with --skip-kind",
				"%s gains +genclient, so client-gen will write a client for it too", k.Name))
		}
		// Beside the other markers if there are any. A block above the type would
		// push those out of the two blocks that generators read.
		at := k.Decl.Start
		if i := slices.IndexFunc(k.Decl.Markers, func(m project.Marker) bool { return !m.InBlock }); i >= 0 {
			at = k.Decl.Markers[i].Start
		} else if start, _ := k.Decl.Source.Line(at); strings.TrimSpace(string(k.Decl.Source.Data[start:at])) != "" {
			errs = append(errs, k.Decl.Position().Errorf("run gofmt", "%s needs a marker above it, but does not start its line", k.Name))
		}
		plan.insertAbove(k.Decl.Source, at, missing...)
	}
	return errors.Join(errs...)
}

func missingMarkers(k *project.Kind, choice Choice) (missing []string, err error) {
	has := func(name string) bool { _, ok := project.Find(k.Decl.Markers, name); return ok }
	add := func(wanted bool, name, value string) {
		if wanted && !has(name) {
			missing = append(missing, "// +"+name+value)
		}
	}
	blocker, blocked := blockingMarker(k.Decl.Markers)
	if k.Skip != "" {
		// Taking +genclient away would take the Kind out of an existing clientset.
		add(has(genclient) && !blocked, genclient+":skipVerbs", "=apply,applyStatus")
		add(choice.ACMarkers, acGenerate, "=false")
		return missing, nil
	}
	if m, ok := project.Find(k.Decl.Markers, acGenerate); ok && m.Value == "false" && choice.ACMarkers {
		blocker, blocked = m, true
	}
	if blocked {
		return nil, blocker.Position().Errorf("remove it, or leave the Kind out with --skip-kind "+k.Name, "%s keeps %s from getting a builder", blocker.Text(), k.Name)
	}
	add(choice.Genclient, genclient, "")
	add(choice.Scope && !k.Namespaced() && (choice.Genclient || has(genclient)), genclient+":nonNamespaced", "")
	// On a Kind that has a client already, noStatus would remove its UpdateStatus.
	add(choice.Genclient && !k.HasStatus() && !has(genclient), genclient+":noStatus", "")
	add(choice.ACMarkers, acGenerate, "=true")
	return missing, nil
}

// blockingMarker finds a marker that leaves a client without its apply verbs.
func blockingMarker(markers []project.Marker) (project.Marker, bool) {
	for _, m := range markers {
		verbs := strings.Split(m.Value, ",")
		apply, status := slices.Contains(verbs, "apply"), slices.Contains(verbs, "applyStatus")
		switch strings.TrimPrefix(m.Name, genclient) {
		case ":noVerbs", ":readonly":
			return m, true
		case ":onlyVerbs":
			return m, !apply && !status
		case ":skipVerbs":
			return m, apply && status
		}
	}
	return project.Marker{}, false
}

// markPackage turns controller-gen's generator on, beside the group's marker.
func (plan *Plan) markPackage(pkg *project.Package) {
	for _, m := range pkg.Markers(acGenerate) {
		if m.Start < m.Source.Offset(m.Source.AST().Package) {
			return
		}
	}
	s := pkg.GroupMarkers[0].Source
	at := s.Offset(s.AST().Package)
	if m := pkg.GroupMarkers[0]; m.Start < at && !m.InBlock {
		at = m.Start
	}
	plan.insertAbove(s, at, "// +"+acGenerate+"=true")
}

// tagObjectMeta gives every ObjectMeta field a json tag that leaves its JSON as
// it is. The generator looks at one such field, chosen at random, and skips the
// whole package if that has no tag.
func (plan *Plan) tagObjectMeta(pkg *project.Package) error {
	for _, s := range pkg.Sources {
		for _, field := range s.ObjectMetaFields() {
			tag, end := `json:",inline"`, s.Offset(field.Type.End())
			if field.Names != nil {
				tag = `json:"ObjectMeta"`
			}
			if field.Tag == nil {
				plan.replace(s, end, end, " `"+tag+"`")
				continue
			}
			others, _ := strconv.Unquote(field.Tag.Value) // it compiles
			if value, tagged := reflect.StructTag(others).Lookup("json"); !tagged {
				plan.replace(s, s.Offset(field.Tag.Pos()), s.Offset(field.Tag.End()), "`"+tag+" "+others+"`")
			} else if value == "-" {
				return s.At(end).Errorf("give the field another name", `a field named ObjectMeta with json:"-" makes the generator skip the package at random`)
			}
		}
	}
	return nil
}
