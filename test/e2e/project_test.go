//go:build e2e

package e2e

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// project is the folder of a Kubebuilder project.
type project string

// classicSample returns the sample in the repository itself. Copy it before changing it.
func classicSample() project { return project(filepath.Join(*repo, "testdata", "project-v4")) }

func migratedSample() project { return project(*migrated) }

func tool(name string) string { return filepath.Join(*repo, "bin", name) }

// testdata returns the full path of a file in testdata, since the suite's binary does not run in this folder.
func testdata(name string) string { return filepath.Join(*repo, "test", "e2e", "testdata", name) }

func (p project) path(name string) string { return filepath.Join(string(p), name) }

// copy returns a copy that lasts for the current spec or ordered container.
func (p project) copy() project {
	GinkgoHelper()
	dir := filepath.Join(GinkgoT().TempDir(), "project")
	Expect(os.CopyFS(dir, os.DirFS(string(p)))).To(Succeed())
	return project(dir)
}

// addCommand copies one of the suite's programs into the project, and returns its package.
func (p project) addCommand(name string) string {
	GinkgoHelper()
	Expect(os.CopyFS(p.path("cmd/"+name), os.DirFS(testdata(name)))).To(Succeed())
	return "./cmd/" + name
}

// make runs the project's own Makefile. The -o flags keep it from installing tools that the repository already has.
func (p project) make(ctx context.Context, args ...string) {
	GinkgoHelper()
	useOurTools := []string{
		"-o", tool("controller-gen"), "CONTROLLER_GEN=" + tool("controller-gen"),
		"-o", tool("kustomize"), "KUSTOMIZE=" + tool("kustomize"),
	}
	p.run(ctx, "make", append(useOurTools, args...)...)
}

// run expects a command to succeed in the project, and returns its standard output.
func (p project) run(ctx context.Context, name string, args ...string) string {
	GinkgoHelper()
	stdout, err := p.try(ctx, name, args...)
	Expect(err).To(Succeed())
	return stdout
}

func (p project) try(ctx context.Context, name string, args ...string) (string, error) {
	line := strings.Join(append([]string{filepath.Base(name)}, args...), " ")
	GinkgoWriter.Println("$", line)

	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir = string(p)
	cmd.Stdout = io.MultiWriter(&stdout, GinkgoWriter)
	cmd.Stderr = io.MultiWriter(&stderr, GinkgoWriter)
	// No command may find the user's cluster, or inherit the flags of an outer make.
	cmd.Env = append(cmd.Environ(), "GOWORK=off", "MAKEFLAGS=", "KUBECONFIG="+os.DevNull)
	if cluster != nil {
		cmd.Env = append(cmd.Env, "KUBECONFIG="+cluster.Kubeconfig, "KUBECACHEDIR="+filepath.Dir(cluster.Kubeconfig))
	}
	// In a process group of its own, a command gets only one interrupt after Ctrl-C, and has time to clean up.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGINT) }
	cmd.WaitDelay = time.Minute
	if err := cmd.Run(); err != nil {
		return stdout.String(), fmt.Errorf("%s: %w\n%s", line, err, &stderr)
	}
	return stdout.String(), nil
}

// digests gives the hash of each file under one of the project's folders.
func (p project) digests(dir string) map[string]string {
	GinkgoHelper()
	digests := map[string]string{}
	tree := os.DirFS(p.path(dir))
	hash := func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := fs.ReadFile(tree, name)
		digests[name] = fmt.Sprintf("%x", sha256.Sum256(data))
		return err
	}
	Expect(fs.WalkDir(tree, ".", hash)).To(Succeed())
	Expect(digests).NotTo(BeEmpty())
	return digests
}
