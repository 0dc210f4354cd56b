package web

import (
	"fmt"
	"regexp"
	"strings"
)

// MinSecret is the length of the shortest secret. Removing a shorter one would
// remove ordinary words and numbers.
const MinSecret = 6

// maxSecret is above what servers take in a header.
const maxSecret = 16 << 10

// ValidSecret reports whether a secret can be sent, and removed from replies: it
// has at least [MinSecret] characters, all visible ASCII, and fits in a header.
func ValidSecret(secret string) bool {
	invisible := func(r rune) bool { return r <= ' ' || r > '~' }
	return len(secret) >= MinSecret && len(secret) <= maxSecret && !strings.ContainsFunc(secret, invisible)
}

// A Redactor removes one secret from text. It finds the secret in either case,
// and with any of its characters escaped as in JSON, a URL or HTML. The zero
// value removes nothing.
type Redactor struct {
	whole *regexp.Regexp
	start *regexp.Regexp // the secret's first characters, in the last word of a text
	mask  []byte
}

// NewRedactor returns a redactor that puts mask in the place of secret, which
// must be empty or pass [ValidSecret].
func NewRedactor(secret, mask string) Redactor {
	if secret == "" {
		return Redactor{}
	}
	return Redactor{
		whole: regexp.MustCompile(spellings(secret)),
		start: regexp.MustCompile(spellings(secret[:min(len(secret), MinSecret/2)]) + `\S*$`),
		mask:  []byte(mask),
	}
}

var entities = map[rune]string{'&': "amp", '<': "lt", '>': "gt", '"': "quot", '\'': "apos"}

// spellings returns a pattern for all the ways to write text. An escape may be
// escaped again, as when a gateway quotes a provider's error inside its own.
func spellings(text string) string {
	var pattern strings.Builder
	pattern.WriteString("(?i)")
	for _, c := range text {
		fmt.Fprintf(&pattern, `(?:\\+u%04x|%%(?:25)*%02x|&#0*%d;|&#x0*%x;|`, c, c, c, c)
		if name, ok := entities[c]; ok {
			pattern.WriteString("&" + name + ";|")
		}
		if strings.ContainsRune(`/"\`, c) {
			pattern.WriteString(`\\*`)
		}
		pattern.WriteString(regexp.QuoteMeta(string(c)) + ")")
	}
	return pattern.String()
}

// Bytes returns text without the secret.
func (r Redactor) Bytes(text []byte) []byte {
	if r.whole == nil {
		return text
	}
	return r.whole.ReplaceAllLiteral(text, r.mask)
}

// String returns text without the secret.
func (r Redactor) String(text string) string { return string(r.Bytes([]byte(text))) }

// cutOff is Bytes for a text that may end in the middle of the secret.
func (r Redactor) cutOff(text []byte) []byte {
	if r.start == nil {
		return text
	}
	return r.start.ReplaceAllLiteral(r.Bytes(text), r.mask)
}
