package replay

import (
	"context"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// sandbox is a copy of the old CRD, in an API group that nothing else uses.
type sandbox struct {
	*cluster.Resource
	old              crdschema.KindVersion
	group, realGroup string
	// schema is the old schema, flattened.
	schema *crdschema.Schema
}

// installOld installs a new sandbox. It returns the sandbox even with an error, so that the caller can reword that.
func (v *versionReplay) installOld(ctx context.Context) (*sandbox, error) {
	box := &sandbox{group: v.Server.UnusedGroup(), realGroup: v.old.CRD.Spec.Group, schema: v.schema}
	box.old = crdschema.KindVersion{CRD: box.copyOf(v.old.CRD), Version: v.old.Version}
	var err error
	box.Resource, err = v.Server.Resource(box.old)
	if err != nil {
		return box, err
	}
	return box, v.Server.Install(ctx, box.old.CRD)
}

func (box *sandbox) copyOf(crd *crdschema.CRD) *crdschema.CRD {
	copied := *crd
	copied.Spec.Group = box.group
	copied.Name = crd.Spec.Names.Plural + "." + box.group
	return &copied
}

// withRealGroup replaces the sandbox's group with the project's own in a server's message, and shortens it.
func (box *sandbox) withRealGroup(message string) string {
	return report.Clip(strings.ReplaceAll(message, box.group, box.realGroup), 600)
}
