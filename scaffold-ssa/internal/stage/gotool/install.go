package gotool

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
)

// Install is [Runner.Install] for a program that reads no project.
func Install(ctx context.Context, pkg, name, version string) (string, error) {
	cache, err := CacheDir()
	if err != nil {
		return "", err
	}
	return Runner{Dir: cache}.Install(ctx, pkg, name, version)
}

// Install builds a pinned program for this machine once, and returns its path. A generator can parse
// only the source of the Go that built it, so the toolchain is the one that the module in r.Dir selects.
func (r Runner) Install(ctx context.Context, pkg, name, version string) (string, error) {
	t, dir, err := r.toolDir(ctx, name+"-"+version)
	if err != nil {
		return "", err
	}
	return cached(ctx, dir, name, func(program string) error {
		query := pkg + "@" + version
		err := t.build(ctx, r, filepath.Dir(program), "install", query)
		return withAdvice(err, "cannot install "+query, "run once where the Go module proxy can be reached")
	})
}

// Build is [Runner.Install] for a program of one file, which imports only the standard library.
func (r Runner) Build(ctx context.Context, name string, source []byte) (string, error) {
	t, dir, err := r.toolDir(ctx, fmt.Sprintf("%s-%.8x", name, sha256.Sum256(source)))
	if err != nil {
		return "", err
	}
	return cached(ctx, dir, name, func(program string) error {
		aside := filepath.Dir(program)
		if err := os.WriteFile(filepath.Join(aside, "main.go"), source, 0o600); err != nil {
			return err
		}
		// A file that is named is built whatever its constraint says.
		err := t.build(ctx, r, aside, "build", "-o", program, "main.go")
		return withAdvice(err, "cannot build "+name+" with "+t.Version, "use a newer Go, or install this one anew")
	})
}

// toolDir is the folder for one edition of a program. Each toolchain has its own.
func (r Runner) toolDir(ctx context.Context, edition string) (toolchain, string, error) {
	cache, err := CacheDir()
	if err != nil {
		return toolchain{}, "", err
	}
	t, err := r.toolchain(ctx)
	return t, filepath.Join(cache, "tools", t.Version, t.HostArch, edition), err
}
