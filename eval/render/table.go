package render

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/internal/words"
	"github.com/scorebook/scorebook/store/record"
)

// A Table is a result as the terminal, a paper and the page all show it.
type Table struct {
	// Title says what the result is, such as "careful against bold, on the latest forecasts".
	Title string
	// Note gives the rule, the cohort, the counts, the findings and the result's ID.
	Note string

	columns []tableColumn
	splits  []string
	drawn   []estimateLine
	neutral eval.Figure // the value of the main figure that means "no better and no worse", if it has one
	links   []string    // on a page, where each row's name leads

	// These are for [Table.Numbers].
	saved, evaluated record.Result
	targets          []string                       // of each saved figure
	digits           map[string]map[string]decimals // by the figure's saved key, and then its target
}

type tableColumn struct {
	header   string
	cells    []string
	highs    []string // the upper ends, if the cells are the lower ends of intervals
	isNumber bool
}

// TableOf returns a result's table.
func TableOf(r *analysis.Result) (Table, error) {
	t := bareTable(r)
	var err error
	t.saved, err = r.Record()
	t.evaluated = r.Report.Record()
	t.Note = noteOf(r, t.saved.ID())
	return t, err
}

// bareTable is [TableOf] without the note and the numbers, which need the result's record.
func bareTable(r *analysis.Result) Table {
	t := Table{Title: r.Request.String(), splits: r.Splits}
	switch r.Request.Analysis.(type) {
	case analysis.SummarySpec:
		t.fillSummary(r)
	case analysis.LeaderboardSpec:
		t.fillLeaderboard(r)
	case analysis.ComparisonSpec:
		t.fillComparison(r)
	case analysis.CalibrationSpec:
		t.fillCalibration(r)
	case analysis.TournamentSpec:
		t.fillTournament(r)
	case analysis.AuditSpec:
		t.fillAudit(r)
	case analysis.TuningSpec:
		t.fillTuning(r)
	default:
		t.fillEvaluation(r)
	}
	if r.Confirmatory {
		t.Title += ", confirmatory"
	}
	return t
}

// TableOfRecord lists the first figures of a result that is no evaluation or analysis, such as one by a method of your own.
func TableOfRecord(saved record.Result) Table {
	const most = 200
	t := Table{Title: "a result of " + saved.Method, Note: "Result " + saved.ID().Short() + ".", saved: saved}
	numbers := t.Numbers()
	over := tableOver[Number]{Table: &t, rows: numbers[:min(len(numbers), most)]}
	over.text("figure", func(n Number) string { return n.Key })
	over.add("value", true, func(n Number) string { return n.Text })
	return t
}

func noteOf(r *analysis.Result, id record.ID) string {
	var parts []string
	add := func(isWanted bool, format string, args ...any) {
		if isWanted {
			parts = append(parts, fmt.Sprintf(format, args...))
		}
	}
	spec, n := r.Report.Spec, r.Report.Counts
	hasRule := r.Standings == nil
	add(hasRule, "Rule %s; lower is better.", spec.Rule.Descriptor.Name)
	add(true, "The cohort is %v.", spec.Cohort)
	add(hasRule, "Of %s, %d scored, %d unresolved and %d excluded; %d prospective.", words.Plural(n.Candidates, "forecast"), n.Scored, n.Unresolved, n.Excluded, n.Prospective)
	for _, reason := range slices.Sorted(maps.Keys(r.Report.Waived)) {
		add(true, "The check for %v was waived on %d.", reason, r.Report.Waived[reason])
	}
	clauses := choicesOf(r)
	if _, unscored := scoredPlaces(r); unscored != nil {
		clauses = append(clauses, unscoredNote(unscored))
	}
	for _, choice := range clauses {
		add(true, "%s%s.", strings.ToUpper(choice[:1]), choice[1:])
	}
	decided := decidingDependences(r)
	add(decided[analysis.ByPeriods], "Intervals allow for errors that persist over time.")
	add(decided[analysis.ByRounds], "Intervals allow for errors that one source's questions share in a round.")
	for _, f := range r.Findings {
		add(true, "Finding: %s.", f.Clause())
	}
	add(r.Confirmatory, "Confirmatory.")
	add(!r.Confirmatory && r.Comparisons != nil, "Exploratory.")
	add(true, "Result %s.", id.Short())
	return strings.Join(parts, " ")
}

// decidingDependences returns those that gave the widest interval in any line of a result's table.
func decidingDependences(r *analysis.Result) map[analysis.Dependence]bool {
	decided := map[analysis.Dependence]bool{}
	for _, s := range r.Summaries {
		decided[s.DecidedBy] = true
	}
	for _, p := range r.Places {
		decided[p.RankingDecidedBy] = true
	}
	for _, c := range r.Comparisons {
		decided[c.DecidedBy] = true
	}
	for _, s := range r.Standings {
		decided[s.DecidedBy] = true
	}
	return decided
}

// A tableOver adds columns with a cell for each of some rows.
type tableOver[T any] struct {
	*Table
	rows  []T
	split func(T) map[string]string // nil if the rows have no splits
}

// over begins a table that has a row for each saved figure, with a column for each split.
func over[T any](t *Table, rows []T, split func(T) map[string]string) tableOver[T] {
	o := tableOver[T]{t, rows, split}
	for _, name := range t.splits {
		o.text(name, func(row T) string { return split(row)[name] })
	}
	for _, row := range rows {
		t.targets = append(t.targets, o.target(row))
	}
	return o
}

func (t tableOver[T]) target(row T) string {
	if t.split == nil {
		return ""
	}
	return t.split(row)[rowset.TargetTag]
}

func (t tableOver[T]) cells(of func(T) string) []string {
	cells := make([]string, len(t.rows))
	for i, row := range t.rows {
		cells[i] = of(row)
	}
	return cells
}

func (t tableOver[T]) add(header string, isNumber bool, of func(T) string) {
	t.columns = append(t.columns, tableColumn{header: header, cells: t.cells(of), isNumber: isNumber})
}

func (t tableOver[T]) text(header string, of func(T) string) { t.add(header, false, of) }

func (t tableOver[T]) count(header string, of func(T) int) {
	t.add(header, true, func(row T) string { return strconv.Itoa(of(row)) })
}

// countIfAny leaves out a column of zeros.
func (t tableOver[T]) countIfAny(header string, of func(T) int) {
	if slices.ContainsFunc(t.rows, func(row T) bool { return of(row) != 0 }) {
		t.count(header, of)
	}
}

// fixed is [tableOver.figure] for a share or a rank, whose decimals do not depend on the target.
func (t tableOver[T]) fixed(header string, d decimals, of func(T) eval.Figure) {
	t.figure(header, func(T) decimals { return d }, of)
}

// figure leaves out a column in which no row has one.
func (t tableOver[T]) figure(header string, digits func(T) decimals, of func(T) eval.Figure) {
	if slices.ContainsFunc(t.rows, func(row T) bool { return of(row).Defined }) {
		t.add(header, true, func(row T) string { return digits(row).figure(of(row)) })
	}
}

// digitsOf gives each target the decimals that its estimates support. The saved figures with the given keys get the same.
func (t tableOver[T]) digitsOf(of func(T) estimate, keys ...string) func(T) decimals {
	estimates, digits := map[string][]estimate{}, map[string]decimals{}
	for _, row := range t.rows {
		estimates[t.target(row)] = append(estimates[t.target(row)], of(row))
	}
	for target, own := range estimates {
		digits[target] = decimalsOf(own...)
	}
	if t.digits == nil {
		t.digits = map[string]map[string]decimals{}
	}
	for _, key := range keys {
		t.digits[key] = digits
	}
	return func(row T) decimals { return digits[t.target(row)] }
}

// estimate adds the main figure with its interval, and returns their digits.
func (t tableOver[T]) estimate(header string, name func(T) string, of func(T) estimate, keys ...string) func(T) decimals {
	digits := t.digitsOf(of, keys...)
	t.add(header, true, func(row T) string { return digits(row).figure(of(row).Figure) })
	if slices.ContainsFunc(t.rows, func(row T) bool { return of(row).interval[0].Defined }) {
		end := func(i int) []string {
			return t.cells(func(row T) string { return digits(row).figure(of(row).interval[i]) })
		}
		t.columns = append(t.columns, tableColumn{header: "95% interval", cells: end(0), highs: end(1), isNumber: true})
	}
	for _, row := range t.rows {
		target := t.target(row)
		t.drawn = append(t.drawn, estimateLine{withoutTarget(name(row), target), target, header, of(row)})
	}
	return digits
}

// An estimateLine is a table's main figure on one row.
type estimateLine struct {
	name, target, header string
	estimate
}
