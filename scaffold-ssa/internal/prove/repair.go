package prove

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
)

// The search for a valid object gives up after so many requests, and on one struct after so many tries.
const (
	maxRounds   = 250
	maxAttempts = 60
)

// rulesNotChecked is in the server's answer when other faults kept it from the CEL rules.
const rulesNotChecked = "some validation rules were not checked"

// search is the state of the hunt for a value that meets one node's rules.
type search struct {
	attempts []attempt
	spent    int
	// undo takes back the attempt that is on trial against complaints.
	undo       func()
	complaints []string
}

// attempt changes the tree, and returns how to take that back.
type attempt func() (undo func())

// cause is one of the server's complaints.
type cause struct{ field, message string }

var (
	quotedPath = regexp.MustCompile(`"([^" ]+)" must `)
	keyedItem  = regexp.MustCompile(`\[[^\]]*=[^\]]*\]`)
	mergePath  = regexp.MustCompile(`(?m)(?:^|: +)\.([^\s:]+): (.*)`)
)

// causesOf lists what the server found wrong with an object, if that is what err says.
func causesOf(err error) (causes []cause) {
	var status apierrors.APIStatus
	if !errors.As(err, &status) {
		return nil
	}
	if details := status.Status().Details; apierrors.IsInvalid(err) && details != nil {
		for _, c := range details.Causes {
			// oneOf and its kin name their field in the message alone.
			if match := quotedPath.FindStringSubmatch(c.Message); match != nil && (c.Field == "" || c.Field == "<nil>") {
				c.Field = match[1]
			}
			causes = append(causes, cause{strings.TrimPrefix(c.Field, "<nil>"), c.Message})
		}
		// The server's order varies, and the object that is found must not.
		slices.SortFunc(causes, func(a, b cause) int { return strings.Compare(a.field+" "+a.message, b.field+" "+b.message) })
		return causes
	}
	for _, match := range mergePath.FindAllStringSubmatch(status.Status().Message, -1) {
		causes = append(causes, cause{match[1], match[2]})
	}
	return causes
}

// find returns the node nearest to a field as the server writes it.
func (n *node) find(field string) *node {
	if !n.on {
		return n
	}
	field = strings.TrimPrefix(field, ".")
	for i, c := range n.children {
		for _, prefix := range []string{c.key, "[" + c.key + "]", fmt.Sprintf("[%d]", i)} {
			if rest, ok := strings.CutPrefix(field, prefix); ok && prefix != "" && (rest == "" || rest[0] == '.' || rest[0] == '[') {
				return c.find(rest)
			}
		}
	}
	return n
}

// repair changes the tree until try accepts its object. The server is the
// judge, so patterns, formats and CEL rules need no second implementation.
// With all, fields that come on bring every field that they allow.
func (t *tree) repair(try func(object) error, all bool) (err error) {
	var onTrial []*node
	for range maxRounds {
		if err = try(t.object()); causesOf(err) == nil {
			return err
		}
		var order []*node
		blamed, rulesRan := map[*node][]string{}, true
		for _, c := range causesOf(err) {
			if strings.Contains(c.message, rulesNotChecked) {
				rulesRan = false
				continue
			}
			n := t.root.find(c.field)
			if blamed[n] = append(blamed[n], c.message); !slices.Contains(order, n) {
				order = append(order, n)
			}
		}
		// Keep an attempt that lessened the complaints about its node, and undo the rest.
		onTrial = slices.DeleteFunc(onTrial, func(n *node) bool {
			switch {
			case !rulesRan && blamed[n] == nil:
				return false
			case len(blamed[n]) < len(n.search.complaints):
				n.search.attempts = nil
			default:
				n.search.undo()
			}
			return true
		})
		for _, n := range order {
			if !n.mend(blamed[n], all) && !n.giveUp() {
				return err
			}
			if n.search.undo != nil && n.on && !slices.Contains(onTrial, n) {
				onTrial = append(onTrial, n)
			}
		}
	}
	return err
}

// mend makes the next change that may satisfy the server about a node.
func (n *node) mend(complaints []string, all bool) bool {
	s := &n.search
	s.undo = nil
	switch s.spent++; {
	case !n.on:
		// It is required after all, or a plain struct sends its zero value.
		if n.banned || s.spent > maxAttempts {
			return false
		}
		n.turnOn(all)
		return true
	case n.isLeaf():
		if n.choice+1 >= len(n.options()) {
			return false
		}
		n.choice++
		return true
	case s.attempts == nil:
		s.attempts, s.complaints = n.attempts(complaints, all), complaints
	}
	if len(s.attempts) == 0 || s.spent > maxAttempts {
		return false
	}
	s.undo, s.attempts = s.attempts[0](), s.attempts[1:]
	return true
}

// giveUp drops the nearest field that an object can do without.
func (n *node) giveUp() bool {
	for ; n != nil; n = n.parent {
		if n.on && !n.required {
			n.on, n.banned = false, true
			return true
		}
	}
	return false
}

var word = regexp.MustCompile(`[A-Za-z_][\w]*`)

// celNames undoes CEL's escapes for property names.
var celNames = strings.NewReplacer("__dash__", "", "__dot__", "", "__slash__", "", "__", "", "-", "", ".", "", "/", "")

// mentioned lists the fields below a node that the broken rules speak of, and those rules.
func (n *node) mentioned(complaints []string) (nodes []*node, rules string) {
	said := strings.Join(complaints, " ")
	var broken, every []string
	for _, rule := range n.schema.XValidations {
		if every = append(every, rule.Rule); strings.Contains(said, rule.Rule) || rule.Message != "" && strings.Contains(said, rule.Message) {
			broken = append(broken, rule.Rule)
		}
	}
	if len(broken) < len(complaints) {
		broken = every
		for _, choice := range slices.Concat(n.schema.OneOf, n.schema.AnyOf, n.schema.AllOf) {
			broken = slices.Concat(broken, choice.Required, project.PropertyNames(&choice))
		}
	}
	rules = strings.Join(broken, " ")
	words := map[string]bool{}
	for _, w := range word.FindAllString(rules, -1) {
		words[celNames.Replace(w)] = true
	}
	var collect func(at *node)
	collect = func(at *node) {
		for _, c := range at.grow() {
			if c.name == project.Each || words[celNames.Replace(c.name)] || at == n && len(words) == 0 {
				nodes = append(nodes, c)
				collect(c)
			}
		}
	}
	collect(n)
	return nodes, rules
}

// attempts lists changes to the fields that a node's broken rules mention.
func (n *node) attempts(complaints []string, all bool) []attempt {
	var present, absent []*node
	var drops, adds, changes []attempt
	mentioned, rules := n.mentioned(complaints)
	keys := n.keying("self", rules, all)
	for _, m := range mentioned {
		keys = append(keys, m.keying(m.name, rules, all)...)
		switch live := m.live(); {
		case live && !m.required:
			present = append(present, m)
		case !live && !m.banned && m.name != project.Each:
			absent = append(absent, m)
		}
		for i := 0; m.live() && m.isLeaf() && i < min(len(m.options()), 8); i++ {
			if old := m.choice; i != old {
				changes = append(changes, func() func() { m.choice = i; return func() { m.choice = old } })
			}
		}
	}
	// Drop what costs the fewest fields first.
	slices.SortStableFunc(present, func(a, b *node) int { return a.size() - b.size() })
	for _, m := range present {
		drops = append(drops, switching(false, all, m))
	}
	for _, kept := range slices.Backward(present) {
		if others := slices.DeleteFunc(slices.Clone(present), func(m *node) bool { return m.holds(kept) || kept.holds(m) }); len(others) > 1 {
			drops = append(drops, switching(false, all, others...))
		}
	}
	for _, m := range absent {
		adds = append(adds, switching(true, all, m))
	}
	lastResorts := []attempt{switching(false, all, present...), switching(true, all, absent...)}
	for i, a := range absent {
		for _, b := range absent[:i] {
			lastResorts = append(lastResorts, switching(true, all, a, b))
		}
	}
	if all {
		return slices.Concat(keys, drops, changes, adds, lastResorts)
	}
	return slices.Concat(keys, adds, changes, drops, lastResorts)
}

// keying gives a map the keys that rules look for in it, where they call it name.
func (n *node) keying(name, rules string, all bool) []attempt {
	if n.schema.Type != "object" || project.Items(n.schema) == nil {
		return nil
	}
	name = regexp.QuoteMeta(name)
	var entries []*node
	for _, match := range regexp.MustCompile(`\b`+name+`(?:\.\??(\w+)(\(?)|\[\??['"]([^'"]+))|['"]([^'"]+)['"] in [\w.]*\b`+name+`\b`).FindAllStringSubmatch(rules, -1) {
		if key := match[1] + match[3] + match[4]; match[2] == "" && !slices.ContainsFunc(entries, func(e *node) bool { return e.key == key }) {
			entry := n.newItem(0)
			entry.key, entries = key, append(entries, entry)
			entry.turnOn(all)
		}
	}
	if entries == nil {
		return nil
	}
	return []attempt{func() func() {
		off, before := switching(true, all, n)(), n.children
		n.children = entries
		return func() { n.children = before; off() }
	}}
}

// live reports whether the node is in the object.
func (n *node) live() bool { return n == nil || n.on && n.parent.live() }

func (n *node) holds(other *node) bool { return other != nil && (n == other || n.holds(other.parent)) }

func switching(on, all bool, nodes ...*node) attempt {
	return func() func() {
		var flipped []*node
		var flip func(n *node)
		flip = func(n *node) {
			if on && !n.parent.live() {
				flip(n.parent)
			}
			if n.on != on {
				if flipped, n.on = append(flipped, n), on; on {
					n.turnOn(all)
				}
			}
		}
		for _, n := range nodes {
			flip(n)
		}
		return func() {
			for _, n := range flipped {
				n.on = !on
			}
		}
	}
}
