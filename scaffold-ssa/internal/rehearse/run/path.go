package run

import (
	"regexp"
	"strings"
)

// Path names a field of an object, as in spec.containers[name=server].image. A list item goes by its key if it
// has one, so that it keeps its path when other items come and go. The empty path is the whole object.
type Path string

// separator starts each element of a path. It is a control character, so that a name may hold dots and brackets.
const separator = "\x1f"

var (
	Status          = PathOf("status")
	Finalizers      = PathOf("metadata", "finalizers")
	OwnerReferences = PathOf("metadata", "ownerReferences")
	Replicas        = PathOf("spec", "replicas")
	// UID is the leaf that shows that an object was deleted and created again.
	UID           = PathOf("metadata", "uid")
	ManagedFields = PathOf("metadata", "managedFields")
	// PodTemplate is the part of a workload in which a change rolls the Pods out.
	PodTemplate = PathOf("spec", "template")
)

func PathOf(names ...string) Path {
	var p Path
	for _, name := range names {
		p = p.Field(name)
	}
	return p
}

// isOdd is true for a character that a field's name cannot have after a dot.
func isOdd(c rune) bool {
	return (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9') && !strings.ContainsRune("_$-", c)
}

// Field returns the path of a field, or of a map's entry, below p.
func (p Path) Field(name string) Path {
	if name == "" || strings.ContainsFunc(name, isOdd) || hasUID(name) {
		return p.item(name)
	}
	return p.Append("." + name)
}

// AnyUID matches what has the form of a UID. A path has none, since it would then be another path in every run.
var AnyUID = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

func hasUID(text string) bool { return strings.Count(text, "-") >= 4 && AnyUID.MatchString(text) }

func (p Path) item(selector string) Path {
	if hasUID(selector) {
		selector = AnyUID.ReplaceAllLiteralString(selector, "<uid>")
	}
	return p.Append("[" + selector + "]")
}

// Append adds an element, as [Path.LastElement] returns it.
func (p Path) Append(element string) Path { return p + separator + Path(element) }

func (p Path) String() string { return strings.TrimPrefix(p.In(""), ".") }

// In is how findings and the config name a field of a Kind, as in Service.spec.type.
func (p Path) In(kind string) string { return kind + strings.ReplaceAll(string(p), separator, "") }

// Parent is empty for a top-level field.
func (p Path) Parent() Path { return p[:max(0, strings.LastIndex(string(p), separator))] }

// Last is the name of the field in which the path ends.
func (p Path) Last() string { return p[len(p.Parent()):].String() }

// LastElement is the end of the path with its punctuation, as in .image or [name=server].
func (p Path) LastElement() string { return p[len(p.Parent()):].In("") }

func (p Path) order() Path { return p.item("order") }

// IsOrder reports whether the path names the order of a list's items, as in env[order].
func (p Path) IsOrder() bool { return p == p.Parent().order() }

// IsGeneration reports whether the path ends in observedGeneration.
func (p Path) IsGeneration() bool {
	return strings.HasSuffix(string(p), separator+".observedGeneration")
}

var index = regexp.MustCompile(`^\[\d+\]$`)

// IsIndex reports whether the last element is a position in a list, and so holds no text from the object.
func (p Path) IsIndex() bool { return p.IsOrder() || index.MatchString(p.LastElement()) }

// Within reports whether p is other or lies below it.
func (p Path) Within(other Path) bool {
	rest, ok := strings.CutPrefix(string(p), string(other))
	return ok && (rest == "" || strings.HasPrefix(rest, separator))
}
