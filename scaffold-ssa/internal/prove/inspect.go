package prove

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// observed is a fault of a builder at one path.
type observed struct {
	fault project.Fault
	difference
}

// phrase says what a builder does, with a few examples of each fault.
func phrase(seen []observed, most int) string {
	wordings := map[project.Fault]string{
		project.Unasked: "sends %s unasked", project.Missing: "has no setter for %s", project.Lost: "cannot send %s", project.EmptyLost: "drops %s",
	}
	var parts []string
	for _, fault := range slices.Sorted(maps.Keys(wordings)) {
		var examples []string
		for _, o := range seen {
			example := o.String()
			if fault != project.Unasked && o.value == nil {
				example = o.path.String()
			}
			if o.fault == fault && !slices.Contains(examples, example) {
				examples = append(examples, example)
			}
		}
		if examples != nil {
			parts = append(parts, fmt.Sprintf(wordings[fault], report.Some(examples, most)))
		}
	}
	return strings.Join(parts, ", and ")
}

// inspect compares what the builder sends with what was set. It needs no valid
// object, so it reaches every field of the schema.
func (p *kindProof) inspect() {
	t := newTree(p.kind, nil, func(string) bool { return true })
	depth := 0
	var everything func(n *node)
	everything = func(n *node) {
		n.on, depth = true, max(depth, len(n.path))
		for _, c := range n.grow() {
			everything(c)
		}
	}
	everything(t.root)
	unparsed := p.settle(t)

	var seen []observed
	try := func(asked value, lost func(difference) (project.Fault, bool)) error {
		made, err := p.Builders.build(p.kind, "example", asked.(object))
		if err != nil {
			return err
		}
		seen = append(seen, p.compare(asked.(object), made, lost)...)
		return nil
	}
	always := func(difference) (project.Fault, bool) { return project.Lost, true }
	err := try(withField(t.object(), object{"a": "b"}, "metadata", "labels"), always)
	if err == nil {
		err = try(t.root.zeros(), always)
	}
	// With every struct of one depth empty, whatever is sent there is unasked.
	for cut := 0; cut <= depth && err == nil; cut++ {
		err = try(t.root.skeleton(cut), func(d difference) (project.Fault, bool) {
			items, isList := d.value.([]value)
			return project.EmptyLost, isList && len(items) == 0 && d.schema != nil && orZero(d.schema.MinItems) == 0
		})
	}
	if err != nil {
		p.record(checkOnlySet, "", err)
		p.record(checkSetters, "", err)
		return
	}
	unasked := func(o observed) bool { return o.fault == project.Unasked }
	p.judge(checkOnlySet, report.SendsUnset, fmt.Sprintf("nothing unset is sent, at any of %s", report.Count(depth, "level")),
		slices.DeleteFunc(slices.Clone(seen), func(o observed) bool { return !unasked(o) }))
	p.judge(checkSetters, report.NoSetter, fmt.Sprintf("a setter sends each of %s", report.Count(p.summary.Fields, "field")), slices.DeleteFunc(seen, unasked))
	if unparsed != nil && p.status(checkSetters) == report.Passed {
		p.set(checkSetters, report.Skipped, "every field has a setter, but no value was found that the Go type of "+report.Some(unparsed, 3)+" takes"+supplyOne)
	}
}

// settle moves on from values that a field's own Go type refuses, as one for an
// address would, and returns the fields for which it has run out of values.
func (p *kindProof) settle(t *tree) (unparsed []string) {
	for moved := true; moved; {
		made, err := p.Builders.build(p.kind, "example", t.object())
		if err != nil {
			return nil // the caller's own attempt reports it
		}
		moved, unparsed = false, nil
		for _, f := range made.Faults {
			if f.Why != "value" {
				continue
			}
			unparsed = append(unparsed, f.Path.String())
			t.root.walk(func(n *node) bool {
				common := min(len(n.path), len(f.Path))
				if !slices.Equal(n.path[:common], f.Path[:common]) {
					return false
				}
				if n.isLeaf() && n.choice+1 < len(n.options()) && project.OwnJSON(n.goType()) {
					n.choice, moved = n.choice+1, true
				}
				return true
			})
		}
	}
	slices.Sort(unparsed)
	return slices.Compact(unparsed)
}

// compare lists the faults in what a builder made of the fields that it was given.
func (p *kindProof) compare(asked object, made *built, lost func(difference) (project.Fault, bool)) (seen []observed) {
	var faulty []project.Path
	for _, f := range made.Faults {
		faulty = append(faulty, f.Path)
		switch f.Why {
		case "setter":
			p.bypassed = append(p.bypassed, f.Path.String())
			seen = append(seen, observed{project.Missing, difference{path: f.Path}})
		case "shape":
			seen = append(seen, observed{project.Lost, difference{path: f.Path}})
		}
	}
	slices.SortFunc(seen, func(a, b observed) int { return slices.Compare(a.path, b.path) })
	sent := made.object
	for _, d := range notIn(asked, sent, p.kind.Schema(), nil) {
		accounted := slices.ContainsFunc(faulty, func(path project.Path) bool {
			return len(path) >= len(d.path) && slices.Equal(path[:len(d.path)], d.path)
		})
		if fault, counts := lost(d); counts && !accounted && !isHollow(d.value, fault) && (d.absent || !p.rewritesItself(d.path)) {
			seen = append(seen, observed{fault, d})
		}
	}
	expected := withField(asked, "example", "metadata", "name")
	expected["apiVersion"], expected["kind"], expected["metadata"].(object)["namespace"] = "", "", ""
	for _, d := range beyond(expected, sent, p.kind.Schema()) {
		if !p.rewritesItself(d.path[:len(d.path)-1]) {
			seen = append(seen, observed{project.Unasked, d})
		}
	}
	return seen
}

// isHollow reports whether a lost value holds nothing but empty objects and lists.
func isHollow(v value, fault project.Fault) bool {
	switch v := v.(type) {
	case object:
		return !slices.ContainsFunc(sortedKeys(v), func(key string) bool { return !isHollow(v[key], fault) })
	case []value:
		return len(v) == 0 && fault != project.EmptyLost
	}
	return false
}

// rewritesItself reports whether a field's own type may write a value in another
// form than it read it, as a duration does. That is not the builder's doing.
func (p *kindProof) rewritesItself(path project.Path) bool {
	fields, _ := p.kind.Trace(path)
	return slices.ContainsFunc(fields, func(f project.Field) bool {
		_, isLimit := p.Explain(p.kind, project.Lost, path)
		return !isLimit && project.OwnJSON(project.Innermost(f.Type()))
	})
}

// judge limits a check by the faults that the generator's limits explain, and fails it on any other.
func (p *kindProof) judge(id string, rule report.Rule, evidence string, seen []observed) {
	var limits []project.Limit
	var fields []string
	var unexplained []observed
	examples := map[project.Limit][]observed{}
	for _, o := range seen {
		limit, ok := p.Explain(p.kind, o.fault, o.path)
		switch {
		case ok:
			if examples[limit] == nil {
				limits, fields = append(limits, limit), append(fields, limit.Field)
			}
			examples[limit] = append(examples[limit], o)
		case o.fault != project.EmptyLost:
			unexplained = append(unexplained, o)
		}
	}
	for _, limit := range limits {
		p.findings = append(p.findings, rule.At(limit.Position, limit.Field, limit.Fix, "%s, so the builder of %s %s", limit.Why, p.kind.Name, phrase(examples[limit], 3)))
	}
	slices.Sort(fields)
	fields = slices.Compact(fields)
	switch p.limits = append(p.limits, fields...); {
	case len(unexplained) > 0:
		p.set(id, report.Failed, "the builder "+phrase(unexplained, 2))
	case len(fields) > 0:
		p.set(id, report.Limited, "holds but for "+report.Some(fields, 5))
	default:
		p.set(id, report.Passed, evidence)
	}
}

// skeleton is the node's value without scalars, and with nothing below a depth.
func (n *node) skeleton(depth int) value {
	return n.assemble(func(c *node) (value, bool) {
		if depth == 0 {
			return nil, false
		}
		if c.isLeaf() { // of the leaves, only a struct without a schema can send more
			inner, isObject := c.value().(object)
			return object{}, isObject && len(inner) == 0
		}
		return c.skeleton(depth - 1), true
	})
}

// zeros is the node's value with false and 0, which a plain struct would leave out.
func (n *node) zeros() value {
	switch {
	case !n.isLeaf():
		return n.assemble(func(c *node) (value, bool) { return c.zeros(), true })
	case n.schema.Type == "boolean":
		return false
	case (n.schema.Type == "integer" || n.schema.Type == "number") && slices.Contains(n.options(), value(int64(0))):
		return int64(0)
	}
	return n.value()
}
