//go:build !linux

package supervise

// Only Linux lets a process adopt its descendants. Elsewhere the program's process group is all that ends with it.

func adoptOrphans() {}

func children() []int { return nil }
