// Package text cuts CSV and JSON into rows, with their line numbers, without
// holding more than one row. It knows nothing of what the rows mean.
//
// Its faults name no file, which is for the caller to add.
package text

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/report"
)

// Limits on what is read.
const (
	MaxRow     = 4 << 20 // bytes in a line, a row or a JSON object
	MaxColumns = 10_000
	MaxDepth   = 64 // of JSON
)

// A Row is a table's cells, tidied. It is good until the next is read.
type Row struct {
	report.Position
	Cells   []string
	Unended bool // whether the file stops with no line end after it
}

// Errorf returns a fault of a file as a whole.
func Errorf(format string, args ...any) report.Fault { return report.Place{}.Faultf(format, args...) }

func errorAt(line int, format string, args ...any) error {
	return report.Place{Position: report.Position{Line: line}}.Faultf(format, args...)
}

// TooLong returns the fault of a line that is over [MaxRow].
func TooLong(line int) error {
	return errorAt(line, "a line or row is longer than the limit of %d MiB, or a quote is never closed", MaxRow>>20)
}

func notUTF8(line int) error {
	return errorAt(line, "the text is not UTF-8: save it as UTF-8, or name its encoding, as in %w", option.Encoding.To("windows-1252"))
}

// Recover turns a library's panic over a damaged file into an error. It must be deferred.
func Recover(what string, err *error) {
	if cause := recover(); cause != nil {
		*err = Errorf("%s is damaged: %v", what, cause)
	}
}

var invisible = strings.NewReplacer("\u00a0", " ", "\u200b", "", "\ufeff", "")

// Tidy trims text, and gives one spelling to what looks the same: composed
// accents (NFC), and plain spaces. Otherwise a key typed on one system would
// not meet the same key typed on another.
func Tidy(s string) string {
	if !isASCII(s) {
		s = norm.NFC.String(invisible.Replace(s))
	}
	return strings.TrimSpace(s)
}

func isASCII(s string) bool {
	var all byte
	for i := range len(s) {
		all |= s[i]
	}
	return all < utf8.RuneSelf
}

// Bare drops from a header what does not tell columns apart: case, spacing and punctuation.
func Bare(header string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, header)
}
