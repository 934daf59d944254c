package gotool

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
)

// toolchain is the Go that the go command selects in a folder, by the go and toolchain lines in force there.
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

// ForThisMachine returns a runner whose builds can run here, whatever platform the user builds the project for.
func (r Runner) ForThisMachine(ctx context.Context) (Runner, error) {
	t, err := r.toolchain(ctx)
	return r.With(t.hostEnv()...), err
}

// hostEnv names the platform, since an empty variable gives way to what go env -w has set.
func (t toolchain) hostEnv() []string {
	if t.OS == t.HostOS && t.Arch == t.HostArch {
		return nil
	}
	// The user's C compiler is then one for the other platform.
	return []string{"GOOS=" + t.HostOS, "GOARCH=" + t.HostArch, "CGO_ENABLED=0"}
}

// build runs the toolchain's own go command in a folder, without the settings that are meant for the project.
func (t toolchain) build(ctx context.Context, r Runner, dir string, args ...string) error {
	runner := Runner{Dir: dir, Env: r.Env}.With(t.hostEnv()...).With(
		"GOROOT="+t.Root,
		"GOTOOLCHAIN="+t.thisOrNewer(),
		"GOFLAGS= ", // no flags, and yet not empty
		"GO111MODULE=on",
		"GOWORK=off",
		"GOBIN="+dir,
		"GOTMPDIR="+dir,
	)
	_, err := runner.Run(ctx, filepath.Join(t.Root, "bin", "go"), args...)
	return err
}

// thisOrNewer lets a program that needs a newer Go have one, if the user's setting allows that.
func (t toolchain) thisOrNewer() string {
	for _, source := range []string{"auto", "path"} {
		if strings.HasSuffix(t.Selection, source) {
			return source
		}
	}
	return "local"
}
