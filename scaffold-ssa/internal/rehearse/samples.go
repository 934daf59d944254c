package rehearse

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/specimen"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/checks"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/deploy"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

var sampleLeftOut = report.Define(report.Rule{
	Name:     "sample-left-out",
	Topic:    report.Rehearsal,
	Severity: report.Warning,
	Summary:  "An object among the samples has no name, or a kustomization among them cannot generate its objects.",
})

// Objects are what a rehearsal puts on the cluster.
type Objects struct {
	Samples []run.Sample
	// Needed are the objects that the config names. Others are found among the samples, and are of other Kinds.
	Needed, Others []*unstructured.Unstructured
	// Skipped has the checks of what cannot be rehearsed.
	Skipped []report.Result
	// Findings name the objects that are left out because of a fault in their files.
	Findings []report.Finding

	// wanted are the Kinds that have no sample, or only stubs.
	wanted []crdschema.KindVersion
	// examples are the objects that may serve for those.
	examples []example
}

// SortObjects picks the samples from the objects in the project's files. today has the work tree's CRDs, and
// first those of the older build. Both builds get the same samples, so these are cut to fit the older CRDs.
func SortObjects(filed []specimen.SampleFile, today, first []*crdschema.CRD) *Objects {
	objects := &Objects{}
	stubs := map[string][]crdschema.KindVersion{}
	hasSample := map[string]bool{}
	for _, f := range filed {
		object := deploy.Named(f.Object)
		_, isOwn := kindOf(object, today)
		kind, isInFirst := kindOf(object, first)
		switch {
		case object.GetKind() == "" || strings.HasPrefix(object.GetAPIVersion(), "kustomize.config."):
		case object.GetName() == "":
			objects.leaveOut(f.File, "its "+object.GetKind()+" has no name")
		case !isOwn:
			objects.Others = append(objects.Others, object)
		case !isInFirst:
			subject := object.GetAPIVersion() + " " + object.GetKind() + "/" + object.GetName()
			objects.skip(subject, "the ref does not serve its Kind; rehearse it without --against")
		case isStub(f.Object, kind):
			stubs[kind.CRD.Name] = append(stubs[kind.CRD.Name], kind)
		default:
			hasSample[kind.CRD.Name] = true
			objects.add(run.Sample{Object: asUserWouldSend(object, kind), Kind: kind, File: f.File})
		}
	}
	for _, crd := range first {
		kinds := stubs[crd.Name]
		if served := crdschema.Served(crd); len(kinds) == 0 && len(served) > 0 {
			stored := slices.IndexFunc(served, func(k crdschema.KindVersion) bool { return k.Version.Storage })
			kinds = append(kinds, served[max(0, stored)])
		}
		if !hasSample[crd.Name] && crdschema.Find(today, crd.Name) != nil {
			objects.wanted = append(objects.wanted, slices.Compact(kinds)...)
		}
	}
	return objects
}

// AddGenerated adds the Secrets and ConfigMaps that the kustomizations among the samples generate.
func (o *Objects) AddGenerated(ws *workspace.Workspace, filed []specimen.SampleFile) {
	for _, f := range filed {
		if f.Object["secretGenerator"] == nil && f.Object["configMapGenerator"] == nil {
			continue
		}
		rendered, err := deploy.ReadNamed(ws, []string{path.Dir(f.File)})
		if err != nil {
			cause, _, _ := strings.Cut(err.Error(), "\n")
			o.leaveOut(f.File, report.Clip(cause, 300))
		}
		for _, object := range rendered {
			// If a file has the same object, that one is created first, and this one is passed over.
			if object.GetKind() == "Secret" || object.GetKind() == "ConfigMap" {
				o.Others = append(o.Others, object)
			}
		}
	}
}

func (o *Objects) leaveOut(file, cause string) {
	o.Findings = append(o.Findings, sampleLeftOut.Found(report.Finding{
		Position: report.TopOf(file),
		Field:    path.Base(file),
		Message:  "an object of " + path.Base(file) + " is left out of the rehearsal: " + cause,
		Fix:      "mend the file; or, if it is no sample, accept this finding",
	}))
}

func kindOf(object *unstructured.Unstructured, crds []*crdschema.CRD) (crdschema.KindVersion, bool) {
	for _, crd := range crds {
		for _, k := range crdschema.Served(crd) {
			if k.APIVersion() == object.GetAPIVersion() && crd.Spec.Names.Kind == object.GetKind() {
				return k, k.Version.Schema != nil && k.Schema() != nil
			}
		}
	}
	return crdschema.KindVersion{}, false
}

// isStub is true for a sample as Kubebuilder scaffolds it: with nothing that its schema knows.
func isStub(object jsonobj.Object, kind crdschema.KindVersion) bool {
	content, _ := pruned(jsonobj.Content(object), kind.Schema()).(jsonobj.Object)
	spec, _ := content["spec"].(jsonobj.Object)
	delete(content, "spec")
	delete(content, "status")
	return len(spec) == 0 && len(content) == 0
}

// asUserWouldSend drops the status, unknown fields, and the metadata that the server sets.
func asUserWouldSend(object *unstructured.Unstructured, kind crdschema.KindVersion) *unstructured.Unstructured {
	content, _ := pruned(jsonobj.Content(object.Object), kind.Schema()).(jsonobj.Object)
	delete(content, "status")
	sent := &unstructured.Unstructured{Object: content}
	sent.SetGroupVersionKind(object.GroupVersionKind())
	sent.SetName(object.GetName())
	sent.SetNamespace(object.GetNamespace())
	sent.SetLabels(object.GetLabels())
	sent.SetAnnotations(object.GetAnnotations())
	return sent
}

// pruned returns a copy of a value without nulls, and without the fields that the server would drop.
func pruned(v jsonobj.Value, schema *crdschema.Schema) jsonobj.Value {
	switch v := v.(type) {
	case jsonobj.Object:
		kept := jsonobj.Object{}
		for name, member := range v {
			inner := crdschema.Member(schema, name)
			if schema.XEmbeddedResource && jsonobj.IsEnvelope(name) {
				inner = crdschema.Anything()
			}
			if inner != nil && member != nil {
				kept[name] = pruned(member, inner)
			}
		}
		return kept
	case jsonobj.List:
		items := cmp.Or(crdschema.Items(schema), crdschema.Anything())
		kept := jsonobj.List{}
		for _, item := range v {
			kept = append(kept, pruned(item, items))
		}
		return kept
	}
	return v
}

// add drops an exact duplicate, and renames a sample whose name is taken.
func (o *Objects) add(sample run.Sample) {
	name := sample.Object.GetName()
	for number := 2; ; number++ {
		i := slices.IndexFunc(o.Samples, func(other run.Sample) bool {
			return other.Kind.CRD == sample.Kind.CRD && other.Object.GetName() == sample.Object.GetName()
		})
		if i < 0 {
			o.Samples = append(o.Samples, sample)
			return
		}
		if string(jsonobj.Encode(o.Samples[i].Object.Object)) == string(jsonobj.Encode(sample.Object.Object)) {
			return
		}
		sample.Object.SetName(fmt.Sprintf("%s-%d", name, number))
	}
}

func (o *Objects) skip(subject, reason string) {
	for _, id := range checks.Names() {
		o.Skipped = append(o.Skipped, report.Claim{ID: id, Subject: subject}.Skipped(reason))
	}
}

// wantValid adds to the wanted Kinds those whose samples are all out of date, so that their CRDs refuse them.
func (o *Objects) wantValid(ctx context.Context, server *cluster.Cluster) error {
	hasValid := map[*crdschema.CRD]bool{}
	for _, s := range o.Samples {
		if _, isInstalled := hasValid[s.Kind.CRD]; !isInstalled && server.Install(ctx, s.Kind.CRD) != nil {
			return server.Failure() // the rehearsal's own server reports a refusal
		}
		if !hasValid[s.Kind.CRD] {
			hasValid[s.Kind.CRD] = isValid(ctx, server, s)
		}
	}
	for _, s := range o.Samples {
		if !hasValid[s.Kind.CRD] {
			o.wanted, hasValid[s.Kind.CRD] = append(o.wanted, s.Kind), true
		}
	}
	return server.Failure()
}

// isValid asks a server that has the sample's CRD.
func isValid(ctx context.Context, server *cluster.Cluster, s run.Sample) bool {
	resource, err := server.Resource(s.Kind)
	how := cluster.ApplyOptions{Manager: "sample", DryRun: true}
	return err == nil && resource.ApplyFields(ctx, s.Object.GetName(), jsonobj.Content(s.Object.Object), how) == nil
}

// Search gives each Kind without a valid sample a few of its examples. Without any it generates two samples: the
// smallest valid object, which an operator can most likely work with, and one with some optional fields.
func (o *Objects) Search(ctx context.Context, server *cluster.Cluster) error {
	if err := o.wantValid(ctx, server); err != nil {
		return err
	}
	for _, kind := range slices.Clone(o.wanted) {
		isOfCRD := func(k crdschema.KindVersion) bool { return k.CRD == kind.CRD }
		if !slices.ContainsFunc(o.wanted, isOfCRD) {
			continue // the examples of another version have served
		}
		hasExamples, err := o.addExamples(ctx, server, kind.CRD)
		if err != nil {
			return err
		}
		if hasExamples {
			o.wanted = slices.DeleteFunc(o.wanted, isOfCRD)
		}
	}
	found, err := specimen.CollectSmall(ctx, server, o.wanted)
	if err != nil {
		return err
	}
	for i, kind := range o.wanted {
		specimens := found[i]
		if specimens.Skip != "" {
			o.skip(kind.Subject(), specimens.Skip)
			continue
		}
		contents := map[string]jsonobj.Object{"smallest": specimens.Smallest.Object()}
		fuller := specimens.Shallow.Object()
		if !specimens.OneName && string(jsonobj.Encode(fuller)) != string(jsonobj.Encode(contents["smallest"])) {
			contents["fuller"] = fuller
		}
		for _, use := range slices.Sorted(maps.Keys(contents)) {
			object := &unstructured.Unstructured{Object: specimens.Named(specimens.NameFor(use), contents[use])}
			object.SetNamespace("")
			o.add(run.Sample{Object: object, Kind: kind, IsGenerated: true})
		}
	}
	return nil
}
