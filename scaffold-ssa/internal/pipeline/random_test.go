package pipeline

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
)

const randomPackages = 24

var leafTypes = []string{
	"string", "*bool", "int64", "[]string", "map[string]int32",
	"metav1.Time", "*metav1.Duration", "*metav1.LabelSelector", "resource.Quantity", "intstr.IntOrString",
	"[]corev1.Toleration", "*corev1.SecretKeySelector", "corev1.ResourceList",
}

// packageWriter makes up the types of one API package.
type packageWriter struct {
	random  *rand.Rand
	types   strings.Builder
	structs int
}

// randomPackage is an API package of random types, saved in a random way.
func randomPackage(seed uint64, start string) fixture.Files {
	w := &packageWriter{random: rand.New(rand.NewPCG(seed, 0))}
	for i := range 1 + w.random.IntN(2) {
		w.writeKind(fmt.Sprint("Kind", i))
	}

	name := fmt.Sprint("seed", seed)
	folder := "api/" + name + "/v1/"
	files := fixture.Files{
		folder + "groupversion_info.go": fixture.ShopNamed(name)[folder+"groupversion_info.go"],
		folder + "types.go":             start + w.types.String(),
	}
	for _, file := range slices.Sorted(maps.Keys(files)) {
		licence := w.pick("", "/*\nCopyright.\n*/\n\n", "// Licensed.\n\n")
		text := strings.ReplaceAll(files[file], "// +", w.pick("// +", "//+"))
		ways := []fixture.SaveAs{{}, {CRLF: true}, {NoFinalNewline: true}}
		files[file] = ways[w.random.IntN(len(ways))].Apply(licence + text)
	}
	return files
}

func (w *packageWriter) pick(options ...string) string { return options[w.random.IntN(len(options))] }

func (w *packageWriter) writeKind(name string) {
	above := w.pick("", "// It is described.\n", "// +genclient\n",
		"// +kubebuilder:resource:scope=Cluster\n", "// +kubebuilder:subresource:status\n")
	fields := "metav1.TypeMeta `json:\",inline\"`\nmetav1.ObjectMeta `json:\"metadata,omitempty\"`\n" +
		"Spec " + w.writeStruct(0) + " `json:\"spec,omitempty\"`\n" +
		w.pick("", "Status *Status `json:\"status,omitempty\"`\n")
	fmt.Fprintf(&w.types, "\n// +kubebuilder:object:root=true\n%stype %s struct {\n%s}\n", above, name, fields)
}

// writeStruct returns the name of the new type.
func (w *packageWriter) writeStruct(depth int) string {
	w.structs++
	name := fmt.Sprint("T", w.structs)
	var fields strings.Builder
	for i := range 1 + w.random.IntN(5) {
		goType := w.pick(leafTypes...)
		if depth < 3 && w.random.IntN(3) == 0 {
			holder := w.pick("", "*", "[]", "map[string]", "[]*", "map[string][]", "*[]", "[]map[string]*")
			goType = holder + w.writeStruct(depth+1)
		}
		fmt.Fprintf(&fields, "F%d %s `json:\"f%[1]d%[3]s\"`\n", i, goType, w.pick("", ",omitempty", ",omitempty"))
	}
	fmt.Fprintf(&w.types, "\ntype %s struct {\n%s}\n", name, fields.String())
	return name
}
