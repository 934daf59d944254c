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
)

// versionReplay replays one served version of a CRD. A refusal by the server becomes a finding. Its methods return an
// error only if the server fails.
type versionReplay struct {
	Replay
	pair revision.Pair
	old  crdschema.KindVersion
	// current is nil if the version is gone.
	current *crdschema.Version
	// schema is the version's old schema, flattened.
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

// isAffected reports whether the change can affect the version's objects. It is false if the version or Kind is gone,
// which package compat reports without a server.
func (v *versionReplay) isAffected() bool {
	was, is := v.pair.Old, v.pair.New
	if v.current == nil || !v.current.Served || was.Spec.Names.Kind != is.Spec.Names.Kind {
		return false
	}
	hasLostVersion := slices.ContainsFunc(was.Spec.Versions, func(old crdschema.Version) bool {
		return crdschema.VersionOf(is, old.Name) == nil
	})
	return len(v.changedFields()) > 0 || hasLostVersion || was.Spec.Scope != is.Spec.Scope ||
		crdschema.StorageOf(was).Name != crdschema.StorageOf(is).Name ||
		!reflect.DeepEqual(v.old.Version.Subresources, v.current.Subresources)
}

// changedFields lists the fields whose schema has changed, in this version or in the storage version.
func (v *versionReplay) changedFields() []crdschema.Difference {
	changedFields := crdschema.Differences(v.schema, crdschema.FlatSchema(v.current))
	if crdschema.Converts(v.pair.New) {
		return changedFields
	}
	wasStored := crdschema.FlatSchema(crdschema.StorageOf(v.pair.Old))
	if crdschema.Converts(v.pair.Old) {
		wasStored = v.schema
	}
	for _, store := range crdschema.StorageVersions(v.pair.Old, v.pair.New) {
		for _, change := range crdschema.Differences(wasStored, crdschema.FlatSchema(store)) {
			change.Was = crdschema.At(v.schema, change.Path)
			isListed := func(other crdschema.Difference) bool { return slices.Equal(other.Path, change.Path) }
			if change.Was != nil && !slices.ContainsFunc(changedFields, isListed) {
				changedFields = append(changedFields, change)
			}
		}
	}
	return changedFields
}

func (v *versionReplay) run(ctx context.Context) error {
	if v.Server == nil {
		v.outcome.untested = cluster.NoServer
		return nil
	}
	first, err := v.installOld(ctx)
	if cluster.IsRefusal(err) {
		v.outcome.untested = "the server refuses the old CRD: " + first.withRealGroup(err.Error())
		return nil
	}
	if err != nil {
		return err
	}
	flat := *v.old.Version
	flat.Schema = &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: v.schema}
	target := specimen.Target{KindVersion: first.old, Samples: v.Samples.Of(v.old)}
	target.Version = &flat
	specimens, err := specimen.Find(ctx, v.Server, target)
	if err != nil {
		return err
	}
	if specimens.Skip != "" {
		v.outcome.untested = first.withRealGroup(specimens.Skip)
		return nil
	}
	trials, err := v.planTrials(ctx, specimens, target.Samples)
	if err == nil {
		err = v.runTrials(ctx, first, specimens, trials)
	}
	return cmp.Or(err, v.Server.Failure())
}

// maxSingletons limits the edge cases of a Kind that allows only one name, since each needs a CRD of its own.
const maxSingletons = 24

func (v *versionReplay) runTrials(
	ctx context.Context, box *sandbox, specimens *specimen.Specimens, trials []*trial,
) error {
	if !specimens.OneName {
		return v.upgrade(ctx, box, specimens, trials)
	}
	for i, t := range trials {
		var err error
		if i > 0 {
			box, err = v.installOld(ctx)
		}
		if err == nil {
			err = v.upgrade(ctx, box, specimens, []*trial{t})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// upgrade stores the trials' objects, installs the new CRD, and checks each object again.
func (v *versionReplay) upgrade(
	ctx context.Context, box *sandbox, specimens *specimen.Specimens, trials []*trial,
) error {
	var stored []*storedTrial
	for i, t := range trials {
		s, err := t.store(ctx, box, specimens.NameFor(strconv.Itoa(i)))
		if err != nil {
			return err
		}
		if s != nil {
			s.freshName = specimens.NameFor("new-" + strconv.Itoa(i))
			stored = append(stored, s)
		}
	}
	v.outcome.objects += len(stored)

	err := v.Server.Install(ctx, box.copyOf(v.pair.New))
	if cluster.IsRefusal(err) {
		v.outcome.findings = append(v.outcome.findings, refusedCRD(v.pair, box.withRealGroup(err.Error())))
		return nil
	}
	if err != nil {
		return err
	}
	for _, s := range stored {
		breaks, err := s.recheck(ctx)
		if err != nil {
			return err
		}
		for _, b := range breaks {
			v.outcome.findings = append(v.outcome.findings, v.findingOf(b, specimens))
		}
	}
	return nil
}
