// Package snapshottest takes snapshots for tests, of folders that are the test's own.
package snapshottest

import (
	"context"
	"path/filepath"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// Take reads a folder in place, which must not be refused.
func Take(t testing.TB, dir string, wanted snapshot.Parts) *snapshot.Snapshot {
	t.Helper()
	s, err := Try(t.Context(), dir, nil, wanted)
	fixture.Must(t, err)
	return s
}

// Model is the model of a folder.
func Model(t testing.TB, dir string) *project.Project {
	t.Helper()
	return Take(t, dir, snapshot.Parts{}).Project
}

// Try is [Take] with options, for a project that may be refused.
func Try(ctx context.Context, dir string, override config.Override, wanted snapshot.Parts) (*snapshot.Snapshot, error) {
	ws := workspace.InPlace(dir)
	tree, err := project.Scan(ws, override)
	if err != nil {
		return nil, err
	}
	return snapshot.Take(ctx, ws, tree, wanted)
}

// Pair takes the two snapshots for a batch of cases whose files are below old/ and new/.
func Pair[H any](t testing.TB, cases []fixture.Case[H], wanted snapshot.Parts) (before, after *snapshot.Snapshot) {
	t.Helper()
	top := fixture.Dir(t)
	take := func(side string) *snapshot.Snapshot {
		dir := filepath.Join(top, side)
		fixture.Write(t, dir, fixture.GoMod(t, fixture.Module))
		for _, c := range cases {
			fixture.Write(t, dir, c.Overlay(c.Files.Under(side)))
		}
		return Take(t, dir, wanted)
	}
	return take("old"), take("new")
}
