// Package secrettest has the encodings through which tests pass a Secret's value. A seeded
// manager gets a copy of this file, so it must import nothing but the standard library.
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

// Forms passes a value through so many chains of up to three encodings. The seed alone decides the chains.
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

// Letters keeps of a text its letters and digits, in lower case. That is a valid name, and survives any escaping.
func Letters(text string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII || (!unicode.IsLetter(r) && !unicode.IsDigit(r)) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}

// Canary is a password with characters that each encoding treats in its own way, as echo would save it.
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

// Leaked finds a part of a form in a text, however that is escaped or wrapped.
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
