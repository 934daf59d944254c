package upstream

import (
	"regexp"
	"strings"
)

const genclientMarkers = `// +genclient
{{- if not .Resource.API.Namespaced }}
// +genclient:nonNamespaced
{{- end }}
`

// markKinds gives every new Kind the markers that select it for generation.
func markKinds(t *tree) (string, error) {
	var plugins []string
	for _, types := range []struct{ plugin, path string }{{"go/v4", typesFile}, {"deploy-image", deployImageTypesFile}} {
		if types.path == deployImageTypesFile && !t.has(types.path) {
			continue
		}
		b, err := t.body(types.path)
		if err != nil {
			return "", err
		}
		if err := markKind(b); err != nil {
			return "", err
		}
		if len(b.edits) > 0 {
			plugins = append(plugins, types.plugin)
		}
		if err := b.save(); err != nil {
			return "", err
		}
	}
	if len(plugins) == 0 {
		return "", nil
	}
	return "Mark every new Kind `+genclient`, and a cluster-scoped one `+genclient:nonNamespaced` too (" + strings.Join(plugins, " and ") + "). " +
		"Without the first there is no builder; without the second its constructor takes a namespace.", nil
}

func markKind(b *body) error {
	// The generator reads only the two comment blocks nearest to the type, so
	// the markers must join a block that at most the doc comment follows.
	const (
		block = `(?:(?://|\{\{-).*\n)*`
		kind  = `type \{\{ \.Resource\.Kind \}\} struct`
		root  = `// ?\+kubebuilder:object:root=true\n` + block + `\n?` + block + kind
	)
	anchor, err := b.one("+kubebuilder:object:root marker in the two comment blocks above the Kind", "^"+root)
	if err != nil {
		return err
	}
	if len(b.all(`\+genclient`)) == 0 {
		b.replace(anchor.start, anchor.start, genclientMarkers)
		return nil
	}
	markers := regexp.QuoteMeta(genclientMarkers)
	if found := b.all("^" + markers + block + root); len(found) == 1 && b.unconditional(found[0]) {
		return nil
	}

	// Checkouts with "create api --ssa" have the markers behind that flag.
	const ssa = ".Resource.API.SSA"
	guarded := b.all(`^\{\{- if ` + regexp.QuoteMeta(ssa) + ` \}\}\n` + markers + `\{\{- (?:end|else if (\.\w+)) \}\}\n`)
	if len(guarded) != 1 || len(b.all(`\+genclient$`)) != 1 {
		return unrecognised(b.path, "+genclient and +genclient:nonNamespaced above the Kind, always or under {{- if %s }}, or neither marker", ssa)
	}
	text := genclientMarkers
	if otherwise := guarded[0].groups[1]; otherwise != "" {
		text += "{{- if and (not " + ssa + ") " + otherwise + " }}\n"
	}
	b.replace(guarded[0].start, guarded[0].end, text)
	return nil
}
