package eval

import (
	"iter"
	"sort"
	"time"

	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

// A Report is an evaluation. It is in memory, outlives its book, and is safe
// for concurrent reading. Do not change it, or what its rows point to.
type Report struct {
	Spec    Spec
	Prefix  record.Prefix // the part of the log that it covers
	Counts  Counts
	Reasons map[rules.Reason]int // how many rows each applies to; a row may have several
	Waived  map[rules.Reason]int // how many scored rows relied on each waiver
	Mean    Figure               // of every scored row's loss

	ledger  *ledger.Ledger
	asOf    time.Time
	sheets  []sheet
	authors authorTable
	result  record.Result
}

// A Row is one forecast's chain, and how it ended.
type Row struct {
	Position int64     // of the chain's first record, which identifies the row across reports
	ID       record.ID // of the version that stands
	Forecast record.Forecast
	Question *record.Question // the version that stands
	// QuestionIndex numbers the report's questions from 0, to index a slice by.
	// Those that no row names leave gaps.
	QuestionIndex int
	Outcome       *record.Outcome // nil if there is none

	Status  rules.Status
	Reasons rules.Reasons // every one that applies and is not waived
	Waived  rules.Reasons // those that apply and are
	Loss    float64       // if it is scored
	// Prospective says that the version was recorded before the outcome's
	// known-at, and in an earlier write than the first outcome.
	Prospective bool

	asOf time.Time
}

// Explain returns the detail of one of the row's reasons.
func (row *Row) Explain(reason rules.Reason) string {
	return rules.Case{Forecast: &row.Forecast, Question: row.Question, Outcome: row.Outcome, AsOf: row.asOf}.Explain(reason)
}

// Family returns the forecast's family, which by default is its forecaster.
func (row *Row) Family() string { return family(&row.Forecast) }

// Tag returns the forecast's tag of that name, or else its question's.
func (row *Row) Tag(name string) string { return tag(&row.Forecast, row.Question, name) }

// Rows yields every candidate, in the order of the log.
func (r *Report) Rows() iter.Seq[Row] {
	return func(yield func(Row) bool) {
		var row Row
		for i := range r.sheets {
			s := &r.sheets[i]
			for j := range s.rows {
				if r.unpack(&row, s, &s.rows[j]); !yield(row) {
					return
				}
			}
		}
	}
}

// Row returns the i-th row, for i below Counts.Candidates.
func (r *Report) Row(i int) (row Row) {
	s := &r.sheets[sort.Search(len(r.sheets), func(j int) bool { return r.sheets[j].start > i })-1]
	r.unpack(&row, s, &s.rows[i-s.start])
	return row
}

func (r *Report) reasonsOf(p *packedRow) (standing, waived rules.Reasons) {
	return rules.Reasons(p.reasons) &^ r.Spec.Waive, rules.Reasons(p.reasons) & r.Spec.Waive
}

func (r *Report) unpack(row *Row, s *sheet, p *packedRow) {
	q := r.ledger.Questions[p.question]
	row.Position, row.ID, row.Question, row.Outcome = s.first+int64(p.offset), p.id, &q.Fields, q.Outcome
	row.QuestionIndex = q.Index
	row.Reasons, row.Waived = r.reasonsOf(p)
	row.Status, row.Loss, row.Prospective, row.asOf = row.Reasons.Status(), p.loss, p.prospective, r.asOf
	if p.extra {
		row.Forecast = s.extras[p.rest].Forecast
		return
	}
	a := &r.authors.list[p.rest]
	row.Forecast = record.Forecast{
		Question: q.ID, Forecaster: a.forecaster, ForecasterType: a.forecasterType, Family: a.family, Run: a.run,
		Sample: a.sample, IssuedAt: p.issued, Cutoff: p.cutoff, Output: record.Probability(p.probability),
	}
}
