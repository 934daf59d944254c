package rbac

import (
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
)

func TestAVerbMustReachAsFarAsTodaysWrites(t *testing.T) {
	const roles = `
- {kind: ClusterRoleBinding, roleRef: {kind: ClusterRole, name: manager}}
- {kind: RoleBinding, roleRef: {kind: Role, name: election}}
- kind: Role
  metadata: {name: election}
  rules: [{apiGroups: [""], resources: [configmaps], verbs: [update, patch]}]
- kind: ClusterRole
  metadata: {name: manager}
  rules: [RULES]`
	const onConfigMaps = `{apiGroups: [""], resources: [configmaps], verbs: `
	for rules, lacks := range map[string]bool{
		onConfigMaps + "[update, patch]}": false,
		onConfigMaps + "[update]}":        true,
		// It writes them only in its own namespace.
		onConfigMaps + "[get, list]}": false,
		onConfigMaps + "[update]}, " + onConfigMaps + "[patch], resourceNames: [one]}": true,
	} {
		tree := &project.Tree{Roles: []project.Document{{Data: []byte(strings.Replace(roles, "RULES", rules, 1))}}}
		if got := Read(tree).Lacks(Resource{Kind: "ConfigMap", HasGroup: true}, "", "patch"); (len(got) > 0) != lacks {
			t.Errorf("%s lacks %v", rules, got)
		}
	}
}
