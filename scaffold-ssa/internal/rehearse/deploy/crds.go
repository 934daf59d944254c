package deploy

import (
	"slices"
	"strings"

	"golang.org/x/mod/module"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/shipped"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// findOwnCRDs is for manifests that leave the CRDs to another step, such as a second chart. It looks in config/crd,
// and then for any CRD of the project on which the manager has rights.
func (r *revision) findOwnCRDs() ([]*crdschema.CRD, error) {
	objects, err := r.renderPart(crdDir, crdDir+"/bases")
	if err != nil {
		return nil, err
	}
	crds, err := ofKind[crdschema.CRD](objects, crdKind)
	if err != nil {
		return nil, report.InFile(crdDir).Problemf("%v", err).Next(giveManifests)
	}
	if len(crds) > 0 {
		return crds, nil
	}
	names, err := r.stage.Files()
	rules := r.install.Rules()
	for _, source := range shipped.Find(r.stage.FS(), slices.DeleteFunc(names, isAside)) {
		found, _ := source.Unpatched() // nobody has named this file, so its faults are no reason to stop
		for _, crd := range found {
			if crdschema.Converts(crd) {
				// The source has dropped the webhook's address. An empty one is reported as left out.
				crd.Spec.Conversion.Webhook = &apiextensionsv1.WebhookConversion{}
			}
			if reaches(rules, crd.Spec.Group) && crdschema.Find(crds, crd.Name) == nil {
				crds = append(crds, crd)
			}
		}
	}
	return crds, err
}

// readOtherCRDs reads the entries of rehearse.crds that are files, and notes those that are import paths.
func (r *revision) readOtherCRDs() error {
	for _, name := range r.settings.CRDs {
		host, _, hasSlash := strings.Cut(name, "/")
		importPath := strings.TrimRight(name, "/")
		isImportPath := hasSlash && strings.Contains(host, ".") && module.CheckImportPath(importPath) == nil
		if isImportPath && !r.holderOf(name).Has(name) {
			r.install.ModuleCRDs = append(r.install.ModuleCRDs, importPath)
			continue
		}
		objects, err := r.readNamed([]string{name})
		if err != nil {
			return err
		}
		crds, err := ofKind[crdschema.CRD](objects, crdKind)
		if err != nil {
			return report.InFile(name).Problemf("%v", err).Next("mend it, or take it out of " + config.File)
		}
		r.install.AddCRDs(crds...)
	}
	return nil
}

// AddCRDs adds the CRDs of other projects, apart from those that the install has already.
func (install *Install) AddCRDs(crds ...*crdschema.CRD) {
	for _, crd := range crds {
		if !install.HasCRD(crd.Name) {
			install.OtherCRDs = append(install.OtherCRDs, crd)
		}
	}
}

// HasCRD reports whether the install has a CRD of this name, of the project's or another's.
func (install *Install) HasCRD(name string) bool {
	return crdschema.Find(install.CRDs, name) != nil || crdschema.Find(install.OtherCRDs, name) != nil
}
