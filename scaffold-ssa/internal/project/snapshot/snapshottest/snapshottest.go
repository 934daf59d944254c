// Package snapshottest takes snapshots for tests. It works in the test's own folder, and makes no copy.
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

// Take returns the snapshot of a folder, and fails the test if the project is refused.
func Take(t testing.TB, dir string, wanted snapshot.Parts) *snapshot.Snapshot {
	t.Helper()
	s, err := Try(t.Context(), dir, nil, wanted)
	fixture.Must(t, err)
	return s
}

// Model returns the model of the project in a folder.
func Model(t testing.TB, dir string) *project.Project {
	t.Helper()
	return Take(t, dir, snapshot.Parts{}).Project
}

// Try is like [Take], but takes options, and returns the error of a project that is refused.
func Try(ctx context.Context, dir string, override config.Override, wanted snapshot.Parts) (*snapshot.Snapshot, error) {
	ws := workspace.InPlace(dir)
	tree, err := project.Scan(ws, override)
	if err != nil {
		return nil, err
	}
	return snapshot.Take(ctx, ws, tree, wanted)
}

// Pair builds two projects from the old/ and new/ folders of a batch of cases, and returns their snapshots.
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
