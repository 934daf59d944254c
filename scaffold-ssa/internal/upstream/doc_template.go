package upstream

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

const (
	docTemplateFile   = apiDir + "/package_doc.go"
	docScaffolderFile = scaffoldsDir + "/api_package_doc.go"
)

// moveGroupName moves +groupName to doc.go, the only file where
// applyconfiguration-gen looks for it. The other package markers stay, because
// "create api --ssa" looks for them in groupversion_info.go.
func moveGroupName(t *tree) (string, error) {
	group, err := t.body(groupFile)
	if err != nil {
		return "", err
	}
	const markerLine = `^// ?\+groupName=.*\n`
	if len(group.all(markerLine)) == 0 {
		if moved, err := scaffoldsDoc(t); moved || err != nil {
			return "", err
		}
	}
	marker, err := group.one("+groupName marker", markerLine)
	if err != nil {
		return "", err
	}
	// The scaffolder that the patch adds has to work out the same folders.
	for _, path := range []string{
		`filepath.Join("api", "%[version]", "groupversion_info.go")`,
		`filepath.Join("api", "%[group]", "%[version]", "groupversion_info.go")`,
	} {
		if _, err := findOne(group.source, path, func(c *ast.CallExpr) bool { return is(c, path) }); err != nil {
			return "", err
		}
	}

	comment := marker.groups[0]
	group.replace(marker.start, marker.end, "")
	if docs := group.all(`^// Package .*\n(?:// [^+\n].*\n)*`); len(docs) == 1 && group.unconditional(docs[0]) {
		comment = docs[0].groups[0] + comment
		group.replace(docs[0].start, docs[0].end, "")
	}
	if err := group.save(); err != nil {
		return "", err
	}

	data := goFile{Licence: group.licence(), Module: t.module, Comment: comment}
	if err := t.createFrom(docTemplateFile, "package_doc.go.tmpl", data); err != nil {
		return "", err
	}
	if err := t.createFrom(docScaffolderFile, "api_package_doc.go.tmpl", data); err != nil {
		return "", err
	}
	return "Move `+groupName` from `groupversion_info.go` to a new `doc.go`, in new API packages only. " +
		"applyconfiguration-gen reads the marker from no other file, and without it silently takes the group from the folder's name.", callDocScaffolder(t)
}

// callDocScaffolder puts the call ahead of the statement that writes
// groupversion_info.go, whose absence is how a new package is told from an old one.
func callDocScaffolder(t *tree) error {
	s, err := t.parse(apiScaffolderFile)
	if err != nil {
		return err
	}
	writesGroup := func(n ast.Node) bool { return n != nil && len(find(n, literalOf("api.Group"))) > 0 }
	stmt, err := findOne(s, "`if err := scaffold.Execute(…, &api.Group{})` statement", func(stmt *ast.IfStmt) bool {
		return writesGroup(stmt.Init) && len(find(stmt.Init, isExecute)) == 1
	})
	if err != nil {
		return err
	}
	method, err := findOne(s, "method of apiScaffolder that scaffolds api.Group", func(fn *ast.FuncDecl) bool {
		return fn.Recv != nil && len(fn.Recv.List[0].Names) == 1 && is(fn.Recv.List[0].Type, "*apiScaffolder") && writesGroup(fn)
	})
	if err != nil {
		return err
	}
	if err := s.needFields("apiScaffolder", "config", "resource", "fs"); err != nil {
		return err
	}
	scaffold := types.ExprString(find(stmt.Init, isExecute)[0].Fun.(*ast.SelectorExpr).X)
	s.insert(stmt.Pos(), "if err := "+method.Recv.List[0].Names[0].Name+".scaffoldPackageDoc("+scaffold+"); err != nil {\nreturn err\n}\n\n")
	return s.save()
}

func isExecute(call *ast.CallExpr) bool { return calls(call, "Execute") }

// scaffoldsDoc reports whether a template with +groupName writes doc.go and a scaffolder uses it.
func scaffoldsDoc(t *tree) (bool, error) {
	var docTypes []string
	var scaffolders []*source
	for _, path := range t.under(scaffoldsDir) {
		inAPI := strings.HasPrefix(path, apiDir+"/")
		if strings.HasSuffix(path, "_test.go") || !inAPI && strings.Contains(path, "/internal/") {
			continue
		}
		s, err := t.parse(path)
		if err != nil {
			return false, err
		}
		if !inAPI {
			scaffolders = append(scaffolders, s)
		} else if s.hasString("doc.go") && s.hasString("// +groupName=") {
			for _, spec := range find(s.file, func(*ast.TypeSpec) bool { return true }) {
				docTypes = append(docTypes, "api."+spec.Name.Name)
			}
		}
	}
	return slices.ContainsFunc(scaffolders, func(s *source) bool {
		return slices.ContainsFunc(docTypes, func(typ string) bool { return len(find(s.file, literalOf(typ))) > 0 })
	}), nil
}
