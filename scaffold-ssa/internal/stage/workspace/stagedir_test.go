package workspace

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
)

func newProject(t *testing.T) string {
	dir := t.TempDir()
	fixture.Write(t, dir, oldTree(t))
	return dir
}

func TestAnyRunClearsAbandonedStages(t *testing.T) {
	cache := t.TempDir()
	t.Setenv("SCAFFOLD_SSA_CACHE", cache)
	live := openStage(t, newProject(t))
	fixture.Write(t, cache, fixture.Files{"stages/killed/bin/k8s/etcd": ""})
	fixture.Must(t, os.Chmod(filepath.Join(cache, "stages/killed/bin/k8s"), 0o500))

	openStage(t, newProject(t))
	if exists(filepath.Join(cache, "stages/killed")) {
		t.Error("the stage of a killed run is left")
	}
	if !live.Has("same.go") {
		t.Error("a live stage is cleared")
	}
}

func TestRunsSideBySideKeepTheirStages(t *testing.T) {
	t.Setenv("SCAFFOLD_SSA_CACHE", t.TempDir())
	var runs sync.WaitGroup
	for range 4 {
		dir := newProject(t)
		runs.Go(func() {
			for range 5 {
				stage, err := Open(t.Context(), dir)
				if err != nil {
					t.Error(err)
					return
				}
				if changes, err := stage.Changes(); err != nil || len(changes) > 0 {
					t.Errorf("a new stage has the changes %+v, %v", changes, err)
				}
				stage.Close()
			}
		})
	}
	runs.Wait()
}

func TestRerunStartsWhileAKilledRunsChildWrites(t *testing.T) {
	t.Setenv("SCAFFOLD_SSA_CACHE", t.TempDir())
	dir := newProject(t)
	killed := openStage(t, dir)
	killed.Close()
	tmp := killed.scratch("tmp/go-build")
	fixture.Must(t, os.MkdirAll(tmp, 0o700))

	ctx, cancel := context.WithCancel(t.Context())
	var child sync.WaitGroup
	defer child.Wait()
	defer cancel()
	isBusy := make(chan struct{})
	child.Go(func() {
		for i := 0; ctx.Err() == nil; i++ {
			_ = os.WriteFile(filepath.Join(tmp, fmt.Sprint(i)), nil, 0o600)
			if i == 2000 {
				close(isBusy)
			}
		}
	})
	<-isBusy
	if !openStage(t, dir).Has("same.go") {
		t.Error("the project is not staged")
	}
}
