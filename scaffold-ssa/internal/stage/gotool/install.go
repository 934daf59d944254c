package gotool

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
)

// Install is [Runner.Install] with the default Go toolchain, for a program that does not parse the project's source.
func Install(ctx context.Context, pkg, name, version string) (string, error) {
	cache, err := CacheDir()
	if err != nil {
		return "", err
	}
	return Runner{Dir: cache}.Install(ctx, pkg, name, version)
}

// Install runs go install pkg@version for this machine, unless the program is cached, and returns its path. It uses the
// toolchain that the module in r.Dir selects, as a generator cannot parse source newer than the Go that built it.
func (r Runner) Install(ctx context.Context, pkg, name, version string) (string, error) {
	return r.cachedProgram(ctx, name, version, func(t toolchain, program string) error {
		query := pkg + "@" + version
		err := t.build(ctx, r, filepath.Dir(program), "install", query)
		return withAdvice(err, "cannot install "+query, "run once where the Go module proxy can be reached")
	})
}

// Build is like [Runner.Install], but for the source of a single-file program that imports only the standard library.
func (r Runner) Build(ctx context.Context, name string, source []byte) (string, error) {
	version := fmt.Sprintf("%.8x", sha256.Sum256(source))
	return r.cachedProgram(ctx, name, version, func(t toolchain, program string) error {
		buildDir := filepath.Dir(program)
		if err := os.WriteFile(filepath.Join(buildDir, "main.go"), source, 0o600); err != nil {
			return err
		}
		// Naming the file makes go build ignore its build constraint.
		err := t.build(ctx, r, buildDir, "build", "-o", program, "main.go")
		return withAdvice(err, "cannot build "+name+" with "+t.Version, "use a newer Go, or install this one anew")
	})
}
