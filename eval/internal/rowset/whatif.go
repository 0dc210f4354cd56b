package rowset

import (
	"slices"
	"sync"

	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

// with returns the same rows, with one thing changed in what they share.
func (s *Set) with(change func(*source)) *Set {
	own := *s.source
	change(&own)
	return &Set{Rows: s.Rows, Outside: s.Outside, source: &own, asFirst: s.asFirst}
}

// Unweighted returns the set as it would be if every question counted alike.
func (s *Set) Unweighted() *Set {
	return s.with(func(own *source) { own.weighting = weighting{} })
}

// Unwaived returns the set without the rows that are scored only by a waiver.
func (s *Set) Unwaived() *Set {
	return s.Subset(func(row *Row) bool { return row.Reasons&s.Waive == 0 })
}

// WithOwnClusters returns the set with the questions' own clusters in the place of a tag's.
func (s *Set) WithOwnClusters() *Set {
	return s.with(func(own *source) {
		own.ClusterTag = ""
		own.clusters = sync.OnceValue(own.findClusters)
	})
}

// WithoutAlsoClusters returns the set without its second grouping.
func (s *Set) WithoutAlsoClusters() *Set {
	return s.with(func(own *source) { own.AlsoClusters = nil })
}

// ByRule returns the set as another rule judges it.
func (s *Set) ByRule(rule rules.Rule) (*Set, error) {
	other := s.with(func(*source) {})
	other.Rows = slices.Clone(s.Rows)
	return other, other.ChangeRule(rule)
}

// Suppose returns a set of some rows, from the cohort or outside it, as they would be scored if their
// questions had the given answers, and nothing stood against their times, conditions or wording.
func (s *Set) Suppose(rows []Row, answers map[int32]record.Answer) (*Set, error) {
	supposed := s.with(func(own *source) { own.supposed, own.Waive = answers, rules.Waivable })
	supposed.Rows, supposed.Outside = slices.Clone(rows), nil
	var q ledger.Question
	for i := range supposed.Rows {
		row := &supposed.Rows[i]
		supposed.Read(row.Question, &q)
		f := s.Forecast(row)
		f.Condition, f.IssuedAt, f.Cutoff = "", record.Time{}, record.Time{}
		if err := supposed.judge(row, &f, &q); err != nil {
			return nil, err
		}
	}
	return supposed, nil
}

// WholeLog returns the set as it would be if the cohort held every forecast.
func (s *Set) WholeLog() (*Set, error) {
	whole := &Set{Rows: slices.Concat(s.Rows, s.Outside), source: s.source}
	return whole, s.judgeAgain(whole.Rows[len(s.Rows):], s.Ledger.Read, func(*Row) bool { return true })
}

// AsFirstAnswered returns the set as it would be if no outcome had been corrected.
func (s *Set) AsFirstAnswered() (*Set, error) {
	rows := slices.DeleteFunc(slices.Concat(s.Rows, s.Outside), func(row Row) bool { return row.Marks.Has(outsideAsFirstAnswered) })
	isCorrected := func(row *Row) bool { return row.Marks.Has(OutcomeCorrected) }
	return &Set{Rows: rows, source: s.source, asFirst: true}, s.judgeAgain(rows, s.Ledger.ReadAsFirstAnswered, isCorrected)
}

func (s *source) judgeAgain(rows []Row, read func(int32, *ledger.Question), needsIt func(*Row) bool) error {
	q := ledger.Question{Index: -1}
	for i := range rows {
		row := &rows[i]
		if !needsIt(row) {
			continue
		}
		if q.Index != row.Question {
			read(row.Question, &q)
		}
		f := s.Forecast(row)
		if err := s.judge(row, &f, &q); err != nil {
			return err
		}
	}
	return nil
}

// IsJudgedLike reports whether two sets have the same ledger, rule and clusters.
func (s *Set) IsJudgedLike(other *Set) bool {
	return s.Ledger == other.Ledger && s.Rule.Descriptor == other.Rule.Descriptor &&
		s.ClusterTag == other.ClusterTag && len(s.AlsoClusters) == len(other.AlsoClusters)
}
