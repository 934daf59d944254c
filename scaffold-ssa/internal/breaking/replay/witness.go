package replay

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/specimen"
)

// witness returns YAML that reproduces a breakage: a document for each object, under numbered comments that say how and
// when to apply it.
func witness(k crdschema.KindVersion, name string, b breakage) string {
	old := b.old
	if b.rule != conflict {
		old = withoutRepeats(old)
	}
	var documents, comments []string
	number := 0
	add := func(history specimen.History, crd string) {
		for _, applied := range history {
			document := documentOf(k, name, applied)
			if !slices.Contains(documents, document) {
				documents = append(documents, document)
				comments = append(comments, "")
			}
			number++
			comments[slices.Index(documents, document)] += fmt.Sprintf("# %d. %s: %s\n", number, crd, command(applied))
		}
	}
	add(old, "Old CRD")
	add(b.current, "New CRD") // keep repeats here, since the last of these applies is the one that fails

	var text strings.Builder
	for i, document := range documents {
		if i > 0 {
			text.WriteString("---\n")
		}
		text.WriteString(comments[i] + document)
	}
	if b.stage == reading {
		fmt.Fprintf(&text, "# %d. New CRD: kubectl get -o yaml\n", number+1)
	}
	// A line break in the answer would end the YAML comment.
	answer := strings.Join(strings.Fields(b.answer), " ")
	return text.String() + "# That went well under the old CRD. Now: " + answer + "\n"
}

// withoutRepeats drops an apply that only repeats the one before it, as the second manager's does.
func withoutRepeats(history specimen.History) specimen.History {
	return slices.CompactFunc(slices.Clone(history), func(a, b specimen.Applied) bool { return sameFields(a)(b) })
}

func command(applied specimen.Applied) string {
	command := "kubectl apply --server-side --field-manager=" + applied.How.Manager
	if applied.How.Status {
		command += " --subresource=status"
	}
	return command
}

func documentOf(k crdschema.KindVersion, name string, applied specimen.Applied) string {
	object := jsonobj.Object{
		"apiVersion": k.APIVersion(),
		"kind":       k.CRD.Spec.Names.Kind,
		"metadata":   jsonobj.Object{"name": name},
	}
	maps.Copy(object, applied.Fields)
	text, _ := yaml.Marshal(object) // JSON values always encode
	return string(text)
}
