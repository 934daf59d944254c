package prove

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
)

//go:embed probe/main.go probe/build.go
var probeSource embed.FS

// Builders reaches the generated code of a project's Kinds.
type Builders struct {
	of     map[*project.Kind]*probe
	probes []*probe
}

// probe is the running program of package probe, for the Kinds that one folder can import.
type probe struct {
	module *project.Module
	dir    string
	kinds  []*project.Kind
	// functions holds the exported functions of the builder packages, as "import/path.Name".
	functions map[string]bool
	// broken is why it does not run.
	broken error

	mutex sync.Mutex
	in    io.WriteCloser
	out   *json.Decoder
	wait  func() error
}

// StartBuilders compiles and starts the probes. A probe that does not compile
// is no error here: it fails the checks of its Kinds.
func StartBuilders(ctx context.Context, p *project.Project) (*Builders, error) {
	b := &Builders{of: map[*project.Kind]*probe{}}
	for _, k := range p.Kinds() {
		if k.Builders == "" {
			continue
		}
		m, dir := p.Home(k.Builders)
		dir = path.Join(m.ImporterOf(dir), change.ScratchDir, "probe")
		i := slices.IndexFunc(b.probes, func(pr *probe) bool { return pr.dir == dir })
		if i < 0 {
			i, b.probes = len(b.probes), append(b.probes, &probe{module: m, dir: dir, functions: map[string]bool{}})
		}
		b.of[k], b.probes[i].kinds = b.probes[i], append(b.probes[i].kinds, k)
	}
	var group errgroup.Group
	for _, pr := range b.probes {
		group.Go(func() error { return pr.start(ctx, p) })
	}
	if err := errors.Join(group.Wait(), ctx.Err()); err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

// Close ends the probes.
func (b *Builders) Close() {
	for _, pr := range b.probes {
		if pr.wait != nil {
			_ = pr.in.Close()
			_ = pr.wait()
		}
	}
}

var (
	exportedFunc = regexp.MustCompile(`(?m)^func (\p{Lu}[\pL\d_]*)\((\) \*[\pL\d_]+ApplyConfiguration\b)?`)
	importLine   = regexp.MustCompile(`(?m)^\t(?:\w+ )?"([\w./+~-]+)"\r?$`)
)

// tables writes the probe's file of constructors. Only Go identifiers and quoted
// strings from the project get into it.
func (pr *probe) tables(p *project.Project) string {
	var queue, constructors []string
	for _, k := range pr.kinds {
		if !slices.Contains(queue, k.Builders) {
			queue = append(queue, k.Builders)
		}
	}
	used := map[int]bool{}
	ref := func(importPath, name string) string {
		i := slices.Index(queue, importPath)
		used[i] = true
		return fmt.Sprintf("p%d.%s", i, name)
	}
	for i := 0; i < len(queue); i++ { // the builders of field types are in the packages that these import
		_, dir := p.Home(queue[i])
		entries, _ := os.ReadDir(filepath.Join(p.Dir, dir)) // a missing package shows as missing constructors
		for _, entry := range entries {
			data, _ := p.ReadFile(path.Join(dir, entry.Name()))
			if s := (&project.Source{Path: entry.Name(), Data: data}); !s.IsBuilder() || !s.Builds() || s.IsTest() {
				continue
			}
			for _, match := range exportedFunc.FindAllSubmatch(data, -1) {
				if pr.functions[queue[i]+"."+string(match[1])] = true; match[2] != nil {
					constructors = append(constructors, ref(queue[i], string(match[1])))
				}
			}
			for _, match := range importLine.FindAllSubmatch(data, -1) {
				importPath := string(match[1])
				if m, dir := p.Home(importPath); m != nil && !slices.Contains(queue, importPath) && project.Within(pr.dir, m.ImporterOf(dir)) {
					queue = append(queue, importPath)
				}
			}
		}
	}

	var body strings.Builder
	fmt.Fprintf(&body, "\tconstructors = append(constructors, %s)\n", strings.Join(constructors, ", "))
	for _, k := range pr.kinds {
		if pr.functions[k.Builders+"."+k.Name] {
			fmt.Fprintf(&body, "\tkinds[%q] = %s\n", k.Subject(), ref(k.Builders, k.Name))
		}
		for _, name := range []string{"Extract" + k.Name, "Extract" + k.Name + "Status"} {
			if pr.functions[k.Builders+"."+name] {
				fmt.Fprintf(&body, "\textractors[%q] = %s\n", k.Builders+"."+name, ref(k.Builders, name))
			}
		}
	}
	text := "package main\n\n"
	for _, i := range slices.Sorted(maps.Keys(used)) {
		text += fmt.Sprintf("import p%d %q\n", i, queue[i])
	}
	return text + "\nfunc init() {\n" + body.String() + "}\n"
}

func (pr *probe) start(ctx context.Context, p *project.Project) error {
	dir := filepath.Join(p.Dir, pr.dir)
	source, _ := fs.Sub(probeSource, "probe") // the name is valid
	if err := errors.Join(os.RemoveAll(dir), os.CopyFS(dir, source), os.WriteFile(filepath.Join(dir, "tables.go"), []byte(pr.tables(p)), 0o644)); err != nil {
		return err
	}
	// go run keeps the linked program in the build cache; go build would link it anew.
	cmd := pr.module.Command(ctx, "go", "run", "./"+pr.module.Rel(pr.dir))
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	in, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	pr.in, pr.out, pr.wait = in, json.NewDecoder(out), sync.OnceValue(cmd.Wait)
	if err := pr.out.Decode(&built{}); err != nil {
		_ = in.Close()
		_ = pr.wait()
		pr.broken = fmt.Errorf("a program that imports the builders does not run: %s", firstLines(p.Relative(gotool.Tidy(stderr.String())), 3))
	}
	return nil
}

func firstLines(text string, n int) string {
	lines := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return strings.HasPrefix(line, "# ") })
	return strings.Join(lines[:min(n, len(lines))], "; ")
}

// probeRequest and built are the two halves of the probe's protocol.
type probeRequest struct {
	Kind, Name, Namespace string
	Object                object
	Extract, Manager      string
}

type built struct {
	JSON   json.RawMessage
	Faults []struct {
		Path project.Path
		Why  string
	}
	Namespaced bool
	Error      string

	object object
}

func (pr *probe) ask(request probeRequest) (*built, error) {
	if pr.broken != nil {
		return nil, pr.broken
	}
	line, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	var answer built
	pr.mutex.Lock()
	if _, err = pr.in.Write(append(line, '\n')); err == nil {
		err = pr.out.Decode(&answer)
	}
	pr.mutex.Unlock()
	switch {
	case err != nil:
		return nil, fmt.Errorf("the program that runs the builders stopped: %w", err)
	case answer.Error != "":
		return nil, errors.New(answer.Error)
	}
	answer.object, err = decode(answer.JSON)
	return &answer, err
}

// build makes an object of these fields with the Kind's constructor and setters.
func (b *Builders) build(k *project.Kind, name string, fields object) (*built, error) {
	pr := b.of[k]
	if pr.broken == nil && !pr.functions[k.Builders+"."+k.Name] {
		return nil, fmt.Errorf("%s has no constructor %s", k.Builders, k.Name)
	}
	return pr.ask(probeRequest{Kind: k.Subject(), Name: name, Namespace: namespace, Object: fields})
}

// hasExtract reports whether the Kind has Extract<Kind><suffix>.
func (b *Builders) hasExtract(k *project.Kind, suffix string) bool {
	return b.of[k].functions[k.Builders+".Extract"+k.Name+suffix]
}

func (b *Builders) extract(k *project.Kind, suffix, manager string, stored object) (*built, error) {
	return b.of[k].ask(probeRequest{Extract: k.Builders + ".Extract" + k.Name + suffix, Manager: manager, Object: stored})
}

// Identity is what a Kind's constructor sets, and whether it takes a namespace.
func (b *Builders) Identity(k *project.Kind) (apiVersion string, namespaced bool, err error) {
	made, err := b.build(k, "example", object{})
	if err != nil {
		return "", false, err
	}
	apiVersion, _ = made.object["apiVersion"].(string)
	return apiVersion, made.Namespaced, nil
}
