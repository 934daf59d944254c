package compat

import (
	"encoding/json"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

var unexplained = report.DefineBreaking(12, "crd-unexplained",
	"The CRDs differ in a way that no rule shows to be harmless.")

// crdPart is a level of a CRD that is compared: its spec, a version, or a field.
type crdPart interface {
	*apiextensionsv1.CustomResourceDefinitionSpec | crdschema.Version | *crdschema.Schema
}

// reportUnexplained reports the keys that still differ after the caller has cleared those that rules cover.
func reportUnexplained[T crdPart](c *comparison, at crdschema.Path, was, is T) {
	if equality.Semantic.DeepEqual(was, is) {
		return
	}
	before, after := jsonByKey(was), jsonByKey(is)
	var changes []string
	for _, key := range differingKeys(before, after) {
		changes = append(changes, fromTo(key, before[key], after[key]))
	}
	change := strings.Join(changes, "; ")
	c.report(unexplained, at, wording{
		change: change,
		what:   "has changed in a way that no rule explains: " + report.Clip(change, 300),
		fix:    "judge it yourself, and accept this finding if it is harmless",
	})
}

func jsonByKey[T crdPart](part T) map[string]string {
	var members map[string]json.RawMessage
	_ = json.Unmarshal(jsonobj.Encode(part), &members) // all three are JSON objects

	texts := map[string]string{}
	for key, value := range members {
		texts[key] = string(value)
	}
	return texts
}
