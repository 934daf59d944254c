package vary

import (
	"fmt"
	"maps"
	"reflect"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/specimen"
)

func TestAnother(t *testing.T) {
	for given, want := range map[jsonobj.Value]jsonobj.Value{
		true: false, int64(1): int64(2), 0.5: 1.5, "true": "false",
		"9Gi": "10Gi", "v1.09": "v1.10", "word": "wordx", "example.org/app:1": "example.org/app:2",
		"db1.example.com":            "db1.example.com.invalid",
		"registry1.example.com/app":  "registry1.example.com.invalid/app",
		"https://u@example.com:8/v1": "https://u@example.com.invalid:8/v1",
		"http://[2001:db8::1]:80":    "http://ip2001-db8--1ip.invalid:80",
		"--server=db:5432":           "--server=db.invalid:5432",
		"localhost:80":               "localhost.invalid:80",
		"198.51.100.7:80":            "198.51.100.7.invalid:80",
		"198.51.100.7":               "192.0.2.8",
		"2001:db8:1::7":              "2001:db8::8",
	} {
		if got := Another(given, crdschema.Anything()); got != want {
			t.Errorf("%v becomes %v, want %v", given, got, want)
		}
	}
}

func TestChanges(t *testing.T) {
	for _, c := range []struct{ name, schema, given, want string }{
		{"imagePullPolicy", `{type: string}`, `Always`, `"Always" "IfNotPresent"`},
		{"depth", `{type: integer, maximum: 4}`, `4`, `3 4`},
		{"grade", `{type: string, pattern: "^[ab]$"}`, `a`, `"a" "b"`},
		{"hosts", `{type: array, items: {type: string}}`, `[a.example]`, `["a.example"] ["a.example.invalid"]`},
		{"image", `{type: string}`, `"a:5000/b@sha256:0"`, `"a:5000/b:latest" "a:5000/b@sha256:0" "a:5000/b@sha256:1"`},
	} {
		schema := fmt.Sprintf(`properties: {%s: %s, other: {type: string}}`, c.name, c.schema)
		_, all := play(t, nil, takesAll, widgets(t, schema, fmt.Sprintf(`{%s: %s}`, c.name, c.given)))
		same(t, c.name, all.valuesAt("spec."+c.name), strings.Fields(c.want)...)
	}
}

// fullest returns the spec with all that a plan sets for a schema.
func fullest(t *testing.T, schema, spec string, hints ...Hint) jsonobj.Object {
	t.Helper()
	samples := widgets(t, schema, spec)
	plan, _ := play(t, hints, takesAll, samples)
	v, _ := plan.Fullest(samples[0].Subject())
	full, _ := v.Content["spec"].(jsonobj.Object)
	return full
}

func TestValuesOfNewFields(t *testing.T) {
	const texts = `{type: object, additionalProperties: {type: string}}`
	for field, want := range map[string]string{
		`note: {type: string}`:                                   `"1m1s"`,
		`backupURL: {type: string}`:                              `"https://url1.invalid"`,
		`link: {type: string, format: uri}`:                      `"https://link1.invalid"`,
		`peer: {type: string, pattern: "^https://"}`:             `"https://peer1.invalid"`,
		`code: {type: string, pattern: "^[A-Z]{3}$"}`:            `"AAA"`,
		`tlsSecretName: {type: string}`:                          `"name1"`,
		`schedule: {type: string}`:                               `"3 3 1 1 *"`,
		`replicas: {type: integer, default: 3}`:                  `2`,
		`weight: {type: integer, minimum: 100}`:                  `100`,
		`hosts: {type: array, items: {type: string}}`:            `["host1.invalid","host2.invalid"]`,
		`a: {type: array, maxItems: 1, items: {type: integer}}`:  `[3]`,
		`a: {type: array, items: {type: integer, minimum: 100}}`: `[100,101]`,

		`tolls: ` + texts: `{"tolls1a":"1m2s","tolls1b":"1m3s","tolls1c":"1m4s"}`,

		`space: {x-kubernetes-int-or-string: true, pattern: .}`: `"3Gi"`,
		`resources: {type: string}`:                             `"1m1s"`,
		`routes: {x-kubernetes-preserve-unknown-fields: true}`:  `null`,
		`nodePort: {type: integer}`:                             `null`,
	} {
		name, _, _ := strings.Cut(field, ":")
		if got := text(fullest(t, "properties: {"+field+"}", `{}`)[name]); got != want {
			t.Errorf("%s gets %s, want %s", field, got, want)
		}
	}
}

// schemaOf returns the schema that a CRD has for a built-in type.
func schemaOf(goType reflect.Type) crdschema.Schema {
	switch goType.Name() {
	case "Quantity", "IntOrString":
		return crdschema.Schema{XIntOrString: true}
	case "ObjectMeta":
		return crdschema.Schema{Type: "object"}
	}
	switch goType.Kind() {
	case reflect.Pointer:
		return schemaOf(goType.Elem())
	case reflect.Slice:
		items := &apiextensionsv1.JSONSchemaPropsOrArray{Schema: new(schemaOf(goType.Elem()))}
		return crdschema.Schema{Type: "array", Items: items}
	case reflect.Map:
		values := &apiextensionsv1.JSONSchemaPropsOrBool{Schema: new(schemaOf(goType.Elem()))}
		return crdschema.Schema{Type: "object", AdditionalProperties: values}
	case reflect.Struct:
		s := crdschema.Schema{Type: "object", Properties: map[string]crdschema.Schema{}}
		for field := range goType.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name == "" {
				maps.Copy(s.Properties, schemaOf(field.Type).Properties)
			} else {
				s.Properties[name] = schemaOf(field.Type)
			}
		}
		return s
	case reflect.String:
		return crdschema.Schema{Type: "string"}
	case reflect.Bool:
		return crdschema.Schema{Type: "boolean"}
	}
	return crdschema.Schema{Type: "integer"}
}

func TestAPodGetsWhatIsValidTogether(t *testing.T) {
	schema := "properties: {pod: " + text(schemaOf(reflect.TypeFor[corev1.PodSpec]())) + "}"
	spec := fullest(t, schema, `{pod: {containers: [{name: a, image: b, livenessProbe: {exec: {command: [c]}}}]}}`)
	var pod corev1.PodSpec
	fixture.Must(t, yaml.UnmarshalStrict(jsonobj.Encode(spec["pod"]), &pod))
	main, first, second := pod.Containers[0], pod.InitContainers[0], pod.InitContainers[1]
	for claim, holds := range map[string]bool{
		"it has resources":       main.Resources.Requests.Cpu().Cmp(*main.Resources.Limits.Cpu()) < 0,
		"it has a folder":        strings.HasPrefix(main.WorkingDir, "/"),
		"a mount has its volume": main.VolumeMounts[0].Name == pod.Volumes[0].Name,
		"a probe has one handler": main.LivenessProbe.HTTPGet == nil && main.LivenessProbe.PeriodSeconds > 0 &&
			main.ReadinessProbe.HTTPGet != nil && main.ReadinessProbe.Exec == nil,
		"probes differ":                  main.ReadinessProbe.HTTPGet.Path != main.StartupProbe.HTTPGet.Path,
		"an init container has no probe": first.LivenessProbe == nil && first.Lifecycle == nil,
		"containers have names, images":  first.Name != second.Name && second.Image != "",
		"the Pod has no clashing fields": pod.ActiveDeadlineSeconds == nil && pod.Resources == nil && !pod.HostPID,
		"it has a selector":              len(pod.NodeSelector) == mapEntries,
	} {
		if !holds {
			t.Errorf("it is not so that %s: %s", claim, text(spec))
		}
	}
}

func TestAHintReachesBeyondTheDictionary(t *testing.T) {
	schema := "properties: {livenessProbe: " + text(schemaOf(reflect.TypeFor[corev1.Probe]())) + "}"
	hint := Hint{Kind: "Widget", Path: path("spec.livenessProbe.terminationGracePeriodSeconds")}
	if jsonobj.Has(fullest(t, schema, `{}`), hint.Path[1:]...) {
		t.Error("the field is set without a hint")
	}
	if spec := fullest(t, schema, `{}`, hint); !jsonobj.Has(spec, hint.Path[1:]...) {
		t.Errorf("with a hint: %s", text(spec))
	}
}

func TestNoValueOfTheDictionaryLeadsAnywhere(t *testing.T) {
	in := inventor{scalars: specimen.NewScalars(), serials: map[string]int{}}
	for name, entries := range dictionary() {
		for _, e := range entries {
			values := in.fitting(e.values, place{}.member("field", crdschema.Anything()))
			if len(values) != len(e.values) {
				t.Errorf("%s: of %v, only %v fit", name, e.values, values)
			}
			for _, part := range strings.Split(text(values), `"`) {
				// The well-known keys of labels are not addresses.
				isKey := strings.Contains(part, "kubernetes.io/")
				if strings.Contains(part, "$") || (mayLeadSomewhere(part) && !isKey) {
					t.Errorf("%s has %s", name, part)
				}
			}
		}
	}
}
