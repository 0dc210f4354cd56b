package render

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/store/record"
)

// A Number is one of a result's figures.
type Number struct {
	// Key is its path among the saved figures, such as "careful.interval.low". It
	// holds only letters, digits, points, hyphens and underscores.
	Key   string
	Value eval.Figure
	Text  string // rounded as the table is
}

// Numbers returns every figure of the table's result that is defined, and its evaluation's counts.
func (t Table) Numbers() []Number {
	w := numberWalk{Table: t}
	figures := readSome[any](t.result.Figures)
	if object, isObject := figures.(map[string]any); isObject && object["figures"] != nil {
		figures = object["figures"]
	}
	// A lone comparison or audit needs no label to tell it from others.
	if list, _ := figures.([]any); len(list) == 1 && field(list[0], "forecaster") == "" {
		figures = list[0]
	}
	w.walk(nil, figures)
	if !eval.IsEvaluation(t.result) {
		w.walk([]string{"counts"}, readSome[map[string]any](t.evaluated.Figures)["counts"])
	}
	return w.numbers
}

type numberWalk struct {
	Table
	numbers []Number
}

func (w *numberWalk) walk(path []string, value any) {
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
		for i, item := range value {
			w.walk(append(path, labelOf(path, i, item)), item)
		}
	}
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

// labelOf names an item of a list by whose it is, or else by its place from 1.
func labelOf(path []string, i int, item any) string {
	fields, _ := item.(map[string]any)
	switch name := field(item, "forecaster"); {
	case name != "" && field(item, "tag") != "":
		return keyPart(name) + "." + keyPart(field(item, "tag"))
	case name == "counts": // The evaluation's go under that key.
		return keyPart(name + " ")
	case name != "":
		return keyPart(name)
	case field(fields["a"], "forecaster") != "":
		return keyPart(field(fields["a"], "forecaster")) + ".vs." + keyPart(field(fields["b"], "forecaster"))
	case field(item, "code") != "":
		return keyPart(field(item, "code"))
	case len(path) > 0 && isInterval(path[len(path)-1]) && i < 2:
		return []string{"low", "high"}[i]
	}
	return strconv.Itoa(i + 1)
}

// keyPart keeps a name that is safe as it is. Any other gets six digits of its
// hash, so that names which differ only in what was dropped stay apart.
func keyPart(name string) string {
	if safePart.MatchString(name) {
		return name
	}
	return strings.TrimPrefix(fmt.Sprintf("%s-%.6s", slug(name), record.Sum([]byte(name))), "-")
}

var safePart = regexp.MustCompile(`^([A-Za-z0-9_-]{1,80}|[0-9]+\.[0-9]+)$`)

func (w *numberWalk) add(path []string, x float64) {
	if len(path) == 0 {
		path = []string{"value"}
	}
	name, f := path[len(path)-1], eval.FigureOf(x)
	if len(path) > 1 && isInterval(path[len(path)-2]) {
		name = path[len(path)-2]
	}
	d := decimalsFor(x, 3)
	switch name {
	case "mean", "interval":
		d = w.decimals
		if strings.HasPrefix(w.result.Method, "leaderboard") {
			d = w.meanDecimals
		}
	case "difference", "total", "frequency", "mean_probability", "bootstrap_interval", "detectable_difference":
		d = w.decimals
	case "adjusted", "adjusted_interval", "relative_skill", "relative_skill_interval":
		if isRelative := w.drawn != nil && w.drawn[0].of == "relative skill"; isRelative == strings.HasPrefix(name, "relative") {
			d = w.decimals
		}
	case "skill", "skill_interval", "scaled_relative_skill":
		d = 2
	default:
		if x == math.Trunc(x) {
			d = 0
		}
	}
	text := d.Figure(f)
	if strings.HasSuffix(name, "p_value") {
		text = pValueText(f)
	}
	w.numbers = append(w.numbers, Number{Key: strings.Join(path, "."), Value: f, Text: text})
}
