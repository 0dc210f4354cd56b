package benchmark

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/scorebook/scorebook/rules/resolve"
	"github.com/scorebook/scorebook/store/record"
)

// maxTemplateSize is the limit on a template's file, in bytes.
const maxTemplateSize = 64 << 10

// ParseTemplate reads one template from YAML. Its error joins a
// [*resolve.TemplateError] for each fault, which carry the file's name as given.
func ParseTemplate(file string, content []byte) (resolve.Template, error) {
	var t resolve.Template
	lines := map[string]int{}
	found := readFields(&t, content, lines)
	if len(found) == 0 {
		found = t.Faults()
	}
	var all []error
	for _, fault := range found {
		if fault.File = file; fault.Line == 0 {
			fault.Line = lines[fault.Field]
		}
		all = append(all, fault)
	}
	if len(all) > 0 {
		return resolve.Template{}, errors.Join(all...)
	}
	return t, nil
}

// readFields fills in t, and notes the line of each field.
func readFields(t *resolve.Template, content []byte, lines map[string]int) (found []*resolve.TemplateError) {
	root, fault := mapping(content)
	if fault != nil {
		return []*resolve.TemplateError{fault}
	}
	fields := setters(t)
	names := slices.Sorted(maps.Keys(fields))
	for pair := range slices.Chunk(root.Content, 2) {
		name, value := pair[0].Value, pair[1]
		var err error
		switch set := fields[name]; {
		case set == nil:
			err = fmt.Errorf("is not a field: they are %s", strings.Join(names, ", "))
		case lines[name] > 0:
			err = fmt.Errorf("was already given on line %d", lines[name])
		case value.Kind != yaml.ScalarNode || value.ShortTag() == "!!null":
			err = errors.New("want one value; quote it if it begins with a bracket, a brace or #")
		default:
			err = set(strings.TrimSpace(value.Value))
		}
		if lines[name] = pair[0].Line; err != nil {
			found = append(found, &resolve.TemplateError{Line: lines[name], Field: fmt.Sprintf("%.80s", name), Problem: err.Error()})
		}
	}
	for _, name := range names {
		if lines[name] == 0 && !slices.Contains([]string{"end", "vintage", "revisions"}, name) {
			found = append(found, &resolve.TemplateError{Line: root.Line, Field: name, Problem: "is required"})
		}
	}
	return found
}

// mapping returns the one mapping that a file holds.
func mapping(content []byte) (*yaml.Node, *resolve.TemplateError) {
	if len(content) > maxTemplateSize {
		return nil, &resolve.TemplateError{Problem: fmt.Sprintf("is over the limit of %d KiB", maxTemplateSize>>10)}
	}
	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(content)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, &resolve.TemplateError{Line: 1, Problem: "holds no template"}
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			fault := &resolve.TemplateError{Problem: strings.TrimPrefix(err.Error(), "yaml: ")}
			if _, err := fmt.Sscanf(fault.Problem, "line %d:", &fault.Line); err == nil {
				_, fault.Problem, _ = strings.Cut(fault.Problem, ": ")
			}
			fault.Problem = "is not YAML in UTF-8: " + fault.Problem
			return nil, fault
		case len(document.Content) == 0 || document.Content[0].ShortTag() == "!!null":
		case root != nil || document.Content[0].Kind != yaml.MappingNode:
			return nil, &resolve.TemplateError{Line: document.Content[0].Line, Problem: "want one template in a file, as lines of field: value"}
		default:
			root = document.Content[0]
		}
	}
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
			if t.MinPredictions = int(n); err != nil {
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
