package render

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/internal/words"
	"github.com/scorebook/scorebook/rules"
)

// A prose gathers paragraphs and tables, as plain text or as Markdown.
type prose struct {
	strings.Builder
	format TableFormat
}

// paragraph writes lines that belong together. In Markdown, several are a list.
func (p *prose) paragraph(lines ...string) {
	if len(lines) == 0 {
		return
	}
	if p.Len() > 0 {
		p.WriteString("\n")
	}
	for _, line := range lines {
		switch {
		case p.format != MarkdownTable:
			p.WriteString(words.OneLine(line) + "\n")
		case len(lines) > 1:
			p.WriteString("- " + words.Markdown(strings.TrimSpace(line)) + "\n")
		default:
			p.WriteString(words.Markdown(strings.TrimSpace(line)) + "\n")
		}
	}
}

func (p *prose) table(t Table) {
	if t.isEmpty() {
		return
	}
	if p.Len() > 0 {
		p.WriteString("\n")
	}
	_ = t.Write(p, p.format) // A builder takes anything, and the format is one of ours.
}

// Text returns a result as a terminal shows it: the answer, the findings and the counts.
func Text(r *analysis.Result) string {
	s, p := statementOf(r), prose{format: TextTable}
	p.paragraph(s.Sentences...)
	for _, t := range s.Tables {
		p.table(t)
	}
	for _, t := range r.Tunings {
		p.paragraph(tuningLines(t)...)
	}
	lines := s.Notes
	for _, warning := range s.Warnings {
		lines = append(lines, "warning: "+warning)
	}
	p.paragraph(lines...)
	p.paragraph(basisLines(r)...)
	return p.String()
}

// Basis returns only the end of [Text]: the findings, and what the figures rest on.
func Basis(r *analysis.Result) string {
	p := prose{format: TextTable}
	p.paragraph(basisLines(r)...)
	return p.String()
}

func basisLines(r *analysis.Result) (lines []string) {
	for _, f := range findingsOf(r) {
		lines = append(lines, fmt.Sprintf("finding %s: %s", f.Code, f.Message))
	}
	if lines == nil && r.Audits != nil {
		lines = []string{"there are no findings"}
	}
	return append(firstFew(lines), countLines(r)...)
}

// countLines says which forecasts a result rests on, and what became of the others.
func countLines(r *analysis.Result) (lines []string) {
	add := func(isWanted bool, format string, args ...any) {
		if isWanted {
			lines = append(lines, fmt.Sprintf(format, args...))
		}
	}
	add(true, "the result is %s", r.PlanNote)
	add(true, "cohort: %s", r.Filter)
	lines = append(lines, choicesOf(r)...)
	if r.Standings != nil {
		return lines // A tournament has no use for the evaluation's rule, and so for its counts.
	}
	o := r.Overview()
	add(true, "evaluation %s (%s), rule %s", o.ID.Short(), map[bool]string{true: "saved", false: "not saved"}[o.Saved], o.Rule)
	lines = append(lines, strings.Split(o.Counts.String(), "\n")...)
	add(len(o.Reasons) > 0, "not scored: %s", tally(o.Reasons, o.Counts.Unresolved+o.Counts.Excluded))
	add(len(o.Waived) > 0, "scored unchecked, by waiver: %s", tally(o.Waived, o.Counts.Scored))
	isPicked := func(s analysis.Summary) bool { return s.N != s.Scored || s.TimeCoverage.Defined }
	add(o.Mean.Defined && r.Summaries != nil && !slices.ContainsFunc(r.Summaries, isPicked), "mean %s of all scored forecasts: %s", r.Score, meanText(o.Mean))
	return lines
}

// meanText gives four significant digits, and no exponent if the mean is merely large.
func meanText(mean eval.Figure) string {
	if size := math.Abs(mean.Value); size >= 9999.5 && size < 1e15 {
		return fmt.Sprintf("%.0f", mean.Value)
	}
	return fmt.Sprintf("%.4g", mean)
}

// choicesOf says in words what else a reader must know of how a result was made. Each clause begins with a word of ours.
func choicesOf(r *analysis.Result) (clauses []string) {
	add := func(isWanted bool, format string, args ...any) {
		if isWanted {
			clauses = append(clauses, fmt.Sprintf(format, args...))
		}
	}
	spec := r.Report.Spec
	add(r.Baseline != analysis.Uniform, "the baseline is %s", r.Baseline)
	add(r.Weighting != "", "figures are %s", r.Weighting)
	add(spec.AcceptLateCorrections, "late corrections are accepted")
	add(spec.ClusterTag != "", "clusters are by the tag %s", spec.ClusterTag)
	add(spec.AlsoCluster != "", "intervals also allow for groups by the tag %s", spec.AlsoCluster)
	for _, aggregate := range spec.Aggregates {
		add(true, "the aggregate %s is the %s of %s", aggregate.Name, aggregate.Method, cmp.Or(strings.Join(aggregate.Members, ", "), "everyone in the cohort"))
	}
	add(r.Witnesses != nil, "the forecasts' time-stamps say that they were signed by %s, which is not checked here", strings.Join(r.Witnesses, " and "))
	return append(clauses, targetDataOf(r.Report)...)
}

// tally lists how many of some forecasts have each reason, and says so if the counts overlap.
func tally(counts map[rules.Reason]int, forecasts int) string {
	var parts []string
	sum := 0
	for _, reason := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%v %d", reason, counts[reason]))
		sum += counts[reason]
	}
	if sum > forecasts {
		return strings.Join(parts, ", ") + " (a forecast can have several reasons)"
	}
	return strings.Join(parts, ", ")
}

// tuningLines ends with the fit, as a study's protocol takes it.
func tuningLines(t analysis.Tuning) (lines []string) {
	if t.Gain.Value <= 2*t.SE.Value {
		lines = append(lines, "The gain is under two standard errors, so calibrating has not been shown to help.", "")
	}
	lines = append(lines, "calibration:", fmt.Sprint("  base: ", t.Calibration.Base), fmt.Sprint("  slope: ", t.Calibration.Slope))
	for i, name := range slices.Sorted(maps.Keys(t.Calibration.Categories)) {
		if i == 0 {
			lines = append(lines, "  categories:")
		}
		own := t.Calibration.Categories[name]
		lines = append(lines, fmt.Sprintf("    %q: {base: %g, slope: %g}", name, own.Base, own.Slope))
	}
	return lines
}

// findingsOf returns every finding of a result once. The result's own list has only the first of each code.
func findingsOf(r *analysis.Result) (findings []analysis.Finding) {
	all := slices.Clone(r.Findings)
	for _, c := range r.Comparisons {
		all = append(all, c.Findings...)
	}
	for _, p := range r.Places {
		all = append(all, p.Findings...)
	}
	isListed := map[analysis.Finding]bool{}
	for _, f := range all {
		if !isListed[f] {
			isListed[f] = true
			findings = append(findings, f)
		}
	}
	return findings
}
