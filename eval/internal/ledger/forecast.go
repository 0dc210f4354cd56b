package ledger

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

var onlyForecasts = []record.Kind{record.KindForecast}

// A Candidate is a forecast's chain, with the version that stands.
type Candidate struct {
	Origin     int64     // the position of the chain's first record
	OriginalID record.ID // of that record
	Position   int64
	ID         record.ID
	Recorded   time.Time
	Forecast   record.Forecast
	Question   Question
	Withdrawn  bool
	Late       int // how many of its corrections are late
}

// MostForecasts returns a bound on the number of forecasts in the stretch that
// begins at a position.
func (l *Ledger) MostForecasts(from int64) int {
	return int(min(Stretch, l.Size()-from)) - l.ranges[from/Stretch].records
}

// Forecasts yields the first record of each forecast's chain, from position from up
// to to. An entry's data is reused. Separate stretches may be read at the same time.
func (l *Ledger) Forecasts(ctx context.Context, from, to int64) iter.Seq2[store.Entry, error] {
	return l.snapshot.First(to).Scan(ctx, store.Query{From: from, Kinds: onlyForecasts, ReuseData: true})
}

// ReadCandidate fills in c with the chain that an entry begins. It keeps c's
// question if that has the right index, so give a new candidate's the index −1.
func (l *Ledger) ReadCandidate(entry store.Entry, c *Candidate) error {
	question, err := l.decodeForecast(entry, &c.Forecast, c.Question.Index)
	if err != nil {
		return err
	}
	if question != c.Question.Index {
		l.Read(question, &c.Question)
	}
	c.Origin, c.OriginalID = entry.Position, entry.ID
	c.Position, c.ID, c.Recorded = entry.Position, entry.ID, entry.Recorded
	c.Withdrawn, c.Late = false, 0
	if l.correctsForecasts && l.isCorrected(c.ID) {
		l.correct(c)
	}
	return nil
}

// decodeForecast fills in f, and returns its question, which is likely to be near last.
func (l *Ledger) decodeForecast(entry store.Entry, f *record.Forecast, last int32) (int32, error) {
	if record.DecodeAs(entry.Data, f) != nil {
		_, err := entry.Record() // This says where and why.
		return none, err
	}
	return l.named(f.Question, entry.Position, last)
}

// correct brings a candidate up to the last of its corrections that applies.
func (l *Ledger) correct(f *Candidate) {
	for c := range l.chain(f.OriginalID) {
		if c.late {
			f.Late++
		}
		if !l.applies(c) {
			continue
		}
		f.Position, f.ID = int64(c.position), c.id
		f.Withdrawn = c.withdraws()
		if !f.Withdrawn {
			f.Forecast, _ = l.textsOf(c).record(c.replacement).(record.Forecast)
			f.Recorded = c.time()
		}
	}
}

// applyForecastCorrections finds the forecasts that have been corrected, and
// decides which of their corrections are late.
func (l *Ledger) applyForecastCorrections(ctx context.Context) error {
	var first record.Forecast
	for entry, err := range l.correctedForecasts(ctx) {
		if err != nil {
			return err
		}
		question, err := l.decodeForecast(entry, &first, none)
		if err != nil {
			return err
		}
		for c := range l.follow(chainStart{entry.ID, int32(entry.Position), record.KindForecast, entry.Data, question}) {
			c.late = l.tooLateToCorrect(c)
			l.correctsForecasts = true
		}
	}
	return nil
}

// correctedForecasts yields the forecasts that a correction names. A few are
// quicker to look up, and many to find by reading every forecast.
func (l *Ledger) correctedForecasts(ctx context.Context) iter.Seq2[store.Entry, error] {
	const scansPerLookup = 200
	var unplaced []int32
	for i := range l.corrections {
		if l.corrections[i].question == none {
			unplaced = append(unplaced, int32(i))
		}
	}
	return func(yield func(store.Entry, error) bool) {
		if int64(len(unplaced))*scansPerLookup > l.Size() {
			for entry, err := range l.snapshot.Scan(ctx, store.Query{Kinds: onlyForecasts}) {
				if (err != nil || l.isCorrected(entry.ID)) && !yield(entry, err) {
					return
				}
			}
			return
		}
		for _, i := range unplaced {
			entry, err := l.snapshot.Get(l.corrections[i].corrects)
			if (err != nil || entry.Kind() == record.KindForecast) && !yield(entry, err) {
				return
			}
		}
	}
}

func (l *Ledger) tooLateToCorrect(c *correction) bool {
	at, timing := l.whenMade(c)
	if timing.hindsight(at) {
		return true
	}
	if !l.policy.FirstRelease {
		return passed(timing.Closes, at)
	}
	wasClosed := func(s span) bool { return at.After(s.from) && at.Before(s.to) }
	return passed(l.Deadline(c.question), at) || slices.ContainsFunc(l.closedSpans[c.question], wasClosed)
}
