package vary

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

func TestOneBadFieldDoesNotHideItsSiblings(t *testing.T) {
	samples := widgets(t, `properties: {db: `+members(16, "{type: string}")+`}`, `{}`)
	for _, c := range []struct {
		result Result
		reason string
		most   int
	}{
		{Refused, "", 16}, {Fails, "", 16}, {Idle, "", 10}, {OnlyAsNew, "", 10},
		{Fails, "spec.template.spec.f005: Invalid value", 7},
	} {
		plan, all := play(t, nil, func(spec jsonobj.Object) (Result, string) {
			if jsonobj.Has(spec, "db", "f005") {
				return c.result, c.reason
			}
			return Works, ""
		}, samples)
		var want []string
		if !c.result.hasWorked() {
			want = []string{"spec.db.f005"}
		}
		untried, _ := plan.Untried(samples[0].Subject())
		same(t, fmt.Sprint(c, " untried"), untried, want...)
		fullest, _ := plan.Fullest(samples[0].Subject())
		db, _ := jsonobj.Get(fullest.Content, "spec", "db").(jsonobj.Object)
		if len(all) > c.most || len(db) < 15 || (db["f005"] != nil) != (c.result == OnlyAsNew) {
			t.Errorf("%v: %d variations lead to %s", c, len(all), text(db))
		}
	}
}

func TestTheSearchFindsWhatWorks(t *testing.T) {
	const a, b = `a: {type: string}`, `b: {type: string}`
	for name, c := range map[string]struct {
		schema    string
		isRefused func(db jsonobj.Object) bool
		untried   []string
	}{
		"another value of a required member": {
			schema:    `required: [a], properties: {` + a + `, ` + b + `}`,
			isRefused: func(db jsonobj.Object) bool { return !strings.HasSuffix(db["a"].(string), ".invalid") },
		},
		"one of two": {
			schema:    `properties: {` + a + `, ` + b + `}`,
			isRefused: func(db jsonobj.Object) bool { return len(db) != 1 },
		},
		"a field that needs a sibling": {
			schema:    `properties: {` + a + `, ` + b + `, c: {type: string}}`,
			isRefused: func(db jsonobj.Object) bool { return db["c"] != nil || db["b"] == nil },
			untried:   []string{"spec.db.c"},
		},
		"a switch that clashes with a sibling": {
			schema:    `properties: {` + a + `, b: {type: boolean, default: false}}`,
			isRefused: func(db jsonobj.Object) bool { return db["b"] == false || len(db) > 1 },
		},
		"a list that takes one item": {
			schema:    `properties: {a: {type: array, items: {type: string}}}`,
			isRefused: func(db jsonobj.Object) bool { return strings.Contains(text(db), ",") },
		},
	} {
		samples := widgets(t, `properties: {db: {type: object, `+c.schema+`}}`, `{}`)
		plan, _ := play(t, nil, func(spec jsonobj.Object) (Result, string) {
			if db, _ := spec["db"].(jsonobj.Object); c.isRefused(db) {
				return Refused, ""
			}
			return Works, ""
		}, samples)
		untried, _ := plan.Untried(samples[0].Subject())
		same(t, name, untried, c.untried...)
	}
}

func TestAFieldThatFailsGoesToTheNextGroup(t *testing.T) {
	schema := `{required: [a], properties: {a: {type: string}, note: {type: string, pattern: ^n$}, more: ` +
		members(9, "{type: string}") + `}}`
	samples := widgets(t, schema, `{a: one}`, `{a: two, more: {f000: a, f001: b, f002: c, f003: d}}`)
	plan, _ := play(t, nil, func(spec jsonobj.Object) (Result, string) {
		if spec["note"] != nil && spec["a"] == "one" {
			return Fails, ""
		}
		return Works, ""
	}, samples[:1], samples[1:])
	if !plan.WasSet("Widget", path("spec.note")) {
		t.Error("the second group has not set spec.note")
	}
}

func TestAStructWithWhichNothingWorksIsGivenUp(t *testing.T) {
	samples := widgets(t, `properties: {monitor: `+members(50, "{type: string}")+`}`, `{}`)
	plan, all := play(t, nil, func(jsonobj.Object) (Result, string) { return Fails, "" }, samples)
	untried, _ := plan.Untried(samples[0].Subject())
	if same(t, "untried", untried, "spec.monitor"); len(all) > 6 {
		t.Errorf("it takes %d variations", len(all))
	}
}

func TestTheFullest(t *testing.T) {
	samples := widgets(t, `
properties:
  paused: {type: boolean}
  mode: {type: string, enum: [single, twin, cluster]}
  note: {type: string}
  cloud: {type: object, properties: {bucket: {type: string}}}
  local: {type: object, properties: {shelf: {type: string}}}`, `{}`)
	plan, _ := play(t, nil, func(spec jsonobj.Object) (Result, string) {
		switch {
		case spec["cloud"] != nil && spec["local"] != nil:
			return Fails, ""
		case spec["paused"] == true:
			return Idle, ""
		case spec["mode"] == "cluster" || spec["local"] != nil:
			return Grows, ""
		}
		return Works, ""
	}, samples)
	fullest, _ := plan.Fullest(samples[0].Subject())
	spec, _ := fullest.Content["spec"].(jsonobj.Object)
	if same(t, "fields", jsonobj.Keys(spec), "local", "mode", "note"); spec["mode"] != "cluster" {
		t.Errorf("the mode is %v", spec["mode"])
	}
}

func TestAnUrgentChoiceIsTriedWithAndWithoutItsSiblings(t *testing.T) {
	hints := []Hint{
		{Kind: "Widget", Path: path("spec.ingress.strict"), IsUrgent: true},
		{Kind: "Widget", Path: path("spec.ingress.host")},
	}
	_, all := play(t, hints, takesAll, widgets(t, shop, `{size: 1}`))
	const alone = "with spec.ingress.strict set to true"
	withs := all.withs()
	if !slices.Contains(withs, alone) || !slices.Contains(withs, alone+" among other new fields") {
		t.Errorf("got %q", withs)
	}
}
