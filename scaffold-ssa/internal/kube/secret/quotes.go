package secret

import (
	"errors"
	"path"
	"regexp"
	"strings"
)

var (
	// mentionsSecret matches a file that declares, patches or generates a Secret, whether or not it parses.
	mentionsSecret = regexp.MustCompile(`(?i)kind["']?\s*:\s*["']?Secret\b|secretGenerator|stringData`)
	commentLine    = regexp.MustCompile(`(?m)^\s*#.*`)
	fileName       = regexp.MustCompile(`^[\w./@+ -]+$`)
	// manifestWords are the standard keys of such files. They are always shown, since they locate an error.
	manifestWords = setOf(`apiVersion v1 kind metadata name namespace type data stringData Secret
		resources patches path target secretGenerator literals envs files kustomization yaml`)
)

// WithoutQuotes hides what an error of a parser or of kustomize may quote from a Secret. files are the inputs, by name.
// If none of them has a Secret, the error is returned unchanged.
func WithoutQuotes(err error, files map[string][]byte) error {
	if err == nil {
		return nil
	}
	hasSecret := false
	inNames, inValues := wordSet{}, wordSet{}
	for name, data := range files {
		// kustomize also tries to open an inline patch as a file, so a name may really be a patch's text.
		if fileName.MatchString(name) {
			inNames.add(name)
		}
		isSecret := mentionsSecret.Match(data)
		hasSecret = hasSecret || isSecret
		// A file that is neither an object nor a kustomization may be a secretGenerator's input, or a patch.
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
		if isNumber(word) { // may be a byte of a value, so only line numbers and the like are shown
			isPlace := i > 0 && (words[i-1] == "line" || words[i-1] == "document")
			return (isPlace && strings.Contains(text, words[i-1]+" "+word)) || inNames.has(word)
		}
		// Being in no file is not enough, since kustomize also prints the base64 that it has made of a value.
		isFromParser := !inValues.has(word) && languagePattern.MatchString(word)
		return inNames.has(word) || manifestWords.has(word) || isFromParser
	}))
}
