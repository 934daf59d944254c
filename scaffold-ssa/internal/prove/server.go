package prove

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// serverProof holds the checks of one Kind that need a server.
type serverProof struct {
	*kindProof
	examples *examples
	// body and status are the fields that the first manager sets, and slim those for the checks of one field.
	body, slim, status object
	// adjusted is whether the builder sends other fields than it is given.
	adjusted atomic.Bool
}

// send builds an object anew, applies it, and returns what was sent and what is stored.
func (p *serverProof) send(ctx context.Context, name string, fields object, how applying) (object, *unstructured.Unstructured, error) {
	made, err := p.Builders.build(p.kind, name, fields)
	if err != nil {
		return nil, nil, err
	}
	stored, err := p.examples.apply(ctx, made.object, how)
	return made.object, stored, err
}

// use lends a name. A brief proof is one of many on the same server.
func (p *serverProof) use(ctx context.Context, name string) (done func()) {
	return p.examples.use(ctx, name, p.examples.oneName || p.Brief)
}

// marked adds metadata that tells one manager from another.
func marked(fields object, manager string) object {
	// No garbage collector knows the owner's Kind, so none deletes the object.
	owner := object{"apiVersion": "scaffold-ssa.example.com/v1", "kind": "Owner", "name": manager, "uid": manager}
	return withField(fields, object{
		"labels": object{manager: "a"}, "finalizers": []value{"example.com/" + manager}, "ownerReferences": []value{owner},
	}, "metadata")
}

// adjust repairs an example for a builder that is known to send more or less
// than was set, since that may make a valid object invalid.
func (p *serverProof) adjust(ctx context.Context, t *tree, name string, how applying) error {
	made, err := p.Builders.build(p.kind, name, t.object())
	if err != nil || len(p.limits) == 0 && len(made.Faults) == 0 {
		return err
	}
	p.settle(t)
	p.adjusted.Store(true)
	how.manager, how.dryRun = first, true
	err = t.repair(func(fields object) error {
		_, _, err := p.send(ctx, name, fields, how)
		return err
	}, false)
	if refused(err) && !p.failed(checkOnlySet) && !p.failed(checkSetters) {
		return skipped{fmt.Errorf("no valid object could be made through the builder: %w%s", err, supplyOne)}
	}
	return err
}

func (p *serverProof) run(ctx context.Context) (whyNot string) {
	e := p.examples
	release := e.cluster.hold(p.kind.CRD, e.name)
	err := errors.Join(p.adjust(ctx, e.least, e.name, applying{}), p.adjust(ctx, e.slim, e.name, applying{}), p.adjust(ctx, e.full, e.name, applying{}))
	if release(); err == nil {
		p.body, p.slim = e.full.object(), e.slim.object()
		err = p.createLeast(ctx)
	}
	if err != nil {
		p.record(checkCreate, "", err)
		return report.Clip(err.Error(), 700)
	}

	var group sync.WaitGroup
	if !p.Brief {
		group.Go(func() { p.contest(ctx) })
		group.Go(func() {
			evidence, err := p.takeOver(ctx)
			p.record(checkTakeOver, evidence, err)
		})
	}
	whyNot = p.lifecycle(ctx)
	group.Wait()
	return whyNot
}

// createLeast applies the smallest object, on which the server sets the most defaults.
func (p *serverProof) createLeast(ctx context.Context) error {
	name := p.examples.nameFor("least")
	defer p.use(ctx, name)()
	sent, _, err := p.send(ctx, name, withField(p.examples.least.object(), "a", "metadata", "labels", first), applying{manager: first})
	if err != nil {
		return doing("apply the smallest object", err)
	}
	if _, err := p.readBack(ctx, name, sent, ""); err != nil {
		p.record(checkReadBack, "", doing("the smallest object", err))
	}
	return nil
}

// readBack holds a stored object to what the first manager sent to it, or to its status.
func (p *serverProof) readBack(ctx context.Context, name string, sent object, subresource string) (*unstructured.Unstructured, error) {
	stored, err := p.examples.get(ctx, name)
	if err != nil {
		return nil, err
	}
	got := content(stored.Object)
	if subresource != "" {
		got = object{"status": got["status"]}
	}
	// The server drops a null, which only-set has reported.
	if lost := slices.DeleteFunc(notIn(sent, stored.Object, p.kind.Schema(), nil), func(d difference) bool { return d.value == nil }); len(lost) > 0 {
		return nil, fmt.Errorf("it came back without %s", describe(lost))
	}
	if added := slices.DeleteFunc(beyond(sent, got, p.kind.Schema()), isDefault); len(added) > 0 {
		return nil, fmt.Errorf("it came back with %s, which is no default", describe(added))
	}
	claimed := claims(stored, first, subresource)
	if claimed == nil {
		return nil, errors.New("managedFields has no Apply entry for its manager")
	}
	if paths := unsent(claimed, sent, ""); len(paths) > 0 {
		return nil, fmt.Errorf("its manager owns %s, which it did not send", report.Some(paths, 3))
	}
	return stored, nil
}

// exercise counts the fields that were set, went through a setter and were sent.
func (p *serverProof) exercise(asked, sent object) {
	set, went := map[string]bool{}, map[string]bool{}
	leafPaths(content(asked), p.kind.Schema(), nil, set)
	leafPaths(content(sent), p.kind.Schema(), nil, went)
	for path := range went {
		if set[path] && !slices.ContainsFunc(p.bypassed, func(prefix string) bool {
			rest, ok := strings.CutPrefix(path, prefix)
			return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
		}) {
			p.summary.Exercised++
		}
	}
}

// lifecycle follows the full object from its creation to a repeated apply.
func (p *serverProof) lifecycle(ctx context.Context) (whyNot string) {
	name, fields := p.examples.nameFor("full"), marked(p.body, first)
	defer p.use(ctx, name)()
	sent, created, err := p.send(ctx, name, fields, applying{manager: first})
	applied := time.Now()
	if p.record(checkCreate, "the smallest and the fullest valid object were applied", doing("apply the full object", err)); err != nil {
		return "the object could not be created"
	}
	if _, err = p.readBack(ctx, name, sent, ""); err == nil {
		p.exercise(p.body, sent)
	}
	if !p.failed(checkReadBack) { // on the smallest object
		p.record(checkReadBack, "both came back as sent, but for defaults, and their manager owns only what it sent", doing("the full object", err))
	}
	if p.Brief {
		return ""
	}

	if p.examples.noStatus != "" {
		p.set(checkStatus, report.Skipped, p.examples.noStatus)
	} else if p.examples.status != nil {
		p.record(checkStatus, "status was stored through its subresource alone, and the rest stayed as it was", p.applyStatus(ctx, created))
	}
	evidence, err := p.coOwn(ctx, name, fields)
	p.record(checkCoOwner, evidence, err)
	p.record(checkRepeat, "an apply more than a second later left resourceVersion as it was", p.repeat(ctx, created, fields, applied))
	switch why := p.NoExtract[p.kind.Subject()]; {
	case why != "":
		p.set(checkExtract, report.Skipped, why)
	case p.Builders.hasExtract(p.kind, ""):
		p.record(checkExtract, "each of two managers got back its own fields alone, and applying them changed nothing", p.extract(ctx, name, fields))
	case p.WantExtract && p.kind.Package.Adopted:
		p.set(checkExtract, report.Skipped, "the project's own generator wrote no Extract function; give it --openapi-schema")
	case p.WantExtract:
		p.set(checkExtract, report.Failed, "there is no Extract"+p.kind.Name)
	}
	return "an earlier check stopped the proof"
}

func (p *serverProof) applyStatus(ctx context.Context, before *unstructured.Unstructured) error {
	name := before.GetName()
	if err := p.adjust(ctx, p.examples.status, name, applying{status: true}); err != nil {
		return err
	}
	fields := p.examples.status.object()
	sent, _, err := p.send(ctx, name, fields, applying{manager: first, status: true})
	if err != nil {
		return err
	}
	after, err := p.readBack(ctx, name, sent, "status")
	if err != nil {
		return err
	}
	if _, ok := sent["status"]; !ok {
		return errors.New("the builder sent no status")
	}
	rest := func(u *unstructured.Unstructured) string {
		return string(encode(withoutField(content(u.Object), "status")))
	}
	if rest(before) != rest(after) || before.GetGeneration() != after.GetGeneration() {
		return errors.New("applying the status changed the rest of the object")
	}
	p.status = fields
	p.exercise(fields, sent)
	return nil
}

// secondFields is what the second manager applies. A builder with limits may
// send more than that, and is then held to the metadata.
func (p *serverProof) secondFields(ctx context.Context, name string) object {
	fields := marked(p.examples.other, second)
	if p.adjusted.Load() {
		if _, _, err := p.send(ctx, name, fields, applying{manager: second, dryRun: true}); err != nil {
			return marked(object{}, second)
		}
	}
	return fields
}

func (p *serverProof) coOwn(ctx context.Context, name string, fields object) (evidence string, err error) {
	others := p.secondFields(ctx, name)
	theirs, _, err := p.send(ctx, name, others, applying{manager: second})
	if err != nil {
		return "", doing("the second manager's apply", err)
	}
	ours, stored, err := p.send(ctx, name, fields, applying{manager: first})
	if err != nil {
		return "", doing("the first manager's next apply", err)
	}
	lost := slices.Concat(notIn(theirs, stored.Object, p.kind.Schema(), nil), notIn(ours, stored.Object, p.kind.Schema(), nil))
	if lost = slices.DeleteFunc(lost, func(d difference) bool { return d.value == nil }); len(lost) > 0 {
		return "", fmt.Errorf("after both had applied, the object lacks %s", describe(lost))
	}
	if !owns(stored, second, project.Path{"metadata", "labels", second}) {
		return "", errors.New("the second manager does not own its label")
	}
	leaves := map[string]bool{}
	leafPaths(content(theirs), p.kind.Schema(), nil, leaves)
	return fmt.Sprintf("a second manager's metadata and %s outlived the first one's next apply", report.Count(len(leaves), "field")), nil
}

func (p *serverProof) repeat(ctx context.Context, created *unstructured.Unstructured, fields object, applied time.Time) error {
	name := created.GetName()
	// Timestamps in managedFields have whole seconds, so a sooner write could hide.
	sleepUntil(ctx, applied.Add(time.Second))
	before, err := p.examples.get(ctx, name)
	if err != nil {
		return err
	}
	_, after, err := p.send(ctx, name, fields, applying{manager: first})
	if err != nil {
		return err
	}
	if before.GetResourceVersion() != after.GetResourceVersion() {
		return errors.New("the same apply changed resourceVersion")
	}
	// An apply in between that was no no-op would have moved the time on.
	if !entryOf(created, first, "").Time.Equal(entryOf(after, first, "").Time) {
		return errors.New("the same apply changed its manager's time in managedFields")
	}
	return nil
}
