package specimen

import (
	"go/types"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// maxLength limits the length of a generated string, whatever its minLength.
const maxLength = 1 << 16

// byFormat holds values of each string format that the server checks.
var byFormat = map[string][]string{
	"bsonobjectid": {"000000000000000000000001"},
	"byte":         {"YQ==", "Yg=="},
	"cidr":         {"192.0.2.0/24", "198.51.100.0/24"},
	"creditcard":   {"4111111111111111"},
	"date":         {"2024-01-02", "2025-01-02"},
	"date-time":    {"2024-01-02T03:04:05Z", "2025-01-02T03:04:05Z"},
	"datetime":     {"2024-01-02T03:04:05Z", "2025-01-02T03:04:05Z"},
	"duration":     {"1m0s", "1h0m0s"},
	"email":        {"a@example.com", "b@example.com"},
	"hexcolor":     {"#000000", "#ffffff"},
	"hostname":     {"a.example.com", "b.example.com"},
	"ipv4":         {"192.0.2.1", "192.0.2.2"},
	"ipv6":         {"2001:db8::1", "2001:db8::2"},
	"isbn":         {"0000000000"},
	"isbn10":       {"0000000000"},
	"isbn13":       {"0000000000000"},
	"mac":          {"02:00:00:00:00:01", "02:00:00:00:00:02"},
	"rgbcolor":     {"rgb(0,0,0)"},
	"ssn":          {"000-00-0000"},
	"uri":          {"https://example.com/a", "https://example.com/b"},
	"uuid":         {"00000000-0000-4000-8000-000000000001", "00000000-0000-4000-8000-000000000002"},
	"uuid3":        {"00000000-0000-3000-8000-000000000001"},
	"uuid4":        {"00000000-0000-4000-8000-000000000001"},
	"uuid5":        {"00000000-0000-5000-8000-000000000001"},
}

// byGoType holds the values of types that parse strings in ways that their schema does not show.
var byGoType = map[string][]string{
	gotypes.MetaV1 + ".Duration":  {"1m0s", "1h0m0s", "10s", "1m", "1h"},
	gotypes.MetaV1 + ".MicroTime": {"2024-01-02T03:04:05.000000Z", "2025-01-02T03:04:05.000000Z"},
}

// commonStrings are values that CEL rules, and Go types that parse their own JSON, often require.
var commonStrings = []string{
	"1", "2", "1m0s", "https://example.com/a", "a.example.com", "192.0.2.1", "192.0.2.0/24",
	"/a", "1.0.0", "v1.0.0", "1Gi", "A", "abcdef.0123456789abcdef",
}

// likelyStrings lists candidate strings that meet a leaf's length bounds and patterns.
func (n *node) likelyStrings() []string {
	tries := byGoType[gotypes.Qualified(unwrapped(n.goType()))]
	if tries == nil {
		tries = n.quotedScalars()
	}
	if tries == nil {
		tries = byFormat[n.schema.Format]
	}
	if tries == nil {
		tries = n.inventStrings()
	}
	return slices.DeleteFunc(slices.Clone(tries), func(text string) bool { return text == "" || n.refuses(text) })
}

func asValues(texts []string) []jsonobj.Value {
	var values []jsonobj.Value
	for _, text := range texts {
		values = append(values, text)
	}
	return values
}

// unwrapped returns the embedded type of a struct that has no other field. Otherwise it returns t, without a pointer.
func unwrapped(t types.Type) types.Type {
	if fields := gotypes.Fields(gotypes.Deref(t)); len(fields) == 1 && fields[0].Embedded() {
		return gotypes.Deref(fields[0].Type())
	}
	return gotypes.Deref(t)
}

// quotedScalars returns values for a field tagged json:",string", which holds JSON inside a string, or else nil.
func (n *node) quotedScalars() []string {
	scalar, isScalar := gotypes.Deref(n.goType()).Underlying().(*types.Basic)
	if !isScalar || scalar.Kind() == types.Invalid {
		return nil
	}
	fields, _ := n.draft.target.Trace(n.path)
	switch {
	case !fields[len(fields)-1].HasOption("string"):
		return nil
	case scalar.Info()&types.IsBoolean != 0:
		return []string{"true", "false"}
	case scalar.Info()&types.IsString != 0:
		return []string{`"a"`, `"b"`}
	}
	return []string{"1", "2"}
}

func (n *node) patterns() []string {
	patterns := []string{n.schema.Pattern}
	for _, branch := range n.schema.AllOf {
		patterns = append(patterns, branch.Pattern)
	}
	return patterns
}

func (n *node) inventStrings() []string {
	length := min(max(1, lowerBound(n.schema.MinLength)), maxLength)
	texts := []string{strings.Repeat("a", length), strings.Repeat("b", length)}
	if n.schema.XIntOrString {
		texts = []string{"1", "2", "50%"} // a Quantity does not reformat these
	}
	for _, pattern := range n.patterns() {
		texts = append(texts, likelyMatches(pattern, length)...)
	}
	// A rule may compare with the literal, use it as a prefix or suffix, or use it as a pattern.
	for _, literal := range n.literals() {
		texts = append(texts, literal, literal+"a", "a"+literal)
		texts = append(texts, likelyMatches(literal, length)...)
	}
	return append(texts, commonStrings...)
}

// refuses reports whether a string breaks the leaf's length bounds or patterns.
func (n *node) refuses(text string) bool {
	length := utf8.RuneCountInString(text)
	fits := length >= lowerBound(n.schema.MinLength) && hasRoom(n.schema.MaxLength, length-1)
	return !fits || !n.draft.matchesAll(n.patterns(), text)
}

func (d *Draft) matchesAll(patterns []string, text string) bool {
	for _, pattern := range patterns {
		compiled, known := d.patterns[pattern]
		if !known {
			compiled, _ = regexp.Compile(pattern) // the server refuses a CRD with an invalid pattern
			d.patterns[pattern] = compiled
		}
		if compiled != nil && !compiled.MatchString(text) {
			return false
		}
	}
	return true
}
