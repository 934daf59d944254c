package upstream

// Patterns for the template of groupversion_info.go.
const (
	schemeGroupVersionDeclaration = `^(?:\t|var )SchemeGroupVersion += `

	groupVersionComment     = `\t// GroupVersion (?P<firstLine>.*)\n(?P<moreLines>(?:\t//.*\n)*)`
	groupVersionDeclaration = `^(?:` + groupVersionComment + `)?` +
		`\tGroupVersion += (?P<value>schema\.GroupVersion\{.*\})\n`
	groupVersionUse = `\bGroupVersion: GroupVersion\b`
)

// renameGroupVersion declares SchemeGroupVersion, which the generated utils.go
// refers to. It renames in place and puts the alias below, as Kubebuilder did
// in v4.13.1, so that patched and newer releases scaffold the same declarations.
func renameGroupVersion(t *tree) (string, error) {
	group, err := t.templateBody(groupFile)
	if err != nil {
		return "", err
	}
	if group.contains(schemeGroupVersionDeclaration) {
		// The declaration counts only if it is outside any template condition.
		_, err := group.onlyMatch("declaration of SchemeGroupVersion", schemeGroupVersionDeclaration)
		return unchanged, err
	}
	old, err := group.onlyMatch("one-line declaration of GroupVersion in a var block", groupVersionDeclaration)
	if err != nil {
		return "", err
	}
	group.replaceMatch(old, renamedDeclaration(old))
	for _, use := range group.matches(groupVersionUse) {
		group.replaceMatch(use, "GroupVersion: SchemeGroupVersion")
	}
	if err := group.save(); err != nil {
		return "", err
	}
	return "Rename `GroupVersion` to `SchemeGroupVersion`, which the generated `utils.go` refers to. " +
		"`GroupVersion` stays as an alias, so code that uses it still compiles.", nil
}

// renamedDeclaration returns the text that replaces a groupVersionDeclaration. It keeps the comment and the value.
func renamedDeclaration(old match) string {
	var comment string
	if old.group("firstLine") != "" {
		comment = "\t// SchemeGroupVersion " + old.group("firstLine") + "\n" + old.group("moreLines")
	}
	return comment +
		"\t// Generated apply configurations refer to it by this name.\n" +
		"\tSchemeGroupVersion = " + old.group("value") + "\n\n" +
		"\t// GroupVersion keeps code that uses the earlier name compiling.\n" +
		"\tGroupVersion = SchemeGroupVersion\n"
}
