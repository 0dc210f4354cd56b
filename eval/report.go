package eval

import (
	"cmp"
	"iter"
	"sync/atomic"
	"time"

	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/eval/internal/rowset"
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
	Mean    Figure               // of every scored row's loss, unless their targets differ
	// Weighting says in words how means are weighted. It is empty if they are not.
	Weighting string
	// RuleFitted says that [Spec.FitRule] chose another rule than the default.
	RuleFitted bool

	// Judged holds the rows for the packages under eval, which alone can name its type.
	Judged *rowset.Set `json:"-"`

	method *method
	blocks []rowBlock
	result record.Result

	questions func() []atomic.Pointer[ledger.Question] // by the ledger's number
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
	Reasons rules.Reasons // every reason that applies and is not waived
	Waived  rules.Reasons // the reasons that apply but are waived
	Loss    float64       // zero unless the row is scored
	// Prospective says that the log recorded the version by the question's
	// deadline, before the outcome's known-at, and in an earlier write than the
	// first outcome. doc/rules.md has the whole definition.
	Prospective bool
	// Witnessed says that the row is prospective, and that a time-stamp from
	// before the outcome covers the version. Package stamp checks who signed it.
	Witnessed bool
	// Members counts the forecasters behind an aggregate's row, which has no ID
	// and a position of −1. It is zero for any other row.
	Members int

	asOf           time.Time
	forecasterTags record.Tags
}

// Explain returns the detail of one of the row's reasons.
func (row *Row) Explain(reason rules.Reason) string {
	return rules.Case{Forecast: &row.Forecast, Question: row.Question, Outcome: row.Outcome, AsOf: row.asOf}.Explain(reason)
}

// Family returns the forecast's family, which by default is its forecaster.
func (row *Row) Family() string { return family(&row.Forecast) }

// Tag returns the forecast's tag of that name, or else its question's, or else its forecaster's.
func (row *Row) Tag(name string) string {
	return cmp.Or(row.Forecast.Tags[name], row.Question.Tags[name], row.forecasterTags[name])
}

// Rows yields every candidate, in the order of the log.
func (r *Report) Rows() iter.Seq[Row] {
	return func(yield func(Row) bool) {
		for i := range r.Counts.Candidates {
			if !yield(r.Row(i)) {
				return
			}
		}
	}
}

// Row returns the i-th row, for i below Counts.Candidates.
func (r *Report) Row(i int) Row {
	rows := r.Judged
	row := &rows.Rows[i]
	q := r.question(row.Question)
	position := int64(row.Position)
	if row.Marks.Has(rowset.Derived) {
		position = -1
	}
	return Row{
		Position:       position,
		Members:        rows.Members(row),
		ID:             row.ID,
		Forecast:       rows.Forecast(row),
		Question:       &q.Fields,
		QuestionIndex:  int(row.Question),
		Outcome:        q.Outcome,
		Status:         rows.Status(row),
		Reasons:        row.Reasons &^ r.Spec.Waive,
		Waived:         row.Reasons & r.Spec.Waive,
		Loss:           row.Loss,
		Prospective:    row.Marks.Has(r.method.prospective),
		Witnessed:      row.Marks.Has(r.method.witnessed),
		asOf:           rows.AsOf,
		forecasterTags: rows.Ledger.Forecasters[rows.Authors[row.Author].Forecaster],
	}
}

// FirstOutcome returns the outcome of a row's question as it was first recorded, or nil if it never had one.
func (r *Report) FirstOutcome(row Row) *record.Outcome {
	q := new(ledger.Question)
	r.Judged.Ledger.ReadAsFirstAnswered(int32(row.QuestionIndex), q)
	return q.Outcome
}

// question puts a question together when a row first asks for it, and keeps it,
// so that all of its rows point to one.
func (r *Report) question(index int32) *ledger.Question {
	kept := &r.questions()[index]
	if kept.Load() == nil {
		q := new(ledger.Question)
		r.Judged.Ledger.Read(index, q)
		kept.CompareAndSwap(nil, q)
	}
	return kept.Load()
}
