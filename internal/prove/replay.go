package prove

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/internal/report"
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

// Replay stores objects from two managers under the CRDs that Prepare installed
// for the old Kinds, installs the new CRDs, and then reads and applies again.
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
		defer r.use(ctx, r.nameFor("replay"))()
		if err := r.store(ctx); err != nil {
			return err
		}
	}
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
		if err := r.again(ctx); err != nil {
			return err
		}
	}
	return nil
}

// replay is that of one version.
type replay struct {
	*Replayed
	*examples
	locate  Locator
	applies []oldApply
}

type oldApply struct {
	fields object
	how    applying
}

func (r *replay) store(ctx context.Context) error {
	wanted := []oldApply{{r.full.object(), applying{manager: first}}, {r.other, applying{manager: second}}}
	if r.status != nil {
		wanted = append(wanted, oldApply{r.status.object(), applying{manager: first, status: true}}, oldApply{r.otherStatus, applying{manager: second, status: true}})
	}
	for _, a := range wanted {
		// Rules over the whole object may refuse the last of them; the rest still count.
		if _, err := r.apply(ctx, r.raw(r.nameFor("replay"), a.fields), a.how); err == nil {
			r.applies = append(r.applies, a)
		} else if !refused(err) || len(r.applies) == 0 {
			return err
		}
	}
	return nil
}

func (r *replay) again(ctx context.Context) error {
	name := r.nameFor("replay")
	lacks := func(when string) error {
		stored, err := r.get(ctx, name)
		for _, a := range r.applies {
			if lost := notIn(a.fields, stored.Object, r.Kind.Schema(), nil); err == nil {
				for _, d := range lost {
					r.found(report.ReplayLost, d.path, a, a, d.path.String()+" is gone "+when, "keep the field, or move its values first", "loses %s "+when)
				}
			}
		}
		return err
	}
	if err := lacks("when it is read"); refused(err) {
		r.found(report.ReplayInvalid, nil, r.applies[0], r.applies[0], report.Clip(err.Error(), 300), "keep the old schema in this version", "cannot be read%.0s")
		return nil
	} else if err != nil {
		return err
	}
	for _, a := range r.applies {
		_, err := r.apply(ctx, r.raw(name, a.fields), a.how)
		if err := r.refusal(a, err); err != nil {
			return err
		}
	}
	if err := lacks("when its managers apply again"); err != nil {
		return err
	}
	// The server lets an unchanged value pass a tighter rule, so only a new object shows one.
	r.delete(ctx, name)
	for _, t := range []*tree{r.least, r.full} {
		a := oldApply{t.object(), applying{manager: first, dryRun: true}}
		_, err := r.apply(ctx, r.raw(name, a.fields), a.how)
		if err := r.refusal(a, err); err != nil {
			return err
		}
	}
	return nil
}

// refusal turns the server's answer to a repeated apply into findings.
func (r *replay) refusal(a oldApply, err error) error {
	if !refused(err) {
		return err
	}
	t := r.full
	if a.how.status {
		t = r.status
	}
	if status, ok := err.(apierrors.APIStatus); ok && apierrors.IsConflict(err) && status.Status().Details != nil {
		i := slices.IndexFunc(r.applies, func(other oldApply) bool {
			return other.how.status == a.how.status && other.how.manager != a.how.manager
		})
		for _, c := range status.Status().Details.Causes {
			r.found(report.ReplayConflict, t.root.find(keyedItem.ReplaceAllString(c.Field, "[0]")).path, r.applies[max(i, 0)], a, c.Message,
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
func (r *replay) found(rule report.Rule, path project.Path, before, after oldApply, result, fix, format string) {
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
