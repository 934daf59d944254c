package specimen

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// candidateNames lists names to try for a Kind's objects, and reports whether the schema constrains names. Only the CEL
// rules at the top of the schema can see metadata.name.
func (t Target) candidateNames() (names []string, constrained bool) {
	if metadata := crdschema.Property(t.Schema(), "metadata"); metadata != nil {
		if name := crdschema.Property(metadata, "name"); name != nil {
			constrained = len(name.Enum) > 0 || name.Pattern != "" || name.MaxLength != nil
			for _, allowed := range enumValues(name) {
				names = append(names, fmt.Sprint(allowed))
			}
			names = append(names, likelyMatches(name.Pattern, 1)...)
		}
	}
	for _, rule := range t.Schema().XValidations {
		if !strings.Contains(rule.Rule, "metadata.name") {
			continue
		}
		constrained = true
		for _, literal := range literalsIn(rule.Rule, 4) {
			// The name may have to be the literal, start with it or end with it.
			names = append(names, literal.text, literal.text+"a", "a"+literal.text)
		}
	}
	if constrained {
		names = append(names, "a")
		for _, sample := range t.someSamples() {
			names = append(names, fmt.Sprint(jsonobj.Get(sample, "metadata", "name")))
		}
	}
	isInvalid := func(name string) bool { return len(validation.IsDNS1123Subdomain(name)) > 0 }
	return slices.DeleteFunc(append([]string{"proof-" + t.Version.Name}, names...), isInvalid), constrained
}

// allowsOnlyOneName reports whether the names from [Specimens.NameFor] cannot be used. It tries a name that is as long
// as any of them, with a dash and digits.
func (f *finder) allowsOnlyOneName(ctx context.Context) (bool, error) {
	name := f.Name + "-use-0123"
	err := f.ApplyFields(ctx, name, f.Smallest.Object(), cluster.ApplyOptions{Manager: First, DryRun: true})
	if cluster.IsRefusal(err) {
		return true, nil
	}
	// All versions of a CRD share its objects, so a name without the version could clash with another version's.
	return !strings.HasSuffix(f.Name, f.target.Version.Name), err
}
