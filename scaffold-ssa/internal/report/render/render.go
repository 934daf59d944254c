// Package render formats reports as text, Markdown, a GitHub comment, JSON or SARIF. It escapes all text
// that comes from a project, so that none acts as markup or as a terminal code. A report may have been
// loaded from a file, so the package must not know projects or servers.
package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

type Format string

const (
	Text     Format = "text"
	Markdown Format = "markdown"
	Comment  Format = "comment"
	JSON     Format = "json"
	SARIF    Format = "sarif"
)

// Formats lists every Format, the default first.
var Formats = []Format{Text, Markdown, Comment, JSON, SARIF}

// Screen describes the terminal for the Text format.
type Screen struct {
	Color bool
	// Width is in columns, or 0 if it is unknown.
	Width int
}

// Reports renders reports in a format. In JSON, one report is an object and several are a list.
func Reports(format Format, screen Screen, reports ...*report.Report) ([]byte, error) {
	switch format {
	case Text:
		return []byte(asText(reports, screen)), nil
	case Markdown:
		return []byte(asMarkdown(reports, math.MaxInt)), nil
	case Comment:
		if len(reports) == 1 && reports[0].Study != nil {
			return []byte(studyComment(reports[0])), nil
		}
		return []byte(asMarkdown(reports, commentLimit)), nil
	case SARIF:
		return encode(asSARIF(reports))
	case JSON:
		if len(reports) == 1 {
			return encode(reports[0])
		}
		return encode(reports)
	}
	return nil, fmt.Errorf("unknown format %q", format)
}

func encode(document any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(document)
	return out.Bytes(), err
}
