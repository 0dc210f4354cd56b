package reconcile

import (
	"slices"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest/internal/report"
	"github.com/scorebook/scorebook/store/record"
)

// Encoding and hashing a record is most of the cost of a write, and needs no store.
// So records wait in a queue, where other cores draft them a chunk at a time.
// They reach the log in the order in which they came, whatever the number of cores.

const (
	chunkLen   = 512
	chunkBytes = 512 << 10
)

type chunk struct {
	entries []queued
	bytes   int // that their long outputs take
}

// A queued entry is a forecast on a question, its outcome, or a new question that has only a key and a type.
type queued struct {
	kind     record.Kind
	question *Question
	at       report.Place
	forecast record.Forecast // whose question is zero if that was not yet written
	remarks  string
	draft    store.Draft
}

// Forecast appends a forecast on a question, or compares it with the stored one. What
// else its row said, in remarks, is kept as its evidence. Its fault, if it has one, is kept later.
func (s *Sink) Forecast(q *Question, f *record.Forecast, remarks string, at report.Place) error {
	q.forecast = true
	if q.id.IsZero() && !q.fresh {
		return nil // Its question was refused.
	}
	if s.isSampling && q.fresh && len(s.sample) < sampleLen {
		s.sample = append(s.sample, sampled{q, *f})
	}
	e := s.nextEntry(record.KindForecast, q, at)
	e.forecast, e.remarks = *f, remarks
	e.forecast.Question = q.id
	s.queue.Job().bytes += len(remarks) + sizeOf(f.Output)
	return s.sendIfFull()
}

// nextEntry adds an entry to the queue. Its caller must then call [Sink.sendIfFull].
func (s *Sink) nextEntry(kind record.Kind, q *Question, at report.Place) *queued {
	c := s.queue.Job()
	c.entries = slices.Grow(c.entries, 1)[:len(c.entries)+1] // An entry that is used again keeps its draft's buffer.
	e := &c.entries[len(c.entries)-1]
	e.kind, e.question, e.at = kind, q, at
	return e
}

func (s *Sink) sendIfFull() error {
	if c := s.queue.Job(); len(c.entries) >= chunkLen || c.bytes >= chunkBytes {
		return s.queue.Send(c.bytes)
	}
	return nil
}

// sizeOf returns about how many bytes an output takes, if it can be long.
func sizeOf(output record.Output) int {
	switch output := output.(type) {
	case record.Draws:
		return 8 * len(output)
	case record.Quantiles:
		return 16 * len(output.Values)
	case record.CDF:
		return 16 * len(output.Thresholds)
	case record.Distribution:
		return 32 * len(output)
	case record.Narrative:
		return len(output)
	}
	return 0
}

// Flush writes all that is in the queue.
func (s *Sink) Flush() error {
	if c := s.queue.Job(); len(c.entries) > 0 {
		if err := s.queue.Send(c.bytes); err != nil {
			return err
		}
	}
	return s.queue.Flush()
}

// draft runs on any core. Of a question it reads only what no longer changes.
func (c *chunk) draft() {
	var last *Question // whose ID was worked out here
	var lastID record.ID
	for i := range c.entries {
		e := &c.entries[i]
		lacksID := e.kind == record.KindForecast && e.forecast.Question.IsZero()
		if e.kind == record.KindQuestion || (lacksID && last != e.question) {
			e.draft.Set(record.Question{Key: e.question.key, Type: e.question.Type()})
			last, lastID = e.question, e.draft.ID()
		}
		if lacksID {
			e.forecast.Question = lastID
		}
		if e.kind == record.KindForecast {
			e.draft.Set(e.forecast)
		} else if e.kind == record.KindOutcome && e.question.IsAnswered() {
			e.draft.Set(e.question.saidOutcome())
		}
	}
}

func (s *Sink) write(c *chunk) error {
	entries := c.entries
	c.entries, c.bytes = entries[:0], 0
	for i := range entries {
		if err := s.report.Keep(entries[i].at, s.writeOne(&entries[i])); err != nil {
			return err
		}
	}
	return nil
}

func (s *Sink) writeOne(e *queued) error {
	q := e.question
	switch {
	case e.kind == record.KindOutcome:
		return s.settleOutcome(q, &e.draft)
	case e.kind == record.KindQuestion:
		receipt, err := s.batch.AddDraft(&e.draft)
		if err == nil {
			s.report.Appended++
			q.id = receipt.ID
		}
		return err
	case q.id.IsZero():
		return nil // Its question was refused.
	case e.remarks == "":
		position, done, err := s.putQuickly(q, &e.draft)
		if done {
			s.meet(position)
		}
		if done || err != nil {
			return err
		}
	}
	return s.compareForecast(q, &e.forecast, e.remarks, e.at)
}
