package benchmark

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/scorebook/scorebook/eval/internal/strict"
	"github.com/scorebook/scorebook/rules/resolve"
	"github.com/scorebook/scorebook/store/record"
)

// maxTemplateSize is the limit on a template's file, in bytes.
const maxTemplateSize = 64 << 10

// ParseTemplate reads one template from YAML. Its error joins a
// [*resolve.TemplateError] for each fault, which carry the file's name as given.
func ParseTemplate(file string, content []byte) (resolve.Template, error) {
	if len(content) > maxTemplateSize {
		return resolve.Template{}, &resolve.TemplateError{File: file, Problem: fmt.Sprintf("is over the limit of %d KiB", maxTemplateSize>>10)}
	}
	var t resolve.Template
	var texts map[string]string
	lines, malformed := strict.Decode(content, &texts)
	var found []*resolve.TemplateError
	for _, fault := range malformed {
		found = append(found, &resolve.TemplateError{Line: fault.Line, Field: fault.Field, Problem: fault.Problem})
	}
	if len(found) == 0 {
		found = setFields(&t, texts)
	}
	if len(found) == 0 {
		found = t.Faults()
	}
	if len(found) == 0 {
		return t, nil
	}
	all := make([]error, len(found))
	for i, fault := range found {
		fault.File = file
		fault.Line = cmp.Or(fault.Line, lines.Of(fault.Field))
		all[i] = fault
	}
	return resolve.Template{}, errors.Join(all...)
}

var optionalFields = []string{"end", "vintage", "revisions"}

func setFields(t *resolve.Template, texts map[string]string) (found []*resolve.TemplateError) {
	fields := setters(t)
	names := slices.Sorted(maps.Keys(fields))
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		err := fmt.Errorf("is not a field: they are %s", strings.Join(names, ", "))
		if set := fields[name]; set != nil {
			err = set(strings.TrimSpace(texts[name]))
		}
		if err != nil {
			found = append(found, &resolve.TemplateError{Field: fmt.Sprintf("%.80s", name), Problem: err.Error()})
		}
	}
	for _, name := range names {
		if _, given := texts[name]; !given && !slices.Contains(optionalFields, name) {
			found = append(found, &resolve.TemplateError{Field: name, Problem: "is required"})
		}
	}
	return found
}

type setter func(text string) error

func setters(t *resolve.Template) map[string]setter {
	offset := func(o *resolve.Offset) setter {
		return func(text string) error { return o.UnmarshalText([]byte(text)) }
	}
	return map[string]setter{
		"name": word(&t.Name), "text": word(&t.Text), "category": word(&t.Category),
		"every": word(&t.Every), "start": date(&t.Start), "end": date(&t.End),
		"deadline": offset(&t.Deadline), "observation": offset(&t.Observation), "resolution": offset(&t.Resolution),
		"source": word(&t.Source), "series": word(&t.Series), "revisions": offset(&t.Revisions),
		"above": word(&t.Above), "rule": word(&t.Rule),
		"vintage": func(text string) error {
			if text != "first" && (offset(&t.Vintage)(text) != nil || t.Vintage == resolve.Offset{}) {
				return fmt.Errorf("want first, or a time after the release like 2m, not %.80q", text)
			}
			return nil
		},
		"min_predictions": func(text string) error {
			n, err := strconv.ParseInt(text, 10, 32)
			t.MinPredictions = int(n)
			if err != nil {
				return fmt.Errorf("want a whole number, not %.80q", text)
			}
			return nil
		},
	}
}

func word[S ~string](into *S) setter {
	return func(text string) error { *into = S(text); return nil }
}

func date(into *record.Time) setter {
	return func(text string) error {
		day, err := time.Parse(time.DateOnly, text)
		if err != nil {
			return fmt.Errorf("want a date like 2031-01-31, not %.80q", text)
		}
		*into = record.Day(day.Date())
		return nil
	}
}
