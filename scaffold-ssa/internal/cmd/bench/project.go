package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/scaffold-ssa/scaffold-ssa/apiserver"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
)

// generated writes a classic project of so many Kinds, with the sample's dependencies.
func (b bench) generated(ctx context.Context, size string) (string, error) {
	count, err := strconv.Atoi(size)
	if err != nil {
		return "", err
	}
	types := "type Port struct {\nName string «name»\nNumber int32 «number»\n}\n" +
		"type Status struct {\n// +listType=map\n// +listMapKey=type\nConditions []metav1.Condition «conditions,omitempty»\n}\n"
	for i := range count {
		types += fixture.Kind(fmt.Sprint("Thing", i), "// +kubebuilder:subresource:status",
			"// +kubebuilder:default=1\nReplicas *int32 «replicas,omitempty»\nImage string «image,omitempty»\nSettings map[string]string «settings,omitempty»\n"+
				"// +listType=map\n// +listMapKey=name\nPorts []Port «ports,omitempty»\nResources corev1.ResourceRequirements «resources,omitempty»", "Status Status «status,omitempty»")
	}
	dir, files := filepath.Join(b.scratch, size+"-kinds"), fixture.Package("api/v1", "bench.example.com", types)
	files["api/v1/groupversion_info.go"] = "// +kubebuilder:object:generate=true\n" + files["api/v1/groupversion_info.go"]
	for _, name := range []string{"go.mod", "go.sum"} {
		data, err := os.ReadFile(filepath.Join(fixture.Sample(), name))
		if err != nil {
			return "", err
		}
		files[name] = string(data)
	}
	err = os.MkdirAll(filepath.Join(dir, "api/v1"), 0o755)
	for name, text := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	if err == nil {
		_, err = gotool.Runner{Dir: dir}.Run(ctx, b.controllerGen, "object", "paths=./...")
	}
	return dir, err
}

type measurement struct {
	baseline, assess, check time.Duration
	memory, steps           string
}

// measure takes turns between the three, so that a busy moment hits all alike.
func (b bench) measure(ctx context.Context, dir string) (m measurement, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return m, err
	}
	// The baseline starts where a maintainer is after making the edits.
	edited := gotool.Runner{Dir: filepath.Join(b.scratch, "edited", filepath.Base(dir))}
	if err := os.MkdirAll(edited.Dir, 0o755); err != nil {
		return m, err
	}
	if _, err := timed(ctx, edited, []string{"cp", "-R", dir + "/.", "."}, []string{b.tool, "migrate", "--backend=none"})(); err != nil {
		return m, err
	}
	var times [3][]time.Duration
	for round := range 1 + *rounds {
		for i, once := range []func() (time.Duration, error){
			func() (time.Duration, error) { return b.byHand(ctx, edited) },
			func() (time.Duration, error) { return b.assess(ctx, dir, &m) },
			timed(ctx, edited, []string{b.tool, "check"}),
		} {
			took, err := once()
			if err != nil {
				return m, err
			}
			if round > 0 {
				times[i] = append(times[i], took)
			}
		}
	}
	m.baseline, m.assess, m.check = middle(times[0]), middle(times[1]), middle(times[2])
	return m, nil
}

func (b bench) byHand(ctx context.Context, in gotool.Runner) (time.Duration, error) {
	p, err := project.Scan(in, nil)
	if err != nil {
		return 0, err
	}
	out := filepath.Join(b.scratch, "output", filepath.Base(in.Dir))
	generate := []string{b.controllerGen, "object", "crd:allowDangerousTypes=true", "output:object:none", "output:crd:dir=" + strconv.Quote(out)}
	if strings.Contains(p.Makefile.Text, "maxDescLen=0") {
		generate[2] += ",maxDescLen=0"
	}
	for _, pkg := range p.Packages {
		generate = append(generate, "paths=./"+pkg.Dir)
	}
	tools, err := timed(ctx, in, generate, []string{"make", "generate-applyconfiguration"}, []string{"go", "vet", "./..."})()
	if err != nil {
		return 0, err
	}
	names, _ := filepath.Glob(filepath.Join(out, "*.yaml"))
	crds := make([]*project.CRD, len(names))
	for i, name := range names {
		data, err := os.ReadFile(name)
		if err = errors.Join(err, yaml.Unmarshal(data, &crds[i])); err != nil {
			return 0, err
		}
	}
	server, err := applyEach(ctx, apiserver.Envtest, crds...)
	return tools + server, err
}

var (
	highWater = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)
	stepLine  = regexp.MustCompile(`done: (.*) \((.*)s\)`)
)

// assess also notes the tool's own peak memory. What wait reports includes its children's.
func (b bench) assess(ctx context.Context, dir string, m *measurement) (time.Duration, error) {
	var progress bytes.Buffer
	cmd := gotool.Runner{Dir: dir}.Command(ctx, b.tool, "assess")
	cmd.Stderr = &progress
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	done := make(chan error)
	go func() { done <- cmd.Wait() }()
	m.memory = "needs /proc"
	for tick := time.Tick(20 * time.Millisecond); ; {
		select {
		case err := <-done:
			took := time.Since(began)
			var steps []string
			for _, match := range stepLine.FindAllStringSubmatch(progress.String(), -1) {
				steps = append(steps, match[1]+" "+match[2])
			}
			m.steps = strings.Join(steps, "; ")
			return took, err
		case <-tick:
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
			if match := highWater.FindSubmatch(status); match != nil {
				kib, _ := strconv.Atoi(string(match[1]))
				m.memory = fmt.Sprintf("%d MiB", kib>>10)
			}
		}
	}
}
