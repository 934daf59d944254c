package upstream

import (
	"bytes"
	"embed"
	"text/template"
)

var (
	//go:embed templates/*.tmpl
	templateFiles embed.FS

	// The delimiters are << and >>, because these files contain Kubebuilder's own templates with {{ and }}.
	templates = template.Must(template.New("").Delims("<<", ">>").ParseFS(templateFiles, "templates/*.tmpl"))

	//go:embed templates/target.mk
	targetRule string
	//go:embed templates/install.mk
	installRule string
)

// goFile is the data for the template of a Go file that a patch adds.
type goFile struct {
	Licence string
	Module  string // Kubebuilder's module path
	Package string
	Comment string // the package comment that doc.go takes over
}

func render[Data goFile | description](name string, data Data) ([]byte, error) {
	var out bytes.Buffer
	err := templates.ExecuteTemplate(&out, name, data)
	return out.Bytes(), err
}

// createFrom adds the Go file that a template renders to.
func (t *tree) createFrom(path, templateName string, data goFile) error {
	if t.has(path) {
		return unrecognised(path, "no file of this name, as the patch adds one")
	}
	text, err := render(templateName, data)
	if err != nil {
		return err
	}
	return t.write(path, string(text))
}
