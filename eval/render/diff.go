package render

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/internal/words"
	"github.com/scorebook/scorebook/store/record"
)

// Difference says what changed between two results, in words fit for an erratum.
// The format is [TextTable] or [MarkdownTable].
func Difference(d analysis.Difference, format TableFormat) string {
	p := prose{format: format}
	var requests []string
	for _, change := range d.Spec {
		requests = append(requests, "The requests differ: "+change)
	}
	p.paragraph(requests...)
	p.table(verdictsTable(d))
	moves := slices.DeleteFunc(slices.Clone(d.Moves), func(m analysis.Move) bool {
		return m.From == m.To && m.RankBefore == m.RankAfter && m.NewlyScored+m.NoLongerScored == 0
	})
	p.table(movesTable(d, moves))
	if unmoved := len(d.Moves) - len(moves); unmoved > 0 {
		p.paragraph(words.Plural(unmoved, "score") + " did not move.")
	}
	p.paragraph(fmt.Sprintf("The log has %s between the two results. Forecasts that a correction rescored: %d. Newly scored: %d. No longer scored: %d.",
		words.Plural(len(d.Corrections), "correction"), len(d.Corrected), len(d.NewlyScored), len(d.NoLongerScored)))
	p.paragraph(firstFew(correctionLines(d))...)
	return p.String()
}

func verdictsTable(d analysis.Difference) Table {
	type row struct {
		of *analysis.VerdictMove
		analysis.Alternative
	}
	var rows []row
	for i := range d.Verdicts {
		own := &d.Verdicts[i]
		rows = append(rows, row{own, own.Before}, row{own, own.After})
	}
	t := Table{splits: d.Splits}
	o := over(&t, rows, func(l row) map[string]string { return l.of.Split })
	o.text("comparison", func(l row) string { return pairOf(l.of.Names...) })
	o.text("when", func(l row) string { return l.Name })
	o.count("pairs", func(l row) int { return l.N })
	o.estimate("difference in "+d.Score, func(l row) string { return l.Name }, func(l row) estimate { return estimate{l.Difference, l.Interval} })
	o.add("p", true, func(l row) string { return pValueText(l.PValue) })
	o.text("better", func(l row) string { return betterOf(l.Better, l.Interval[0].Defined) })
	return t
}

func movesTable(d analysis.Difference, moves []analysis.Move) Table {
	type row = analysis.Move
	t := Table{splits: d.Splits}
	o := over(&t, moves, func(m row) map[string]string { return m.Split })
	from, to := o.digitsOf(func(m row) estimate { return estimate{Figure: m.From} }), o.digitsOf(func(m row) estimate { return estimate{Figure: m.To} })
	digits := func(m row) decimals { return max(from(m), to(m)) }
	o.text("forecaster", func(m row) string { return m.Forecaster })
	o.figure(d.Score+" before", digits, func(m row) eval.Figure { return m.From })
	o.figure(d.Score+" after", digits, func(m row) eval.Figure { return m.To })
	o.figure("moved by corrections", digits, func(m row) eval.Figure { return m.ByCorrections })
	others := "by newly scored forecasts"
	if d.HasWindow {
		others = "by change of rounds"
	}
	o.figure(others, digits, func(m row) eval.Figure { return m.ByNewRows })
	o.fixed("rank before", 0, func(m row) eval.Figure { return m.RankBefore })
	o.fixed("rank after", 0, func(m row) eval.Figure { return m.RankAfter })
	ranking := o.digitsOf(func(m row) estimate { return estimate{Figure: m.RankingScoreAfter} })
	o.figure(d.RankedBy+" before", ranking, func(m row) eval.Figure { return m.RankingScoreBefore })
	o.figure(d.RankedBy+" after", ranking, func(m row) eval.Figure { return m.RankingScoreAfter })
	o.countIfAny("newly scored", func(m row) int { return m.NewlyScored })
	o.countIfAny("no longer scored", func(m row) int { return m.NoLongerScored })
	return t
}

// dateOfCorrection gives the source's date where the import had one, and always the log's own.
func dateOfCorrection(atSource record.Time, recorded time.Time) string {
	if atSource.IsZero() {
		return recorded.Format(time.DateOnly)
	}
	return fmt.Sprintf("%s at the source (recorded %s)", atSource.Earliest().Format(time.DateOnly), recorded.Format(time.DateOnly))
}

func correctionLines(d analysis.Difference) (lines []string) {
	add := func(what, change, reason, date string) {
		lines = append(lines, fmt.Sprintf("  %s: %s on %s, because %q", what, change, date, reason))
	}
	for _, r := range d.Revisions {
		add(fmt.Sprintf("observation of %s, on %s", r.Observation, words.Plural(len(r.Corrections), "question")), r.Change, r.Reason, dateOfCorrection(r.SourceDate, r.Recorded))
	}
	for _, c := range d.Corrections {
		if c.Observation != "" {
			continue
		}
		what := strings.TrimSuffix(fmt.Sprintf("%v of %s by %s", c.Kind, c.Question, c.Forecaster), " by ")
		if c.Late {
			what += " (late)"
		}
		add(what, c.Change, c.Reason, dateOfCorrection(c.SourceDate, c.Recorded))
	}
	return lines
}
