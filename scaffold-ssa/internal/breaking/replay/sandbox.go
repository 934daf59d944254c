package replay

import (
	"context"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// sandbox is a copy of the old CRD, in a group that nothing else uses.
type sandbox struct {
	*cluster.Resource
	old              crdschema.KindVersion
	group, realGroup string
}

// installOld returns the sandbox even with an error.
func (v *versionReplay) installOld(ctx context.Context) (*sandbox, error) {
	in := &sandbox{group: v.Server.UnusedGroup(), realGroup: v.old.CRD.Spec.Group}
	in.old = crdschema.KindVersion{CRD: in.copyOf(v.old.CRD), Version: v.old.Version}
	var err error
	in.Resource, err = v.Server.Resource(in.old)
	if err != nil {
		return in, err
	}
	return in, v.Server.Install(ctx, in.old.CRD)
}

func (in *sandbox) copyOf(crd *crdschema.CRD) *crdschema.CRD {
	copied := *crd
	copied.Spec.Group = in.group
	copied.Name = crd.Spec.Names.Plural + "." + in.group
	return &copied
}

// readable makes a message of the server's speak of the project's own group.
func (in *sandbox) readable(message string) string {
	return report.Clip(strings.ReplaceAll(message, in.group, in.realGroup), 600)
}
