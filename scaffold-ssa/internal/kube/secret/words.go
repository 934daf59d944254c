// Package secret owns what may be shown of a text that may depend on a Secret. It must not know
// servers, manifests or reports.
//
// A program can pass a value through any encoding, so nothing here looks for one. It works the other way
// round: a word is hidden unless there is evidence that it does not come from a Secret.
package secret

import (
	"regexp"
	"strings"
)

// Hidden stands in for one hidden word, or for several in a row.
const Hidden = "<secret>"

// separators are what sentences, JSON, paths and URLs have between their words. Every other character is part of one.
const separators = `\s"'.,:;=/\\_()\[\]{}<>-`

const timeOfDay = `\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)?`

var (
	wordPattern = regexp.MustCompile(timeOfDay + `|[^` + separators + `]+`)
	timePattern = regexp.MustCompile(`^` + timeOfDay + `$`)
	// languagePattern matches a word of a language, a name in camel case or a small number, and no strong password.
	languagePattern = regexp.MustCompile(`^([A-Za-z][a-z]{0,14}([A-Z][a-z]{2,14})*|[A-Z]{2,6}|\d{1,5})$`)
)

func wordsOf(text string) []string { return wordPattern.FindAllString(text, -1) }

func isNumber(word string) bool { return strings.Trim(word, "0123456789") == "" }

// wordSet ignores case.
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

// hideWords keeps the words for which isShown holds. It is given each with its index among [wordsOf] the text.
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
