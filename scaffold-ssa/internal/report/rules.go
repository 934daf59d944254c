package report

import (
	"fmt"
	"slices"
)

// Severity says how much a finding matters.
type Severity string

// The severities. An error that is not accepted fails the run.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

// Rule is a kind of finding. Its name is stable.
type Rule struct {
	Name     string
	Topic    string
	Severity Severity
	// Breaking rules describe a change that breaks importers or stored objects.
	Breaking bool
	Summary  string
}

// Rules lists every rule, the most important first. docs/rules.md is made from it.
var Rules []Rule

type topic string

func (t topic) rule(name string, severity Severity, summary string) Rule {
	r := Rule{Name: name, Topic: string(t), Severity: severity, Breaking: t == breaking, Summary: summary}
	Rules = append(Rules, r)
	return r
}

const (
	breaking   topic = "Breaking changes"
	changes    topic = "Other changes"
	builders   topic = "Generated builders"
	apiTypes   topic = "API types"
	controller topic = "Controller code"
	layout     topic = "Project"
)

// The rules.
var (
	CRDRemoved      = breaking.rule("crd-removed", Error, "A CRD is gone, or has another group, Kind or plural.")
	VersionRemoved  = breaking.rule("version-removed", Error, "A version is gone or no longer served.")
	ScopeChanged    = breaking.rule("scope-changed", Error, "A Kind moved between namespaced and cluster scope.")
	FieldRemoved    = breaking.rule("field-removed", Error, "A field is gone, or unknown fields are no longer kept, so stored values are pruned.")
	TypeChanged     = breaking.rule("type-changed", Error, "A field has another type.")
	FieldRequired   = breaking.rule("field-required", Error, "A field without a default has become required.")
	Tightened       = breaking.rule("validation-tightened", Error, "A bound, enum, pattern, format or CEL rule refuses, or may refuse, what was valid.")
	DefaultChanged  = breaking.rule("default-changed", Error, "A default was added to an existing field, changed or removed.")
	TopologyChanged = breaking.rule("topology-changed", Error, "A list type, list key, map type or struct type changed, and with it who owns what.")
	Subresource     = breaking.rule("subresource-changed", Error, "The status subresource came or went, or the scale subresource changed or went.")
	NameRemoved     = breaking.rule("name-removed", Error, "A short name, category or selectable field is gone.")
	ReplayRefused   = breaking.rule("replay-crd-refused", Error, "The server refuses to replace the old CRD with the new one.")
	ReplayLost      = breaking.rule("replay-lost-field", Error, "On the server, a field stored under the old CRD is lost under the new one.")
	ReplayConflict  = breaking.rule("replay-conflict", Error, "On the server, two managers who agreed under the old CRD conflict under the new one.")
	ReplayInvalid   = breaking.rule("replay-invalid", Error, "On the server, an object that was valid under the old CRD is refused under the new one.")
	GoAPIBroken     = breaking.rule("go-api-broken", Error, "An exported name of an API or builder package is gone or has another type.")
	GoAPIRequested  = breaking.rule("go-api-requested", Warning, "A Go API break that was asked for: by `--no-alias`, by `--convert-scheme-builder`, or by migrating again after the types or options changed.")

	Unexplained = changes.rule("crd-unexplained", Warning, "The CRDs differ in a way that no rule explains.")
	GoAPIMinor  = changes.rule("go-api-minor", Note, "A struct can no longer be compared with `==`.")

	Stale          = builders.rule("stale", Error, "The generated code, the markers or the Make target are out of date.")
	NoCompile      = builders.rule("builder-does-not-compile", Error, "For this field the generator writes code that does not compile.")
	WrongIdentity  = builders.rule("builder-identity", Error, "A constructor has the wrong apiVersion, kind or scope.")
	SendsUnset     = builders.rule("sends-unset", Warning, "The generator leaves this field in a form that sends values nobody set.")
	NoSetter       = builders.rule("no-setter", Warning, "The generator gives this field no setter that works for all of its values.")
	BuilderHidden  = builders.rule("builder-internal", Warning, "Builders lie under a folder named `internal`, where controllers cannot import them.")
	ListKey        = apiTypes.rule("list-key-optional", Warning, "A key of a `+listType=map` list is neither required nor defaulted, so the server refuses the CRD.")
	AtomicConds    = apiTypes.rule("atomic-conditions", Warning, "A list of conditions is atomic, so its managers erase or block each other.")
	EmbeddedMeta   = apiTypes.rule("embedded-metadata", Warning, "An embedded `ObjectMeta` has no schema, so an apply that sets its labels is refused.")
	Conversion     = apiTypes.rule("conversion-not-run", Warning, "The Kind's versions need a conversion, which the proof did not run.")
	AtomicList     = apiTypes.rule("atomic-list", Note, "A list of objects has no `+listType`, so one manager owns all of it.")
	LargeCRD       = apiTypes.rule("crd-too-large", Note, "A CRD is too large for the annotation that client-side `kubectl apply` writes.")
	AppliesFetched = controller.rule("apply-fetched-object", Warning, "An object read from the server is applied, which claims every field.")
	AppliesTyped   = controller.rule("apply-typed-struct", Warning, "A typed struct is applied, which claims its zero values.")
	NoFieldOwner   = controller.rule("apply-no-owner", Warning, "An apply names no field owner, which the server refuses.")
	ApplyPatch     = controller.rule("deprecated-apply-patch", Warning, "The deprecated `client.Apply` patch constant is used.")
	UpdateCall     = controller.rule("update-to-convert", Note, "`Update`, `CreateOrUpdate` or `Status().Update` writes a Kind that has builders.")

	GroupMismatch = layout.rule("group-mismatch", Warning, "`GroupVersion` and the `+groupName` marker disagree.")
	OldRuntime    = layout.rule("old-controller-runtime", Warning, "controller-runtime is too old for `Client.Apply` or `Status().Apply`.")
	ProjectFile   = layout.rule("project-file", Note, "The `PROJECT` file disagrees with the source.")
	ClassicScheme = layout.rule("classic-scheme-builder", Note, "Kubebuilder v4.15 and later cannot `create api` in a package with this `SchemeBuilder`.")
	CommittedCRD  = layout.rule("committed-crd-differs", Note, "A committed CRD is not the one that was proven.")
	NewDependency = layout.rule("new-dependency", Note, "The generated code adds modules to a `go.mod`.")
	Clientset     = layout.rule("clientset-grows", Note, "`+genclient` is new on a Kind in a project that generates a clientset.")
	LeftAlone     = layout.rule("package-left-alone", Note, "A package has a group, but no CRD or only test fixtures.")
	UnusedAccept  = layout.rule("unused-accept", Note, "An `accept` entry in `.scaffold-ssa.yaml` matches no finding.")
)

// At makes a finding of this rule.
func (r Rule) At(at Position, field, fix, format string, args ...any) Finding {
	return Finding{Rule: r.Name, Severity: r.Severity, Position: at, Field: field, Message: fmt.Sprintf(format, args...), Fix: fix}
}

// KnownRule reports whether a rule has this name.
func KnownRule(name string) bool { return ruleRank(name) >= 0 }

func ruleRank(name string) int {
	return slices.IndexFunc(Rules, func(r Rule) bool { return r.Name == name })
}

// RuleNamed finds a rule. It also serves saved reports, which may name a rule of a later release.
func RuleNamed(name string) Rule {
	if i := ruleRank(name); i >= 0 {
		return Rules[i]
	}
	return Rule{Name: name, Severity: Warning, Summary: name}
}
