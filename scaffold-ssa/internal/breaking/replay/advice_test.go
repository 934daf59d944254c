package replay

import (
	"slices"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/breaking/compat"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/breaking/revision/revisiontest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster/clustertest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/specimen"
)

// compat's advice for giving a list keys makes claims about the server. This test checks them on a real one.
func TestStepsForAListThatGetsKeys(t *testing.T) {
	t.Parallel()
	cases := revisiontest.Load(t)
	pairs := cases[slices.IndexFunc(cases, func(c revisiontest.Case) bool { return c.Name == "list-gets-keys" })].Pairs
	server := clustertest.Start(t)
	replay := newVersionReplay(Replay{Server: server}, pairs[0], crdschema.Served(pairs[0].Old)[0])
	box, err := replay.installOld(t.Context())
	fixture.Must(t, err)
	apply := func(name string, keys ...string) (stored string, err error) {
		var items jsonobj.List
		for _, key := range keys {
			items = append(items, jsonobj.Object{"a": key})
		}
		fields := jsonobj.Object{"spec": jsonobj.Object{"x": items}}
		content, err := box.apply(t.Context(), name, specimen.Applied{Fields: fields, How: asFirst})
		return string(jsonobj.Encode(jsonobj.Get(content, "spec", "x"))), err
	}
	for name, keys := range map[string][]string{"repeats": {"1", "1"}, "drops": {"1", "2"}, "waits": {"1", "2"}} {
		_, err = apply(name, keys...)
		fixture.Must(t, err)
	}
	fixture.Must(t, server.Install(t.Context(), box.copyOf(pairs[0].New)))
	fix := compat.Compare(pairs)[0].Fix

	if _, err := apply("repeats", "1", "1"); !cluster.IsRefusal(err) || !strings.Contains(fix, "would be refused") {
		t.Errorf("a key that repeats gives %v", err)
	}
	if stored, err := apply("drops", "1"); stored != `[{"a":"1"},{"a":"2"}]` || !strings.Contains(fix, "apply stays") {
		t.Errorf("an item that is dropped at once leaves %s, %v", stored, err)
	}
	_, err = apply("waits", "1", "2")
	fixture.Must(t, err)
	if stored, err := apply("waits", "1"); stored != `[{"a":"1"}]` {
		t.Errorf("an item that is dropped later leaves %s, %v", stored, err)
	}
}
