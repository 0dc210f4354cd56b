package record

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Nearly every line of a large export is a plain forecast of a probability. This
// file reads and writes the JSON of those without reflection. The JSON library
// still defines the form, and FuzzJSON checks that both give the same text.

// spell reads or writes a plain forecast's fields, in the library's order. It reports false for any other forecast.
func (f *Forecast) spell(s *speller) bool {
	s.literal(`{"forecast":{"question":"`)
	s.id(&f.Question)
	s.text(`,"forecaster":"`, &f.Forecaster)
	s.text(`,"forecaster_type":"`, (*string)(&f.ForecasterType))
	s.text(`,"family":"`, &f.Family)
	s.text(`,"run":"`, &f.Run)
	s.text(`,"sample":"`, &f.Sample)
	s.text(`,"condition":"`, &f.Condition)
	s.time(`,"issued_at":"`, &f.IssuedAt)
	s.time(`,"cutoff":"`, &f.Cutoff)
	s.time(`,"expires_at":"`, &f.ExpiresAt)
	s.literal(`,"probability":`)
	s.probability(&f.Output)
	s.literal(`}}`)
	return !s.failed && f.Forecaster != "" && f.hasOnlyPlainFields()
}

// A speller reads or writes JSON that has no spaces and no escapes. Once it has failed, it stays failed.
type speller struct {
	reading bool
	data    []byte // reading, what is left; writing, what there is so far
	failed  bool
}

func (s *speller) literal(text string) { s.failed = !s.field(text, true) || s.failed }

// field reports whether a field is there: reading, if its opening comes next, and writing, if it is set.
func (s *speller) field(opening string, set bool) bool {
	if s.reading {
		s.data, set = bytes.CutPrefix(s.data, []byte(opening))
	} else if set {
		s.data = append(s.data, opening...)
	}
	return set
}

// upTo reads what comes before the given byte.
func (s *speller) upTo(end byte) []byte {
	n := max(bytes.IndexByte(s.data, end), 0)
	value := s.data[:n]
	s.data = s.data[n:]
	return value
}

func (s *speller) id(id *ID) {
	if !s.reading {
		s.data = hex.AppendEncode(s.data, id[:])
	} else if id.UnmarshalText(s.upTo('"')) != nil {
		s.failed = true
	}
	s.literal(`"`)
}

func (s *speller) text(opening string, text *string) {
	if !s.field(opening, *text != "") {
		return
	}
	if s.reading {
		*text = string(s.upTo('"'))
	} else {
		s.data = append(s.data, *text...)
	}
	s.failed = s.failed || strings.ContainsFunc(*text, isEscaped)
	s.literal(`"`)
}

func isEscaped(r rune) bool {
	return r < ' ' || r == '"' || r == '\\' || r == '\u2028' || r == '\u2029' || r == utf8.RuneError
}

func (s *speller) time(opening string, t *Time) {
	if !s.field(opening, !t.IsZero()) {
		return
	}
	if !s.reading {
		s.data = t.appendTo(s.data)
	} else if t.UnmarshalText(s.upTo('"')) != nil {
		s.failed = true
	}
	s.literal(`"`)
}

func (s *speller) probability(o *Output) {
	const least = 1e-6 // Below this the library writes an exponent.
	if s.reading {
		digits := s.upTo('}')
		p, err := strconv.ParseFloat(string(digits), 64)
		*o = Probability(p)
		s.failed = s.failed || err != nil || !json.Valid(digits)
		return
	}
	p, isProbability := (*o).(Probability)
	s.data = strconv.AppendFloat(s.data, float64(p), 'f', -1, 64)
	s.failed = s.failed || !isProbability || !(least <= p && p <= 1)
}
