package rbac

import (
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
)

// read returns the grants of a project with these roles, and with these markers above its Kind Widget.
func read(roles string, markers ...string) Grants {
	text := "package v1\n"
	for _, marker := range markers {
		text += "// +kubebuilder:" + marker + "\n"
	}
	const inTest = "package v1\n// +kubebuilder:rbac:groups=*,resources=*,verbs=*\n"
	files := gosource.Files{
		{Path: "a.go", Data: []byte(text + "type Widget struct{}\n")},
		{Path: "a_test.go", Data: []byte(inTest)},
	}
	return Read(&project.Tree{
		Sources: files,
		API:     []*project.PackageSource{{Group: "shop", Files: files}},
		Roles:   []project.Document{{Data: []byte(roles)}},
	})
}

// clusterRole returns the manager's role, with one rule for the group shop, and its binding.
func clusterRole(rule string) string {
	return "- {kind: ClusterRoleBinding, roleRef: {kind: ClusterRole, name: manager}}\n" +
		"- {kind: ClusterRole, metadata: {name: manager}, rules: [{apiGroups: [shop], " + rule + "}]}\n"
}

func TestLacks(t *testing.T) {
	const (
		mark, on = "rbac:groups=shop,resources=widgets,verbs=", "resources: [widgets], verbs: "
		editor   = "- {kind: Role, metadata: {name: editor}, rules: [{apiGroups: [shop], " + on + "[update, patch]}]}\n"
		binding  = "- {kind: RoleBinding, roleRef: {kind: Role, name: editor}}\n"
	)
	updates, patches := clusterRole(on+"[update]"), clusterRole(on+"[update, patch]")
	widget := Resource{Kind: "Widget", Group: "shop", HasGroup: true}
	for name, c := range map[string]struct {
		grants      Grants
		subresource string
		// want is the resource that lacks patch, if any.
		want string
	}{
		"nothing known":          {grants: read("")},
		"marker":                 {grants: read("", mark+"get;patch")},
		"marker of another verb": {grants: read("", mark+"update"), want: "widgets"},
		"marker of other group":  {grants: read("", "rbac:groups=web,resources=widgets,verbs=*"), want: "widgets"},
		"hand-written role":      {grants: read(patches, "rbac:groups=web,resources=sites,verbs=get")},
		"role behind its marker": {grants: read(updates, mark+"update;patch"), want: "widgets"},
		"marker behind its role": {grants: read(patches, mark+"update"), want: "widgets"},
		"unbound role":           {grants: read(clusterRole(on+"[get]") + editor), want: "widgets"},
		"missing bound role":     {grants: read(updates + binding)},
		"wildcards":              {grants: read("", "rbac:groups=*,resources=*,verbs=*")},

		"writes in one namespace":  {grants: read(clusterRole(on+"[get]") + editor + binding)},
		"patches in one namespace": {grants: read(updates + editor + binding), want: "widgets"},
		"marker for one namespace": {grants: read("", mark+"update", mark+"patch,namespace=a"), want: "widgets"},
		"writes one name":          {grants: read("", mark+"update;patch,resourceNames=a")},
		"patches one name":         {grants: read("", mark+"update", mark+"patch,resourceNames=a"), want: "widgets"},

		"status":          {read("", "rbac:groups=shop,resources=widgets/status,verbs=patch"), "status", ""},
		"every status":    {read(clusterRole(`resources: ["*/status"], verbs: [patch]`)), "status", ""},
		"only the object": {read(patches), "status", "widgets/status"},
		"only the status": {read(clusterRole(`resources: ["*/status"], verbs: [patch]`)), "", "widgets"},
	} {
		got := ""
		for _, p := range c.grants.Lacks(widget, c.subresource, "patch") {
			got += p.Resource
		}
		if got != c.want || c.grants.IsKnown() != (name != "nothing known" && name != "missing bound role") {
			t.Errorf("%s: %q lacks patch, want %q; known: %v", name, got, c.want, c.grants.IsKnown())
		}
	}
}

func TestPluralAndGroup(t *testing.T) {
	grants := read("", "resource:scope=Cluster,path=wgs", "rbac:groups=web,resources=sites;endpoints,verbs=get")
	for resource, want := range map[Resource]string{
		{Kind: "Widget", Group: "shop", HasGroup: true}: "shop/wgs",
		{Kind: "Widget", Group: "web", HasGroup: true}:  "web/widgets",
		{Kind: "Site"}:      "web/sites",
		{Kind: "Endpoints"}: "web/endpoints",
		{Kind: "Policy"}:    "GROUP/policies",
	} {
		if got := grants.Lacks(resource, "", "patch"); len(got) != 1 || got[0].Group+"/"+got[0].Resource != want {
			t.Errorf("%+v lacks %+v, want %s", resource, got, want)
		}
	}
}
