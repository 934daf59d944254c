package prove

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Replayed is what became of one old Kind's objects under the new CRD.
type Replayed struct {
	Kind *project.Kind
	// Skip says why there was no replay.
	Skip     string
	Findings []report.Finding
}

// Locator finds the line of a Kind's field in today's source.
type Locator func(*project.Kind, project.Path) report.Position

// Replay takes the objects that Prepare stored from two managers under the old
// Kinds' CRDs, installs the new CRDs, and then reads and applies again.
func (c *Cluster) Replay(ctx context.Context, old []*project.Kind, crds []*project.CRD, locate Locator) ([]*Replayed, error) {
	var all []*Replayed
	group, ctx := errgroup.WithContext(ctx)
	for oldCRD, versions := range byCRD(old) {
		var replays []*replay
		var newCRD *project.CRD
		if i := slices.IndexFunc(crds, func(crd *project.CRD) bool { return crd.Name == oldCRD.Name }); i >= 0 {
			newCRD = crds[i]
		}
		for _, k := range versions {
			r := &replay{Replayed: &Replayed{Kind: k}, examples: c.examplesOf(k), locate: locate}
			switch all = append(all, r.Replayed); {
			case r.skip != "":
				r.Skip = r.skip
			case newCRD == nil || project.VersionOf(newCRD, k.Package.Version) == nil || !project.VersionOf(newCRD, k.Package.Version).Served:
				r.Skip = "the version is no longer served"
			case slices.ContainsFunc(replays, func(other *replay) bool { return other.nameFor("replay") == r.nameFor("replay") }):
				r.Skip = "the Kind's rules allow one name, which another version's object has"
			default:
				replays = append(replays, r)
			}
		}
		group.Go(func() error {
			if newCRD == nil && c.installation(oldCRD.Name) != nil {
				return c.uninstall(ctx, oldCRD.Name) // its names may be another CRD's now
			}
			return doing("replay "+oldCRD.Name, c.replayCRD(ctx, newCRD, replays))
		})
	}
	return all, group.Wait()
}

func (c *Cluster) replayCRD(ctx context.Context, newCRD *project.CRD, replays []*replay) error {
	if len(replays) == 0 {
		return nil
	}
	for _, r := range replays {
		if r.oneName {
			defer r.use(ctx, r.name, true)()
			if err := r.restore(ctx); err != nil {
				return err
			}
		}
	}
	before := c.installation(newCRD.Name)
	if err := c.install(ctx, newCRD); refused(err) {
		for _, r := range replays {
			r.Findings = append(r.Findings, report.ReplayRefused.At(r.locate(r.Kind, nil), r.Kind.Name,
				"keep what the server names, or plan a migration of the stored objects", "the server refuses the new CRD of %s: %s", r.Kind.Name, report.Clip(err.Error(), 400)))
		}
		return nil
	} else if err != nil {
		return err
	}
	for _, r := range replays {
		if err := r.again(ctx, c.installation(newCRD.Name) != before); err != nil {
			return err
		}
	}
	return nil
}

// replay is that of one version.
type replay struct {
	*Replayed
	*examples
	locate Locator
}

// restore makes the object again that had to give its name back.
func (r *replay) restore(ctx context.Context) error {
	for _, a := range r.stored {
		if _, err := r.apply(ctx, r.raw(r.name, a.fields), a.how); err != nil {
			return err
		}
	}
	return nil
}

func (r *replay) again(ctx context.Context, changed bool) error {
	name := r.nameFor("replay")
	lacks := func(when string) error {
		stored, err := r.get(ctx, name)
		for _, a := range r.stored {
			if lost := notIn(a.fields, stored.Object, r.Kind.Schema(), nil); err == nil {
				for _, d := range lost {
					r.found(report.ReplayLost, d.path, a, a, d.path.String()+" is gone "+when, "keep the field, or move its values first", "loses %s "+when)
				}
			}
		}
		return err
	}
	if err := lacks("when it is read"); refused(err) {
		r.found(report.ReplayInvalid, nil, r.stored[0], r.stored[0], report.Clip(err.Error(), 300), "keep the old schema in this version", "cannot be read%.0s")
		return nil
	} else if err != nil {
		return err
	}
	for _, a := range r.stored {
		_, err := r.apply(ctx, r.raw(name, a.fields), a.how)
		if err := r.refusal(a, err); err != nil {
			return err
		}
	}
	if err := lacks("when its managers apply again"); err != nil || !changed {
		return err
	}
	// The server lets an unchanged value pass a tighter rule, so only a new object shows one.
	r.delete(ctx, name)
	for _, t := range []*tree{r.least, r.full} {
		a := pastApply{t.object(), applying{manager: first, dryRun: true}}
		_, err := r.apply(ctx, r.raw(name, a.fields), a.how)
		if err := r.refusal(a, err); err != nil {
			return err
		}
	}
	return nil
}

// refusal turns the server's answer to a repeated apply into findings.
func (r *replay) refusal(a pastApply, err error) error {
	if !refused(err) {
		return err
	}
	t := r.full
	if a.how.status {
		t = r.status
	}
	if status, ok := err.(apierrors.APIStatus); ok && apierrors.IsConflict(err) && status.Status().Details != nil {
		i := slices.IndexFunc(r.stored, func(other pastApply) bool {
			return other.how.status == a.how.status && other.how.manager != a.how.manager
		})
		for _, c := range status.Status().Details.Causes {
			r.found(report.ReplayConflict, t.root.find(keyedItem.ReplaceAllString(c.Field, "[0]")).path, r.stored[max(i, 0)], a, c.Message,
				"keep the old merge markers, or release the change with a note that managers must use force", "now makes its two managers conflict over %s")
		}
		return nil
	}
	causes := causesOf(err)
	if causes == nil {
		causes = []cause{{message: err.Error()}}
	}
	for _, c := range causes {
		if !strings.Contains(c.message, rulesNotChecked) {
			r.found(report.ReplayInvalid, t.root.find(keyedItem.ReplaceAllString(c.field, "[0]")).path, a, a, report.Clip(c.message, 300),
				"keep accepting the old value, or make the change in a new version", "is now refused at %s")
		}
	}
	return nil
}

// found adds a finding with the two applies that show it. One path has one finding.
func (r *replay) found(rule report.Rule, path project.Path, before, after pastApply, result, fix, format string) {
	field := append(project.Path{r.Kind.Name}, path...).String()
	if slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return f.Field == field }) {
		return
	}
	where := path.String()
	if where == "" {
		where = "its top"
	}
	f := rule.At(r.locate(r.Kind, path), field, fix, "a %s stored under the old CRD %s", r.Kind.Subject(), fmt.Sprintf(format, where))
	f.Applies = []report.Apply{
		{Manager: before.how.manager, CRD: "old", Object: encode(only(before.fields, path, false)), Result: "stored"},
		{Manager: after.how.manager, CRD: "new", Object: encode(only(after.fields, path, false)), Result: result},
	}
	r.Findings = append(r.Findings, f)
}
