package fuzz

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/specimen"
)

// objectsPerPair is the number of random objects. The replay adds edge cases of the changed fields.
const objectsPerPair = 24

func (d dice) crd() *crdschema.CRD {
	root := &crdschema.Schema{Type: "object", Properties: map[string]crdschema.Schema{"spec": d.object(3)}}
	spec := root.Properties["spec"]
	d.mutateKeyword(&spec)
	spec.Nullable = false
	root.Properties["spec"] = spec
	v1 := crdschema.Version{Name: "v1", Served: true, Storage: true}
	v1.Schema = &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: root}
	if d.oneIn(8) {
		root.Properties["status"] = d.object(2)
		v1.Subresources = &apiextensionsv1.CustomResourceSubresources{}
		v1.Subresources.Status = &apiextensionsv1.CustomResourceSubresourceStatus{}
	}

	crd := &crdschema.CRD{}
	crd.Name = "widgets.fuzz.example.com"
	crd.Spec.Group = "fuzz.example.com"
	crd.Spec.Scope = apiextensionsv1.ClusterScoped
	crd.Spec.Names = apiextensionsv1.CustomResourceDefinitionNames{Kind: "Widget", Plural: "widgets"}
	crd.Spec.Versions = []crdschema.Version{v1}
	if d.oneIn(10) {
		d.addVersion(crd)
	}
	apiextensionsv1.SetDefaults_CustomResourceDefinitionSpec(&crd.Spec)
	return crd
}

func (d dice) addVersion(crd *crdschema.CRD) {
	v2 := crd.Spec.Versions[0].DeepCopy()
	v2.Name = "v2"
	v2.Served = !d.oneIn(4)
	v2.Storage = false
	if !d.oneIn(4) {
		d.changeSchema(v2.Schema.OpenAPIV3Schema)
	}
	crd.Spec.Versions = append(crd.Spec.Versions, *v2)
	if !d.oneIn(3) {
		moveStorage(crd)
	}
}

func moveStorage(crd *crdschema.CRD) {
	for i := range crd.Spec.Versions {
		crd.Spec.Versions[i].Storage = !crd.Spec.Versions[i].Storage
	}
}

// changed is a copy of a CRD with a change or two.
func (d dice) changed(old *crdschema.CRD) *crdschema.CRD {
	crd := old.DeepCopy()
	versions := crd.Spec.Versions
	switch {
	case len(versions) == 1 && d.oneIn(12):
		d.addVersion(crd)
	case len(versions) == 2 && d.oneIn(3):
		moveStorage(crd)
	default:
		for range 1 + d.IntN(2) {
			d.changeSchema(pick(d, versions...).Schema.OpenAPIV3Schema)
		}
	}
	return crd
}

func (d dice) changeSchema(root *crdschema.Schema) {
	var fields, structs []crdschema.Path
	for at, s := range crdschema.All(root) {
		if len(at) > 0 {
			fields = append(fields, at)
		}
		if len(at) > 0 && s.Type == "object" && crdschema.Items(s) == nil {
			structs = append(structs, at)
		}
	}
	at := pick(d, structs...)
	switch d.IntN(10) {
	case 0:
		edit(root, at, func(s *crdschema.Schema) { delete(s.Properties, pick(d, names...)) })
	case 1, 2:
		edit(root, at, d.addField)
	case 3, 4, 5:
		// A new field, and a rule on its struct or on one above that.
		edit(root, at, d.addField)
		edit(root, at[:1+d.IntN(len(at))], d.mutateRule)
	default:
		edit(root, pick(d, fields...), d.mutateKeyword)
	}
}

func (d dice) addField(s *crdschema.Schema) {
	added := d.field(1)
	if d.oneIn(4) {
		d.mutateDefault(&added)
	}
	if s.Properties == nil {
		s.Properties = map[string]crdschema.Schema{}
	}
	s.Properties[pick(d, "e", "e", "d", "b")] = added
}

func edit(s *crdschema.Schema, at crdschema.Path, change func(*crdschema.Schema)) {
	switch {
	case len(at) == 0:
		change(s)
	case at[0] == crdschema.Each:
		edit(crdschema.Items(s), at[1:], change)
	default:
		property := s.Properties[at[0]]
		edit(&property, at[1:], change)
		s.Properties[at[0]] = property
	}
}

func (d dice) objects(crd *crdschema.CRD) specimen.Samples {
	var objects specimen.Samples
	served := crdschema.Served(crd)
	for range objectsPerPair {
		k := pick(d, served...)
		object := jsonobj.Object{"apiVersion": k.APIVersion(), "kind": crd.Spec.Names.Kind}
		for _, name := range crdschema.PropertyNames(k.Schema()) {
			object[name] = d.value(crdschema.Property(crdschema.FlatSchema(k.Version), name), 0.2+0.8*d.Float64())
		}
		objects = append(objects, object)
	}
	return objects
}
