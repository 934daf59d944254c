package secret

import (
	"errors"
	"path"
	"regexp"
	"strings"
)

var (
	// namesSecret matches a file that declares, patches or generates a Secret, whether or not it parses.
	namesSecret = regexp.MustCompile(`(?i)kind["']?\s*:\s*["']?Secret\b|secretGenerator|stringData`)
	commentLine = regexp.MustCompile(`(?m)^\s*#.*`)
	fileName    = regexp.MustCompile(`^[\w./@+ -]+$`)
	// manifestWords are the keys that such files have, by which an error says where it is.
	manifestWords = setOf(`apiVersion v1 kind metadata name namespace type data stringData Secret
		resources patches path target secretGenerator literals envs files kustomization yaml`)
)

// WithoutQuotes takes out of the error of a parser, or of kustomize, what it may quote from a Secret. files has
// all that was to be read, by name. Without a Secret among them, the error stays as it is.
func WithoutQuotes(err error, files map[string][]byte) error {
	if err == nil {
		return nil
	}
	hasSecret := false
	inNames, inValues := wordSet{}, wordSet{}
	for name, data := range files {
		// kustomize tries an inline patch as a file's name too.
		if fileName.MatchString(name) {
			inNames.add(name)
		}
		isSecret := namesSecret.Match(data)
		hasSecret = hasSecret || isSecret
		// What is neither an object nor a kustomization may be a generator's input, or a patch with a value.
		isOther := strings.Contains(string(data), "apiVersion") ||
			strings.HasPrefix(strings.ToLower(path.Base(name)), "kustomization")
		if isSecret || !isOther {
			inValues.add(commentLine.ReplaceAllString(string(data), ""))
		}
	}
	if !hasSecret {
		return err
	}
	text := err.Error()
	words := wordsOf(text)
	return errors.New(hideWords(text, func(i int, word string) bool {
		if isNumber(word) { // a value's bytes are printed as numbers too
			isPlace := i > 0 && (words[i-1] == "line" || words[i-1] == "document")
			return (isPlace && strings.Contains(text, words[i-1]+" "+word)) || inNames.has(word)
		}
		// kustomize also prints the base64 that it has made, which is in no file, and looks like no word.
		isLibrarys := !inValues.has(word) && languagePattern.MatchString(word)
		return inNames.has(word) || manifestWords.has(word) || isLibrarys
	}))
}
