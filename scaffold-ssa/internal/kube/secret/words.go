// Package secret hides the values of Secrets in texts that are shown to the user. It must not know servers, manifests
// or reports.
//
// A program can pass a value through any encoding, so searching a text for the value would miss some. Instead, the text
// is split into words, and each word is hidden unless there is evidence that it does not come from a Secret. The main
// evidence is a control run: the same program is run again with other values in its Secrets ([Filter.StandIn]). Words
// that both runs write in the same place cannot depend on those values. [Filter.Show] has the exact rules.
// [WithoutQuotes] is a simpler filter for parse errors, which have no control run.
package secret

import (
	"regexp"
	"strings"
)

// Hidden replaces one hidden word, or several in a row.
const Hidden = "<secret>"

// separators are the characters between the words of sentences, JSON, paths and URLs.
const separators = `\s"'.,:;=/\\_()\[\]{}<>-`

const timestamp = `\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)?`

var (
	wordPattern = regexp.MustCompile(timestamp + `|[^` + separators + `]+`)
	timePattern = regexp.MustCompile(`^` + timestamp + `$`)
	// languagePattern matches an ordinary word, a camelCase name or a small number, but no strong password.
	languagePattern = regexp.MustCompile(`^([A-Za-z][a-z]{0,14}([A-Z][a-z]{2,14})*|[A-Z]{2,6}|\d{1,5})$`)
)

func wordsOf(text string) []string { return wordPattern.FindAllString(text, -1) }

func isNumber(word string) bool { return strings.Trim(word, "0123456789") == "" }

// wordSet is a set of words that ignores case.
type wordSet map[string]bool

func (s wordSet) add(text string) {
	for _, word := range wordsOf(text) {
		s[strings.ToLower(word)] = true
	}
}

func (s wordSet) has(word string) bool { return s[strings.ToLower(word)] }

func setOf(text string) wordSet {
	s := wordSet{}
	s.add(text)
	return s
}

// hideWords replaces the words for which isShown is false with [Hidden]. The index is into wordsOf(text).
func hideWords(text string, isShown func(index int, word string) bool) string {
	var shown strings.Builder
	end, followsHidden := 0, false
	for i, span := range wordPattern.FindAllStringIndex(text, -1) {
		between, word := text[end:span[0]], text[span[0]:span[1]]
		end = span[1]
		switch {
		case isShown(i, word):
			shown.WriteString(between + word)
			followsHidden = false
		case !followsHidden:
			shown.WriteString(between + Hidden)
			followsHidden = true
		}
	}
	return shown.String() + text[end:]
}
