// Package secrettest encodes a Secret's value in many ways, and finds leaks of it. The tests of package rehearse copy
// this file into a manager's source, so it must import only the standard library.
package secrettest

import (
	"crypto/sha256"
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"html"
	"math/rand/v2"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

var encodings = []func(string) string{
	strings.TrimSpace, strings.ToUpper, strings.ToLower, url.QueryEscape, url.PathEscape, html.EscapeString,
	strconv.QuoteToASCII,
	func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) },
	func(s string) string { return base64.RawURLEncoding.EncodeToString([]byte("user:" + s)) },
	func(s string) string { return base32.StdEncoding.EncodeToString([]byte(s)) },
	func(s string) string { return hex.EncodeToString([]byte(s)) },
	func(s string) string { return fmt.Sprintf("% x", s) },
	func(s string) string { return fmt.Sprintf("%d", []byte(s)) },
	func(s string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(s))) },
	func(s string) string { return strings.Join(strings.Split(s, ""), "-") },
	func(s string) string { return s[len(s)/4:] },
	func(s string) string {
		text, _ := json.Marshal(s) // a string always encodes
		return string(text)
	},
	func(s string) string {
		letters := []rune(s)
		slices.Reverse(letters)
		return string(letters)
	},
	func(s string) string {
		return strings.Map(func(r rune) rune {
			if r >= 'a' && r <= 'z' {
				return 'a' + (r-'a'+13)%26
			}
			return r
		}, s)
	},
}

// Forms returns count encoded forms of a value, each made by up to three encodings. The seed alone chooses them.
func Forms(value string, seed uint64, count int) []string {
	random := rand.New(rand.NewPCG(seed, 0))
	forms := make([]string, count)
	for i := range forms {
		forms[i] = value
		for range random.IntN(4) {
			forms[i] = encodings[random.IntN(len(encodings))](forms[i])
		}
	}
	return forms
}

// Letters returns a text's ASCII letters and digits, in lower case. They make a valid name, and survive escaping.
func Letters(text string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII || (!unicode.IsLetter(r) && !unicode.IsDigit(r)) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}

// Canary returns a password with characters that encodings treat differently, and a final newline as echo adds.
func Canary(seed uint64) string {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	random := rand.New(rand.NewPCG(seed, 1))
	var canary strings.Builder
	for _, mark := range []string{"@", " ", `"`, "&<", "/é", "\n"} {
		for range 5 {
			canary.WriteByte(letters[random.IntN(len(letters))])
		}
		canary.WriteString(mark)
	}
	return canary.String()
}

// Leaked finds eight consecutive letters or digits of any form in a text, however that is escaped or wrapped.
func Leaked(text string, forms []string) (part string, found bool) {
	const length = 8
	text = Letters(text)
	for _, form := range forms {
		form = Letters(form)
		for start := 0; start+length <= len(form); start++ {
			if part := form[start : start+length]; strings.Contains(text, part) {
				return part, true
			}
		}
	}
	return "", false
}
