package pipeline

import (
	"fmt"
	"go/types"
	"path"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// snippet shows the call that applies one of the user's Kinds with the user's controller-runtime.
func (r *run) snippet(result *report.Report) string {
	kinds := r.wanted()
	rank := func(k *project.Kind) (n int) {
		proven := slices.ContainsFunc(result.Kinds, func(o report.Kind) bool { return o.Proven && o.Subject() == k.Subject() })
		for _, good := range []bool{proven, specSetter(k, "") != "", k.Version.Storage, k.Namespaced(), k.HasStatus()} {
			if n *= 2; good {
				n++
			}
		}
		return n
	}
	if len(kinds) == 0 {
		return ""
	}
	k := slices.MaxFunc(kinds, func(a, b *project.Kind) int { return rank(a) - rank(b) })

	alias := path.Base(k.Builders) + "ac"
	args, meta := `"example"`, `Name: "example"`
	if k.Namespaced() {
		args, meta = args+`, "default"`, meta+`, Namespace: "default"`
	}
	text := fmt.Sprintf("import %s %q\n\ndesired := %[1]s.%[3]s(%s)%s\n", alias, k.Builders, k.Name, args, specSetter(k, alias))
	if m := r.project.Runtime(); m == nil || project.Minor(m.Version(project.ControllerRuntime)) >= 22 {
		return text + `err := c.Apply(ctx, desired, client.FieldOwner("my-controller"))` + "\n"
	}
	return text + fmt.Sprintf(`data, err := json.Marshal(desired)
if err == nil { // this controller-runtime has no Client.Apply
	stored := &%s.%s{ObjectMeta: metav1.ObjectMeta{%s}}
	err = c.Patch(ctx, stored, client.RawPatch(types.ApplyPatchType, data), client.FieldOwner("my-controller"))
}
`, k.Package.Name, k.Name, meta)
}

// specSetter is a call that sets a plain field of the Kind's spec, or "".
func specSetter(k *project.Kind, alias string) string {
	fields, whole := k.Trace(project.Path{"spec"})
	if !whole || len(fields) != 1 || fields[0].Embedded() {
		return ""
	}
	spec := project.Named(fields[0].Type())
	if spec == nil || spec.Obj().Pkg() != k.Type.Obj().Pkg() {
		return ""
	}
	for _, f := range project.Fields(spec) {
		basic, ok := project.Deref(f.Type()).(*types.Basic)
		if !ok || !f.Tagged || f.Embedded() {
			continue
		}
		value := "1"
		if basic.Info()&types.IsString != 0 {
			value = `"` + strings.ToLower(f.Name()) + `"`
		} else if basic.Info()&types.IsBoolean != 0 {
			value = "true"
		}
		return fmt.Sprintf(".\n\tWith%s(%s.%s().With%s(%s))", fields[0].Name(), alias, spec.Obj().Name(), f.Name(), value)
	}
	return ""
}
