package upstream

import (
	"bytes"
	"fmt"
	"go/doc/comment"
	"net/mail"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// mail lays a commit out as "git format-patch" does. It has no date, so the
// same checkout always gives the same bytes and "git am" uses the current time.
func (pr pullRequest) mail(author mail.Address, done []string, changes []change) []byte {
	var out bytes.Buffer
	// The first line is a fixed mark by which git tells where a patch starts.
	fmt.Fprintf(&out, "From %040d Mon Sep 17 00:00:00 2001\nFrom: %s\nSubject: [PATCH] %s\n\n", 0, &author, pr.subject)

	message := strings.Join(append([]string{pr.reason}, done...), "\n\n")
	out.Write((&comment.Printer{TextWidth: 72}).Text(new(comment.Parser).Parse(message)))
	out.WriteString("---\n")

	for _, c := range changes {
		from, to := "a/"+c.path, "b/"+c.path
		fmt.Fprintf(&out, "diff --git %s %s\n", from, to)
		if c.before == "" {
			out.WriteString("new file mode 100644\n")
			from = "/dev/null"
		}
		out.WriteString(udiff.Unified(from, to, c.before, c.after))
	}
	return out.Bytes()
}
