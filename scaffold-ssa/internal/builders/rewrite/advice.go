package rewrite

import (
	"fmt"
	"go/types"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/makefile"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// UsageSnippet returns example code for the report, which applies one of the project's Kinds with the project's
// version of controller-runtime. results says which Kinds are proven. It returns "" if no Kind has a builder.
func UsageSnippet(p *project.Project, builders project.Builders, results []report.Kind) string {
	kinds := builders.Present(p)
	if len(kinds) == 0 {
		return ""
	}
	k := slices.MaxFunc(kinds, func(a, b *project.Kind) int {
		return exampleScore(a, results) - exampleScore(b, results)
	})
	alias := path.Base(builders.Of(k)) + "ac"
	constructorArgs := `"example"`
	metadata := `Name: "example"`
	if k.Namespaced() {
		constructorArgs += `, "default"`
		metadata += `, Namespace: "default"`
	}

	text := fmt.Sprintf("import %s %q\n\n", alias, builders.Of(k))
	text += fmt.Sprintf("desired := %s.%s(%s)", alias, k.Name, constructorArgs)
	if spec, field, ok := plainSpecField(k); ok {
		specType := gotypes.Named(spec.Type()).Obj().Name()
		text += fmt.Sprintf(".\n\tWith%s(%s.%s().With%s(%s))",
			spec.Name(), alias, specType, field.Name(), valueFor(field))
	}
	if hasClientApply(p) {
		return text + applyCall
	}
	return text + fmt.Sprintf(patchCall, k.Package.Name, k.Name, metadata)
}

const applyCall = `
err := c.Apply(ctx, desired, client.FieldOwner("my-controller"))
`

const patchCall = `
data, err := json.Marshal(desired)
if err == nil { // this controller-runtime has no Client.Apply
	stored := &%s.%s{ObjectMeta: metav1.ObjectMeta{%s}}
	err = c.Patch(ctx, stored, client.RawPatch(types.ApplyPatchType, data), client.FieldOwner("my-controller"))
}
`

// hasClientApply reports whether the project's controller-runtime has Client.Apply. A project
// without controller-runtime would get a recent one, which has it.
func hasClientApply(p *project.Project) bool {
	m := p.Modules.Requiring(gomod.ControllerRuntime)
	return m == nil || gomod.Minor(m.Version(gomod.ControllerRuntime)) >= gomod.RuntimeWithApply
}

// exampleScore says how good an example a Kind makes. Each criterion outweighs all that follow it.
func exampleScore(k *project.Kind, results []report.Kind) int {
	isProven := slices.ContainsFunc(results, func(r report.Kind) bool { return r.Proven && r.Subject() == k.Subject() })
	_, _, hasPlainField := plainSpecField(k)
	score := 0
	for _, criterion := range []bool{isProven, hasPlainField, k.Version.Storage, k.Namespaced(), k.HasStatus()} {
		score *= 2
		if criterion {
			score++
		}
	}
	return score
}

// plainSpecField finds a Kind's spec, and a string, number or boolean in it. The
// spec's builder must be in the same package as the Kind's.
func plainSpecField(k *project.Kind) (spec, field gotypes.Field, ok bool) {
	trail, _ := k.Trace(crdschema.Path{"spec"})
	if len(trail) != 1 || trail[0].Embedded() || gotypes.PackageOf(trail[0].Type()) != k.Package.ImportPath {
		return spec, field, false
	}
	for _, f := range gotypes.TaggedFields(trail[0].Type()) {
		_, isBasic := gotypes.Deref(f.Type()).(*types.Basic)
		if isBasic && !f.Embedded() {
			return trail[0], f, true
		}
	}
	return spec, field, false
}

func valueFor(field gotypes.Field) string {
	info := gotypes.Deref(field.Type()).(*types.Basic).Info()
	switch {
	case info&types.IsString != 0:
		return strconv.Quote(strings.ToLower(field.Name()))
	case info&types.IsBoolean != 0:
		return "true"
	}
	return "1"
}

var wayOn = report.Define(report.Rule{
	Name:     "way-on",
	Topic:    report.GeneratedBuilders,
	Severity: report.Warning,
	Summary:  "A failed check keeps `migrate` from writing, and there is a way to go on.",
})

// Workarounds returns findings with workarounds for failed checks, such as a command that skips the failed Kinds.
func (r *Rewrite) Workarounds(results []report.Result) []report.Finding {
	hasFailed := func(matches func(report.Result) bool) bool {
		return slices.ContainsFunc(results, func(r report.Result) bool {
			return r.Status == report.Failed && matches(r)
		})
	}
	var findings []report.Finding
	wanted := project.Wanted(r.project.Kinds)
	failed := slices.DeleteFunc(slices.Clone(wanted), func(k *project.Kind) bool {
		return !hasFailed(func(r report.Result) bool { return r.Subject == k.Subject() })
	})
	if len(failed) > 0 && len(failed) < len(wanted) {
		findings = append(findings, wayOn.Found(report.Finding{
			Position: failed[0].Decl.Position(),
			Field:    failed[0].Name,
			Message:  "the checks of " + report.Count(len(failed), "Kind version") + " hold up the others",
			Fix:      "migrate the others: " + r.Recipe.CommandWithout(failed),
		}))
	}
	if r.Recipe.Options.CompleteBuilders && hasFailed(func(r report.Result) bool { return r.ID == "vet" }) {
		findings = append(findings, wayOn.Found(report.Finding{
			Position: report.TopOf(r.project.Makefile.Path),
			Field:    makefile.Target,
			Message:  "the project's code does not pass go vet with complete builders",
			Fix: "migrate without --complete-builders, delete the -keep-field lines from the Makefile, " +
				"run make generate, adapt the calls, and then give the flag again",
		}))
	}
	return findings
}
