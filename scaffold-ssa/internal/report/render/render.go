// Package render shows reports as text, Markdown, a GitHub comment, JSON or SARIF,
// and keeps text from a project from meaning anything in them. It works from a
// report alone, saved or fresh, so it must not know projects or servers.
package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Format is a way to show reports.
type Format string

// The formats.
const (
	Text     Format = "text"
	Markdown Format = "markdown"
	Comment  Format = "comment"
	JSON     Format = "json"
	SARIF    Format = "sarif"
)

// Formats lists them all, the default first.
var Formats = []Format{Text, Markdown, Comment, JSON, SARIF}

// Screen is what the Text format is written for.
type Screen struct {
	Color bool
	// Width is in columns. Zero stands for one that is not known.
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
		return []byte(asComment(reports)), nil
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
