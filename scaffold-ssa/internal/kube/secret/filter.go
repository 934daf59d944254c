package secret

import (
	"slices"
	"strings"
)

// Filter hides the words that may depend on a Secret, in the texts of a program that could read Secrets.
//
// A word is shown if the control run has written it too, in the same place. But the control run's made-up values may
// stop the program early. So a word is also shown if it is known from a public text and is part of no Secret.
type Filter struct {
	// values maps each Secret value, in lower case, to its long words. words is the union of those words.
	values map[string][]string
	words  wordSet
	// common has the words that occur in any cluster, and public the words of the project outside its Secrets.
	common, public wordSet

	// standIns maps a word of a Secret to its replacement in the control run.
	standIns map[string]string
	// replaced has the words that got a stand-in, and controlWords the words of the control run's Secrets.
	replaced, controlWords wordSet
}

// NewFilter returns a filter that hides nothing until [Filter.AddValue] is called.
func NewFilter() *Filter {
	return &Filter{
		values:       map[string][]string{},
		words:        wordSet{},
		common:       wordSet{},
		public:       wordSet{},
		standIns:     map[string]string{},
		replaced:     wordSet{},
		controlWords: wordSet{},
	}
}

// minSecretLength is the length from which a single word counts as secret. Shorter words occur in every text.
const minSecretLength = 4

// AddValue records a value that a Secret has had.
func (f *Filter) AddValue(value string) {
	words := slices.DeleteFunc(wordsOf(value), func(word string) bool { return len(word) < minSecretLength })
	f.values[strings.ToLower(value)] = words
	f.words.add(strings.Join(words, " "))
}

// AddControlValue records a value that a Secret has had in the control run.
func (f *Filter) AddControlValue(value string) { f.controlWords.add(value) }

// AddCommon records a text whose words are too common to give a Secret away, even if the Secret contains them.
func (f *Filter) AddCommon(text string) { f.common.add(text) }

// AddPublic records a text of the project, such as its source. It is no Secret, but may hold a copy of one.
func (f *Filter) AddPublic(text string) { f.public.add(text) }

// Show returns text with the words that may depend on a Secret hidden. inControl are the texts that the control run has
// written in the same place, such as the values of the same field.
func (f *Filter) Show(text string, inControl []string) string {
	if len(f.values) == 0 {
		return text
	}
	words := wordsOf(text)
	isRepeated := repeatedWords(text, inControl)
	f.distrustPartialRepeats(words, isRepeated)
	// A constant Secret is the same in the control run, and so are its encodings. If there is one, being repeated is
	// not enough for a word: it must also be short or known.
	constants := f.constantWords()
	trustsControl := len(constants) == 0
	isSpelled := spelledOut(words)
	isWholeRepeated := trustsControl && slices.Contains(inControl, text)
	return hideWords(text, func(i int, word string) bool {
		switch {
		case isSpelled[i] && !isWholeRepeated:
			return len(word) > 1 && f.isSafeAlone(word)
		case !isRepeated[i]:
			return f.isSafeAlone(word)
		case constants.has(word):
			return false
		case f.words.has(word):
			return languagePattern.MatchString(word)
		}
		return trustsControl || len(word) < minSecretLength || f.isKnown(word)
	})
}

// distrustPartialRepeats looks at each run of consecutive Secret words, and marks all of it as not repeated if one word
// is not. A value can have a part that is the same in every run, such as the prefix of a random password.
func (f *Filter) distrustPartialRepeats(words []string, isRepeated []bool) {
	start := 0
	for end := range len(words) + 1 {
		if end < len(words) && f.words.has(words[end]) {
			continue
		}
		if row := isRepeated[start:end]; slices.Contains(row, false) {
			clear(row)
		}
		start = end + 1
	}
}

// constantWords returns the uncommon words of the Secrets that have the same value in the control run, because the
// program makes them from its source or from a sample.
func (f *Filter) constantWords() wordSet {
	uncommon := wordSet{}
	for _, words := range f.values {
		if !slices.ContainsFunc(words, func(word string) bool { return !f.isConstant(word) }) {
			uncommon.add(strings.Join(slices.DeleteFunc(slices.Clone(words), f.isCommon), " "))
		}
	}
	return uncommon
}

// isConstant reports whether a word of a Secret is unchanged in the control run.
func (f *Filter) isConstant(word string) bool {
	return f.controlWords.has(word) || (f.public.has(word) && !f.replaced.has(word))
}

// isCommon reports whether a word is from a common text, or is a number as short as a port.
func (f *Filter) isCommon(word string) bool {
	return f.common.has(word) || (isNumber(word) && len(word) <= 5)
}

func (f *Filter) isKnown(word string) bool {
	return f.isCommon(word) || f.public.has(word) || timePattern.MatchString(word)
}

var smallWords = setOf("a an as at be by do if in is it no of on or so to up")

// isSafeAlone reports whether a word may be shown without evidence from the control run. Numbers and single letters may
// not, since they can spell out a value.
func (f *Filter) isSafeAlone(word string) bool {
	word, original := strings.ToLower(word), word
	if smallWords[word] {
		_, isValue := f.values[word]
		return !isValue
	}
	if len(word) < 3 || isNumber(word) || !f.isKnown(original) {
		return false
	}
	for value := range f.values {
		if strings.Contains(value, word) {
			return false
		}
	}
	return true
}

// repeatedWords reports, for each word of text, whether it is part of three consecutive words that one of the other
// texts has too. A single word would prove nothing: a password can be a word that they have somewhere else.
func repeatedWords(text string, others []string) []bool {
	phrases := phrasesOf(text)
	isRepeated := make([]bool, len(phrases))
	if slices.Contains(others, text) {
		return slices.Repeat([]bool{true}, len(phrases))
	}
	known := map[phrase]bool{}
	for _, other := range others {
		for _, p := range phrasesOf(other) {
			known[p] = true
		}
	}
	for i, p := range phrases {
		if known[p] {
			for neighbour := max(0, i-1); neighbour < min(i+2, len(phrases)); neighbour++ {
				isRepeated[neighbour] = true
			}
		}
	}
	return isRepeated
}

// spelledOut reports, for each word, whether it is in a long run of short words, as in "68 75 6e 74 65 72". These may
// be the bytes of a value, and some of them match the control run's by chance.
func spelledOut(words []string) []bool {
	const minRow = 6
	isInRow := make([]bool, len(words))
	for start := range max(0, len(words)-minRow+1) {
		row := words[start : start+minRow]
		if !slices.ContainsFunc(row, func(word string) bool { return len(word) >= minSecretLength }) {
			copy(isInRow[start:], slices.Repeat([]bool{true}, minRow))
		}
	}
	return isInRow
}

// phrase is a word between its two neighbours, which are empty at the ends of a text.
type phrase [3]string

// phrasesOf returns one phrase for each word. Timestamps count as equal, since they differ between runs.
func phrasesOf(text string) []phrase {
	words := slices.Concat([]string{""}, wordsOf(text), []string{""})
	for i, word := range words {
		if timePattern.MatchString(word) {
			words[i] = "<time>"
		}
	}
	phrases := make([]phrase, len(words)-2)
	for i := range phrases {
		phrases[i] = phrase(words[i : i+3])
	}
	return phrases
}
