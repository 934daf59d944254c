package rehearse

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"path"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/deploy"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/relpath"
)

// This file finds samples outside config/samples. What a project shows its users reaches far more of its code than a
// generated object does.

// examplesPerKind bounds the time of a rehearsal, since a project may have hundreds of examples.
const examplesPerKind = 3

// example is an object that may become a sample.
type example struct {
	run.Sample
	// beside are the objects in its file that it may refer to.
	beside []*unstructured.Unstructured
	// fields are the paths of the leaves that it sets.
	fields []string
}

var exampleDir = regexp.MustCompile(`(?i)(^|[/_-])(examples?|samples?|demos?|quick-?start)[/_-]`)

// FindExamples looks for objects of the Kinds that have no sample. [Objects.Search] chooses among them. It reads the
// work tree's stage, which lacks the user's private files. first is the install of the older build.
func (o *Objects) FindExamples(today *Operator, first *deploy.Install) error {
	if len(o.wanted) == 0 {
		return nil
	}
	names, err := today.ws.Files()
	for _, name := range names {
		// The objects of tests may be wrong on purpose.
		isForTests := relpath.HiddenFromGo(name) || relpath.HasElement(name, "test", "tests", "e2e")
		if !isForTests && exampleDir.MatchString(name) && slices.Contains([]string{".yaml", ".yml"}, path.Ext(name)) {
			data, _ := today.ws.ReadFile(name) // nobody has named the file, so it may be anything
			o.examples = append(o.examples, o.examplesIn(name, data, first)...)
		}
	}
	return err
}

func (o *Objects) examplesIn(file string, data []byte, first *deploy.Install) []example {
	isMentioned := func(k crdschema.KindVersion) bool { return bytes.Contains(data, []byte(k.CRD.Spec.Group+"/")) }
	if !slices.ContainsFunc(o.wanted, isMentioned) {
		return nil
	}
	documents, _ := jsonobj.DecodeAll(data)
	var found []example
	var beside []*unstructured.Unstructured
	for _, document := range documents {
		object := deploy.Named(document)
		kind, isOwn := kindOf(object, first.CRDs)
		_, isOfOthers := kindOf(object, first.OtherCRDs)
		isInstalled := slices.ContainsFunc(first.Objects, func(other *unstructured.Unstructured) bool {
			return other.GetKind() == object.GetKind() && other.GetName() == object.GetName()
		})
		switch {
		case isInstalled || len(validation.IsDNS1123Subdomain(object.GetName())) > 0: // the latter is a template
		case isOwn && !isStub(document, kind):
			sent := asUserWouldSend(object, kind)
			fields := slices.Collect(maps.Keys(jsonobj.Leaves(jsonobj.Content(sent.Object), kind.Schema())))
			found = append(found, example{Sample: run.Sample{Object: sent, Kind: kind, File: file}, fields: fields})
		// A role or a webhook would change what the manager may do.
		case isOfOthers || slices.Contains([]string{"Secret", "ConfigMap", "ServiceAccount"}, object.GetKind()):
			beside = append(beside, object)
		}
	}
	for i := range found {
		found[i].beside = beside
	}
	return found
}

// addExamples makes samples of a few examples of a CRD, and reports whether the server has accepted any. The first is
// the one that most examples of other Kinds refer to, or else the simplest, which most likely works by itself. Each
// next one sets the most fields that none before it does.
func (o *Objects) addExamples(ctx context.Context, server *cluster.Cluster, crd *crdschema.CRD) (bool, error) {
	left := slices.DeleteFunc(slices.Clone(o.examples), func(e example) bool { return e.Kind.CRD != crd })
	if len(left) == 0 {
		return false, nil
	}
	if err := server.Install(ctx, crd); err != nil {
		return false, server.Failure() // the search for generated samples reports a refusal
	}
	referrers := o.countReferrers(left)
	isSet := map[string]bool{}
	countNew := func(e example) int {
		return len(slices.DeleteFunc(slices.Clone(e.fields), func(field string) bool { return isSet[field] }))
	}
	added := 0
	for len(left) > 0 && added < examplesPerKind {
		slices.SortStableFunc(left, func(a, b example) int {
			if added == 0 {
				return cmp.Or(referrers[b.Object]-referrers[a.Object], len(a.fields)-len(b.fields))
			}
			return countNew(b) - countNew(a)
		})
		next := left[0]
		left = left[1:]
		if added > 0 && countNew(next) == 0 {
			break
		}
		if !isValid(ctx, server, next.Sample) { // an example may be out of date, or only a patch
			continue
		}
		for _, field := range next.fields {
			isSet[field] = true
		}
		o.add(next.Sample)
		o.Others = append(o.Others, next.beside...)
		added++
	}
	return added > 0, server.Failure()
}

// countReferrers counts, for examples of one Kind, those of other Kinds that have its name as a value.
func (o *Objects) countReferrers(targets []example) map[*unstructured.Unstructured]int {
	counts := map[*unstructured.Unstructured]int{}
	for _, other := range o.examples {
		text := jsonobj.Encode(jsonobj.Content(other.Object.Object))
		for _, target := range targets {
			if other.Kind.CRD != target.Kind.CRD && bytes.Contains(text, []byte(`:"`+target.Object.GetName()+`"`)) {
				counts[target.Object]++
			}
		}
	}
	return counts
}
