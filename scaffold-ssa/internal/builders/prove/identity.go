package prove

import (
	"fmt"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

var wrongIdentity = report.Define(report.Rule{
	Name:     "builder-identity",
	Topic:    report.GeneratedBuilders,
	Severity: report.Error,
	Rank:     3,
	MustFix:  true,
	Summary:  "A constructor has the wrong apiVersion, kind or scope.",
})

const regenerate = "generate the builders again"

// checkIdentity compares the apiVersion, kind and scope that the constructor sets with the CRD's.
func (p *kindProof) checkIdentity() {
	k := p.kind
	built, err := p.buildExample(jsonobj.Object{})
	if err != nil {
		p.sheet.Record(Identity, "", err)
		return
	}
	problem, fix := identityProblem(k, built)
	if problem == "" {
		evidence := fmt.Sprintf("the constructor sends %s %s with %s scope", k.APIVersion(), k.Name, k.CRD.Spec.Scope)
		p.sheet.Set(Identity, report.Passed, evidence)
		return
	}
	p.sheet.Set(Identity, report.Failed, problem)
	p.sheet.MarkDecidedByFindings(Identity)
	finding := report.Finding{Position: k.Decl.Position(), Field: k.Name, Message: problem, Fix: fix}
	p.findings = append(p.findings, wrongIdentity.Found(finding))
}

func identityProblem(k *project.Kind, built BuiltObject) (problem, fix string) {
	name := jsonobj.Get(built.Object, "metadata", "name")
	namespace := jsonobj.Get(built.Object, "metadata", "namespace")
	switch {
	case built.APIVersion() != k.APIVersion():
		const wrong = "the builder of %s sends apiVersion %q, and the CRD has %q"
		return fmt.Sprintf(wrong, k.Name, built.APIVersion(), k.APIVersion()), apiVersionFix(k, built.APIVersion())
	case built.Object["kind"] != k.Name:
		return fmt.Sprintf("the builder of %s sends kind %q", k.Name, built.Object["kind"]), regenerate
	case name != ExampleName.Name:
		return "the constructor of " + k.Name + " does not set the name", regenerate
	case k.Namespaced() && namespace != ExampleName.Namespace:
		problem = k.Name + " is namespaced, but its constructor sets no namespace"
		return problem, "remove +genclient:nonNamespaced, and " + regenerate
	case !k.Namespaced() && (built.Namespaced || namespace != nil):
		problem = k.Name + " is cluster-scoped, but its constructor takes a namespace"
		return problem, "add +genclient:nonNamespaced, and " + regenerate
	}
	return "", ""
}

func apiVersionFix(k *project.Kind, sent string) string {
	pkg := k.Package
	groupIsRight := strings.HasPrefix(sent, pkg.Group+"/")
	if groupIsRight && !strings.HasSuffix(pkg.Dir, "/"+pkg.Version) {
		return "the generator takes the version from the folder's name, so rename " + pkg.Dir + " to end in " +
			pkg.Version + ", or use the default generator"
	}
	return "put +groupName in doc.go, and " + regenerate
}
