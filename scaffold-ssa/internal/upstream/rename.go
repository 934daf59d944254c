package upstream

// renameGroupVersion declares SchemeGroupVersion, which the generated utils.go
// refers to. It renames in place and puts the alias below, as Kubebuilder did
// in v4.13.1, so that projects from either have the same declarations.
func renameGroupVersion(t *tree) (string, error) {
	group, err := t.body(groupFile)
	if err != nil {
		return "", err
	}
	const renamed = `^(?:\t|var )SchemeGroupVersion += `
	if len(group.all(renamed)) > 0 {
		_, err := group.one("declaration of SchemeGroupVersion", renamed)
		return "", err
	}
	decl, err := group.one("one-line declaration of GroupVersion in a var block",
		`^(?:\t// GroupVersion (.*)\n((?:\t//.*\n)*))?\tGroupVersion += (schema\.GroupVersion\{.*\})\n`)
	if err != nil {
		return "", err
	}
	var text string
	if decl.groups[1] != "" {
		text = "\t// SchemeGroupVersion " + decl.groups[1] + "\n" + decl.groups[2]
	}
	group.replace(decl.start, decl.end, text+
		"\t// Generated apply configurations refer to it by this name.\n"+
		"\tSchemeGroupVersion = "+decl.groups[3]+"\n\n"+
		"\t// GroupVersion keeps code that uses the earlier name compiling.\n"+
		"\tGroupVersion = SchemeGroupVersion\n")
	const use = `\bGroupVersion: GroupVersion\b`
	for _, m := range group.all(use) {
		group.replace(m.start, m.end, "GroupVersion: SchemeGroupVersion")
	}
	return "Rename `GroupVersion` to `SchemeGroupVersion`, which the generated `utils.go` refers to. " +
		"`GroupVersion` stays as an alias, so code that uses it still compiles.", group.save()
}
