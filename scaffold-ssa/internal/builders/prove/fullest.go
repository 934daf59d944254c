package prove

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/specimen"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report/check"
)

// fullObject is the object with as many fields as the Kind's rules allow, once it is on the server.
type fullObject struct {
	name string
	// fields and status are what the first manager has set. status is nil unless it was read back as it was sent.
	fields, status jsonobj.Object
	created        *unstructured.Unstructured
	createdAt      time.Time
}

// withMetadataOf adds a label, a finalizer and an owner reference that are named after a manager.
// They cover the three ways in which metadata merges: a map, a set and a keyed list.
func withMetadataOf(manager string, fields jsonobj.Object) jsonobj.Object {
	// No garbage collector knows the owner's Kind, so none deletes the object.
	owner := jsonobj.Object{
		"apiVersion": "scaffold-ssa.example.com/v1", "kind": "Owner", "name": manager, "uid": manager,
	}
	metadata := jsonobj.Object{
		"labels":          jsonobj.Object{manager: "a"},
		"finalizers":      jsonobj.List{"example.com/" + manager},
		"ownerReferences": jsonobj.List{owner},
	}
	return jsonobj.With(fields, metadata, "metadata")
}

// checkFullest creates the fullest object, and runs all checks that use it.
func (p *serverProof) checkFullest(ctx context.Context) (stoppedBy string) {
	name, done := p.reserveName(ctx, "full")
	defer done()
	fields := withMetadataOf(specimen.First, p.specimens.Fullest.Object())
	applied, err := p.send(ctx, name, fields, asFirst)
	bothApplied := fmt.Sprintf("the smallest valid object was applied, and the fullest, with %s",
		report.Count(len(jsonobj.Leaves(fields, p.kind.Schema())), "field"))
	p.sheet.Record(Create, bothApplied, during("apply the full object", err))
	if err != nil {
		return "the object could not be created"
	}
	full := fullObject{name: name, fields: fields, created: applied.stored, createdAt: time.Now()}

	_, err = p.readBack(ctx, name, applied.sent, "")
	if err == nil {
		p.exercised = p.countExercised(fields, applied.sent)
	}
	if !p.hasFailed(ReadBack) { // keep a failure on the smallest object
		evidence := report.Count(p.exercised, "field") +
			" came back as sent, but for defaults, and their manager owns only what it sent"
		p.sheet.Record(ReadBack, evidence, during("the full object", err))
	}
	if p.Brief {
		return "" // a brief proof has no further checks
	}

	if p.specimens.NoStatus != "" {
		p.sheet.Set(Status, report.Skipped, p.specimens.NoStatus)
	}
	if p.specimens.Status != nil {
		evidence, err := p.checkStatus(ctx, &full)
		p.sheet.Record(Status, evidence, err)
	}
	narrow := withMetadataOf(specimen.First, p.specimens.Fullest.Narrow())
	if p.sheet.Has(Empty) {
		applies := []specimen.Applied{{Fields: narrow, How: asFirst}, {Fields: full.status, How: asFirstStatus}}
		p.checkEmpty(ctx, name, applies)
	}
	p.shareAndRepeat(ctx, full, narrow)
	p.checkExtract(ctx, full)
	return "an earlier check stopped the proof"
}

// shareAndRepeat runs the second-manager and repeat checks. narrow is the full object with fewer scalar fields.
func (p *serverProof) shareAndRepeat(ctx context.Context, full fullObject, narrow jsonobj.Object) {
	share := func() {
		if p.sheet.Has(SecondManager) {
			evidence, err := p.checkSecondManager(ctx, full)
			p.sheet.Record(SecondManager, evidence, err)
		}
	}
	repeat := func() {
		p.sheet.Record(Repeat, "an apply more than a second later left resourceVersion as it was", p.repeat(ctx, full))
	}
	if !p.specimens.Fullest.IsWide() {
		share()
		repeat()
		return
	}
	// An update takes time in proportion to the fields that the object has both before and after it. So a very wide
	// object is narrowed before the second manager applies, and the first manager's next apply widens it again.
	repeat()
	_, _ = p.send(ctx, full.name, narrow, asFirst) // if the Kind's rules refuse that, the check takes longer
	share()
}

// checkStatus applies a status, and stores it in full if the check passes.
func (p *serverProof) checkStatus(ctx context.Context, full *fullObject) (evidence string, problem error) {
	if err := p.adaptDraft(ctx, p.specimens.Status, full.name, asFirstStatus); err != nil {
		return "", err
	}
	fields := p.specimens.Status.Object()
	applied, err := p.send(ctx, full.name, fields, asFirstStatus)
	if err != nil {
		return "", err
	}
	after, err := p.readBack(ctx, full.name, applied.sent, "status")
	if err != nil {
		return "", err
	}
	if !jsonobj.Has(applied.sent, "status") {
		return "", errors.New("the builder sent no status")
	}
	bodyOf := func(u *unstructured.Unstructured) []byte {
		return jsonobj.Encode(jsonobj.Without(jsonobj.Content(u.Object), "status"))
	}
	if !bytes.Equal(bodyOf(full.created), bodyOf(after)) || full.created.GetGeneration() != after.GetGeneration() {
		return "", errors.New("applying the status changed the rest of the object")
	}
	full.status = fields
	exercised := p.countExercised(fields, applied.sent)
	p.exercised += exercised
	return "a status with " + report.Count(exercised, "field") +
		" was stored through its subresource alone, and the rest stayed as it was", nil
}

// secondManagersFields returns what the second manager applies, and the reason to give if that is only metadata.
// A limited builder may send more than was set, so a dry run first asks whether the server accepts the fields.
func (p *serverProof) secondManagersFields(ctx context.Context, name string) (fields jsonobj.Object, whyNoMore string) {
	fields = withMetadataOf(specimen.Second, p.specimens.SecondManagerPart)
	if p.inexact.Load() {
		if _, err := p.send(ctx, name, fields, dryRun(asSecond)); cluster.IsRefusal(err) {
			whyNoMore = "the builder's limits keep it from more: " + err.Error()
			return withMetadataOf(specimen.Second, jsonobj.Object{}), whyNoMore
		}
	}
	return fields, cmp.Or(p.specimens.NoSecondManagerPart, "no valid object was found with a field to share")
}

func (p *serverProof) checkSecondManager(ctx context.Context, full fullObject) (evidence string, problem error) {
	fields, whyNoMore := p.secondManagersFields(ctx, full.name)
	second, err := p.send(ctx, full.name, fields, asSecond)
	if err != nil {
		return "", during("the second manager's apply", err)
	}
	first, err := p.send(ctx, full.name, full.fields, asFirst)
	if err != nil {
		return "", during("the first manager's next apply", err)
	}
	lost := slices.Concat(p.notStored(second.sent, first.stored), p.notStored(first.sent, first.stored))
	if len(lost) > 0 {
		return "", fmt.Errorf("after both had applied, the object lacks %s", jsonobj.Describe(lost))
	}
	if !cluster.Owns(first.stored, specimen.Second, crdschema.Path{"metadata", "labels", specimen.Second}) {
		return "", errors.New("the second manager does not own its label")
	}
	if len(jsonobj.Content(fields)) == 0 || len(jsonobj.Content(second.sent)) == 0 {
		return "", check.Undecidable{Cause: errors.New("a second manager could share only metadata; " + whyNoMore)}
	}
	shared := report.Count(len(jsonobj.Leaves(second.sent, p.kind.Schema())), "field")
	return "a second manager's metadata and " + shared + " outlived the first one's next apply", nil
}

// repeat checks that the same apply, more than a second later, leaves resourceVersion as it is.
//
// It tolerates one change that is the server's fault. If the schema has a default inside an atomic list,
// the server treats every apply as a change, and then restores the manager's old time in managedFields.
// It fails to restore it if the new time sorts that manager after another. That can happen only once.
func (p *serverProof) repeat(ctx context.Context, full fullObject) error {
	lastWrite, hasMoved := full.createdAt, false
	last, _ := cluster.OwnershipOf(full.created, specimen.First, "")
	for {
		// Times in managedFields are in whole seconds, so a write within the same second could go unnoticed.
		cluster.SleepUntil(ctx, lastWrite.Add(time.Second))
		before, err := p.specimens.Get(ctx, full.name)
		if err != nil {
			return err
		}
		again, err := p.send(ctx, full.name, full.fields, asFirst)
		if err != nil {
			return err
		}
		owned, _ := cluster.OwnershipOf(again.stored, specimen.First, "")
		switch {
		case before.GetResourceVersion() != again.stored.GetResourceVersion():
			if hasMoved || !differOnlyInTimes(before, again.stored) {
				return errors.New("the same apply changed resourceVersion")
			}
			hasMoved = true
		case owned.Time.Equal(last.Time):
			return nil
		}
		// The manager's time has moved, by this apply or an earlier one, so wait a second from now and try again.
		last, lastWrite = owned, time.Now()
	}
}

func differOnlyInTimes(before, after *unstructured.Unstructured) bool {
	timeless := func(u *unstructured.Unstructured) []byte {
		u = u.DeepCopy()
		entries := u.GetManagedFields()
		for i := range entries {
			entries[i].Time = nil
		}
		slices.SortFunc(entries, func(a, b metav1.ManagedFieldsEntry) int {
			return cmp.Or(cmp.Compare(a.Manager, b.Manager), cmp.Compare(a.Subresource, b.Subresource))
		})
		u.SetManagedFields(entries)
		u.SetResourceVersion("")
		return jsonobj.Encode(u.Object)
	}
	return bytes.Equal(timeless(before), timeless(after))
}
