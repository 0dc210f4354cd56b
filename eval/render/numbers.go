package render

import (
	"math"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/figures"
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
func (t Table) Numbers() (numbers []Number) {
	for _, f := range figures.Of(t.saved, t.evaluated) {
		numbers = append(numbers, Number{Key: f.Key, Value: eval.FigureOf(f.Value), Text: t.round(f)})
	}
	return numbers
}

func (t Table) round(f figures.Figure) string {
	if strings.HasSuffix(f.Name, "p_value") {
		return pValueText(eval.FigureOf(f.Value))
	}
	target := ""
	if f.Item < len(t.targets) {
		target = t.targets[f.Item]
	}
	d, isInTable := t.digits[f.Name][target]
	switch {
	case isInTable:
	case slices.Contains([]string{"skill", "skill_interval", "scaled_relative_skill", "answered", "time_coverage"}, f.Name):
		d = 2
	case f.Value != math.Trunc(f.Value):
		d = decimalsFor(f.Value, 3)
	}
	return d.figure(eval.FigureOf(f.Value))
}
