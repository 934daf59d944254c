package lint

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/yaml"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Project looks at versions and layout. converted says that the classic
// SchemeBuilders are being converted in this run.
func Project(p *project.Project, converted bool) (findings []report.Finding) {
	if m := p.Runtime(); m != nil {
		const raw = "send the builder's JSON: c.%sPatch(ctx, obj, client.RawPatch(types.ApplyPatchType, data), client.FieldOwner(name)); or upgrade"
		switch version, at := m.Version(project.ControllerRuntime), m.Where(project.ControllerRuntime); {
		case project.Minor(version) < hasApply:
			findings = append(findings, report.OldRuntime.At(at, "", strings.Replace(raw, "%s", "", 1), "controller-runtime %s has no Client.Apply, which came with v0.%d", version, hasApply))
		case project.Minor(version) < hasStatusApply:
			findings = append(findings, report.OldRuntime.At(at, "", strings.Replace(raw, "%s", "Status().", 1), "controller-runtime %s has no Status().Apply, which came with v0.%d", version, hasStatusApply))
		}
	}
	for _, pkg := range p.Packages {
		if !converted && p.Has("PROJECT") && pkg.HasClassicSchemeBuilder() {
			s, _, spec, _ := pkg.Var("SchemeBuilder")
			findings = append(findings, report.ClassicScheme.At(s.At(s.Offset(spec.Pos())), "SchemeBuilder",
				"before you upgrade the CLI, run scaffold-ssa migrate --convert-scheme-builder, which changes the Go API",
				"%s has controller-runtime's scheme.Builder, with which what Kubebuilder v4.15 and later write for create api does not compile", pkg.Dir))
		}
	}
	for _, k := range p.Kinds() {
		if m, dir := p.Home(k.Builders); m != nil && m.ImporterOf(dir) != m.Dir {
			findings = append(findings, report.BuilderHidden.At(k.Decl.Position(), k.Name, "rename the folder named internal, if code elsewhere needs the builders",
				"the builders of %s are in %s, which only code below %s can import", k.Name, dir, m.ImporterOf(dir)))
		}
	}
	for _, pkg := range p.Others {
		if !pkg.Skipped {
			findings = append(findings, report.LeftAlone.At(pkg.GroupMarkers[0].Position(), "", "nothing, unless it should have builders of its own", "%s has a group, but %s", pkg.Dir, pkg.LeftAlone))
		}
	}
	return slices.Concat(findings, projectFile(p), committedCRDs(p))
}

func projectFile(p *project.Project) (findings []report.Finding) {
	data, err := p.ReadFile("PROJECT")
	if err != nil {
		return nil // it is only a hint, and many projects have none
	}
	const fix = "correct PROJECT, from which kubebuilder alpha generate and alpha update rebuild the project"
	var file struct {
		Domain    string
		Resources []struct {
			API                          *struct{ Namespaced bool }
			Domain, Group, Version, Kind string
		}
	}
	if err := yaml.Unmarshal(data, &file); err != nil {
		return []report.Finding{report.ProjectFile.At(report.Position{File: "PROJECT", Line: 1}, "", fix, "PROJECT cannot be read: %v", err)}
	}
	listed, offset := map[*project.Kind]bool{}, 0
	for _, r := range file.Resources {
		offset += max(0, bytes.Index(data[offset:], []byte("kind: "+r.Kind))) + 1
		at := report.Position{File: "PROJECT", Line: 1 + bytes.Count(data[:min(offset, len(data))], []byte("\n"))}
		offset = min(offset, len(data))
		i := slices.IndexFunc(p.Kinds(), func(k *project.Kind) bool {
			return k.Name == r.Kind && k.Package.Version == r.Version && k.Package.Group == strings.Trim(r.Group+"."+cmp.Or(r.Domain, file.Domain), ".")
		})
		switch {
		case i >= 0:
			k := p.Kinds()[i]
			if listed[k] = true; r.API != nil && r.API.Namespaced != k.Namespaced() {
				findings = append(findings, report.ProjectFile.At(at, k.Name, fix, "PROJECT has the wrong scope for %s, which is %s", k.Subject(), k.CRD.Spec.Scope))
			}
		case r.API != nil && len(p.Options.SkipPackages) == 0:
			findings = append(findings, report.ProjectFile.At(at, r.Kind, fix, "PROJECT lists %s/%s %s, which the source does not have", r.Group, r.Version, r.Kind))
		}
	}
	for _, k := range p.Kinds() {
		if !listed[k] {
			findings = append(findings, report.ProjectFile.At(k.Decl.Position(), k.Name, fix, "PROJECT does not list %s", k.Subject()))
		}
	}
	return findings
}

// committedCRDs says where the CRDs that a project ships are not those that were proven.
func committedCRDs(p *project.Project) (findings []report.Finding) {
	for _, name := range p.Files {
		if !strings.HasSuffix(path.Dir(name), "crd/bases") {
			continue
		}
		var committed project.CRD
		if data, err := p.ReadFile(name); err != nil || yaml.Unmarshal(data, &committed) != nil {
			continue
		}
		i := slices.IndexFunc(p.Kinds(), func(k *project.Kind) bool { return k.CRD.Name == committed.Name })
		if i < 0 {
			continue
		}
		if where := firstDifference(project.Undescribed(&committed), project.Undescribed(p.Kinds()[i].CRD)); where != "" {
			findings = append(findings, report.CommittedCRD.At(report.Position{File: name, Line: 1}, committed.Spec.Names.Kind,
				"run make manifests if it is stale; patches, flags and another controller-gen release also differ",
				"the proof used the CRD that controller-gen makes from the source, and this one differs in %s", where))
		}
	}
	return findings
}

func firstDifference(committed, made *project.CRD) string {
	if committed.Spec.Scope != made.Spec.Scope || len(committed.Spec.Versions) != len(made.Spec.Versions) {
		return "its scope or versions"
	}
	for _, v := range made.Spec.Versions {
		other := project.VersionOf(committed, v.Name)
		if other == nil || other.Schema == nil || other.Schema.OpenAPIV3Schema == nil || other.Served != v.Served {
			return v.Name
		}
		if path, differs := schemaDifference(v.Schema.OpenAPIV3Schema, other.Schema.OpenAPIV3Schema, project.Path{v.Name}); differs {
			return path.String()
		}
		if (v.Subresources != nil && v.Subresources.Status != nil) != (other.Subresources != nil && other.Subresources.Status != nil) {
			return "the status subresource of " + v.Name
		}
	}
	return ""
}

func schemaDifference(a, b *project.Schema, path project.Path) (project.Path, bool) {
	if a == nil || b == nil {
		return path, a != b
	}
	for _, name := range project.PropertyNames(a) {
		if at, differs := schemaDifference(project.Property(a, name), project.Property(b, name), path.To(name)); differs {
			return at, true
		}
	}
	if at, differs := schemaDifference(project.Items(a), project.Items(b), path.To(project.Each)); differs {
		return at, true
	}
	own := func(s project.Schema) project.Schema {
		s.Properties, s.Items, s.AdditionalProperties = nil, nil, nil
		return s
	}
	return path, len(a.Properties) != len(b.Properties) || !equality.Semantic.DeepEqual(own(*a), own(*b))
}
