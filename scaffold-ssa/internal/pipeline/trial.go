package pipeline

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"go/types"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/prove"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

const importerDir = change.ScratchDir + "/importer"

// writeImporter gives each API module a package that uses every exported name
// of the API as it was, the way that code outside the project does.
func (s *study) writeImporter(context.Context) error {
	for _, m := range s.project.APIModules() {
		imports, uses := "package importer\n", ""
		for i, importPath := range s.project.ImportPathsIn(m) {
			if slices.Contains(strings.Split(importPath, "/"), "internal") {
				continue
			}
			imports += fmt.Sprintf("import p%d %q\n", i, importPath)
			scope := s.project.Package(importPath).Loaded.Types.Scope()
			for _, name := range scope.Names() {
				switch object := scope.Lookup(name); {
				case !object.Exported() || isGeneric(object.Type()):
				case isType(object):
					uses += fmt.Sprintf("type _ = p%d.%s\n", i, name)
				default:
					uses += fmt.Sprintf("%s _ = p%d.%s\n", map[bool]string{true: "const", false: "var"}[isConst(object)], i, name)
				}
			}
		}
		if err := s.stage.Put([]change.File{{Path: path.Join(m.Dir, importerDir, "importer.go"), New: []byte(imports + uses)}}); err != nil {
			return err
		}
	}
	return nil
}

func isType(object types.Object) bool  { _, ok := object.(*types.TypeName); return ok }
func isConst(object types.Object) bool { _, ok := object.(*types.Const); return ok }

func isGeneric(t types.Type) bool {
	generic, ok := t.(interface{ TypeParams() *types.TypeParamList })
	return ok && generic.TypeParams().Len() > 0
}

// try makes the planned edits, generates, records what holds, and takes it all back.
func (s *study) try(ctx context.Context, t *report.Trial) error {
	if err := s.stage.Apply(s.plan.Edits); err != nil {
		return err
	}
	var changed string
	err := s.recipe.Run(ctx)
	if failure := gotool.AsFailure(err); failure != nil && failure.Program == s.recipe.Tool.Name {
		t.Exit, t.Problems[report.AskExit] = failure.Exit, "the generator fails: "+firstLine(s.project.Relative(failure.Stderr))
	} else if err != nil {
		return err
	}
	s.generated = t.Exit == 0
	if s.changes, err = s.stage.Changes(); err != nil {
		return err
	}

	group, running := errgroup.WithContext(ctx)
	group.Go(func() error {
		_, checks, err := s.manifestsAfter(running)
		for _, c := range checks {
			if c.Status != report.Skipped {
				t.Same[strings.TrimPrefix(c.ID, "same-")] = report.AnswerOf(c.Status == report.Passed)
			}
			if c.Status == report.Failed {
				changed = c.Reason
			}
		}
		return err
	})
	group.Go(func() error {
		if err := s.build(running, t); err != nil || !s.generated {
			return err
		}
		return s.proveTrial(running, t)
	})
	if err := group.Wait(); err != nil {
		return err
	}
	if changed != "" {
		t.Problems[report.AskUnchanged] = changed
	}

	if s.changes, err = s.stage.Changes(); err != nil {
		return err
	}
	if s.migration == nil {
		s.migration = append([]change.File{}, s.changes...)
		s.result.Diff = change.Diff(slices.DeleteFunc(slices.Clone(s.changes), s.isGenerated))
	}
	return s.stage.Revert(s.changes)
}

func firstLine(text string) string {
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(line, "# ") {
			return strings.TrimSpace(line)
		}
	}
	return ""
}

// build compiles the API packages, the builders and the importer in one go
// command, which also adds to go.mod what the builders need.
func (s *study) build(ctx context.Context, t *report.Trial) (err error) {
	p := s.project
	if s.generated && slices.ContainsFunc(p.APIModules(), func(m *project.Module) bool {
		return m.Version(project.ClientGo) == "" || m.Workspace != "" || p.Has(path.Join(m.Dir, "vendor")) || s.migration == nil
	}) {
		if _, err := s.recipe.UpdateModules(ctx); err != nil {
			return err
		}
	}
	t.Compiles, t.Importer = report.Yes, report.Yes
	for _, m := range p.APIModules() {
		args := []string{"list", "-e", "-export", "-json=ImportPath,Export,Error,DepsErrors", "./" + importerDir}
		if m.Workspace == "" && !p.Has(path.Join(m.Dir, "vendor")) {
			args = slices.Insert(args, 1, "-mod=mod")
		}
		out, err := m.Go(ctx, slices.Concat(args, p.ImportPathsIn(m), builderPatterns(p, m, s.recipe.Dirs))...)
		if err != nil {
			return err
		}
		for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
			var pkg struct {
				ImportPath, Export string
				Error              struct{ Err string }
			}
			if err := decoder.Decode(&pkg); err != nil {
				return err
			}
			switch why := firstLine(pkg.Error.Err); {
			case pkg.Export != "":
			case strings.HasSuffix(pkg.ImportPath, importerDir):
				_, why, _ = strings.Cut(why, ": ")
				t.Importer, t.Problems[report.AskImporter] = report.No, "an importer does not compile: "+importerAlias.ReplaceAllString(why, "")
			case why != "" || t.Compiles == report.Yes:
				t.Compiles, t.Problems[report.AskCompiles] = report.No, "the output does not compile: "+cmp.Or(why, pkg.ImportPath)
			}
		}
	}
	return nil
}

// builderResult is the part of a trial that depends on the builders alone.
type builderResult struct {
	builders, apiVersion, scope, onlySet, accepted report.Answer
	apiVersions                                    []string
	problems                                       map[string]string
}

// proveTrial proves a set of builders once, however many trials give the same bytes.
func (s *study) proveTrial(ctx context.Context, t *report.Trial) (err error) {
	sum := sha256.New()
	for _, f := range s.changes {
		if s.isGenerated(f) && !isDependency(f.Path) {
			_, _ = fmt.Fprintf(sum, "%s %d %s", f.Path, len(f.New), f.New)
		}
	}
	key := string(sum.Sum(nil))
	result, known := s.proofs[key]
	if !known {
		if result, err = s.proveBuilders(ctx); err != nil {
			return err
		}
		s.proofs[key] = result
	}
	t.Builders, t.APIVersion, t.Scope, t.OnlySet, t.Accepted, t.APIVersions = result.builders, result.apiVersion, result.scope, result.onlySet, result.accepted, result.apiVersions
	maps.Copy(t.Problems, result.problems)
	return nil
}

func (s *study) proveBuilders(ctx context.Context) (r builderResult, err error) {
	r = builderResult{builders: report.Yes, apiVersion: report.Untried, scope: report.Untried, onlySet: report.Untried, accepted: report.Untried, apiVersions: []string{}, problems: map[string]string{}}
	for _, k := range s.wanted() {
		if !s.hasBuilder(k) {
			r.builders, r.problems[report.AskBuilders] = report.No, "there is no builder for "+k.Name
			return r, nil
		}
	}
	proof := prove.Proof{Explain: s.recipe.Explain, Brief: true}
	if proof.Builders, err = prove.StartBuilders(ctx, s.project); err != nil {
		return r, err
	}
	defer proof.Builders.Close()
	var wrong []string
	for _, k := range s.wanted() {
		apiVersion, namespaced, err := proof.Builders.Identity(k)
		if err != nil {
			r.problems[report.AskCompiles] = err.Error()
			return r, nil // builders that do not run are a result
		}
		if namespaced != k.Namespaced() {
			r.problems[report.AskScope] = fmt.Sprintf("the constructor of %s does not fit its %s scope", k.Name, k.CRD.Spec.Scope)
		}
		if apiVersion != k.APIVersion() {
			wrong = append(wrong, apiVersion)
			r.problems[report.AskAPIVersion] = fmt.Sprintf("a builder sends apiVersion %q", wrong[0])
		}
		r.apiVersions = append(r.apiVersions, apiVersion)
	}
	r.apiVersion, r.scope = report.AnswerOf(wrong == nil), report.AnswerOf(r.problems[report.AskScope] == "")
	r.apiVersions = slices.Compact(append(wrong, slices.DeleteFunc(r.apiVersions, func(v string) bool { return slices.Contains(wrong, v) })...))

	if proof.Cluster, err = s.server.await(ctx); err != nil {
		return r, err
	}
	outcome, err := proof.Run(ctx, s.wanted())
	if s.migration == nil {
		s.report.proved(prove.Outcome{Kinds: outcome.Kinds})
	}
	// No if a check of any Kind failed, and yes if none was skipped.
	answer := func(question string, ids ...string) report.Answer {
		answer := report.Yes
		for _, id := range ids {
			for _, c := range outcome.Checks {
				if c.ID == id && c.Status == report.Failed {
					r.problems[question] = report.Clip(c.Reason, 200)
					return report.No
				} else if c.ID == id && c.Status == report.Skipped {
					answer = report.Untried
				}
			}
		}
		return answer
	}
	r.onlySet, r.accepted = answer(report.AskOnlySet, "only-set"), answer(report.AskAccepted, "create", "read-back")
	return r, err
}

// hasBuilder reports whether the stage holds a Kind's builder right now.
func (r *run) hasBuilder(k *project.Kind) bool {
	_, dir := r.project.Home(k.Builders)
	return r.project.Has(path.Join(dir, strings.ToLower(k.Name)+".go"))
}
