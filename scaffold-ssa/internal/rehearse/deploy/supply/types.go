package supply

import (
	"cmp"
	"go/ast"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gobuffalo/flect"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// This file makes a CRD from Go types. It reads their syntax alone: controller-gen would have to load every
// dependency, and refuses many types that were not written for it.

// kind is the Go type of one version of a Kind.
type kind struct {
	group, version, kind, plural string
	isClusterScoped, hasStatus   bool

	importPath string
	module     listedModule
}

// name is that of its CRD.
func (k kind) name() string { return k.plural + "." + k.group }

var (
	groupInSource = regexp.MustCompile(
		`(?:\+groupName=|(?i:group(?:name)?)\s*(?:string\s*)?[:=]\s*")([a-z0-9-]+\.[a-z0-9.-]+)`)
	versionInSource = regexp.MustCompile(`Version\s*[:=]\s*"(v\d+\w*)"`)
	versionName     = regexp.MustCompile(`^(v\d+(?:(?:alpha|beta)\d+)?)$`)
	pluralOption    = regexp.MustCompile(`\bpath="?([a-z0-9]+)`)
	clusterOption   = regexp.MustCompile(`\bscope="?Cluster|\+genclient:nonNamespaced`)
)

// kindsIn returns the Kinds that the package in a folder declares.
func kindsIn(dir, importPath string, module listedModule) []kind {
	files := goFilesIn(dir)
	// A group with several versions often has its name in the folder above them.
	group := cmp.Or(search(files, groupInSource), search(goFilesIn(path.Dir(dir)), groupInSource))
	version := cmp.Or(search(files, versionInSource), firstGroup(versionName, path.Base(importPath)))
	var kinds []kind
	for _, file := range files {
		if group == "" || version == "" || !file.Contains("TypeMeta") {
			continue
		}
		for _, decl := range file.Types() {
			if !decl.IsObject() || !ast.IsExported(decl.Name()) {
				continue
			}
			var options string
			for _, marker := range decl.Markers {
				if strings.HasPrefix(marker.Name, "kubebuilder:resource") || marker.Name == "genclient:nonNamespaced" {
					options += marker.Text() + "\n"
				}
			}
			regular := flect.Pluralize(strings.ToLower(decl.Name()))
			kinds = append(kinds, kind{
				group: group, version: version, kind: decl.Name(), importPath: importPath, module: module,
				plural:          cmp.Or(firstGroup(pluralOption, options), regular),
				isClusterScoped: clusterOption.MatchString(options),
				hasStatus:       hasStatus(decl),
			})
		}
	}
	return kinds
}

func goFilesIn(dir string) gosource.Files {
	folder := workspace.InPlace(dir)
	var files gosource.Files
	for _, name := range folder.List(".") {
		if path.Ext(name) == ".go" && !strings.HasSuffix(name, "_test.go") {
			data, _ := folder.ReadFile(name) // the build reports a file that cannot be read
			files = append(files, &gosource.File{Path: name, Data: data})
		}
	}
	return files
}

// search returns the first group of the pattern's first match. It starts with the files that usually register a group.
func search(files gosource.Files, pattern *regexp.Regexp) string {
	for _, name := range []string{"doc.go", "groupversion_info.go", "register.go", ""} {
		for _, file := range files {
			if name != "" && file.Path != name {
				continue
			}
			if match := pattern.FindSubmatch(file.Data); match != nil {
				return string(match[1])
			}
		}
	}
	return ""
}

func firstGroup(pattern *regexp.Regexp, text string) string {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

func hasStatus(decl *gosource.TypeDecl) bool {
	fields, isStruct := decl.Spec.Type.(*ast.StructType)
	return isStruct && slices.ContainsFunc(fields.Fields.List, func(field *ast.Field) bool {
		return len(field.Names) == 1 && field.Names[0].Name == "Status"
	})
}

var crdType = metav1.TypeMeta{APIVersion: "apiextensions.k8s.io/v1", Kind: "CustomResourceDefinition"}

// metadataOf has the annotation without which the server refuses a CRD in a group below k8s.io.
func metadataOf(name string, labels map[string]string) metav1.ObjectMeta {
	annotations := map[string]string{apiextensionsv1.KubeAPIApprovedAnnotation: "unapproved, for a rehearsal"}
	return metav1.ObjectMeta{Name: name, Labels: labels, Annotations: annotations}
}

// crdOf returns a CRD that takes any fields, for the versions of one Kind.
func crdOf(versions []kind) *crdschema.CRD {
	first := versions[0]
	crd := &crdschema.CRD{TypeMeta: crdType, ObjectMeta: metadataOf(first.name(), nil)}
	crd.Spec.Group = first.group
	crd.Spec.Names = apiextensionsv1.CustomResourceDefinitionNames{Kind: first.kind, Plural: first.plural}
	crd.Spec.Scope = apiextensionsv1.NamespaceScoped
	if first.isClusterScoped {
		crd.Spec.Scope = apiextensionsv1.ClusterScoped
	}
	for _, k := range versions {
		if crdschema.VersionOf(crd, k.version) != nil {
			continue
		}
		schema := crdschema.Anything()
		schema.Type = "object"
		version := crdschema.Version{Name: k.version, Served: true, Storage: k == first}
		version.Schema = &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: schema}
		if k.hasStatus {
			status := &apiextensionsv1.CustomResourceSubresourceStatus{}
			version.Subresources = &apiextensionsv1.CustomResourceSubresources{Status: status}
		}
		crd.Spec.Versions = append(crd.Spec.Versions, version)
	}
	return crd
}
