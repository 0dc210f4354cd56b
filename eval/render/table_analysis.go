package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/internal/rowset"
)

func unitOf(r *analysis.Result) string {
	if r.Request.View().Unit == analysis.Family {
		return "family"
	}
	return "forecaster"
}

func (t *Table) fillEvaluation(r *analysis.Result) {
	type row = *eval.Report
	o := over(t, []row{r.Report}, nil)
	o.count("scored", func(e row) int { return e.Counts.Scored })
	o.count("unresolved", func(e row) int { return e.Counts.Unresolved })
	o.count("excluded", func(e row) int { return e.Counts.Excluded })
	digits := o.digitsOf(func(e row) estimate { return estimate{Figure: e.Mean} }, "mean")
	o.figure(r.Score+" of all scored forecasts", digits, func(e row) eval.Figure { return e.Mean })
}

func meanOf(s analysis.Summary) estimate { return estimate{s.Mean, s.Interval} }

func (t *Table) fillSummary(r *analysis.Result) {
	type row = analysis.Summary
	o := over(t, r.Summaries, func(s row) map[string]string { return s.Split })
	o.text(unitOf(r), func(s row) string { return s.Forecaster })
	o.count("n", func(s row) int { return s.N })
	o.estimate(r.Score, row.Name, meanOf, "mean", "interval")
	o.fixed("skill", 2, func(s row) eval.Figure { return s.Skill })
	o.fixed("time coverage", 2, func(s row) eval.Figure { return s.TimeCoverage })
	for _, level := range []string{"50", "90", "95"} {
		o.fixed(level+"% coverage", 2, func(s row) eval.Figure { return s.IntervalCoverage[level] })
	}
	o.countIfAny("unresolved", func(s row) int { return s.Unresolved })
	o.countIfAny("excluded", func(s row) int { return s.Excluded })
}

// rankingScore returns the saved key and the estimate of the figure by which a place is ranked.
func rankingScore(p analysis.Place) (key string, e estimate) {
	if p.ByRelative {
		return "relative_skill", estimate{p.Relative, p.RelativeInterval}
	}
	return "adjusted", estimate{p.Adjusted, p.AdjustedInterval}
}

// scoredPlaces leaves out the targets on which nothing is scored, and names them. They come last.
func scoredPlaces(r *analysis.Result) (places []analysis.Place, leftOut []string) {
	targetOf := func(p analysis.Place) string { return p.Split[rowset.TargetTag] }
	end := 0
	for i, p := range r.Places {
		if p.N > 0 || (i > 0 && i == end && targetOf(p) == targetOf(r.Places[i-1])) {
			end = i + 1
		}
	}
	if end == 0 {
		return r.Places, nil
	}
	for _, p := range r.Places[end:] {
		leftOut = append(leftOut, targetOf(p))
	}
	return r.Places[:end], slices.Compact(leftOut)
}

func (t *Table) fillLeaderboard(r *analysis.Result) {
	type row = analysis.Place
	places, _ := scoredPlaces(r)
	o := over(t, places, func(p row) map[string]string { return p.Split })
	if slices.ContainsFunc(o.rows, func(p row) bool { return p.League > 1 }) {
		o.count("league", func(p row) int { return p.League })
	}
	o.fixed("rank", 0, func(p row) eval.Figure { return p.Rank })
	o.text(unitOf(r), func(p row) string { return p.Forecaster })
	o.count("n", func(p row) int { return p.N })
	o.fixed("answered", 2, func(p row) eval.Figure { return p.Answered })
	if len(o.rows) > 0 {
		key, _ := rankingScore(o.rows[0])
		o.estimate(r.RankedBy, row.Name, func(p row) estimate {
			_, e := rankingScore(p)
			return e
		}, key, key+"_interval")
		if o.rows[0].ByRelative {
			t.neutral = eval.FigureOf(1)
		}
	}
	o.fixed(r.Score+" against baseline", 2, func(p row) eval.Figure { return p.ScaledRelative })
	o.figure(r.Score, o.digitsOf(func(p row) estimate { return meanOf(p.Summary) }, "mean", "interval"), func(p row) eval.Figure { return p.Mean })
	medianError := func(p row) eval.Figure { return p.AbsoluteErrorOfMedian }
	o.figure("AE of median", o.digitsOf(func(p row) estimate { return estimate{medianError(p), p.Interval} }, "ae_median"), medianError)
	if slices.ContainsFunc(o.rows, func(p row) bool { return p.RelativeError.Defined && !p.ScaledRelativeError.Defined }) {
		o.fixed("relative AE", 2, func(p row) eval.Figure { return p.RelativeError })
	}
	o.fixed("AE against baseline", 2, func(p row) eval.Figure { return p.ScaledRelativeError })
	for _, level := range []string{"50", "95"} {
		o.fixed(level+"% coverage", 2, func(p row) eval.Figure { return p.IntervalCoverage[level] })
	}
}

// differenceOf heads a column of differences, and names the two sides if every row has the same.
func differenceOf(score string, pairs []string) string {
	if pairs = slices.Compact(slices.Sorted(slices.Values(pairs))); len(pairs) == 1 {
		return fmt.Sprintf("difference in %s (%s)", score, pairs[0])
	}
	return "difference in " + score
}

func pairOf(names ...string) string { return strings.Join(names, " − ") }

func betterOf(better string, hasTest bool) string {
	if better == "" && !hasTest {
		return "no test"
	}
	return cmp.Or(better, "neither")
}

func (t *Table) fillComparison(r *analysis.Result) {
	type row = analysis.Comparison
	o := over(t, r.Comparisons, func(c row) map[string]string { return c.Split })
	pair := func(c row) string { return pairOf(c.A.Forecaster, c.B.Forecaster) }
	o.text("comparison", pair)
	o.count("pairs", func(c row) int { return c.Pairs })
	o.estimate("difference in "+r.Score, func(c row) string { return analysis.Group{Forecaster: pair(c), Tag: c.Tag}.Name() },
		func(c row) estimate { return estimate{c.Difference, c.Interval} }, "difference", "interval", "mean", "bootstrap_interval", "detectable_difference")
	t.neutral = eval.FigureOf(0)
	o.add("p", true, func(c row) string { return pValueText(c.HolmPValue) })
	o.text("better", func(c row) string { return betterOf(c.Better, c.PValue.Defined || c.Anytime[0].Defined) })
}

// sidesTable says what the two sides of a comparison tried, and at what price.
func sidesTable(score string, c analysis.Comparison) (t Table) {
	type row = analysis.Side
	o := over(&t, []row{c.A, c.B}, nil)
	o.text("side", func(s row) string { return s.Forecaster })
	o.fixed(score+" on the pairs", decimalsOf(estimate{c.Difference, c.Interval}, estimate{Figure: c.A.Mean}), func(s row) eval.Figure { return s.Mean })
	o.add("issued", true, func(s row) string { return fmt.Sprintf("%d of %d", s.Issued, s.Attempted+s.NotAttempted) })
	o.countIfAny("unmatched", func(s row) int { return s.Unmatched })
	o.countIfAny("failed", func(s row) int { return s.Failed })
	o.countIfAny("abstained", func(s row) int { return s.Abstained })
	o.countIfAny("fallbacks", func(s row) int { return s.Fallbacks })
	if c.A.Cost.Defined || c.B.Cost.Defined {
		o.add("cost ($)", true, func(s row) string { return figureText(s.Cost) })
		o.countIfAny("of unknown cost", func(s row) int { return s.CostUnknown })
	}
	o.fixed("median latency (ms)", 0, func(s row) eval.Figure { return s.MedianLatency })
	return t
}

// A calibrationLine is one bin or one interval of one group.
type calibrationLine struct {
	analysis.Group
	span string
	bin  analysis.Bin
}

func (t *Table) fillCalibration(r *analysis.Result) {
	type row = calibrationLine
	var lines []row
	for _, c := range r.Calibrations {
		for _, bin := range c.Bins {
			if bin.N > 0 {
				lines = append(lines, row{c.Group, fmt.Sprintf("%.3g to %.3g", bin.Low, bin.High), bin})
			}
		}
		for _, l := range levelsOf(c.IntervalCoverage) {
			lines = append(lines, row{c.Group, l.Name + "% interval", analysis.Bin{N: c.N, Probability: eval.FigureOf(l.At / 100), Frequency: l.Coverage}})
		}
	}
	o := over(t, lines, func(l row) map[string]string { return l.Split })
	o.split, t.targets = nil, nil // Shares have the same digits on every target.
	o.text(unitOf(r), func(l row) string { return l.Forecaster })
	o.text("range", func(l row) string { return l.span })
	o.count("n", func(l row) int { return l.bin.N })
	observed := func(l row) estimate { return estimate{l.bin.Frequency, l.bin.Interval} }
	o.fixed("forecast", 3, func(l row) eval.Figure { return l.bin.Probability })
	o.estimate("observed", row.Name, observed, "frequency", "interval")
	t.drawn = nil // Its plots are the page's diagrams.
}

// calibrationTotals has a line for each group that forecast probabilities.
func calibrationTotals(r *analysis.Result) Table {
	type row = analysis.Calibration
	t := Table{splits: r.Splits}
	o := over(&t, slices.DeleteFunc(slices.Clone(r.Calibrations), func(c row) bool { return !c.ECE.Defined }), func(c row) map[string]string { return c.Split })
	o.text(unitOf(r), func(c row) string { return c.Forecaster })
	o.count("n", func(c row) int { return c.N })
	o.fixed("ECE", 3, func(c row) eval.Figure { return c.ECE })
	o.fixed("ECE if calibrated", 3, func(c row) eval.Figure { return c.ECEFloor })
	o.fixed("AUC", 3, func(c row) eval.Figure { return c.AUC })
	o.fixed("miscalibration", 4, func(c row) eval.Figure { return c.MCB })
	o.fixed("discrimination", 4, func(c row) eval.Figure { return c.DSC })
	return t
}

func (t *Table) fillTournament(r *analysis.Result) {
	type row = analysis.Standing
	o := over(t, r.Standings, nil)
	name := func(s row) string { return s.Forecaster }
	o.fixed("rank", 0, func(s row) eval.Figure { return s.Rank })
	o.text("forecaster", name)
	o.count("n", func(s row) int { return s.N })
	o.estimate(r.Score, name, func(s row) estimate { return estimate{s.Total, s.Interval} }, "total", "interval")
	o.fixed("time coverage", 2, func(s row) eval.Figure { return s.TimeCoverage })
	o.countIfAny("unresolved", func(s row) int { return s.Unresolved })
	o.countIfAny("excluded", func(s row) int { return s.Excluded })
}

func (t *Table) fillTuning(r *analysis.Result) {
	type row = analysis.Tuning
	o := over(t, r.Tunings, nil)
	o.count("n", func(own row) int { return own.N })
	o.count("clusters", func(own row) int { return own.Clusters })
	o.countIfAny("skipped", func(own row) int { return own.Skipped })
	digits := o.digitsOf(func(own row) estimate { return estimate{Figure: own.Raw} }, "raw_loss", "cross_validated_loss", "gain", "gain_se")
	o.figure("raw", digits, func(own row) eval.Figure { return own.Raw })
	o.figure("calibrated, on held-out clusters", digits, func(own row) eval.Figure { return own.CrossValidated })
	o.figure(r.Score, digits, func(own row) eval.Figure { return own.Gain })
	o.figure("its standard error", digits, func(own row) eval.Figure { return own.SE })
}

// An auditLine is one alternative of one audited figure.
type auditLine struct {
	of *analysis.Audit
	analysis.Alternative
}

func (t *Table) fillAudit(r *analysis.Result) {
	type row = auditLine
	var lines []row
	var targets []string
	for i := range r.Audits {
		targets = append(targets, r.Audits[i].Split[rowset.TargetTag])
		for _, alt := range r.Audits[i].Alternatives {
			lines = append(lines, row{&r.Audits[i], alt})
		}
	}
	o := over(t, lines, func(l row) map[string]string { return l.of.Split })
	t.targets = targets
	subject := func(l row) string { return pairOf(l.of.Names...) }
	header, isDifference := r.Score, len(r.Audits[0].Names) == 2
	if isDifference {
		header = differenceOf(r.Score, o.cells(subject))
	}
	if len(r.Audits) > 1 {
		o.text("of", subject)
	}
	o.text("alternative", func(l row) string { return l.Name })
	o.count("n", func(l row) int { return l.N })
	o.estimate(header, func(l row) string { return l.Name }, func(l row) estimate { return estimate{cmp.Or(l.Difference, l.Mean), l.Interval} }, "difference", "mean", "interval")
	o.fixed("rank", 0, func(l row) eval.Figure { return l.Rank })
	o.figure(r.RankedBy, o.digitsOf(func(l row) estimate { return estimate{Figure: l.RankingScore} }, "ranking_score"), func(l row) eval.Figure { return l.RankingScore })
	if isDifference {
		t.neutral = eval.FigureOf(0)
		o.add("p", true, func(l row) string { return pValueText(l.PValue) })
		o.text("better", func(l row) string { return betterOf(l.Better, l.Interval[0].Defined) })
	}
	o.text("verdict", func(l row) string { return map[bool]string{true: "changed"}[l.ChangesVerdict] })
}

// A level is a key of a map of coverages, with its figure.
type level struct {
	Name     string
	At       float64
	Coverage eval.Figure
}

func levelsOf(coverages map[string]eval.Figure) (levels []level) {
	for name, coverage := range coverages {
		at, _ := strconv.ParseFloat(name, 64) // It was written as a number.
		levels = append(levels, level{name, at, coverage})
	}
	slices.SortFunc(levels, func(a, b level) int { return cmp.Compare(a.At, b.At) })
	return levels
}
