package prove

import (
	"errors"
	"maps"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot/snapshottest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

func TestProbe(t *testing.T) {
	dir := fixture.New(t, fixture.Load[struct{}](t, "testdata/builders.txtar").Files)
	p := snapshottest.Model(t, dir)
	k := p.Kinds[0]
	build := func(probes *Probes, fields jsonobj.Object) (BuiltObject, error) {
		return probes.Build(k, ObjectName{Name: "a", Namespace: "b"}, fields)
	}
	start := func() *Probes {
		builders := project.Builders{Generated: map[*project.Kind]string{k: fixture.Module + "/builders"}}
		probes, err := StartProbes(t.Context(), workspace.InPlace(dir), p, builders)
		fixture.Must(t, err)
		t.Cleanup(probes.Close)
		return probes
	}
	probes := start()

	built, err := build(probes, jsonobj.Object{
		"parts":   jsonobj.List{jsonobj.Object{}},
		"bare":    1,
		"count":   "many",
		"address": "nowhere",
	})
	fixture.Must(t, err)
	sent := string(jsonobj.Encode(built.Object))
	if sent != `{"bare":1,"name":"b/a","parts":[{"constructed":true}]}` || !built.Namespaced {
		t.Errorf("it sends %s", sent)
	}
	obstacles := map[string]obstacleKind{}
	for _, o := range built.obstacles {
		obstacles[o.Path.String()] = o.Why
	}
	wanted := map[string]obstacleKind{"bare": setterMissing, "count": wrongShape, "address": valueRefused}
	if !maps.Equal(obstacles, wanted) {
		t.Errorf("the obstacles are %v", obstacles)
	}

	_, broken := build(probes, jsonobj.Object{"count": 1})
	if broken == nil || !strings.Contains(broken.Error(), "a broken setter") {
		t.Errorf("a panic gives %v", broken)
	}
	if _, err := build(probes, jsonobj.Object{}); err != nil {
		t.Errorf("after a panic, the next call gives %v", err)
	}

	const killsItself = "package builders\n\nimport \"syscall\"\n\n" +
		"var _ = syscall.Kill(syscall.Getpid(), syscall.SIGKILL)\n"
	fixture.Write(t, dir, fixture.Files{"builders/broken.go": killsItself})
	_, err = StartProbes(t.Context(), workspace.InPlace(dir), p, probes.builders)
	if !errors.Is(err, gotool.ErrMachine) {
		t.Errorf("a probe that is killed gives %v", err)
	}

	fixture.Write(t, dir, fixture.Files{"builders/broken.go": "package builders\n\nvar _ = undefined\n"})
	if _, err := build(start(), jsonobj.Object{}); err == nil || !strings.Contains(err.Error(), "broken.go:3") {
		t.Errorf("builders that do not compile give %v", err)
	}
}
