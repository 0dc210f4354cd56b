package analysis

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/scorebook/scorebook/eval"
)

// conclusion puts a comparison in one sentence.
func (a *analyser) conclusion(t *test, c *Comparison) string {
	first, second := c.A.Forecaster, c.B.Forecaster
	if c.Pairs == 0 {
		text := fmt.Sprintf("No test is possible between %s and %s: they have no scored question in common", first, second)
		if excluded := c.A.Excluded + c.B.Excluded; excluded > 0 {
			text += fmt.Sprintf("; the evaluation excluded %d of their forecasts", excluded)
		}
		return text + c.Ending()
	}
	verdict := fmt.Sprintf("There is no reliable difference between %s and %s", first, second)
	if t.withheld != "" {
		verdict = fmt.Sprintf("No test is possible between %s and %s", first, second)
	}
	if c.Better == second {
		first, second = second, first
	}
	if c.Better != "" {
		verdict = fmt.Sprintf("%s is better than %s by %s in %s", first, second, inSentence(math.Abs(c.Difference.Value)), a.score())
	}
	if c.Tag != "" {
		verdict += " on " + c.Tag
	}
	if c.Weighting != "" {
		verdict += ", " + c.Weighting
	}
	return fmt.Sprintf("%s (%s), and the evidence is %s", verdict, grounds(t, c), evidence(c)) + c.Ending()
}

func grounds(t *test, c *Comparison) string {
	_, from := t.Spreads.PValue(t.Mean)
	text := fmt.Sprintf("p = %.2g over %d clusters", c.HolmPValue.Value, c.Clusters)
	switch {
	case t.withheld != "":
		text = t.withheld
	case t.isEarly:
		text = "by the anytime-valid interval, since the plan's time to look has not come"
	case from.Dependence == ByPeriods:
		text = fmt.Sprintf("p = %.2g, allowing for errors that persist over the %d periods", c.HolmPValue.Value, from.Groups)
	case groupNouns[from.Dependence] != "":
		text = fmt.Sprintf("p = %.2g over %d %s", c.HolmPValue.Value, from.Groups, groupNouns[from.Dependence])
	case t.isUnequal:
		text = fmt.Sprintf("p = %.2g; too few effective clusters to tell: %.1f, of %d", c.HolmPValue.Value, t.Effective, c.Clusters)
	}
	if t.holm != t.pValue() {
		text += "; p has Holm's correction for the other pairs"
	}
	if len(c.Contributors) == 1 && c.Pairs > 1 {
		text += "; the whole gap comes from one question, " + c.Contributors[0].Question
	}
	if c.Confirmatory {
		text += "; confirmatory, under the plan " + c.Plan
	}
	return text
}

func evidence(c *Comparison) string {
	signers := strings.Join(c.Witnesses, " and ")
	switch {
	case c.Prospective == 0:
		return "historical"
	case c.Prospective < c.Pairs:
		return fmt.Sprintf("partly historical (%d of %d pairs are prospective)", c.Prospective, c.Pairs)
	case c.Witnessed == 0:
		return "prospective"
	case c.Witnessed < c.Pairs:
		return fmt.Sprintf("prospective (%d of %d pairs are witnessed by %s)", c.Witnessed, c.Pairs, signers)
	}
	return "prospective and witnessed by " + signers
}

// inSentence writes a number with three significant digits, or whole if it is large.
func inSentence(x float64) string {
	if size := math.Abs(x); size >= 999.5 && size < 1e15 {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return fmt.Sprintf("%.3g", eval.FigureOf(x))
}
