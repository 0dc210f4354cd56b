package store

import (
	"context"
	"iter"
	"slices"

	"github.com/scorebook/scorebook/store/record"
)

// A Filter chooses records for people to read. A record must match every field that is set.
type Filter struct {
	Query
	// Question keeps what concerns the question with this key: the question, its
	// forecasts, its outcomes, and their corrections.
	Question string
	// Forecaster keeps this forecaster's forecasts, and their corrections.
	Forecaster string
}

// Listed is a record together with its entry in the log.
type Listed struct {
	Entry  Entry
	Record record.Record
	// Question is the key of the question that the record concerns. For a correction, it is that of the record corrected.
	Question string
}

// List yields the records that a filter chooses, in the order of the log. It
// stops at the first error.
func (s Snapshot) List(ctx context.Context, f Filter) iter.Seq2[Listed, error] {
	return func(yield func(Listed, error) bool) {
		l := lister{Filter: f, keys: map[record.ID]string{}, chosen: map[record.ID]bool{}}
		var needed Query
		if len(f.Kinds) > 0 && !l.followsChains() {
			needed.Kinds = append([]record.Kind{record.KindQuestion, record.KindCorrection}, f.Kinds...)
		}
		for entry, err := range s.Scan(ctx, needed) {
			listed := Listed{Entry: entry}
			if err == nil {
				listed.Record, err = entry.Record()
			}
			if err != nil {
				yield(Listed{}, err)
				return
			}
			isChosen := l.take(&listed) && entry.Position >= f.From && (len(f.Kinds) == 0 || slices.Contains(f.Kinds, entry.Kind()))
			if !isChosen {
				continue
			}
			if c, isCorrection := listed.Record.(record.Correction); isCorrection && c.Replacement == nil {
				withdrawn, _ := s.StateOf(c.Corrects) // The scan reports any damage.
				listed.Question = l.keyOf(withdrawn.Value)
			}
			if !yield(listed, nil) {
				return
			}
		}
	}
}

// A lister remembers what it needs in order to choose and describe later records.
type lister struct {
	Filter
	keys   map[record.ID]string // of questions, by the records that began their meanings
	chosen map[record.ID]bool   // the records whose corrections are chosen too
}

func (l *lister) followsChains() bool { return l.Question != "" || l.Forecaster != "" }

// take fills in a record's question, and reports whether it has the filter's question and forecaster.
func (l *lister) take(listed *Listed) bool {
	version := record.Version{}.Next(listed.Entry.ID, listed.Record)
	listed.Question = l.keyOf(version.Value)
	if _, isQuestion := version.Value.(record.Question); isQuestion && !version.Meaning.IsZero() {
		l.keys[version.Meaning] = listed.Question
	}
	if !l.followsChains() {
		return true
	}
	forecast, _ := version.Value.(record.Forecast)
	isChosen := (l.Question == "" || listed.Question == l.Question) && (l.Forecaster == "" || forecast.Forecaster == l.Forecaster)
	if correction, isCorrection := listed.Record.(record.Correction); isCorrection {
		isChosen = l.chosen[correction.Corrects]
	}
	if isChosen {
		l.chosen[listed.Entry.ID] = true
	}
	return isChosen
}

// keyOf returns the key of the question that a record concerns, or none.
func (l *lister) keyOf(r record.Record) string {
	switch r := r.(type) {
	case record.Question:
		return r.Key
	case record.Forecast:
		return l.keys[r.Question]
	case record.Outcome:
		return l.keys[r.Question]
	}
	return ""
}
