// Package rowset judges a ledger's forecasts. Each becomes a row of plain numbers, with its
// loss or the reasons why it has none. An evaluation, an alternative in an audit and a day's ranking
// are each one [Set].
package rowset

import (
	"slices"
	"time"

	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

// Options say how forecasts are judged.
type Options struct {
	Rule  rules.Rule
	Waive rules.Reasons
	AsOf  time.Time
	// Holds says whether a forecast is in the cohort. It is called concurrently.
	Holds func(*record.Forecast, *ledger.Question, Marks) bool
	// ClusterTag, if set, names the tag of a question that gives its cluster.
	ClusterTag string
}

// A Set is judged rows. It does not change once it has been shared.
type Set struct {
	// Rows holds the forecasts in the cohort, in the order of the log, and then
	// any that are [Derived].
	Rows []Row
	// Outside holds the other forecasts. They have not been judged.
	Outside []Row

	*source
	asFirst bool // whether outcomes are as they were first recorded
}

// Read fills in q with a question, and the outcome that the set's rows were judged by.
func (s *Set) Read(question int32, q *ledger.Question) {
	if s.asFirst {
		s.Ledger.ReadAsFirstAnswered(question, q)
	} else {
		s.Ledger.Read(question, q)
	}
	if answer, isSupposed := s.supposed[question]; isSupposed {
		q.Outcome = &record.Outcome{Answer: answer}
	}
}

// TargetTag names what a question is about, where different targets have different units.
const TargetTag = "target"

// HasUnits reports whether the rule's losses are in the units of the target. The
// forms of the first release do not count, so that its results stay as they were.
func (s *source) HasUnits() bool {
	withUnits := []rules.Form{rules.Quantiles, rules.Draws, rules.CDFs, rules.CentralIntervals, rules.Means, rules.Medians}
	return slices.ContainsFunc(s.Rule.Takes, func(form rules.Form) bool { return slices.Contains(withUnits, form) })
}

// A source is the part of a set that its subsets share: everything but the rows.
type source struct {
	Options
	Ledger  *ledger.Ledger
	Authors []Author
	// MixesTargets says that losses must be kept apart by [TargetTag].
	MixesTargets bool
	// Aggregates gives the number of members of each aggregate that has been derived.
	Aggregates map[string]int
	// AlsoClusters gives each question its group by a second tag, or 0 if it lacks that. It is nil if there is no such tag.
	AlsoClusters []int32
	// Without holds, for an audit, the same log judged with one option of the evaluation left
	// out, by that option's key. It has only the options whose effect needs a second reading of the log.
	Without map[string]*Set

	isNarrowed bool                    // whether rows were moved to Outside, which is then out of order
	supposed   map[int32]record.Answer // answers to assume, by question
	weighting
	stretches   []stretch
	guard       *guard
	clusters    func() Clusters
	firstIssues func() []record.Time // by question
}

// A stretch holds what rows have no room for, for one stretch of the log.
type stretch struct {
	extras    []record.Forecast
	outputs   []keptOutput
	corrected map[int32]Version // by the row's position
	levels    []float64         // of the last quantiles
	labels    []string          // of the last distribution
	members   []int32           // of each row, if the stretch is of derived ones
}

// A Version says where a row's forecast stands in the log.
type Version struct {
	Position int32
	Late     int32 // how many of its corrections are late
}

// A Row is a forecast's chain in 88 bytes, with no pointer for the collector to follow.
type Row struct {
	ID             record.ID // of the version that stands
	Issued, Cutoff record.Time
	probability    float64
	Loss           float64
	Reasons        rules.Reasons // that apply, whether or not they are waived
	Question       int32         // in the ledger
	Author         int32
	Position       int32 // of the chain's first record; past the log's end if it is derived
	extra          int16 // its place from 1 in its stretch's extras, or from −1 in its outputs, or 0
	Marks          Marks
}

// Marks are what is known about a row besides its loss.
type Marks uint16

// The marks.
const (
	// OutcomeCorrected is on a row whose question's outcome has been corrected.
	OutcomeCorrected Marks = 1 << iota
	// KnownInFuture is on a row whose outcome was recorded before its own known-at.
	KnownInFuture
	// Reopened is on a row whose question's deadline was extended after it had passed.
	Reopened
	// AfterOutcome is on a row that was recorded in a later write than the
	// outcome, unless a study issued it.
	AfterOutcome
	// Foreign is on a row that has a study's run and arm, which that study did not issue.
	Foreign
	// NotAttempted is on a derived row that stands for a study's cell with no forecast.
	NotAttempted

	BeforeOutcome // what the first release called prospective
	Prospective
	Witnessed
	Scorable   // its output is of a form that some rule could score
	Derived    // it is computed, and is no record of the log
	Aggregated // it is derived from other forecasters' rows

	withdrawn
	outsideAsFirstAnswered
	narrowed // [Set.Narrow] moved it outside the cohort

	// Doubts holds the marks that an audit looks for.
	Doubts = BeforeOutcome - 1
)

// Has reports whether any of the given marks is set.
func (m Marks) Has(marks Marks) bool { return m&marks != 0 }

// Status returns how a row ended.
func (s *source) Status(row *Row) rules.Status { return (row.Reasons &^ s.Waive).Status() }

// Version returns the version of a row's forecast that stands.
func (s *source) Version(row *Row) Version {
	if version, isCorrected := s.stretchOf(row).corrected[row.Position]; isCorrected {
		return version
	}
	return Version{Position: row.Position}
}

func (s *source) stretchOf(row *Row) *stretch { return &s.stretches[row.Position/ledger.Stretch] }

// Probability returns the output of a row's forecast, if that is a probability.
func (*source) Probability(row *Row) float64 { return row.probability }

// LossIf returns the loss that a row would have under another answer.
func (s *source) LossIf(row *Row, answer record.Answer) float64 {
	if s.Rule.LossOn == nil {
		return s.Rule.Loss(s.Output(row), answer)
	}
	var q ledger.Question
	s.Ledger.Read(row.Question, &q)
	return s.Rule.LossOn(q.Fields, s.Output(row), answer)
}

// Forecast puts a row's forecast together again.
func (s *source) Forecast(row *Row) record.Forecast {
	if f := s.Extra(row); f != nil {
		return *f
	}
	a := &s.Authors[row.Author]
	return record.Forecast{
		Question:       *s.Ledger.ID(row.Question),
		Forecaster:     a.Forecaster,
		ForecasterType: a.Type,
		Family:         a.family,
		Run:            a.Run,
		Sample:         a.Sample,
		IssuedAt:       row.Issued,
		Cutoff:         row.Cutoff,
		Output:         s.Output(row),
	}
}

// Tag returns the tag of a row's forecast, or else that of its question, or else that of its forecaster.
func (s *source) Tag(row *Row, name string) string {
	if f := s.Extra(row); f != nil && f.Tags[name] != "" {
		return f.Tags[name]
	}
	if value := s.Ledger.Tags(row.Question)[name]; value != "" {
		return value
	}
	return s.Ledger.Forecasters[s.Authors[row.Author].Forecaster][name]
}
