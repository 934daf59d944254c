//go:build e2e

package contract

import (
	"errors"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/helpers/ssa"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
)

// Each case also runs with the classic call, which shows that the expected value is right.
func TestRealCases(t *testing.T) {
	s := startWithGadgets(t)
	run := func(cases map[string]func(*operator), ways ...way) {
		for name, test := range cases {
			for _, way := range ways {
				t.Run(name+"/"+string(way), func(t *testing.T) { test(s.operator(t, way)) })
			}
		}
	}
	run(map[string]func(*operator){
		"two parents share a child":             sharedChild,
		"another parent controls the child":     controlledChild,
		"zeros that are never set":              zerosNeverSet,
		"zeros that are set":                    zerosSet,
		"structs that are zero":                 zeroStructs,
		"defaults follow their causes":          defaultsFollow,
		"a default is then set outright":        defaultSetOutright,
		"a struct has only an empty list":       onlyEmptyList,
		"a webhook's default follows":           webhookDefaultFollows,
		"a rollback":                            rollback,
		"allocated values stay":                 allocatedStays,
		"the CRD gains the field":               declaredLater,
		"no managedFields":                      noManagedFields,
		"text that YAML reads otherwise":        oddText,
		"a field that the CRD lacks":            undeclaredField,
		"a part of an atomic map":               partOfAtomicMap,
		"another's field does not fit":          unfitAddition,
		"a webhook denies what the old one set": deniedLeftover,
	}, classicCall, apply, createOrApply)
	run(map[string]func(*operator){
		"a status passes no webhook":  statusPassesNoWebhook,
		"a status is cleared":         statusIsCleared,
		"a status becomes empty":      statusBecomesEmpty,
		"a status is repaired":        statusIsRepaired,
		"a status changes at once":    statusChangesAtOnce,
		"nobody holds an atomic map":  unheldAtomicMap,
		"a status of zeros":           statusOfZeros,
		"another applier's condition": conditionOfOthers,
	}, classicCall, apply)
	run(map[string]func(*operator){
		"what others add stays":               additionsStay,
		"two items with one key are refused":  duplicateKeys,
		"a field that the Go type lacks":      unknownField,
		"what a webhook has generated stays":  generatedStays,
		"a Job is upgraded":                   upgradedJob,
		"a field outside Paths is in the way": inTheWay,
		"a value is left to its default":      leftToDefault,
		"the write is an apply":               isApplied,
	}, apply)
}

func (o *operator) parent(name string) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: o.key.Namespace, Name: name, UID: types.UID(name)}}
}

func ownersOf(obj metav1.Object) (names []string) {
	for _, reference := range obj.GetOwnerReferences() {
		names = append(names, reference.Name)
	}
	return names
}

func sharedChild(o *operator) {
	for _, parent := range []string{"a", "b", "a", "b"} {
		fixture.Must(o.t, tryWrite(o.withPaths("data"), func(child *corev1.ConfigMap) error {
			child.Data = map[string]string{"shared": "yes"}
			return controllerutil.SetOwnerReference(o.parent(parent), child, o.Scheme())
		}))
	}
	assertJSON(o.t, ownersOf(get[corev1.ConfigMap](o)), `["a","b"]`)
}

func controlledChild(o *operator) {
	writeFor := func(parent string) error {
		return tryWrite(o.withPaths("data"), func(child *corev1.ConfigMap) error {
			child.Data = map[string]string{"of": parent}
			return controllerutil.SetControllerReference(o.parent(parent), child, o.Scheme())
		})
	}
	fixture.Must(o.t, writeFor("a"))
	if refusal, _ := errors.AsType[*controllerutil.AlreadyOwnedError](writeFor("b")); refusal == nil {
		o.t.Error("the second controller was not refused")
	}
	child := get[corev1.ConfigMap](o)
	assertJSON(o.t, []any{ownersOf(child), child.Data}, `[["a"],{"of":"a"}]`)
}

func pausedByOthers(o *operator, set func(*Gadget)) *Gadget {
	write(o, set)
	editAs(o, "kubectl-edit", func(g *Gadget) { g.Spec.Paused, g.Spec.Replicas = true, 5 })
	write(o, func(g *Gadget) {
		set(g)
		g.Spec.Size = 2
	})
	return get[Gadget](o)
}

func zerosNeverSet(o *operator) {
	spec := pausedByOthers(o.withPaths("spec.size"), func(g *Gadget) { g.Spec.Size = 1 }).Spec
	assertJSON(o.t, []any{spec.Size, spec.Paused, spec.Replicas}, `[2,true,5]`)
}

func zerosSet(o *operator) {
	spec := pausedByOthers(o.withPaths("spec.size", "spec.paused"), func(g *Gadget) { g.Spec.Paused = false }).Spec
	assertJSON(o.t, []any{spec.Size, spec.Paused, spec.Replicas}, `[2,false,5]`)
}

func zeroStructs(o *operator) {
	o = o.withPaths("spec.backup", "spec.retry")
	for _, prune := range []bool{false, true, false} {
		write(o, func(g *Gadget) { g.Spec.Backup.Prune, g.Spec.Retry.Limit = prune, map[bool]int{true: 9}[prune] })
		if !prune {
			assertStored[Gadget](o, "spec",
				`{"backup":{"prune":false},"paused":false,"replicas":0,"retry":{"limit":3}}`)
		}
	}
}

func podsOf(spec corev1.PodSpec) corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: selector}, Spec: spec}
}

func deploy(o *operator, strategy appsv1.DeploymentStrategyType, account string, app corev1.Container) error {
	app.Name = "app"
	return tryWrite(o, func(d *appsv1.Deployment) error {
		d.Spec.Selector = &metav1.LabelSelector{MatchLabels: selector}
		d.Spec.Strategy = appsv1.DeploymentStrategy{Type: strategy}
		d.Spec.Template = podsOf(corev1.PodSpec{ServiceAccountName: account, Containers: []corev1.Container{app}})
		return nil
	})
}

var deploymentPaths = []string{"spec.selector", "spec.strategy", "spec.template"}

// This must also hold for an Owner without Paths, which some users have.
func defaultsFollow(o *operator) {
	for _, paths := range [][]string{deploymentPaths, nil} {
		o := o.operator(o.t, o.way).withPaths(paths...)
		fixture.Must(o.t, deploy(o, "", "runner", corev1.Container{Image: "app:1"}))
		fixture.Must(o.t, deploy(o, "", "", corev1.Container{Image: "app:1"}))
		assertStored[appsv1.Deployment](o, "spec.template.spec.serviceAccountName", `null`)
		fixture.Must(o.t, deploy(o, "Recreate", "", corev1.Container{Image: "app:1"}))
		assertStored[appsv1.Deployment](o, "spec.strategy", `{"type":"Recreate"}`)
		fixture.Must(o.t, deploy(o, "Recreate", "", corev1.Container{Image: "app:latest"}))
		d := get[appsv1.Deployment](o)
		// One generation for each change, so one rollout.
		assertJSON(o.t, []any{appOf(&d.Spec.Template).ImagePullPolicy, d.Generation}, `["Always",4]`)
	}
}

func webhookDefaultFollows(o *operator) {
	o.admitted.Store(o.key.Name, true)
	for _, source := range []string{"a", "longer"} {
		write(o.withPaths("spec"), func(g *Gadget) { g.Spec = GadgetSpec{Source: source} })
	}
	assertStored[Gadget](o, "spec.derived", `"from 8"`)
}

func withKeys(keys ...string) func(*corev1.ConfigMap) {
	return func(c *corev1.ConfigMap) {
		c.Data = nil
		for _, key := range keys {
			c.Data = with(c.Data, key, key)
		}
	}
}

func rollback(o *operator) {
	o = o.withPaths("data")
	write(o.released(), withKeys("kept"))
	write(o, withKeys("kept"))
	write(o.released(), withKeys("kept", "old"))
	write(o, withKeys("kept"))
	assertStored[corev1.ConfigMap](o, "data", `{"kept":"kept"}`)
}

func noManagedFields(o *operator) {
	for _, isDroppedAtOnce := range []bool{true, false} {
		o := o.operator(o.t, o.way).withPaths("data")
		write(o.released(), withKeys("kept", "old"))
		editAs(o, "kubectl-label", func(c *corev1.ConfigMap) { c.Labels = map[string]string{"team": "a"} })
		o.loseManagedFields(named[corev1.ConfigMap](o))
		if !isDroppedAtOnce {
			write(o, withKeys("kept", "old"))
		}
		write(o, withKeys("kept"))
		pages := get[corev1.ConfigMap](o)
		assertJSON(o.t, []any{pages.Data, pages.Labels}, `[{"kept":"kept"},{"team":"a"}]`)
	}
}

func oddText(o *operator) {
	var all strings.Builder
	for character := range rune(0x100) {
		all.WriteRune(character)
	}
	for _, text := range []string{"a\u0085b", all.String() + "\u2028\u2029\ufeff\ufffe\uffff\U0001F600"} {
		write(o.withPaths("data"), func(c *corev1.ConfigMap) { c.Data = map[string]string{"text": text} })
		assertStored[corev1.ConfigMap](o, "data.text", asJSON(text))
	}
}

func undeclaredField(o *operator) {
	for size := 1; size <= 2; size++ {
		set := func(g *Gadget) { g.Spec.Size, g.Spec.Undeclared = size, "a" }
		write(o.withPaths("spec.size", "spec.undeclared"), set)
	}
	spec := get[Gadget](o).Spec
	assertJSON(o.t, []any{spec.Size, spec.Undeclared}, `[2,""]`)
}

// Helm does not upgrade CRDs, so an operator may well be ahead of its own.
func declaredLater(o *operator) {
	crd := crdOf("Gadget", apiextensionsv1.JSONSchemaProps{})
	const at = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/undeclared"
	set := func(g *Gadget) { g.Spec.Undeclared = "a" }
	change := func(operation, want string) {
		patch := asJSON([]object{{"op": operation, "path": at, "value": object{"type": "string"}}})
		fixture.Must(o.t, o.Patch(o.t.Context(), crd, client.RawPatch(types.JSONPatchType, []byte(patch))))
		eventually(o.t, "the CRD counts", func() bool {
			probe := named[Gadget](o)
			probe.Name = "probe"
			set(probe)
			return o.Create(o.t.Context(), probe, client.DryRunAll) == nil && probe.Spec.Undeclared == want
		})
	}
	write(o.withPaths("spec.undeclared"), set)
	change("add", "a")
	defer change("remove", "")
	write(o.withPaths("spec.undeclared"), set)
	assertStored[Gadget](o, "spec.undeclared", `"a"`)
}

func allocatedStays(o *operator) {
	o = o.withPaths("spec")
	serve := func(o *operator, app string) []any {
		write(o, func(s *corev1.Service) {
			s.Spec = corev1.ServiceSpec{Type: "NodePort", Selector: map[string]string{"app": app}}
			s.Spec.Ports = []corev1.ServicePort{{Name: "web", Port: 80}}
		})
		spec := get[corev1.Service](o).Spec
		return []any{spec.ClusterIP, spec.Ports[0].NodePort}
	}
	allocated := asJSON(serve(o.released(), "a"))
	assertJSON(o.t, serve(o, "a"), allocated)
	assertJSON(o.t, serve(o, "b"), allocated)
}

func partOfAtomicMap(o *operator) {
	o = o.withPaths("spec.target[own]")
	set := func(key, value string) func(*Gadget) {
		return func(g *Gadget) { g.Spec.Target = with(g.Spec.Target, key, value) }
	}
	write(o, set("own", "1"))
	editAs(o, "kubectl-edit", set("theirs", "1"))
	write(o, set("own", "2"))
	write(o, set("own", "3"))
	assertStored[Gadget](o, "spec.target", `{"own":"3","theirs":"1"}`)
	write(o, func(g *Gadget) { delete(g.Spec.Target, "own") })
	assertStored[Gadget](o, "spec.target", `{"theirs":"1"}`)
}

func unfitAddition(o *operator) {
	o = o.withPaths(deploymentPaths...)
	app := corev1.Container{Image: "app:1", Env: []corev1.EnvVar{{Name: "A", Value: "a"}}}
	fixture.Must(o.t, deploy(o, "", "", app))
	editAs(o, "kubectl-edit", func(d *appsv1.Deployment) {
		from := &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.name"}}
		appOf(&d.Spec.Template).Env[0] = corev1.EnvVar{Name: "A", ValueFrom: from}
	})
	fixture.Must(o.t, deploy(o, "", "", app))
	assertJSON(o.t, appOf(&get[appsv1.Deployment](o).Spec.Template).Env, `[{"name":"A","value":"a"}]`)
}

// The webhook denies every request while the old key is there, so a separate hand-over could not come first.
func deniedLeftover(o *operator) {
	write(o.released(), withKeys("kept", denied))
	o.admitted.Store(o.key.Name, true)
	write(o.withPaths("data"), withKeys("kept"))
	assertStored[corev1.ConfigMap](o, "data", `{"kept":"kept"}`)
}

// withOldStatus makes a Gadget whose status the last release has written.
func withOldStatus(o *operator, source string, status GadgetStatus) {
	write(o.released(), func(g *Gadget) { g.Spec.Source = source })
	o.released().writeStatus(func(s *GadgetStatus) { *s = status })
}

func statusPassesNoWebhook(o *operator) {
	for _, source := range []string{"would get a default", denied} {
		o := o.operator(o.t, o.way).withPaths("status.url")
		withOldStatus(o, source, GadgetStatus{URL: "old"})
		o.admitted.Store(o.key.Name, true)
		o.writeStatus(func(s *GadgetStatus) { s.URL = "" })
		g := get[Gadget](o)
		assertJSON(o.t, []any{g.Status, g.Spec.Derived, g.Generation}, `[{"ready":false},"",1]`)
	}
}

func statusIsCleared(o *operator) {
	both := []Condition{{"Ready", "True"}, {"Degraded", "True"}}
	for _, paths := range [][]string{nil, {"status.ready"}, {"status.atomic[type=Degraded]"}} {
		o := o.operator(o.t, o.way).withPaths(paths...)
		withOldStatus(o, "", GadgetStatus{URL: "old", Conditions: both, Atomic: both})
		o.writeStatus(func(s *GadgetStatus) { s.Ready = true })
		o.writeStatus(func(s *GadgetStatus) { s.URL, s.Conditions, s.Atomic = "", both[:1], both[:1] })
		const one = `[{"status":"True","type":"Ready"}]`
		assertStored[Gadget](o, "status", `{"atomic":`+one+`,"conditions":`+one+`,"ready":true}`)
		o.writeStatus(func(s *GadgetStatus) { s.Atomic = nil })
		assertStored[Gadget](o, "status.atomic", `null`)
	}
}

func unheldAtomicMap(o *operator) {
	o = o.withPaths()
	write(o, func(*Gadget) {})
	o.writeStatus(func(s *GadgetStatus) { s.Zones = map[string]string{"a": "up", "b": "up"} })
	o.loseManagedFields(named[Gadget](o))
	write(o, func(g *Gadget) { g.Spec.Size = 1 })
	o.writeStatus(func(s *GadgetStatus) { s.Zones["a"] = "down" })
	assertStored[Gadget](o, "status.zones", `{"a":"down","b":"up"}`)
}

func statusBecomesEmpty(o *operator) {
	o = o.withPaths("status.progress", "status.url")
	write(o, func(*Gadget) {})
	o.writeStatus(func(s *GadgetStatus) { s.Progress = &Progress{Step: "copying"} })
	o.writeStatus(func(s *GadgetStatus) { s.Progress.Step = "" })
	o.writeStatus(func(s *GadgetStatus) { s.URL = "later" })
	assertStored[Gadget](o, "status", `{"progress":{},"ready":false,"url":"later"}`)
}

func statusIsRepaired(o *operator) {
	o.owner = ssa.Owner{Name: newName}
	write(o, func(*Gadget) {})
	set := func(s *GadgetStatus) { s.URL, s.Conditions = "right", []Condition{{"Ready", "True"}} }
	o.writeStatus(set)
	o.applyStatusAs("kubectl", object{"url": "wrong", "conditions": []Condition{{"Ready", "False"}}})
	o.writeStatus(set)
	assertStored[Gadget](o, "status", `{"conditions":[{"status":"True","type":"Ready"}],"ready":false,"url":"right"}`)
}

// The CRD refuses a status that has both.
func statusChangesAtOnce(o *operator) {
	withOldStatus(o, "", GadgetStatus{Failure: "old"})
	o.withPaths().writeStatus(func(s *GadgetStatus) { s.Failure, s.URL = "", "new" })
	assertStored[Gadget](o, "status", `{"ready":false,"url":"new"}`)
}

func statusOfZeros(o *operator) {
	o = o.withPaths("status.ready")
	write(o, func(*Gadget) {})
	for _, isReady := range []bool{false, true, false} {
		o.writeStatus(func(s *GadgetStatus) { s.Ready = isReady })
		assertStored[Gadget](o, "status.ready", asJSON(isReady))
	}
}

func conditionOfOthers(o *operator) {
	o = o.withPaths("status.conditions")
	write(o, func(*Gadget) {})
	o.applyStatusAs("auditor", object{"conditions": []Condition{{"Audited", "True"}}})
	o.writeStatus(func(s *GadgetStatus) { s.Conditions = append(s.Conditions, Condition{"Ready", "True"}) })
	o.applyStatusAs("auditor", nil)
	assertStored[Gadget](o, "status.conditions", `[{"status":"True","type":"Ready"}]`)
}

func additionsStay(o *operator) {
	o = o.withPaths(deploymentPaths...)
	fixture.Must(o.t, deploy(o, "", "runner", corev1.Container{Image: "app:1"}))
	editAs(o, "kubectl-rollout", func(d *appsv1.Deployment) {
		d.Spec.Template.Annotations = map[string]string{"restartedAt": "now"}
		appOf(&d.Spec.Template).Env = []corev1.EnvVar{{Name: "DEBUG"}}
	})
	fixture.Must(o.t, deploy(o, "Recreate", "", corev1.Container{Image: "app:latest"}))
	template := get[appsv1.Deployment](o).Spec.Template
	assertJSON(o.t, []any{template.Annotations, appOf(&template).Env, template.Spec.ServiceAccountName},
		`[{"restartedAt":"now"},[{"name":"DEBUG"}],""]`)
}

func duplicateKeys(o *operator) {
	o = o.withPaths(deploymentPaths...)
	fixture.Must(o.t, deploy(o, "", "", corev1.Container{Image: "app:1"}))
	before := asJSON(get[appsv1.Deployment](o))
	err := deploy(o, "", "", corev1.Container{Image: "app:2", Env: []corev1.EnvVar{{Name: "A"}, {Name: "A"}}})
	if err == nil || !fixture.HasAll(err.Error(), `.env: duplicate entries for key [name="A"]`, "leave one out") {
		o.t.Errorf("got %v", err)
	}
	assertJSON(o.t, get[appsv1.Deployment](o), before)
}

func unknownField(o *operator) {
	withOldStatus(o, "", GadgetStatus{URL: "old"})
	o.applyStatusAs("newer-operator", object{"newer": "a"})
	o.withPaths("status.url").writeStatus(func(s *GadgetStatus) { s.URL = "" })
	assertStored[Gadget](o, "status", `{"newer":"a","ready":false}`)
}

// The webhook would not generate the value again, so dropping it would lose it for good.
func generatedStays(o *operator) {
	o.admitted.Store(o.key.Name, true)
	write(o.withPaths("spec"), func(g *Gadget) { g.Spec.Size = 1 })
	o.admitted.Delete(o.key.Name)
	// After the label, the helper must find out anew that there is nothing to do.
	editAs(o, "kubectl-label", func(g *Gadget) { g.Labels = map[string]string{"team": "a"} })
	write(o.withPaths("spec"), func(g *Gadget) { g.Spec.Size = 1 })
	write(o.withPaths("spec.size"), func(g *Gadget) { g.Spec.Size = 2 })
	assertStored[Gadget](o, "spec.derived", `"from 4"`)
}

// The server adds labels to a Job's template, and refuses any change to that.
func upgradedJob(o *operator) {
	o = o.withPaths("spec.parallelism", "spec.template")
	run := func(o *operator, parallelism int32, account string) error {
		return tryWrite(o, func(job *batchv1.Job) error {
			job.Spec.Parallelism = &parallelism
			job.Spec.Template = podsOf(corev1.PodSpec{
				RestartPolicy: "Never", ServiceAccountName: account,
				Containers: []corev1.Container{{Name: "a", Image: "a"}},
			})
			return nil
		})
	}
	fixture.Must(o.t, errors.Join(run(o.released(), 1, "runner"), run(o, 1, "runner"), run(o, 2, "runner")))
	assertStored[batchv1.Job](o, "spec.parallelism", `2`)
	if err := run(o, 2, ""); err == nil || !strings.Contains(err.Error(), "spec.template") {
		o.t.Errorf("the ServiceAccount cannot go, and the error is %v", err)
	}
}

// The server fills in a StatefulSet's rollingUpdate only when it also fills in the type.
func defaultSetOutright(o *operator) {
	o = o.withPaths("spec")
	for _, strategy := range []appsv1.StatefulSetUpdateStrategyType{"", "RollingUpdate"} {
		write(o, func(set *appsv1.StatefulSet) {
			pods := podsOf(corev1.PodSpec{Containers: []corev1.Container{{Name: "a", Image: "a"}}})
			set.Spec = appsv1.StatefulSetSpec{Template: pods, Selector: metav1.SetAsLabelSelector(pods.Labels)}
			set.Spec.UpdateStrategy.Type = strategy
		})
	}
	assertStored[appsv1.StatefulSet](o, "spec.updateStrategy", `{"type":"RollingUpdate"}`)
}

// No manager owns an empty list, so a plain apply would drop the struct around it.
func onlyEmptyList(o *operator) {
	o = o.withPaths("spec.retry")
	write(o, func(*Gadget) {})
	write(o, func(g *Gadget) { g.Spec.Retry.Codes = &[]int{} })
	assertStored[Gadget](o, "spec.retry", `{"codes":[],"limit":3}`)
}

// The server refuses a plain apply here, since the struct becomes empty before it gets its default.
func leftToDefault(o *operator) {
	o = o.withPaths("spec.retry")
	write(o, func(g *Gadget) { g.Spec.Retry.Limit = 3 })
	write(o, func(*Gadget) {})
	before := o.requests.Load()
	write(o, func(*Gadget) {})
	if sent := o.requests.Load() - before; sent != 1 {
		o.t.Errorf("the same write again has sent %d requests", sent)
	}
	assertStored[Gadget](o, "spec.retry", `{"limit":3}`)
}

func inTheWay(o *operator) {
	o = o.withPaths("spec.selector", "spec.template")
	fixture.Must(o.t, deploy(o.released(), "", "", corev1.Container{Image: "app:1"}))
	err := deploy(o, "Recreate", "", corev1.Container{Image: "app:1"})
	if err == nil || !fixture.HasAll(err.Error(), "spec.strategy.rollingUpdate", "add it to the Paths") {
		o.t.Errorf("got %v", err)
	}
	fixture.Must(o.t, deploy(o.withPaths(deploymentPaths...), "Recreate", "", corev1.Container{Image: "app:1"}))
}

// After an upgrade, and after a change that needs a patch, the Owner alone holds its fields, in an Apply entry.
func isApplied(o *operator) {
	o = o.withPaths(deploymentPaths...)
	fixture.Must(o.t, deploy(o.released(), "", "runner", corev1.Container{Image: "app:1"}))
	for _, image := range []string{"app:1", "app:latest"} {
		fixture.Must(o.t, deploy(o, "", "runner", corev1.Container{Image: image}))
		holders := slices.DeleteFunc(get[appsv1.Deployment](o).ManagedFields, func(e metav1.ManagedFieldsEntry) bool {
			return !strings.Contains(asJSON(e.FieldsV1), "f:template")
		})
		if len(holders) != 1 || holders[0].Manager != newName || holders[0].Operation != "Apply" {
			o.t.Errorf("the template is held by %s", asJSON(holders))
		}
	}
}
