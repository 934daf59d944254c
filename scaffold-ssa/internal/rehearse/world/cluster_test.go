package world

import (
	"maps"
	"net/http"
	"reflect"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
)

func emptyCluster() *Cluster {
	return newCluster(&Server{versions: map[schema.GroupResource]string{}}, run.New("", run.NewAlone))
}

func entry(verb string, code int, kind string, metadata jsonobj.Object) auditEntry {
	name, _ := metadata["name"].(string)
	response := jsonobj.Object{"kind": kind, "metadata": metadata}
	return auditEntry{Request: run.Request{Verb: verb, Code: code}, ref: resourceRef{Name: name}, response: response}
}

// A request that only repeats itself would otherwise look like a loop.
func TestWhichRequestsHaveAnEffect(t *testing.T) {
	all := emptyCluster()
	for i, c := range []struct {
		verb          string
		code          int
		kind, version string
		want          bool
	}{
		{"create", http.StatusCreated, "Job", "1", true},
		{"patch", http.StatusOK, "Job", "1", false},
		{"patch", http.StatusOK, "PartialObjectMetadata", "2", true},
		{"patch", http.StatusOK, "PartialObjectMetadata", "2", false},
		{"update", http.StatusOK, "Job", "2", false},
		{"update", http.StatusConflict, "", "", false},
		{"delete", http.StatusOK, "", "", true},
		{"delete", http.StatusOK, "", "", false},
		{"create", http.StatusCreated, "Job", "3", true},
		{"delete", http.StatusOK, "", "", true},
	} {
		metadata := jsonobj.Object{"name": "a", "resourceVersion": c.version}
		if got := all.observe(entry(c.verb, c.code, c.kind, metadata), wire.Key{}); got.HasEffect != c.want {
			t.Errorf("request %d, a %s: got %v", i, c.verb, got.HasEffect)
		}
	}
}

func TestWhichEventsADeletionWithAFinalizerBrings(t *testing.T) {
	const when = "2026-01-01T00:00:00Z"
	alive := jsonobj.Object{"name": "a", "uid": "id", "resourceVersion": "1"}
	released := jsonobj.Object{"name": "a", "uid": "id", "resourceVersion": "2", "deletionTimestamp": when}
	held := maps.Clone(released)
	held["finalizers"] = []any{"example.com/hold"}
	want := []wire.Event{{Text: "1"}, {Text: "id", After: "1"}, {Text: "id", After: "2"}}
	for _, idleWrites := range []int{0, 2} {
		all, key := emptyCluster(), wire.Key{Name: "a"}
		all.observe(entry("create", http.StatusCreated, "Job", alive), key)
		all.observe(entry("delete", http.StatusOK, "Job", held), key)
		for range idleWrites {
			all.observe(entry("update", http.StatusOK, "Job", held), key)
		}
		all.observe(entry("update", http.StatusOK, "Job", released), key)
		if !reflect.DeepEqual(all.events, want) {
			t.Errorf("with %d writes that change nothing, got %+v", idleWrites, all.events)
		}
	}
}

func TestWhatStillHoldsADeletedObject(t *testing.T) {
	const deleted = "deletionTimestamp: '2026-01-01T00:00:00Z'"
	for text, want := range map[string]bool{
		"{kind: Pod, metadata: {" + deleted + ", deletionGracePeriodSeconds: 0}}":          true,
		"{kind: Pod, metadata: {" + deleted + ", deletionGracePeriodSeconds: 30}}":         false,
		"{kind: Namespace, metadata: {" + deleted + "}, spec: {finalizers: [kubernetes]}}": false,
	} {
		objects, err := jsonobj.DecodeAll([]byte(text))
		if err != nil || isReleased(&unstructured.Unstructured{Object: objects[0]}) != want {
			t.Errorf("%s: want released to be %t, with the error %v", text, want, err)
		}
	}
}

func TestNamesThatDifferFromRunToRunArePatterns(t *testing.T) {
	all := emptyCluster()
	for _, c := range []struct{ name, generateName, want string }{
		{"job-x7k2p", "job-", "job-*"},
		{"job-9qq4z", "job-", "job-*#2"},
		{"at-1767225600", "", "at-*"},
		{"pod-12", "", "pod-12"},
	} {
		metadata := jsonobj.Object{"name": c.name, "generateName": c.generateName, "resourceVersion": "1"}
		got := all.observe(entry("create", http.StatusCreated, "Job", metadata), wire.Key{})
		if got.Object.Name != c.want {
			t.Errorf("%s is %s", c.name, got.Object.Name)
		}
	}
}

func TestAFloodIsWhatIsCreatedAndNotDeleted(t *testing.T) {
	create := run.Request{Sample: "s", Object: run.ID{Kind: "Job"}, Code: http.StatusCreated}
	var g growth
	for range maxCreated {
		g.note(create)
	}
	g.note(run.Request{Sample: "s", Object: create.Object, Verb: "delete"})
	g.note(create)
	g.note(run.Request{Sample: "other", Object: create.Object, Code: http.StatusCreated})
	if flood := g.flood(); flood != nil {
		t.Errorf("got %v at the limit", flood)
	}
	g.note(create)
	if flood := g.flood(); flood == nil || flood.Sample != "s" || flood.Object.Kind != "Job" {
		t.Errorf("got %v above the limit", flood)
	}
}
