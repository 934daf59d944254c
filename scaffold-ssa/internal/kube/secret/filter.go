package secret

import (
	"slices"
	"strings"
)

// Filter decides what may be shown of the texts that a program has made while it could read Secrets.
//
// The evidence is a control run, in which the Secrets have other values: what that run says too, in the same
// place, cannot depend on them. Other values may stop the program early, so a word that the control run has not
// repeated is still shown if it is in a public vocabulary, and in no Secret.
type Filter struct {
	// values are those of the Secrets, in lower case, each with its words. words has those of all.
	values map[string][]string
	words  wordSet
	// common are the words that any cluster has, and public those of the project outside its Secrets.
	common, public wordSet

	standIns map[string]string
	// replaced are the words that have a stand-in, and inControl those that the control run's Secrets have had.
	replaced, inControl wordSet
}

// NewFilter shows everything, until it is given a value.
func NewFilter() *Filter {
	return &Filter{
		values:    map[string][]string{},
		words:     wordSet{},
		common:    wordSet{},
		public:    wordSet{},
		standIns:  map[string]string{},
		replaced:  wordSet{},
		inControl: wordSet{},
	}
}

// shortest is the length from which a word is taken for a secret by itself. Shorter ones are in every text.
const shortest = 4

// AddValue takes one that a Secret has had.
func (f *Filter) AddValue(value string) {
	words := slices.DeleteFunc(wordsOf(value), func(word string) bool { return len(word) < shortest })
	f.values[strings.ToLower(value)] = words
	f.words.add(strings.Join(words, " "))
}

// AddControlValue takes one that a Secret has had in the control run.
func (f *Filter) AddControlValue(value string) { f.inControl.add(value) }

// AddCommon takes a text whose words say nothing of a Secret even if that has them too.
func (f *Filter) AddCommon(text string) { f.common.add(text) }

// AddPublic takes a text of the project that is no Secret, though it may hold a copy of one.
func (f *Filter) AddPublic(text string) { f.public.add(text) }

// Show returns a text without the words that may depend on a Secret. inControl are the
// texts that the control run has had in the same place, such as the values of the same field.
func (f *Filter) Show(text string, inControl []string) string {
	if len(f.values) == 0 {
		return text
	}
	words := wordsOf(text)
	isRepeated := repeatedWords(text, inControl)
	f.doubtWholeCopies(words, isRepeated)
	ofConstants := f.wordsOfConstants()
	trustsControl := len(ofConstants) == 0
	isSpelled := spelledOut(words)
	isWholeRepeated := trustsControl && slices.Contains(inControl, text)
	return hideWords(text, func(i int, word string) bool {
		switch {
		case isSpelled[i] && !isWholeRepeated:
			return len(word) > 1 && f.isPlain(word)
		case !isRepeated[i]:
			return f.isPlain(word)
		case ofConstants.has(word):
			return false
		case f.words.has(word):
			return languagePattern.MatchString(word)
		}
		return trustsControl || len(word) < shortest || f.isKnown(word)
	})
}

// doubtWholeCopies takes a row of a Secret's words for unrepeated if one of them is. A value
// can have a part that no run varies, such as the prefix that a program gives to a random password.
func (f *Filter) doubtWholeCopies(words []string, isRepeated []bool) {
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

// wordsOfConstants has the uncommon words of the Secrets that the program has made from its source or a sample.
// The control run has the same values, and so their encodings: of what it repeats, only known words can be trusted.
func (f *Filter) wordsOfConstants() wordSet {
	uncommon := wordSet{}
	for _, words := range f.values {
		if !slices.ContainsFunc(words, func(word string) bool { return !f.isConstant(word) }) {
			uncommon.add(strings.Join(slices.DeleteFunc(slices.Clone(words), f.isCommon), " "))
		}
	}
	return uncommon
}

// isConstant reports whether a word of a Secret is one that the control run has not varied.
func (f *Filter) isConstant(word string) bool {
	return f.inControl.has(word) || (f.public.has(word) && !f.replaced.has(word))
}

// isCommon takes a number as short as a port for common too.
func (f *Filter) isCommon(word string) bool {
	return f.common.has(word) || (isNumber(word) && len(word) <= 5)
}

func (f *Filter) isKnown(word string) bool {
	return f.isCommon(word) || f.public.has(word) || timePattern.MatchString(word)
}

var smallWords = setOf("a an as at be by do if in is it no of on or so to up")

// isPlain reports whether a word needs no control run. Numbers and single letters do: they can spell a value out.
func (f *Filter) isPlain(word string) bool {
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

// repeatedWords marks those of a text that others have too, with the same neighbours. A word by
// itself would prove nothing: a password can be a word that the other texts have somewhere else.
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

// spelledOut marks the long rows of short words. They may be the bytes of a value, of which some match by chance.
func spelledOut(words []string) []bool {
	const shortestRow = 6
	isInRow := make([]bool, len(words))
	for start := range max(0, len(words)-shortestRow+1) {
		row := words[start : start+shortestRow]
		if !slices.ContainsFunc(row, func(word string) bool { return len(word) >= shortest }) {
			copy(isInRow[start:], slices.Repeat([]bool{true}, shortestRow))
		}
	}
	return isInRow
}

// phrase is a word between its two neighbours, which are empty at the ends of a text.
type phrase [3]string

// phrasesOf has one for each word. All times are alike.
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
