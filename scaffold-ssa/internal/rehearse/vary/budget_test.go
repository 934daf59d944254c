package vary

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestTheBudgetNeverCutsWhatIsUrgent(t *testing.T) {
	schema := members(100, "{type: object, required: [id], properties: {id: {type: string}, note: {type: string}}}")
	schema = strings.Replace(schema, "properties: {", "properties: {size: {type: integer}, z: {type: boolean}, ", 1)
	var hints []Hint
	for i := range 100 {
		hints = append(hints, Hint{Kind: "Widget", Path: path(fmt.Sprintf("spec.f%03d.id", i)), IsUrgent: i == 99})
	}
	hints = append(hints, Hint{Kind: "Widget", Path: path("spec.size")}, Hint{Kind: "Widget", Path: path("spec.z")})
	samples := widgets(t, schema, `{size: 1}`)
	plan, all := play(t, hints, takesAll, samples)
	fields, cut := plan.Untried(samples[0].Subject())
	if len(all) < 50 || len(all) > 61 || cut < 40 || !slices.Contains(fields, "spec.f098") {
		t.Errorf("%d variations are played, %d are cut, and untried are %s", len(all), cut, fields)
	}
	if !plan.WasSet("Widget", path("spec.f099.id")) || plan.WasSet("Widget", path("spec.f098")) {
		t.Error("the urgent field is not set, or one that was cut is")
	}
	// The later phases keep their shares.
	same(t, "sizes", all.valuesAt("spec.size"), "0", "1", "2")
	same(t, "switches", all.valuesAt("spec.z"), "false", "true")
}

func TestTheBudgetKeepsRoomForALargeStruct(t *testing.T) {
	schema := members(80, "{type: object, properties: {note: {type: string}}}")
	schema = strings.Replace(schema, "properties: {", "properties: {z: "+members(9, "{type: string}")+", ", 1)
	samples := widgets(t, schema, `{}`, `{}`, `{}`)
	plan, all := play(t, nil, takesAll, samples)
	if len(all) > 60 || !plan.WasSet("Widget", path("spec.z.f008")) {
		t.Errorf("got %q", all.withs())
	}
}
