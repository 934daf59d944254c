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
		// Drop an apply that only repeats the one before it, as the second manager's does.
		old = slices.CompactFunc(slices.Clone(old), sameFields)
	}
	var documents []string
	comments := map[string]string{}
	number := 0
	add := func(history specimen.History, crd string) {
		for _, applied := range history {
			document := documentOf(k, name, applied)
			if !slices.Contains(documents, document) {
				documents = append(documents, document)
			}
			number++
			comments[document] += fmt.Sprintf("# %d. %s: %s\n", number, crd, command(applied))
		}
	}
	add(old, "Old CRD")
	add(b.current, "New CRD") // keep repeats here, since the last of these applies is the one that fails

	for i, document := range documents {
		documents[i] = comments[document] + document
	}
	text := strings.Join(documents, "---\n")
	if len(b.current) == 0 {
		text += fmt.Sprintf("# %d. New CRD: kubectl get -o yaml\n", number+1)
	}
	// A line break in the answer would end the YAML comment.
	answer := strings.Join(strings.Fields(b.answer), " ")
	return text + "# That went well under the old CRD. Now: " + answer + "\n"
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
