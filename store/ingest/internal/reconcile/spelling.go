package reconcile

import (
	"iter"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
)

// Keys are text, but a number or a date in one is spelled by the program that wrote
// the file. A date and its midnight must mean the same, so they find the same question. But 1 and 1.0
// may be two keys, so they are refused if the difference leaves forecasts without their outcomes.

// respell rewrites each part of a key that joins several cells.
func respell(key string, part func(string) string) string {
	parts := strings.Split(key, "+")
	for i, s := range parts {
		parts[i] = part(s)
	}
	return strings.Join(parts, "+")
}

// toggleMidnight writes the dates in a key as midnights, as a data frame does, and its midnights as dates.
func toggleMidnight(key string) string {
	if strings.Count(key, "-") < 2 {
		return key
	}
	return respell(key, func(s string) string {
		date, isMidnight := strings.CutSuffix(s, " 00:00:00")
		switch {
		case len(date) != len(time.DateOnly) || date[4] != '-' || date[7] != '-':
			return s
		case isMidnight:
			return date
		}
		return date + " 00:00:00"
	})
}

var uuid = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

// asFormerlyRead spells a key as earlier releases read it from Parquet or a
// workbook: a UUID without its hyphens, and a fraction with 17 digits.
func asFormerlyRead(key string) string {
	if !strings.ContainsAny(key, "-.") {
		return key
	}
	return respell(key, func(s string) string {
		if uuid.MatchString(s) {
			return strings.ReplaceAll(s, "-", "")
		}
		if x, err := strconv.ParseFloat(s, 64); err == nil && cell.Format(x, 64) == s {
			return strconv.FormatFloat(x, 'G', 17, 64)
		}
		return s
	})
}

// spellingsOf yields a key, and then the other spellings under which the store may have it.
func spellingsOf(key string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if !yield(key) {
			return
		}
		for _, other := range []string{toggleMidnight(key), asFormerlyRead(key)} {
			if other != key && !yield(other) {
				return
			}
		}
	}
}

// togglePoint writes the whole numbers in a key without their ".0", or with one if none has it.
func togglePoint(key string) string {
	hasPoint := strings.Contains(key+"+", ".0+")
	return respell(key, func(s string) string {
		digits := strings.TrimSuffix(s, ".0")
		switch {
		case digits == "" || strings.Trim(digits, "-0123456789") != "" || strings.LastIndex(digits, "-") > 0:
			return s
		case hasPoint:
			return digits
		}
		return digits + ".0"
	})
}

// checkSpellings refuses a new question that lacks forecasts or an outcome, where
// another has the same key but for a ".0". A column is spelled one way
// throughout, so only the first few keys are looked for in the store.
func (s *Sink) checkSpellings() error {
	lookups := 1000
	for _, q := range s.order {
		if !q.fresh || (q.forecast && q.outcome != nil) {
			continue
		}
		twin := togglePoint(q.key)
		if twin == q.key {
			continue
		}
		where := ""
		if other := s.Named(twin); other != nil {
			where = "at " + other.at.String()
		} else if lookups--; lookups >= 0 {
			state, err := s.storedQuestion(twin)
			if err != nil {
				return err
			}
			if state.Value != nil && s.isOld(state) {
				where = "in the store"
			}
		}
		if where != "" {
			return q.at.Faultf("the question is %q here and %q %s, so their forecasts and outcomes would not meet: "+
				"keys are text, so write the numbers in them the same way in every file", q.key, twin, where)
		}
	}
	return nil
}
