package replay

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strconv"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/revision"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/specimen"
)

// versionReplay is that of one served version of a CRD. What the server refuses
// becomes a finding; an error is a server that has failed.
type versionReplay struct {
	Replay
	pair revision.Pair
	old  crdschema.KindVersion
	// current is nil if the version is gone.
	current *crdschema.Version
	// schema is the old one, flattened.
	schema *crdschema.Schema

	outcome outcome
}

func newVersionReplay(r Replay, pair revision.Pair, old crdschema.KindVersion) *versionReplay {
	return &versionReplay{
		Replay:  r,
		pair:    pair,
		old:     old,
		current: crdschema.VersionOf(pair.New, old.Version.Name),
		schema:  crdschema.FlatSchema(old.Version),
		outcome: outcome{subject: old.Subject()},
	}
}

// applies reports whether the change can have an effect on the version's objects. That
// a version or Kind is gone needs no server to show.
func (v *versionReplay) applies() bool {
	was, is := v.pair.Old, v.pair.New
	if v.current == nil || !v.current.Served || was.Spec.Names.Kind != is.Spec.Names.Kind {
		return false
	}
	hasLostVersion := slices.ContainsFunc(was.Spec.Versions, func(old crdschema.Version) bool {
		return crdschema.VersionOf(is, old.Name) == nil
	})
	return len(v.places()) > 0 || hasLostVersion || was.Spec.Scope != is.Spec.Scope ||
		crdschema.StorageOf(was).Name != crdschema.StorageOf(is).Name ||
		!reflect.DeepEqual(v.old.Version.Subresources, v.current.Subresources)
}

// places lists the fields at which the version's schema has changed, or that of its storage.
func (v *versionReplay) places() []crdschema.Difference {
	places := crdschema.Differences(v.schema, crdschema.FlatSchema(v.current))
	if crdschema.Converts(v.pair.New) {
		return places
	}
	oldStore := crdschema.StorageOf(v.pair.Old)
	wasStored := crdschema.FlatSchema(oldStore)
	if crdschema.Converts(v.pair.Old) {
		wasStored = v.schema
	}
	for _, store := range []*crdschema.Version{crdschema.StorageOf(v.pair.New), crdschema.VersionOf(v.pair.New, oldStore.Name)} {
		if store == nil {
			continue
		}
		for _, place := range crdschema.Differences(wasStored, crdschema.FlatSchema(store)) {
			place.Was = crdschema.At(v.schema, place.Path)
			isListed := func(other crdschema.Difference) bool { return slices.Equal(other.Path, place.Path) }
			if place.Was != nil && !slices.ContainsFunc(places, isListed) {
				places = append(places, place)
			}
		}
	}
	return places
}

func (v *versionReplay) run(ctx context.Context) (outcome, error) {
	if v.Server == nil {
		v.outcome.gap = cluster.NoServer
		return v.outcome, nil
	}
	first, err := v.installOld(ctx)
	if cluster.IsRefusal(err) {
		v.outcome.gap = "the server refuses the old CRD: " + first.readable(err.Error())
		return v.outcome, nil
	}
	if err != nil {
		return outcome{}, err
	}
	flat := *v.old.Version
	flat.Schema = &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: v.schema}
	target := specimen.Target{KindVersion: first.old, Samples: v.Samples.Of(v.old)}
	target.Version = &flat
	specimens, err := specimen.Find(ctx, v.Server, target)
	if err != nil {
		return outcome{}, err
	}
	if specimens.Skip != "" {
		v.outcome.gap = first.readable(specimens.Skip)
		return v.outcome, nil
	}
	trials, err := v.planTrials(ctx, specimens, target.Samples)
	if err == nil {
		err = v.runTrials(ctx, first, specimens, trials)
	}
	return v.outcome, cmp.Or(err, v.Server.Failure())
}

// maxSingletons is how many objects are tried of a Kind that allows one name, as each needs a CRD of its own.
const maxSingletons = 24

func (v *versionReplay) runTrials(ctx context.Context, in *sandbox, specimens *specimen.Specimens, trials []*trial) error {
	if !specimens.OneName {
		return v.upgrade(ctx, in, specimens, trials)
	}
	for _, t := range trials {
		if err := v.upgrade(ctx, in, specimens, []*trial{t}); err != nil {
			return err
		}
		var err error
		in, err = v.installOld(ctx)
		if err != nil {
			return err
		}
	}
	return nil
}

// upgrade stores the trials' objects, replaces the CRD under them, and looks at each again.
func (v *versionReplay) upgrade(ctx context.Context, in *sandbox, specimens *specimen.Specimens, trials []*trial) error {
	var stored []*storedTrial
	for i, t := range trials {
		s, err := t.store(ctx, in, specimens.NameFor(strconv.Itoa(i)))
		if err != nil {
			return err
		}
		if s != nil {
			s.freshName = specimens.NameFor("new-" + strconv.Itoa(i))
			stored = append(stored, s)
		}
	}
	v.outcome.objects += len(stored)

	err := v.Server.Install(ctx, in.copyOf(v.pair.New))
	if cluster.IsRefusal(err) {
		v.add(refusedCRD(v.pair, in.readable(err.Error())))
		return nil
	}
	if err != nil {
		return err
	}
	for _, s := range stored {
		breaks, err := s.repeat(ctx, in, v.schema)
		if err != nil {
			return err
		}
		for _, b := range breaks {
			v.add(v.findingOf(b, specimens))
		}
	}
	return nil
}

// add keeps the first finding of its kind, as the smallest objects come first.
func (v *versionReplay) add(f report.Finding) {
	if !slices.ContainsFunc(v.outcome.findings, isRepeatOf(f)) {
		v.outcome.findings = append(v.outcome.findings, f)
	}
}

// sandbox is a copy of the old CRD, in a group that nothing else uses.
type sandbox struct {
	*cluster.Resource
	old              crdschema.KindVersion
	group, realGroup string
}

// installOld returns the sandbox even with an error.
func (v *versionReplay) installOld(ctx context.Context) (*sandbox, error) {
	in := &sandbox{group: v.Server.UnusedGroup(), realGroup: v.old.CRD.Spec.Group}
	in.old = crdschema.KindVersion{CRD: in.copyOf(v.old.CRD), Version: v.old.Version}
	var err error
	in.Resource, err = v.Server.Resource(in.old)
	if err != nil {
		return in, err
	}
	return in, v.Server.Install(ctx, in.old.CRD)
}

func (in *sandbox) copyOf(crd *crdschema.CRD) *crdschema.CRD {
	copied := *crd
	copied.Spec.Group = in.group
	copied.Name = crd.Spec.Names.Plural + "." + in.group
	return &copied
}

// readable makes a message of the server's speak of the project's own group.
func (in *sandbox) readable(message string) string {
	return report.Clip(strings.ReplaceAll(message, in.group, in.realGroup), 600)
}
