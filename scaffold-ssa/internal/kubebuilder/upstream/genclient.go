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

// ssaField is how the templates of a checkout with "create api --ssa" read that flag.
const ssaField = ".Resource.API.SSA"

// Patterns for a types template.
const (
	// commentBlock is adjacent comment lines, with any template actions among them.
	commentBlock    = `(?:(?://|\{\{-).*\n)*`
	kindDeclaration = `type \{\{ \.Resource\.Kind \}\} struct`
	// The generator reads only the two comment blocks nearest to the type, so
	// the markers must join a block that at most the doc comment follows.
	rootMarkerOfKind = `// ?\+kubebuilder:object:root=true\n` + commentBlock + `\n?` + commentBlock + kindDeclaration
)

// markKinds gives every new Kind the markers that select it for generation.
func markKinds(t *tree) (string, error) {
	type plugin struct{ name, typesFile string }
	plugins := []plugin{{"go/v4", typesFile}}
	if t.has(deployImageTypesFile) {
		plugins = append(plugins, plugin{"deploy-image", deployImageTypesFile})
	}

	var marked []string
	for _, p := range plugins {
		types, err := t.templateBody(p.typesFile)
		if err != nil {
			return "", err
		}
		if err := markKind(types); err != nil {
			return "", err
		}
		if types.edited() {
			marked = append(marked, p.name)
		}
		if err := types.save(); err != nil {
			return "", err
		}
	}
	if len(marked) == 0 {
		return unchanged, nil
	}
	return "Mark every new Kind `+genclient`, and a cluster-scoped one `+genclient:nonNamespaced` too " +
		"(" + strings.Join(marked, " and ") + "). " +
		"Without the first there is no builder; without the second its constructor takes a namespace.", nil
}

func markKind(types *templateBody) error {
	const what = "+kubebuilder:object:root marker in the two comment blocks above the Kind"
	rootMarker, err := types.onlyMatch(what, "^"+rootMarkerOfKind)
	if err != nil {
		return err
	}
	switch {
	case !types.contains(`\+genclient`):
		types.insertBefore(rootMarker, genclientMarkers)
		return nil
	case marksEveryKind(types):
		return nil
	default:
		return freeMarkersFromSSAFlag(types)
	}
}

func marksEveryKind(types *templateBody) bool {
	found := types.matches("^" + regexp.QuoteMeta(genclientMarkers) + commentBlock + rootMarkerOfKind)
	return len(found) == 1 && types.unconditional(found[0])
}

// freeMarkersFromSSAFlag moves the +genclient markers out of the template's condition on "create api --ssa".
// Other markers stay inside the condition. If there are none, the condition goes, and its "else if"
// branch becomes a condition of its own that holds for the same Kinds as before.
func freeMarkersFromSSAFlag(types *templateBody) error {
	const (
		opening = "{{- if " + ssaField + " }}"
		others  = `(?P<others>(?://.*\n)*)`
		closing = `(?P<closing>\{\{- (?:end|else if (?P<otherwise>\.\w+)) \}\}\n)`
	)
	guarded := types.matches("^" + regexp.QuoteMeta(opening+"\n"+genclientMarkers) + others + closing)
	if len(guarded) != 1 || len(types.matches(`\+genclient$`)) != 1 {
		return unrecognised(types.path,
			"+genclient and +genclient:nonNamespaced above the Kind, always or under "+opening+", or neither marker")
	}
	text := genclientMarkers
	switch group := guarded[0].group; {
	case group("others") != "":
		text += opening + "\n" + group("others") + group("closing")
	case group("otherwise") != "":
		text += "{{- if and (not " + ssaField + ") " + group("otherwise") + " }}\n"
	}
	types.replaceMatch(guarded[0], text)
	return nil
}
