package prove

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// examples are objects of one Kind that the server accepts.
type examples struct {
	*resource
	// installed is the revision of the CRD that accepts them.
	installed *installation
	// skip says why there are none.
	skip string
	// name is one that the Kind's rules allow, and oneName that they may allow no other.
	name    string
	oneName bool
	// least is the smallest valid object, and full is as full as the rules allow.
	least, full *tree
	// status is nil without the subresource, or with noStatus as the reason.
	status   *tree
	noStatus string
	// slim is least with the plain fields of full. Requests cost by their size,
	// and the checks that are about one field need no more.
	slim *tree
	// other is what a second manager can apply beside full.
	other object
	// stored are the applies that made the object which the replay starts from.
	stored []pastApply
}

type pastApply struct {
	fields object
	how    applying
}

// store applies to the replay's object, and notes what the server accepts.
func (e *examples) store(ctx context.Context, how applying) func(object) error {
	return func(fields object) error {
		_, err := e.apply(ctx, e.raw(e.nameFor("replay"), fields), how)
		if err == nil {
			e.stored = append(e.stored, pastApply{fields, how})
		}
		return err
	}
}

// nameFor gives each use its own object, where the rules allow that.
func (e *examples) nameFor(use string) string {
	if e.oneName {
		return e.name
	}
	return e.name + "-" + use
}

// Prepare installs the Kinds' CRDs and finds objects for them. It needs no
// builders, so it can run while the generator does.
func (c *Cluster) Prepare(ctx context.Context, kinds []*project.Kind) error {
	group, ctx := errgroup.WithContext(ctx)
	for crd, versions := range byCRD(kinds) {
		group.Go(func() error {
			refusal := c.reinstall(ctx, crd)
			if refusal != nil && !refused(refusal) {
				return doing("install "+crd.Name, refusal)
			}
			for _, k := range versions {
				known := c.examplesOf(k)
				if refusal == nil && known != nil && known.installed == c.installation(crd.Name) {
					continue
				}
				r, err := c.resource(k)
				if err != nil {
					return err
				}
				e := &examples{resource: r, installed: c.installation(crd.Name)}
				switch {
				case refusal != nil:
					e.skip = "the server refuses the CRD: " + report.Clip(refusal.Error(), 500)
				case !k.Version.Served:
					e.skip = "the version is not served"
				default:
					if known != nil {
						r.delete(ctx, known.nameFor("replay"))
					}
					if err := e.find(ctx); err != nil {
						return doing(k.Subject(), err)
					}
				}
				c.mutex.Lock()
				c.examples[k.Subject()] = e
				c.mutex.Unlock()
			}
			return nil
		})
	}
	return group.Wait()
}

func byCRD(kinds []*project.Kind) map[*project.CRD][]*project.Kind {
	versions := map[*project.CRD][]*project.Kind{}
	for _, k := range kinds {
		versions[k.CRD] = append(versions[k.CRD], k)
	}
	return versions
}

func (c *Cluster) examplesOf(k *project.Kind) *examples {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.examples[k.Subject()]
}

const supplyOne = "; supply a valid one in config/samples, or with --sample FILE"

// find searches for the objects. An error is a server that does not answer.
func (e *examples) find(ctx context.Context) error {
	samples := e.cluster.samples.of(e.kind)
	scalars := samples.scalars(e.kind)
	isStatus := func(name string) bool { return name == "status" && e.kind.HasStatus() }
	isBody := func(name string) bool { return !isStatus(name) }
	dryRun := func(fields object) error {
		_, err := e.apply(ctx, e.raw(e.name, fields), applying{manager: first, dryRun: true})
		return err
	}
	// search tries the schema alone, and then each sample as a start.
	search := func(wanted func(string) bool, all bool, try func(object) error) (t *tree, err error) {
		for i := -1; i < len(samples); i++ {
			if t = newTree(e.kind, scalars, wanted); i >= 0 {
				t.root.load(samples[i])
			} else {
				t.root.turnOn(all)
			}
			if i >= 0 && t.root.size() == 1 {
				continue
			}
			if err = t.repair(try, all); err == nil || !refused(err) {
				break
			}
		}
		return t, err
	}

	var err error
	for _, e.name = range e.names(samples) {
		release := e.cluster.hold(e.kind.CRD, e.name)
		e.least, err = search(isBody, false, dryRun)
		if release(); err == nil || !refused(err) {
			break
		}
	}
	if refused(err) {
		e.skip = "no valid object could be made: " + report.Clip(err.Error(), 500) + supplyOne
		return nil
	} else if err != nil {
		return err
	}

	defer e.use(ctx, e.nameFor("replay"), e.oneName)()
	e.slim = newTree(e.kind, scalars, isBody)
	e.slim.root.load(e.least.object())
	e.slim.root.walk(func(n *node) bool {
		for _, c := range n.children {
			c.on = c.on || c.isScalar()
		}
		return true
	})
	if err := e.slim.repair(dryRun, true); refused(err) {
		e.slim = e.least
	} else if err != nil {
		return err
	}

	body, status := e.store(ctx, applying{manager: first}), e.store(ctx, applying{manager: first, status: true})
	if e.full, err = search(isBody, true, body); refused(err) {
		e.full, err = e.slim, body(e.slim.object())
	}
	if err != nil {
		return err
	}
	e.other = findSecond(e.full, e.store(ctx, applying{manager: second}))
	if _, ok := e.kind.Schema().Properties["status"]; !ok || !e.kind.HasStatus() {
		return nil
	}
	if e.status, err = search(isStatus, true, status); refused(err) {
		e.status, err = search(isStatus, false, status)
	}
	if refused(err) {
		e.status, e.noStatus = nil, "no valid status could be made: "+report.Clip(err.Error(), 500)+supplyOne
		return nil
	}
	if err == nil {
		findSecond(e.status, e.store(ctx, applying{manager: second, status: true}))
	}
	return err
}

// names lists names for the Kind's objects. Only rules on the whole object can see one.
func (e *examples) names(samples Samples) []string {
	names := []string{"proof-" + e.kind.Package.Version}
	for _, rule := range e.kind.Schema().XValidations {
		if !strings.Contains(rule.Rule, "metadata.name") {
			continue
		}
		e.oneName = true
		for _, match := range celLiteral.FindAllStringSubmatch(rule.Rule, 4) {
			names = append(names, match[1]+match[2], match[1]+match[2]+"a", "a"+match[1]+match[2])
		}
		names = append(names, "a")
		for _, sample := range samples {
			name, _ := fieldOf(sample, "metadata", "name")
			names = append(names, fmt.Sprint(name))
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return len(validation.IsDNS1123Subdomain(name)) > 0 })
}

// findSecond narrows what a second manager applies beside a stored tree until the server accepts it.
func findSecond(t *tree, try func(object) error) object {
	for range maxAttempts {
		v, ok := t.root.second()
		if !ok {
			break
		}
		err := try(v.(object))
		if err == nil {
			return v.(object)
		}
		causes := causesOf(err)
		if causes == nil {
			break
		}
		var blamed []*node
		for _, c := range causes {
			if strings.Contains(c.message, rulesNotChecked) {
				continue
			}
			n := t.root.find(c.field)
			for n.parent != nil && (n.unshared || !n.granular() || !n.on) {
				n = n.parent
			}
			blamed = append(blamed, n)
		}
		for _, n := range blamed {
			n.unshared = true
		}
	}
	return object{}
}
