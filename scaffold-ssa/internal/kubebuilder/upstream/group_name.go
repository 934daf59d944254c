package upstream

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// The files that moveGroupName adds.
const (
	docTemplateFile   = apiDir + "/package_doc.go"
	docScaffolderFile = scaffoldsDir + "/api_package_doc.go"
)

const (
	groupNameLine = `^// ?\+groupName=.*\n`
	// packageComment ends at the first marker.
	packageComment = `^// Package .*\n(?:// [^+\n].*\n)*`
)

// moveGroupName moves +groupName to doc.go, the only file where
// applyconfiguration-gen looks for it. The other package markers stay, because
// "create api --ssa" looks for them in groupversion_info.go.
func moveGroupName(t *tree) (string, error) {
	group, err := t.templateBody(groupFile)
	if err != nil {
		return "", err
	}
	if !group.contains(groupNameLine) {
		if moved, err := scaffoldsDocFile(t); moved || err != nil {
			return unchanged, err
		}
	}
	marker, err := group.onlyMatch("+groupName marker", groupNameLine)
	if err != nil {
		return "", err
	}
	if err := needAPIFolders(group.source); err != nil {
		return "", err
	}

	comment := cutPackageComment(group) + marker.text
	group.replaceMatch(marker, "")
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
	if err := callDocScaffolder(t); err != nil {
		return "", err
	}
	return "Move `+groupName` from `groupversion_info.go` to a new `doc.go`, in new API packages only. " +
		"applyconfiguration-gen reads the marker from no other file, " +
		"and without it silently takes the group from the folder's name.", nil
}

// needAPIFolders checks that API packages go where the scaffolder that the
// patch adds will look for them.
func needAPIFolders(group *source) error {
	for _, code := range []string{
		`filepath.Join("api", "%[version]", "groupversion_info.go")`,
		`filepath.Join("api", "%[group]", "%[version]", "groupversion_info.go")`,
	} {
		_, err := findOne(group, code, func(call *ast.CallExpr) bool { return writtenAs(call, code) })
		if err != nil {
			return err
		}
	}
	return nil
}

// cutPackageComment removes the package comment, which belongs in doc.go, and
// returns it. A comment inside a template condition is left where it is.
func cutPackageComment(group *templateBody) string {
	found := group.matches(packageComment)
	if len(found) != 1 || !group.unconditional(found[0]) {
		return ""
	}
	group.replaceMatch(found[0], "")
	return found[0].text
}

// callDocScaffolder inserts the call that writes doc.go before the statement that writes
// groupversion_info.go. The order matters: the call recognises a new package by that file's absence.
func callDocScaffolder(t *tree) error {
	s, err := t.parse(apiScaffolderFile)
	if err != nil {
		return err
	}
	stmt, err := findOne(s, "`if err := scaffold.Execute(…, &api.Group{})` statement", executesGroupTemplate)
	if err != nil {
		return err
	}
	method, err := findOne(s, "method of apiScaffolder that scaffolds api.Group", func(fn *ast.FuncDecl) bool {
		return hasNamedReceiver(fn, "*apiScaffolder") && contains(fn, literalOf("api.Group"))
	})
	if err != nil {
		return err
	}
	if err := s.needFields("apiScaffolder", "config", "resource", "fs"); err != nil {
		return err
	}

	// The added call must use the method's own names for its receiver and its scaffold.
	receiver := method.Recv.List[0].Names[0].Name
	execute := find(stmt.Init, callOfMethod("Execute"))[0].Fun.(*ast.SelectorExpr)
	scaffold := types.ExprString(execute.X)
	s.insert(stmt.Pos(), "if err := "+receiver+".scaffoldPackageDoc("+scaffold+"); err != nil {\nreturn err\n}\n\n")
	return s.save()
}

func executesGroupTemplate(stmt *ast.IfStmt) bool {
	if stmt.Init == nil {
		return false
	}
	executes := find(stmt.Init, callOfMethod("Execute"))
	return len(executes) == 1 && contains(stmt.Init, literalOf("api.Group"))
}

func hasNamedReceiver(fn *ast.FuncDecl, typ string) bool {
	if fn.Recv == nil {
		return false
	}
	receiver := fn.Recv.List[0]
	return len(receiver.Names) == 1 && writtenAs(receiver.Type, typ)
}

// scaffoldsDocFile reports whether a template with +groupName writes doc.go and a scaffolder uses it.
func scaffoldsDocFile(t *tree) (bool, error) {
	var docTemplates []string // type names as a scaffolder writes them, such as api.Doc
	var scaffolders []*source
	for _, path := range t.goFilesUnder(scaffoldsDir) {
		isAPITemplate := strings.HasPrefix(path, apiDir+"/")
		isScaffolder := !strings.Contains(path, "/internal/")
		if isTestFile(path) || (!isAPITemplate && !isScaffolder) {
			continue
		}
		s, err := t.parse(path)
		if err != nil {
			return false, err
		}
		switch {
		case isScaffolder:
			scaffolders = append(scaffolders, s)
		case s.hasString("doc.go") && s.hasString("// +groupName="):
			for _, spec := range findAll[*ast.TypeSpec](s.file) {
				docTemplates = append(docTemplates, "api."+spec.Name.Name)
			}
		}
	}
	for _, typ := range docTemplates {
		usesIt := func(s *source) bool { return contains(s.file, literalOf(typ)) }
		if slices.ContainsFunc(scaffolders, usesIt) {
			return true, nil
		}
	}
	return false, nil
}
