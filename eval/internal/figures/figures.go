// Package figures gives each number of a saved result a key.
//
// Papers cite these keys, and every later release must find the same ones in a
// published folder. So they are a format, which doc/format.md describes.
package figures

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/internal/words"
	"github.com/scorebook/scorebook/store/record"
)

// A Figure is one number of a saved result.
type Figure struct {
	Key   string // such as "careful.interval.low"; no two of a result have the same
	Value float64
	// Name says what sort of number it is, such as "mean". Both ends of an interval have the interval's.
	Name string
	// Item is the place of the group or the comparison that it belongs to, from 0.
	Item int
}

// Of returns every number of a result, and then the counts of the evaluation that it analyses, if any.
func Of(saved, evaluated record.Result) []Figure {
	var w walker
	figures, _ := record.ReadBody[any](saved.Figures) // Any body can be read so.
	if object, isObject := figures.(map[string]any); isObject && object["figures"] != nil {
		figures = object["figures"]
	}
	list, _ := figures.([]any)
	if len(list) == 1 && field(list[0], "forecaster") == "" {
		figures, list = list[0], nil // A lone comparison or audit needs no label to tell it from others.
	}
	if list == nil {
		w.walk(nil, figures)
	}
	for i, label := range labelsOf(nil, list) {
		w.item = i
		w.walk([]string{label}, list[i])
	}
	if evaluation, _ := record.ReadBody[map[string]any](evaluated.Figures); !eval.IsEvaluation(saved) {
		w.walk([]string{"counts"}, evaluation["counts"])
	}
	return separate(w.figures)
}

type walker struct {
	item    int
	figures []Figure
}

func (w *walker) walk(path []string, value any) {
	switch value := value.(type) {
	case float64:
		w.add(path, value)
	case string:
		if x, err := strconv.ParseFloat(value, 64); err == nil && strings.HasSuffix(value, "Infinity") && !isName(path) {
			w.add(path, x)
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			w.walk(append(path, keyPart(name)), value[name])
		}
	case []any:
		for i, label := range labelsOf(path, value) {
			w.walk(append(path, label), value[i])
		}
	}
}

func (w *walker) add(path []string, x float64) {
	if len(path) == 0 {
		path = []string{"value"}
	}
	name := path[len(path)-1]
	if len(path) > 1 && isInterval(path[len(path)-2]) {
		name = path[len(path)-2]
	}
	w.figures = append(w.figures, Figure{Key: strings.Join(path, "."), Value: x, Name: name, Item: w.item})
}

func isName(path []string) bool {
	return slices.ContainsFunc(path[max(len(path)-2, 0):], func(step string) bool {
		return slices.Contains([]string{"forecaster", "tag", "better", "question", "names", "error"}, step)
	})
}

func field(object any, name string) string {
	fields, _ := object.(map[string]any)
	text, _ := fields[name].(string)
	return text
}

func isInterval(name string) bool { return strings.HasSuffix(name, "interval") || name == "bounds" }

// labelsOf labels the items of a list. If several would have one label, none
// keeps it: each gets twelve digits of the hash of its names.
func labelsOf(path []string, list []any) []string {
	labels, holders := make([]string, len(list)), map[string]int{}
	for i, item := range list {
		labels[i] = labelOf(path, i, item)
		holders[labels[i]]++
	}
	for i, item := range list {
		if holders[labels[i]] > 1 {
			names, tag := ownerOf(item)
			labels[i] += fmt.Sprintf("-%.12s", record.Sum([]byte(strings.Join(append(names, tag), "\x00"))))
		}
	}
	return labels
}

// ownerOf returns the one or two names that an item is about, and its tag.
func ownerOf(item any) (names []string, tag string) {
	fields, _ := item.(map[string]any)
	if name := field(item, "forecaster"); name != "" {
		return []string{name}, field(item, "tag")
	}
	if a := field(fields["a"], "forecaster"); a != "" {
		return []string{a, field(fields["b"], "forecaster")}, field(fields["a"], "tag")
	}
	listed, _ := fields["names"].([]any)
	for _, name := range listed {
		names = append(names, fmt.Sprint(name))
	}
	return names, field(item, "tag")
}

// labelOf names an item of a list by whose it is, or else by its place from 1.
func labelOf(path []string, i int, item any) string {
	switch names, tag := ownerOf(item); {
	case field(item, "forecaster") == "counts" && tag == "": // The evaluation's go under that key.
		return keyPart("counts ")
	case len(names) > 0:
		return withTag(names, tag)
	case field(item, "code") != "":
		return keyPart(field(item, "code"))
	case len(path) > 0 && isInterval(path[len(path)-1]) && i < 2:
		return []string{"low", "high"}[i]
	}
	return strconv.Itoa(i + 1)
}

func withTag(names []string, tag string) string {
	var parts []string
	for _, name := range names {
		parts = append(parts, keyPart(name))
	}
	label := strings.Join(parts, ".vs.")
	if tag != "" {
		label += "." + keyPart(tag)
	}
	return label
}

// keyPart keeps a name that is safe as it is. Any other gets six digits of its
// hash, so that names which differ only in what was dropped stay apart.
func keyPart(name string) string {
	if safePart.MatchString(name) {
		return name
	}
	return strings.TrimPrefix(fmt.Sprintf("%s-%.6s", words.Slug(name), record.Sum([]byte(name))), "-")
}

var safePart = regexp.MustCompile(`^([A-Za-z0-9_-]{1,80}|[0-9]+\.[0-9]+)$`)

// separate numbers the figures whose keys still coincide, as when a tag is spelled
// like the name of a figure. No part of a key is empty, so two points make a new one.
func separate(figures []Figure) []Figure {
	holders, seen := map[string]int{}, map[string]int{}
	for _, f := range figures {
		holders[f.Key]++
	}
	for i, f := range figures {
		if holders[f.Key] > 1 {
			seen[f.Key]++
			figures[i].Key = fmt.Sprintf("%s..%d", f.Key, seen[f.Key])
		}
	}
	return figures
}
