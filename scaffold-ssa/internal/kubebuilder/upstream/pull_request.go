package upstream

import (
	"bytes"
	"fmt"
	"go/doc/comment"
	"net/mail"
	"regexp"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// mailStart is the fixed line by which git tells where a patch starts. The
// zeros stand for the commit, which does not exist yet.
const mailStart = "From 0000000000000000000000000000000000000000 Mon Sep 17 00:00:00 2001"

// mail formats a commit as "git format-patch" does. It has no date, so the
// same checkout always gives the same bytes and "git am" uses the current time.
func (pr pullRequest) mail(author mail.Address, summaries []string, changes []change) []byte {
	var out bytes.Buffer
	fmt.Fprintln(&out, mailStart)
	fmt.Fprintf(&out, "From: %s\n", author.String())
	fmt.Fprintf(&out, "Subject: [PATCH] %s\n\n", pr.subject)
	// The printer of doc comments is the standard library's only way to wrap text.
	var parser comment.Parser
	printer := comment.Printer{TextWidth: 72}
	out.Write(printer.Text(parser.Parse(pr.reason + "\n\n" + strings.Join(summaries, "\n\n"))))
	out.WriteString("---\n")
	for _, c := range changes {
		from := "a/" + c.path
		to := "b/" + c.path
		fmt.Fprintf(&out, "diff --git %s %s\n", from, to)
		if c.before == "" {
			out.WriteString("new file mode 100644\n")
			from = "/dev/null"
		}
		out.WriteString(udiff.Unified(from, to, c.before, c.after))
	}
	return out.Bytes()
}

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
