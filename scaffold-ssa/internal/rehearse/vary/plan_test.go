package vary

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
)

const shop = `
required: [size]
properties:
  size: {type: integer}
  mode: {type: string, enum: [fast, safe, slow]}
  disk: {type: string}
  image: {type: string}
  note: {type: string}
  paused: {type: boolean}
  ports:
    type: array
    items:
      type: object
      properties: {name: {type: string}, open: {type: boolean}, code: {type: integer, default: 200}}
  ingress:
    type: object
    properties: {enabled: {type: boolean}, host: {type: string}, strict: {type: boolean}}`

const shopSpec = `{size: 1, mode: fast, disk: 9Gi, image: "shop:1", ports: [{name: a, open: true}, {name: b}]}`

func TestTheVariationsOfASample(t *testing.T) {
	samples := widgets(t, shop, shopSpec)
	samples[0].Object.SetLabels(map[string]string{"a.io/b": "c"})
	given := text(samples[0].Object.Object)
	plan, all := play(t, nil, takesAll, samples)
	same(t, "variations", all.withs(),
		"without spec.disk", "without spec.image", "without spec.mode", "without spec.ports",
		"without spec.ports[name=b]", "without metadata.labels[a.io/b]", "without spec.ports[name=a].open",
		"with spec.disk changed", "with spec.image changed",
		"with spec.note and spec.ports[0].code set", "with spec.ingress set",
		"with spec.image given the tag latest",
		`with spec.mode set to "safe"`, "with spec.paused set to true",
		`with spec.mode set to "slow"`,
		"with spec.ingress.strict set to true among other new fields",
		"with spec.ingress.enabled set to false among other new fields",
		"with spec.ingress.strict=false and spec.paused=false set",
		"with spec.ports[name=a].open set to false among other new fields",
		"with spec.size changed", "with spec.size set to 0",
		"with many fields set together")
	same(t, "disks", all.valuesAt("spec.disk"), `"10Gi"`, `"9Gi"`)
	same(t, "images", all.valuesAt("spec.image"), `"shop:1"`, `"shop:2"`, `"shop:latest"`)
	same(t, "words", []string{all[0].When, all[0].Back, all[7].When, all[7].Back},
		"after spec.disk is dropped", "after spec.disk is put back",
		"after spec.disk is changed", "after spec.disk is taken back")

	_, second := play(t, nil, takesAll, samples)
	for n, o := range all {
		// A later run replays the list, and its reports count for nothing.
		plan.Report(o.subject, n, Fails, "")
		replayed, _ := plan.At(o.subject, n)
		if text(replayed.Content) != text(second[n].Content) || text(o.Content) == given {
			t.Errorf("%s is %s, and in a second plan %s", o.With, text(replayed.Content), text(second[n].Content))
		}
		if o.IsDrop != strings.HasPrefix(o.With, "without") {
			t.Errorf("%s has IsDrop %v", o.With, o.IsDrop)
		}
	}
	if _, ok := plan.At(all[0].subject, len(all)); ok || text(samples[0].Object.Object) != given {
		t.Error("the list has grown after its end, or the sample was changed")
	}
	if got := text(Smallest(samples[0]).Content["spec"]); got != `{"size":1}` {
		t.Errorf("without its optional fields: %s", got)
	}
}

func TestAStructIsFilledAndSwitchedOn(t *testing.T) {
	for _, spec := range []string{`{size: 1}`, `{size: 1, ingress: {enabled: false}}`} {
		_, all := play(t, nil, takesAll, widgets(t, shop, spec))
		want := regexp.MustCompile(`{"enabled":true,"host":"\w+\.invalid","strict":true}`)
		if got := all.valuesAt("spec.ingress"); !slices.ContainsFunc(got, want.MatchString) {
			t.Errorf("%s gets %s", spec, got)
		}
	}
}

func TestAlikeSamplesShareTheirVariations(t *testing.T) {
	_, one := play(t, nil, takesAll, widgets(t, shop, shopSpec))
	var specs []string
	for i := range 10 {
		specs = append(specs, strings.ReplaceAll(shopSpec, "name: ", fmt.Sprint("name: n", i)))
	}
	_, ten := play(t, nil, takesAll, widgets(t, shop, specs...))
	subjects := map[run.Subject]bool{}
	for _, o := range ten {
		subjects[o.subject] = true
	}
	if len(ten) != len(one) || len(subjects) != 10 {
		t.Errorf("one sample has %d variations, and %d of ten have %d", len(one), len(subjects), len(ten))
	}
}

func TestAFieldIsSetOnceForAKindUnlessItIsUrgent(t *testing.T) {
	samples := widgets(t, `properties: {a: {type: string}, note: {type: string}}`, `{a: one}`, `{a: two}`)
	workedFor := func(m manager, hints ...Hint) []string {
		var specs []string
		_, all := play(t, hints, m, samples[:1], samples[1:])
		for _, o := range all {
			if o.With == "with spec.note set" && o.result == Works {
				specs = append(specs, jsonobj.Get(o.Content, "spec", "a").(string))
			}
		}
		return specs
	}
	same(t, "if it works", workedFor(takesAll), "one")
	same(t, "if it is urgent", workedFor(takesAll, Hint{Kind: "Widget", Path: path("spec.note"), IsUrgent: true}),
		"one", "two")
}

func TestHints(t *testing.T) {
	schema := `
properties:
  depth: {type: integer, maximum: 30}
  tier: {type: string}
  url: {type: string}
  flags: {type: object, additionalProperties: {type: string}}
  unread: ` + members(5, "{type: boolean}")
	hint := func(field string, values ...jsonobj.Value) Hint {
		return Hint{Kind: "Widget", Path: path(field), Values: values}
	}
	_, all := play(t, []Hint{
		hint("spec"), hint("spec.depth", int64(30)), hint("spec.tier", "gold", ""), hint("spec.flags.beta", "on"),
		hint("spec.url", "https://example.com"), hint("metadata.annotations.skip"), hint("metadata.labels.team", "a"),
		{Kind: "Gadget", Path: path("spec.tier"), Values: jsonobj.List{"silver"}},
	}, takesAll, widgets(t, schema, `{depth: 1, tier: tin}`))
	same(t, "depths", all.valuesAt("spec.depth"), "1", "2", "29", "30")
	same(t, "tiers", all.valuesAt("spec.tier"), `"gold"`, `"tin"`, `"tinx"`)
	same(t, "annotations", all.valuesAt("metadata.annotations"), `{"skip":"true"}`)
	same(t, "labels", all.valuesAt("metadata.labels.team"), `"a"`, `"true"`)
	if got := all.valuesAt("spec.flags.beta"); !slices.Contains(got, `"on"`) {
		t.Errorf("the entry gets %s", got)
	}
	if got := all.valuesAt("spec.url"); len(got) != 1 || !strings.HasSuffix(got[0], `.invalid"`) {
		t.Errorf("the URL gets %s", got)
	}
	deciding := slices.DeleteFunc(slices.Clone(all), func(o outcome) bool { return !o.Decides }).withs()
	if !slices.Contains(deciding, `with spec.tier set to "gold"`) || strings.Contains(fmt.Sprint(deciding), "unread") {
		t.Errorf("these are said to decide: %q", deciding)
	}
	// The switches that no code reads go together.
	same(t, "unread", all.valuesAt("spec.unread"),
		`{"f000":false,"f001":false,"f002":false,"f003":false,"f004":false}`,
		`{"f000":true,"f001":true,"f002":true,"f003":true,"f004":true}`, "{}")
}

func TestWasSet(t *testing.T) {
	samples := widgets(t, shop, `{size: 0, paused: false, ports: [{name: a}, {name: b, open: true}]}`)
	plan, _ := play(t, nil, func(jsonobj.Object) (Result, string) { return Fails, "" }, samples)
	for field, want := range map[string]bool{
		"spec.ports": true, "spec.ports.[*].open": true,
		"spec.ports.[*].code": false, "spec.size": false, "spec.paused": false, "spec.note": false,
	} {
		if plan.WasSet("Widget", path(field)) != want || plan.WasSet("Gadget", path(field)) {
			t.Errorf("%s: want %v", field, want)
		}
	}
	fields, _ := plan.Untried(samples[0].Subject())
	same(t, "untried", fields,
		"spec.disk", "spec.image", "spec.ingress", "spec.mode", "spec.note", "spec.ports[*].code")
	if v, ok := plan.Fullest(samples[0].Subject()); ok {
		t.Errorf("the fullest is %s, though nothing has worked", v.With)
	}
}

func TestAListGetsLongerThanTheSourceAsks(t *testing.T) {
	hints := []Hint{{Kind: "Widget", Path: path("spec.hosts"), Values: jsonobj.List{int64(3)}}}
	for _, spec := range []string{`{}`, `{hosts: [a]}`} {
		samples := widgets(t, `properties: {hosts: {type: array, items: {type: string}}}`, spec)
		_, all := play(t, hints, takesAll, samples)
		hasFour := func(list string) bool { return strings.Count(list, ",") == 3 }
		if got := all.valuesAt("spec.hosts"); !slices.ContainsFunc(got, hasFour) {
			t.Errorf("%s gets %s", spec, got)
		}
	}
}
