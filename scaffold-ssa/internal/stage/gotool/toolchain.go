package gotool

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
)

// toolchain is what go env reports in a folder. It depends on the go and toolchain lines of the module there.
type toolchain struct {
	Version   string `json:"GOVERSION"`
	Root      string `json:"GOROOT"`
	Selection string `json:"GOTOOLCHAIN"`
	OS        string `json:"GOOS"`
	Arch      string `json:"GOARCH"`
	HostOS    string `json:"GOHOSTOS"`
	HostArch  string `json:"GOHOSTARCH"`
}

func (r Runner) toolchain(ctx context.Context) (toolchain, error) {
	out, err := r.Go(ctx, "env", "-json",
		"GOVERSION", "GOROOT", "GOTOOLCHAIN", "GOOS", "GOARCH", "GOHOSTOS", "GOHOSTARCH")
	if err != nil {
		return toolchain{}, withAdvice(err, "cannot run go", "install the Go that is asked for, and put it on the PATH")
	}
	var t toolchain
	if err := json.Unmarshal(out, &t); err != nil {
		return toolchain{}, fmt.Errorf("cannot read what go env says: %w", err)
	}
	return t, nil
}

// ForThisMachine returns a runner that builds for this machine, even if the user has set GOOS or GOARCH to another.
func (r Runner) ForThisMachine(ctx context.Context) (Runner, error) {
	t, err := r.toolchain(ctx)
	return r.With(t.hostEnv()...), err
}

// hostEnv returns the variables that turn cross-compiling off. It sets GOOS and GOARCH instead of clearing them,
// because the go command replaces an empty variable with the value from go env -w.
func (t toolchain) hostEnv() []string {
	if t.OS == t.HostOS && t.Arch == t.HostArch {
		return nil
	}
	// cgo is off because the user's C compiler targets the other platform.
	return []string{"GOOS=" + t.HostOS, "GOARCH=" + t.HostArch, "CGO_ENABLED=0"}
}

// build runs this toolchain's go command in dir, overriding the settings that the user meant for the project.
func (t toolchain) build(ctx context.Context, r Runner, dir string, args ...string) error {
	runner := Runner{Dir: dir, Env: r.Env}.With(t.hostEnv()...).With(
		"GOROOT="+t.Root,
		"GOTOOLCHAIN="+t.thisOrNewer(),
		"GOFLAGS= ", // a space, as an empty value would fall back to go env -w
		"GO111MODULE=on",
		"GOWORK=off",
		"GOBIN="+dir,
		"GOTMPDIR="+dir,
	)
	_, err := runner.Run(ctx, filepath.Join(t.Root, "bin", "go"), args...)
	return err
}

// thisOrNewer returns a GOTOOLCHAIN value that uses this toolchain, and switches to a newer one only if a program
// requires it and the user's own GOTOOLCHAIN allows switching.
func (t toolchain) thisOrNewer() string {
	for _, source := range []string{"auto", "path"} {
		if strings.HasSuffix(t.Selection, source) {
			return source
		}
	}
	return "local"
}
