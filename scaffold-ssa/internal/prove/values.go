package prove

import (
	"fmt"
	"go/types"
	"math"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
)

// formats holds two values of each string format that the server checks.
var formats = map[string][]string{
	"date-time": {"2024-01-02T03:04:05Z", "2025-01-02T03:04:05Z"}, "datetime": {"2024-01-02T03:04:05Z", "2025-01-02T03:04:05Z"},
	"date": {"2024-01-02", "2025-01-02"}, "duration": {"1m0s", "1h0m0s"}, "byte": {"YQ==", "Yg=="},
	"uri": {"https://example.com/a", "https://example.com/b"}, "email": {"a@example.com", "b@example.com"},
	"hostname": {"a.example.com", "b.example.com"}, "ipv4": {"192.0.2.1", "192.0.2.2"}, "ipv6": {"2001:db8::1", "2001:db8::2"},
	"cidr": {"192.0.2.0/24", "198.51.100.0/24"}, "mac": {"02:00:00:00:00:01", "02:00:00:00:00:02"},
	"uuid":  {"00000000-0000-4000-8000-000000000001", "00000000-0000-4000-8000-000000000002"},
	"uuid3": {"00000000-0000-3000-8000-000000000001"}, "uuid4": {"00000000-0000-4000-8000-000000000001"}, "uuid5": {"00000000-0000-5000-8000-000000000001"},
	"hexcolor": {"#000000", "#ffffff"}, "rgbcolor": {"rgb(0,0,0)"}, "bsonobjectid": {"000000000000000000000001"},
	"isbn": {"0000000000"}, "isbn10": {"0000000000"}, "isbn13": {"0000000000000"}, "ssn": {"000-00-0000"}, "creditcard": {"4111111111111111"},
}

// byGoType holds the values of types that parse strings in ways that their schema does not show.
var byGoType = map[string][]string{
	project.MetaV1 + ".Duration":  {"1m0s", "1h0m0s", "10s", "1m", "1h"},
	project.MetaV1 + ".MicroTime": {"2024-01-02T03:04:05.000000Z", "2025-01-02T03:04:05.000000Z"},
}

// usual are strings that CEL rules, and types that parse themselves, often ask for.
var usual = []string{"1", "2", "1m0s", "https://example.com/a", "a.example.com", "192.0.2.1", "192.0.2.0/24", "/a", "1.0.0", "v1.0.0", "1Gi", "A", "abcdef.0123456789abcdef"}

var celLiteral = regexp.MustCompile(`'([^'\\]*)'|"([^"\\]*)"|\b(\d+)\b`)

// candidates lists values for a leaf, the likeliest first. The schema's own
// bounds are met here; the server has the last word on the rest.
func (n *node) candidates() (values []value) {
	s := n.schema
	if sample, ok := n.tree.samples[n.path.String()]; ok && n.salt == 0 {
		values = append(values, sample)
	}
	switch {
	case len(s.Enum) > 0:
		for _, member := range s.Enum {
			var v value
			if kjson.Unmarshal(member.Raw, &v) == nil && v != nil {
				values = append(values, v)
			}
		}
		// A zero value is lost in a plain struct, so it comes last.
		slices.SortStableFunc(values, func(a, b value) int { return zeroRank(a) - zeroRank(b) })
	case s.Type == "boolean":
		values = append(values, true, false)
	case s.Type == "integer" || s.Type == "number":
		values = append(values, n.numbers()...)
	case s.XIntOrString && s.Pattern == "":
		values = append(append(values, n.numbers()...), "50%", "a")
	case s.Type == "string" || s.XIntOrString:
		values = append(values, n.strings()...)
	default:
		return append(values, n.opaque())
	}
	var distinct []value
	for _, v := range values {
		if !slices.Contains(distinct, v) {
			distinct = append(distinct, v)
		}
	}
	if len(distinct) == 0 { // the server will say what is wrong with it
		return []value{map[bool]value{true: "a", false: int64(1)}[s.Type == "string"]}
	}
	// Items of one list must differ.
	turn := n.salt % len(distinct)
	return slices.Concat(distinct[turn:], distinct[:turn])
}

func zeroRank(v value) int {
	if v == "" || v == int64(0) || v == false {
		return 1
	}
	return 0
}

// literals are those in the CEL rules that may be about the leaf.
func (n *node) literals() (found []string) {
	name := ""
	for at := n; at != nil; at = at.parent {
		for _, rule := range at.schema.XValidations {
			if name != "" && !strings.Contains(rule.Rule, name) {
				continue
			}
			for _, match := range celLiteral.FindAllStringSubmatch(rule.Rule, 12) {
				found = append(found, match[1]+match[2]+match[3])
			}
		}
		if name == "" && at.name != project.Each {
			name = at.name
		}
	}
	return found
}

func (n *node) numbers() (values []value) {
	s := n.schema
	tries := []float64{1, 2}
	for _, bound := range []*float64{s.Minimum, s.Maximum} {
		if bound != nil {
			tries = append(tries, *bound, *bound+1, *bound-1, *bound+2)
		}
	}
	if s.Minimum != nil && s.Maximum != nil {
		tries = append(tries, (*s.Minimum+*s.Maximum)/2)
	}
	for _, literal := range n.literals() {
		if x, err := strconv.ParseFloat(literal, 64); err == nil {
			tries = append(tries, x, x+1, x-1)
		}
	}
	for _, x := range append(tries, 3, 10, 100, 0) {
		if s.MultipleOf != nil {
			x = math.Ceil(x / *s.MultipleOf) * *s.MultipleOf
		}
		low := s.Minimum != nil && (x < *s.Minimum || s.ExclusiveMinimum && x == *s.Minimum)
		high := s.Maximum != nil && (x > *s.Maximum || s.ExclusiveMaximum && x == *s.Maximum)
		switch whole := x == math.Trunc(x); {
		case low || high || math.Abs(x) > 1<<53:
		case whole:
			values = append(values, int64(x))
		case s.Type == "number":
			values = append(values, x)
		}
	}
	return values
}

func (n *node) strings() (values []value) {
	s := n.schema
	patterns := []string{s.Pattern}
	for _, all := range s.AllOf {
		patterns = append(patterns, all.Pattern)
	}
	tries := byGoType[project.Qualified(n.goType())]
	if tries == nil {
		tries = formats[s.Format]
	}
	if tries == nil {
		least := 1
		if s.MinLength != nil {
			least = max(least, int(min(*s.MinLength, 1<<16)))
		}
		tries = []string{strings.Repeat("a", least), strings.Repeat("b", least)}
		if s.XIntOrString {
			tries = []string{"1", "2", "50%"} // a quantity writes these as they are
		}
		for _, pattern := range patterns {
			tries = append(tries, matching(pattern, least)...)
		}
		for _, literal := range n.literals() {
			tries = append(append(tries, literal, literal+"a", "a"+literal), matching(literal, least)...)
		}
		tries = append(tries, usual...)
	}
	for _, try := range tries {
		length := int64(utf8.RuneCountInString(try))
		if try != "" && (s.MinLength == nil || length >= *s.MinLength) && (s.MaxLength == nil || length <= *s.MaxLength) &&
			!slices.ContainsFunc(patterns, func(pattern string) bool { return !n.tree.matches(pattern, try) }) {
			values = append(values, try)
		}
	}
	return values
}

func (t *tree) matches(pattern, text string) bool {
	if _, known := t.patterns[pattern]; !known {
		t.patterns[pattern], _ = regexp.Compile(pattern) // the server refuses a CRD with a bad one
	}
	return t.patterns[pattern] == nil || t.patterns[pattern].MatchString(text)
}

// matching makes strings that a pattern is likely to match, some at least this long.
func matching(pattern string, length int) (texts []string) {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil || pattern == "" {
		return nil
	}
	for _, repeats := range []int{0, 1, 2, length} {
		for variant := range 3 {
			var text strings.Builder
			writeMatch(&text, parsed, repeats, variant)
			texts = append(texts, text.String())
		}
	}
	return texts
}

func writeMatch(text *strings.Builder, re *syntax.Regexp, repeats, variant int) {
	times := 1
	switch re.Op {
	case syntax.OpLiteral:
		text.WriteString(string(re.Rune))
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		text.WriteByte("abc"[variant])
	case syntax.OpCharClass:
		text.WriteRune(pick(re.Rune, variant))
	case syntax.OpAlternate:
		writeMatch(text, re.Sub[variant%len(re.Sub)], repeats, variant)
		return
	case syntax.OpQuest:
		times = min(repeats, 1)
	case syntax.OpStar:
		times = repeats
	case syntax.OpPlus:
		times = max(repeats, 1)
	case syntax.OpRepeat:
		if times = max(repeats, re.Min); re.Max >= 0 {
			times = min(times, re.Max)
		}
	default:
	}
	for i := 0; i < times && text.Len() < 1<<16; i++ {
		for _, sub := range re.Sub {
			writeMatch(text, sub, repeats, variant)
		}
	}
}

// pick chooses a plain character from a class, which is a list of ranges.
func pick(ranges []rune, variant int) rune {
	var fits []rune
	for _, r := range "abc123ABC0xyzXYZ-._/" {
		for i := 0; i < len(ranges); i += 2 {
			if ranges[i] <= r && r <= ranges[i+1] {
				fits = append(fits, r)
			}
		}
	}
	if len(fits) > 0 {
		return fits[variant%len(fits)]
	}
	if len(ranges) == 0 {
		return 'a'
	}
	return max(ranges[0], min(ranges[1], '!'))
}

// goType is the leaf's type in the Go source, or the invalid type.
func (n *node) goType() types.Type {
	fields, whole := n.tree.kind.Trace(n.path)
	if !whole || len(fields) == 0 {
		return types.Typ[types.Invalid]
	}
	t := fields[len(fields)-1].Type()
	for i := len(n.path) - 1; n.path[i] == project.Each; i-- {
		t = project.Elem(t)
	}
	return t
}

// opaque is a value for a field whose schema says nothing of what is inside.
func (n *node) opaque() value {
	if n.schema.XEmbeddedResource {
		return object{"apiVersion": "example.com/v1", "kind": "Example"}
	}
	keepsUnknown := n.schema.XPreserveUnknownFields != nil && *n.schema.XPreserveUnknownFields
	if n.schema.Type == "object" && !keepsUnknown {
		return object{}
	}
	return valueOf(n.goType(), n.salt, 0)
}

func valueOf(t types.Type, salt, depth int) value {
	if project.OwnJSON(t) || depth > 4 {
		return object{"a": int64(1 + salt)}
	}
	switch t := project.Deref(t).Underlying().(type) {
	case *types.Slice:
		return []value{valueOf(t.Elem(), salt, depth+1)}
	case *types.Map:
		return object{"a": valueOf(t.Elem(), salt, depth+1)}
	case *types.Basic:
		switch {
		case t.Info()&types.IsString != 0:
			return fmt.Sprint("a", salt)
		case t.Info()&types.IsBoolean != 0:
			return true
		case t.Info()&types.IsNumeric != 0:
			return int64(1 + salt)
		}
	}
	return object{}
}
