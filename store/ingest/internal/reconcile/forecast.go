package reconcile

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/report"
	"github.com/scorebook/scorebook/store/record"
)

func (s *Sink) compareForecast(q *Question, f *record.Forecast, remarks string, at report.Place) error {
	state, err := s.storedForecast(f)
	if err != nil {
		return err
	}
	stored, found := state.Value.(record.Forecast)
	if found {
		isRepeated, isBlank := s.meet(state.Position), f.Output == nil && stored.Output != nil
		FillForecast(f, &stored)
		if isRepeated && (isBlank || record.Changes(stored, *f) != "") {
			return at.Faultf("an earlier row gives a different forecast by %q on %q with the same issue time (%v): "+
				"tell them apart with a forecaster, an issued_at or a sample column, which %w can map", f.Forecaster, q.key, f.IssuedAt, option.Columns)
		}
	} else {
		if isOld, err := s.madeFormerly(q, *f); isOld || err != nil {
			return err
		}
		if err := s.checkTwin(q, *f, at); err != nil {
			return err
		}
	}
	if remarks != "" && (!found || record.Changes(stored, *f) != "") {
		id, err := s.add(record.Evidence{Content: []byte(remarks), MediaType: "text/plain"})
		if err != nil {
			return err
		}
		f.Evidence = append(f.Evidence, id)
	}
	_, err = s.put(*f, state, q, at)
	return err
}

// storedForecast returns the state of a forecast's slot. One file may give a date where another gives
// its midnight. So if the same output is stored at the midnight of f's date, that is the same
// forecast, and f takes its times.
func (s *Sink) storedForecast(f *record.Forecast) (store.State, error) {
	state, err := s.batch.Current(record.SlotOf(*f))
	if state.Value == nil && err == nil && f.IssuedAt.IsDay() {
		twin := *f
		twin.IssuedAt = s.midnightOf(f.IssuedAt)
		state, err = s.batch.Current(record.SlotOf(twin))
		if stored, _ := state.Value.(record.Forecast); !s.isOld(state) || !reflect.DeepEqual(stored.Output, f.Output) {
			return store.State{}, err
		}
	}
	stored, found := state.Value.(record.Forecast)
	if found {
		f.IssuedAt = stored.IssuedAt
	}
	if f.Cutoff.IsDay() && stored.Cutoff == s.midnightOf(f.Cutoff) {
		f.Cutoff = stored.Cutoff
	}
	return state, err
}

func (s *Sink) midnightOf(day record.Time) record.Time {
	year, month, date := day.Earliest().Date()
	return record.At(time.Date(year, month, date, 0, 0, 0, 0, s.policy.Zone))
}

// meet reports whether an earlier row of this import was for the record at position.
func (s *Sink) meet(position int64) bool {
	if s.hasMet(position) {
		return true
	}
	if s.met == nil {
		s.met = make([]uint64, s.Before().Size()/64+1)
	}
	s.met[position/64] |= 1 << (position % 64)
	return false
}

func (s *Sink) hasMet(position int64) bool {
	return position >= s.Before().Size() || (s.met != nil && s.met[position/64]&(1<<(position%64)) != 0)
}

// madeFormerly reports whether f is stored under an earlier meaning of its
// question, so that an old file cannot move it to the new one.
func (s *Sink) madeFormerly(q *Question, f record.Forecast) (bool, error) {
	_, isProbability := f.Output.(record.Probability)
	for _, former := range q.formerMeanings() {
		if asked, _ := former.Value.(record.Question); asked.Type == record.Binary && q.Type() == record.Numeric && !isProbability {
			continue // That meaning could not score it: see [Sink.redefine].
		}
		f.Question = former.Meaning
		state, err := s.batch.Current(record.SlotOf(f))
		if err != nil {
			return false, err
		}
		if stored, found := state.Value.(record.Forecast); found && reflect.DeepEqual(stored.Output, f.Output) {
			s.report.Present++
			return true, nil
		}
	}
	return false, nil
}

// Unanswered returns the key of a question whose forecasts wait for their outcome:
// one of this import, or else one in a store that has no outcome at all. It returns nothing if there is none.
func (s *Sink) Unanswered() (key string, err error) {
	if i := slices.IndexFunc(s.order, func(q *Question) bool { return q.fresh && q.forecast && !q.IsAnswered() }); i >= 0 {
		return s.order[i].key, nil
	}
	for _, err := range s.Before().Scan(s.ctx, store.Query{Kinds: []record.Kind{record.KindOutcome}}) {
		return "", err
	}
	for entry, err := range s.Before().Scan(s.ctx, store.Query{Kinds: []record.Kind{record.KindForecast}}) {
		var f record.Forecast
		if err = cmp.Or(err, record.DecodeAs(entry.Data, &f)); err != nil {
			return "", err
		}
		state, err := s.Before().StateUnder(f.Question)
		if asked, _ := state.Value.(record.Question); s.Named(asked.Key) == nil {
			return asked.Key, err
		}
		break
	}
	return "", nil
}
