package scenario

import (
	"net/http"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/audit"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/recording"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/state"
)

func emptyObjects() *objects {
	result := &recording.Recording{Owners: map[state.ID]recording.Subject{}, UIDs: map[string]state.ID{}}
	return newObjects(&Server{versions: map[schema.GroupResource]string{}}, result)
}

func entry(verb string, code int, kind string, metadata jsonobj.Object) audit.Entry {
	name, _ := metadata["name"].(string)
	response := jsonobj.Object{"kind": kind, "metadata": metadata}
	return audit.Entry{Verb: verb, Code: code, Ref: audit.Ref{Name: name}, Response: response}
}

// One that only repeats itself would otherwise look like a loop.
func TestWhichRequestsHaveAnEffect(t *testing.T) {
	all := emptyObjects()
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
		if got := all.absorb(entry(c.verb, c.code, c.kind, metadata), wire.Key{}); got.HasEffect != c.want {
			t.Errorf("request %d, a %s: got %v", i, c.verb, got.HasEffect)
		}
	}
}

func TestNamesThatDifferFromRunToRunArePatterns(t *testing.T) {
	all := emptyObjects()
	for _, c := range []struct{ name, generateName, want string }{
		{"job-x7k2p", "job-", "job-*"},
		{"job-9qq4z", "job-", "job-*#2"},
		{"at-1767225600", "", "at-*"},
		{"pod-12", "", "pod-12"},
	} {
		metadata := jsonobj.Object{"name": c.name, "generateName": c.generateName, "resourceVersion": "1"}
		got := all.absorb(entry("create", http.StatusCreated, "Job", metadata), wire.Key{})
		if got.Object.Name != c.want {
			t.Errorf("%s is %s", c.name, got.Object.Name)
		}
	}
}
