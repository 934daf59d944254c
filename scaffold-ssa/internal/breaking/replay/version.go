package replay

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strconv"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/breaking/revision"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/specimen"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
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
	wasStored := crdschema.FlatSchema(crdschema.StorageOf(v.pair.Old))
	if crdschema.Converts(v.pair.Old) {
		wasStored = v.schema
	}
	for _, store := range crdschema.Stores(v.pair.Old, v.pair.New) {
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

func (v *versionReplay) runTrials(
	ctx context.Context, in *sandbox, specimens *specimen.Specimens, trials []*trial,
) error {
	if !specimens.OneName {
		return v.upgrade(ctx, in, specimens, trials)
	}
	for i, t := range trials {
		var err error
		if i > 0 {
			in, err = v.installOld(ctx)
		}
		if err == nil {
			err = v.upgrade(ctx, in, specimens, []*trial{t})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// upgrade stores the trials' objects, replaces the CRD under them, and looks at each again.
func (v *versionReplay) upgrade(
	ctx context.Context, in *sandbox, specimens *specimen.Specimens, trials []*trial,
) error {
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
