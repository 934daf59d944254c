//go:build !linux

package supervise

// Only Linux has subreapers. Elsewhere, the supervisor kills just the program's process group.

func adoptOrphans() {}

func children() []int { return nil }
