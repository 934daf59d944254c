package pipeline

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// randomPackage is an API package of random types, saved in a random way.
func randomPackage(seed uint64) fixture.Files {
	random := rand.New(rand.NewPCG(seed, 0))
	pick := func(options ...string) string { return options[random.IntN(len(options))] }
	types := "type Status struct{ Phase string «phase,omitempty» }\n"
	structs := 0
	var fields func(depth int) string
	fields = func(depth int) (text string) {
		for i := range 1 + random.IntN(5) {
			goType := pick("string", "*bool", "int64", "[]string", "map[string]int32", "metav1.Time", "*metav1.Duration", "resource.Quantity",
				"intstr.IntOrString", "[]corev1.Toleration", "*corev1.SecretKeySelector", "corev1.ResourceList", "*metav1.LabelSelector")
			if depth < 3 && random.IntN(3) == 0 {
				structs++
				name := fmt.Sprint("T", structs)
				inner := fields(depth + 1)
				types += "type " + name + " struct {\n" + inner + "}\n"
				goType = pick("", "*", "[]", "map[string]", "[]*", "map[string][]") + name
			}
			text += fmt.Sprintf("F%d %s «f%[1]d%[3]s»\n", i, goType, pick("", ",omitempty", ",omitempty"))
		}
		return text
	}
	for i := range 1 + random.IntN(2) {
		markers := pick("", "// +kubebuilder:resource:scope=Cluster", "// +kubebuilder:subresource:status", "// +genclient", "\n// It is described.")
		kind := fixture.Kind(fmt.Sprint("Kind", i), markers, fields(0), pick("", "Status *Status «status,omitempty»"))
		types += kind
	}
	name := fmt.Sprint("seed", seed)
	files := fixture.Package("api/"+name+"/v1", name+".example.com", types)
	for file, text := range files {
		text = pick("", "/*\nCopyright.\n*/\n\n", "// Licensed.\n\n") + strings.ReplaceAll(text, "// +", pick("// +", "//+"))
		files[file] = pick(text, change.ToCRLF(text), strings.TrimSpace(text))
	}
	return files
}

func TestRandomPackages(t *testing.T) {
	t.Parallel()
	var files []fixture.Files
	for seed := range uint64(24) {
		files = append(files, randomPackage(seed))
	}
	dir := fixture.New(t, files...)
	result := do(t, Migrate, dir).has("compile", "", report.Passed).has("vet", "", report.Passed).has("same-crd", "", report.Passed)
	if result.allProven(len(result.Kinds)); !result.Written || len(result.Kinds) < len(files) {
		t.Fatalf("want every package migrated:\n%s", result)
	}
	settled(t, dir)
}
