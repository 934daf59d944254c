//go:build go1.23

package main

import (
	"cmp"
	"context"
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
)

// copier makes the copy of the types that applyconfiguration-gen reads. The generator gets many Go types wrong,
// such as named lists and embedded pointers, so the copy has the same JSON in shapes that it gets right. The
// copy imports nothing real: a struct that gets a builder is written out in an input package, and any other
// named type is an empty stub. What no shape can express is a mark in a name, which restore turns into an edit.
type copier struct {
	*tree
	ctx       context.Context
	copies    map[string]*packageCopy // all packages, by their paths in the copy
	inputs    map[string]*packageCopy // the generator's inputs, by their real import paths
	structs   map[string]declaration  // the structs that get a builder, by nameOf
	mapped    map[string]bool         // the values of --external-applyconfigurations
	realPaths map[string]string       // path in the copy -> real import path
}

// packageCopy is a package of the copy. declarations has the source text of each type, by its name.
type packageCopy struct {
	path, header string
	imports      []*packageCopy
	declarations map[string]string
	folder       string // where in the output an input's builders go
}

// declaration is a type of the copy.
type declaration struct {
	pkg  *packageCopy
	name string
}

// The marks are suffixes of names in the copy. restore finds them in the generator's output, and removes them.
const (
	markPlain  = "zq9plain"  // on a type: setters take the type itself, and no builder
	markEmpty  = "zq9empty"  // on a list or map: send it also when it is empty
	markString = "zq9string" // on a json name: add the option ",string"
	markKind   = "zq9kind"   // on a Kind: its name cannot be the parameter of its Extract function
)

// ref returns the name by which this package refers to a type, and adds the import that it needs.
func (p *packageCopy) ref(d declaration) string {
	if d.pkg == p {
		return d.name
	}
	if !slices.Contains(p.imports, d.pkg) {
		p.imports = append(p.imports, d.pkg)
	}
	return fmt.Sprintf("p%d.%s", slices.Index(p.imports, d.pkg), d.name)
}

func (p *packageCopy) text() string {
	text := p.header + "package p\n"
	for i, imported := range p.imports {
		text += fmt.Sprintf("import p%d %q\n", i, imported.path)
	}
	// The blank lines keep one type's comment from being read as the next one's.
	return text + "\n\n\n" + strings.Join(slices.Sorted(maps.Values(p.declarations)), "\n\n\n\n")
}

// packageAt returns the copy's package at a path, which it adds if need be.
func (c *copier) packageAt(copyPath string) *packageCopy {
	if c.copies[copyPath] == nil {
		c.copies[copyPath] = &packageCopy{path: copyPath, declarations: map[string]string{}}
	}
	return c.copies[copyPath]
}

const standardPrefix = "std.invalid/"

// pathInCopy returns a package's path in the copy, where it is neither internal nor in the standard library.
func (c *copier) pathInCopy(importPath string) string {
	copyPath := importable(importPath)
	if pkg := c.packages[importPath]; pkg != nil && pkg.Standard {
		copyPath = standardPrefix + copyPath
	}
	c.realPaths[copyPath] = importPath
	return copyPath
}

// importable renames the folders from which the go command forbids imports: internal becomes internaltypes.
func importable(name string) string {
	parts := strings.Split(name, "/")
	for i, part := range parts {
		if part == "internal" || part == "vendor" || part == "testdata" {
			parts[i] += "types"
		}
	}
	return path.Join(parts...)
}

// stub declares an empty struct, unless the package already has a type of that name.
func (p *packageCopy) stub(name string) declaration {
	p.declarations[name] = cmp.Or(p.declarations[name], "type "+name+" struct{}")
	return declaration{p, name}
}

// input returns the package that holds the copies of a package's structs.
func (c *copier) input(pkg *types.Package) *packageCopy {
	if known := c.inputs[pkg.Path()]; known != nil {
		return known
	}
	// The generator takes the version from the last folder, and drops one of two
	// inputs whose last two folders are the same.
	parent, version := path.Split("copy.invalid/" + importable(pkg.Path()))
	header := ""
	if api := c.apiPackage(pkg); api != nil {
		version = api.version
		header = "// +" + groupMarker + "=" + api.group + "\n"
	} else if !token.IsIdentifier(version) {
		version = pkg.Name()
	}
	copyPath := parent + version
	for n := 2; c.inputGeneratedAt(generatedFolder(copyPath)) != nil; n++ {
		copyPath = path.Clean(parent) + strconv.Itoa(n) + "/" + version
	}

	input := c.packageAt(copyPath)
	input.header = header
	input.folder = c.folderOf(c.packages[pkg.Path()])
	for otherPath, other := range c.inputs {
		if other.folder == input.folder {
			const next = "add -folder=%[1]s:another/folder to the Makefile"
			c.problemf("%s and %s would have their builders in one folder: "+next, pkg.Path(), otherPath)
		}
	}
	c.inputs[pkg.Path()] = input
	c.realPaths[copyPath] = pkg.Path()
	c.realPaths[c.generatedPath(input)] = path.Join(c.outPackage(), input.folder)
	return input
}

// generatedFolder is where in its output the generator puts the builders of an input.
func generatedFolder(copyPath string) string {
	return strings.ToLower(path.Join(path.Base(path.Dir(copyPath)), path.Base(copyPath)))
}

// generatedPath returns the import path by which the generator's output refers to the builders of an input.
func (c *copier) generatedPath(input *packageCopy) string {
	return path.Join(c.pathInCopy(c.outPackage()), generatedFolder(input.path))
}

func (c *copier) inputGeneratedAt(folder string) *packageCopy {
	for _, input := range c.inputs {
		if generatedFolder(input.path) == folder {
			return input
		}
	}
	return nil
}

// outPackage is the import path of the output folder.
func (t *tree) outPackage() string {
	rel, _ := below(t.dir, t.out)
	return path.Join(t.requested[0].Module.Path, rel)
}

// folderOf returns the folder for a package's builders. It depends only on the package, so no new field moves them.
func (t *tree) folderOf(pkg *source) string {
	if folder := t.chosenFolder(pkg); folder != "" {
		return folder
	}
	if pkg.Module == nil || pkg.Module.Path != t.requested[0].Module.Path {
		return importable(pkg.ImportPath)
	}
	for _, root := range append(slices.Clone(t.roots), t.dir) {
		if rel, ok := below(absolute(root), pkg.Dir); ok && rel != "." {
			return importable(rel)
		} else if ok {
			break
		}
	}
	return pkg.Name
}

// chosenFolder returns a package's -folder flag. For an API package, the flag applies only in the package's own tree.
func (t *tree) chosenFolder(pkg *source) string {
	for _, other := range t.trees {
		if other != t && slices.Contains(other.dirs, relative(pkg.Dir)) {
			return ""
		}
	}
	return t.folders[pkg.ImportPath]
}

// structOf copies a struct that gets a builder here. holder is the field that leads to it.
func (c *copier) structOf(t types.Type, holder field) declaration {
	if known, ok := c.structs[nameOf(t)]; ok {
		return known
	}
	var d declaration
	if object := objectOf(t); object != nil {
		d = declaration{c.input(object.Pkg()), exported(object.Name())}
	} else {
		owner := c.structOf(holder.owner, holder)
		d = declaration{owner.pkg, strings.TrimSuffix(owner.name, markKind) + holder.name}
	}
	isKind := c.isWanted(t)
	if isKind && breaksExtract(d.name) {
		d.name += markKind
	}
	for name, n := d.name, 2; !isKind && c.isTaken(d, objectOf(t)); n++ {
		d.name = name + strconv.Itoa(n)
	}
	c.structs[nameOf(t)] = d
	d.pkg.declarations[d.name] = "" // reserve the name, in case the type is recursive

	doc := commentText(c.docOf(t))
	if isKind {
		doc += c.kindMarkers(t)
	}
	body := &structCopy{copier: c, pkg: d.pkg}
	d.pkg.declarations[d.name] = doc + "type " + d.name + " struct {\n" + body.members(t, isKind) + "}"
	return d
}

func (t *tree) isWanted(structure types.Type) bool {
	return slices.ContainsFunc(t.api, func(api *apiPackage) bool {
		return slices.ContainsFunc(api.kinds, func(kind *types.Named) bool { return kind == structure })
	})
}

// isTaken reports whether another type has this name, or its builder would have the same file name.
func (c *copier) isTaken(d declaration, object *types.TypeName) bool {
	for name := range d.pkg.declarations {
		if fileOf(name) == fileOf(d.name) {
			return true
		}
	}
	scope := c.packages[c.realPaths[d.pkg.path]].types.Scope()
	return slices.ContainsFunc(scope.Names(), func(name string) bool {
		other := scope.Lookup(name)
		return other != object && (name == d.name || (fileOf(name) == fileOf(d.name) && c.isWanted(other.Type())))
	})
}

func exported(name string) string {
	letters := []rune(name)
	name = strings.ToUpper(string(letters[0])) + string(letters[1:])
	if !token.IsExported(name) {
		return "X" + name
	}
	return name
}

// breaksExtract reports whether a Kind's name cannot be a parameter of its Extract function.
func breaksExtract(kind string) bool {
	parameter := strings.ToLower(kind[:1]) + kind[1:]
	used := []string{"b", "err", "fieldManager", "subresource", "internal", "managedfields"}
	return token.IsKeyword(parameter) || slices.Contains(used, parameter)
}

// commentText returns a doc comment with its markers made harmless, since the generator panics on some of them.
func commentText(doc comment) string {
	text := ""
	for _, line := range doc {
		if strings.HasPrefix(strings.TrimSpace(line), "+") {
			line = "+marker"
		}
		text += "// " + line + "\n"
	}
	return text
}

// kindMarkers returns the +genclient markers that match the scope and the status of a Kind's CRD.
func (c *copier) kindMarkers(kind types.Type) string {
	doc := c.docOf(kind)
	markers := "// +genclient\n"
	resource := strings.ReplaceAll(strings.Join(doc.values("kubebuilder:resource"), ","), `"`, "")
	if strings.Contains(resource, "scope=Cluster") {
		markers += "// +genclient:nonNamespaced\n"
	}
	hasStatus := doc.has("genclient", "kubebuilder:subresource:status") && !doc.has("genclient:noStatus")
	if !hasStatus {
		markers += "// +genclient:noStatus\n"
	}
	return markers
}
