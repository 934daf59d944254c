package upstream

import "regexp"

// description is the data for the template of a pull request's text.
type description struct {
	Title     string
	Commit    string
	Done      []string // the steps' summaries
	Files     []string
	SSAFlag   bool // the checkout has "create api --ssa"
	Anonymous bool // the patch has no real author yet
}

func (pr pullRequest) describe(t *tree, summaries []string, changes []change) ([]byte, error) {
	types, err := t.templateBody(typesFile)
	if err != nil {
		return nil, err
	}
	d := description{
		Title:     pr.subject,
		Commit:    t.commit,
		Done:      summaries,
		SSAFlag:   types.contains(regexp.QuoteMeta(ssaField) + `\b`),
		Anonymous: t.author == anonymous,
	}
	for _, c := range changes {
		d.Files = append(d.Files, c.path)
	}
	return render(pr.name+".md.tmpl", d)
}
