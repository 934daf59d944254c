//go:build go1.23

package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"go/types"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const (
	clientGo      = "k8s.io/client-go"
	apiExtensions = "k8s.io/apiextensions-apiserver"
)

// isBuiltIn reports whether the generators know a type's builder. Naming such a type in a flag is a usage error.
func isBuiltIn(typeName string) bool {
	name, isMeta := strings.CutPrefix(typeName, metaV1+".")
	return isMeta && slices.Contains([]string{
		"Condition", "DeleteOptions", "LabelSelector", "LabelSelectorRequirement",
		"ManagedFieldsEntry", "ObjectMeta", "OwnerReference", "TypeMeta",
	}, name)
}

// existingBuilder returns the import path of the package that already has a type's builder, or "".
func (t *tree) existingBuilder(ctx context.Context, structure types.Type) string {
	object := objectOf(structure)
	if object == nil || t.apiPackage(object.Pkg()) != nil {
		return ""
	}
	from := object.Pkg().Path()
	builders, library := t.kubernetesBuilders(from)
	switch {
	case isBuiltIn(nameOf(structure)):
		return builders
	case t.external[nameOf(structure)] != "":
		return t.external[nameOf(structure)]
	case t.offered[t.packages[from].Dir+"."+object.Name()] != "":
		return t.offered[t.packages[from].Dir+"."+object.Name()]
	case t.external[from] != "":
		builders, library = t.external[from], ""
	case builders == "":
		return ""
	}
	if _, known := t.builderDirs[builders]; !known {
		t.builderDirs[builders] = t.findSource(ctx, builders, library)
	}
	if _, err := os.Stat(filepath.Join(t.builderDirs[builders], fileOf(object.Name()))); err != nil {
		return ""
	}
	return builders
}

// fileOf is the name that the generators give the file with a type's builder.
func fileOf(typeName string) string { return strings.ToLower(typeName) + ".go" }

func (t *tree) apiPackage(pkg *types.Package) *apiPackage {
	for _, api := range t.api {
		if api.types == pkg {
			return api
		}
	}
	return nil
}

// kubernetesBuilders returns the import path and module@version at which Kubernetes would have a package's builders.
func (l *loader) kubernetesBuilders(importPath string) (builders, library string) {
	if group, ok := below("k8s.io/api", importPath); ok {
		return path.Join(clientGo, "applyconfigurations", group), clientGo + "@" + l.versionOf(metaV1)
	}
	if group, ok := below(apiExtensions+"/pkg/apis", importPath); ok {
		builders = path.Join(apiExtensions, "pkg/client/applyconfiguration", group)
		return builders, apiExtensions + "@" + l.versionOf(importPath)
	}
	if importPath == metaV1 {
		return clientGo + "/applyconfigurations/meta/v1", clientGo + "@" + l.versionOf(metaV1)
	}
	return "", ""
}

// versionOf returns the version of the module that provides a package.
func (l *loader) versionOf(importPath string) string {
	m := l.packages[importPath].Module
	return cmp.Or(cmp.Or(m.Replace, m).Version, m.Version)
}

// kubernetesMinor is the N of apimachinery v0.N.
func (l *loader) kubernetesMinor() (minor int) {
	_, _ = fmt.Sscanf(l.versionOf(metaV1), "v0.%d", &minor) // any other version counts as old
	return minor
}

// findSource returns a package's folder. If go.mod or vendor lacks the package, it downloads the library.
func (l *loader) findSource(ctx context.Context, importPath, library string) string {
	listed, err := l.run(ctx, "go", "list", "-e", "-find", "-f", "{{.Dir}}", importPath)
	dir := strings.TrimSpace(string(listed))
	if err == nil && dir == "" && library != "" {
		var downloaded module
		listed, err = outsideModules().run(ctx, "go", "mod", "download", "-json", library)
		err = cmp.Or(err, json.Unmarshal(listed, &downloaded))
		dir = filepath.Join(downloaded.Dir, strings.TrimPrefix(importPath, downloaded.Path))
	}
	if err != nil || dir == "" {
		l.problemf("cannot find the builders in %s: %v", importPath, cmp.Or(err, os.ErrNotExist))
	}
	return dir
}

// schemaName returns a package's name in an OpenAPI schema: com.example.op.api for example.com/op/api.
func schemaName(importPath string) string {
	parts := strings.Split(importPath, "/")
	host := strings.Split(parts[0], ".")
	slices.Reverse(host)
	return strings.Join(append(host, parts[1:]...), ".")
}
