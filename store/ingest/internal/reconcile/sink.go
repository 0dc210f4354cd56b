// Package reconcile brings a store up to date with what files say. It knows no format:
// each reader gives its questions, forecasts and outcomes to a [Sink].
//
// An import has two phases. First, with no store, every file describes its
// questions, so that the order of files does not matter. Then, within one write,
// the files deliver forecasts and outcomes. Each record is compared with what the store
// holds in its slot, which is its identity. It is then appended, found present, corrected or refused.
package reconcile

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/scorebook/scorebook/internal/imported"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/report"
	"github.com/scorebook/scorebook/store/internal/pipeline"
	"github.com/scorebook/scorebook/store/record"
)

// A Policy says what to do where files differ from the store. ingest.Options documents its fields.
type Policy struct {
	Correct             string
	NewMeaning          bool
	WithdrawMissing     bool
	Force               bool
	DryRun              bool
	SourceDate, Vintage record.Time
	Zone                *time.Location
}

// A Sink takes the records of one import. It is for one goroutine.
type Sink struct {
	ctx    context.Context
	policy Policy
	report *report.Report
	batch  *store.Batch // nil until the write begins

	questions  map[string]*Question // by every spelling of a key that has been met
	order      []*Question          // in which they were first named
	queue      *pipeline.Line[chunk]
	origins    []func() error // each appends a document
	sources    []Source
	scopes     map[*Question]string // the file that should hold a question's outcome, if that file covers a whole round
	correcting map[string]bool      // the files whose rows have made corrections
	met        []uint64             // a bit for the position of each stored forecast that a row has matched
	isSampling bool                 // see [Sink.takeSample]
	sample     []sampled

	// These are read from the store when they are first needed.
	issueTimes    issueTimes
	forecasts     map[record.ID]storedForecasts // by question
	storedSources imported.SourcesByWrite
	merges        map[int64]bool // the times of the writes that imported a log

	// These hold the keys of questions that there is something to say about.
	formerOutcomes, lackingLabels, undone, redefined []string
}

// New returns a sink that tells a report what it does.
func New(ctx context.Context, policy Policy, to *report.Report) *Sink {
	s := &Sink{ctx: ctx, policy: policy, report: to, questions: map[string]*Question{}, scopes: map[*Question]string{}, correcting: map[string]bool{}}
	s.queue = pipeline.New((*chunk).draft, s.write)
	return s
}

// Write settles the questions that have been described, calls deliver for the
// rest, and then settles the outcomes. It returns [report.ErrRefused] if there were faults.
func (s *Sink) Write(batch *store.Batch, deliver func() error) error {
	s.batch = batch
	for _, q := range s.order {
		if err := s.report.Keep(q.at, s.settleQuestion(q)); err != nil {
			return err
		}
	}
	undelivered := deliver()
	if err := cmp.Or(s.Flush(), undelivered); err != nil {
		return err
	}
	for _, step := range []func() error{s.settleOutcomes, s.checkSpellings, s.findMissing, s.checkSomeAreKnown, s.refuseIfFaulty, s.addSources, s.addOrigins} {
		if err := step(); err != nil {
			return err
		}
	}
	s.noteSurprises()
	s.questions, s.order = nil, nil // The write has yet to build its index, and can use their memory.
	return nil
}

// checkSomeAreKnown refuses an import that skipped every row, as it would for the file of another round.
func (s *Sink) checkSomeAreKnown() error {
	skipped := s.report.Skipped[report.SkipUnknownQuestion]
	if skipped == 0 || len(s.order) > 0 {
		return nil
	}
	var at report.Place
	return s.report.Keep(at, at.Faultf("none of the %d rows is about a question in the store: import their questions first, or check that this is the right file", skipped))
}

func (s *Sink) refuseIfFaulty() error {
	if len(s.report.Faults) > 0 {
		return report.ErrRefused
	}
	return nil
}

// Keep is [report.Report.Keep] that lets earlier rows report their faults first.
func (s *Sink) Keep(at report.Place, err error) error {
	if err == nil {
		return nil
	}
	if err := s.Flush(); err != nil {
		return err
	}
	return s.report.Keep(at, err)
}

// Before returns the log as it was before the import.
func (s *Sink) Before() store.Snapshot { return s.batch.Before() }

// EachStored visits the first version of each record of one kind that the log had before the import.
func EachStored[R record.Record](s *Sink, visit func(R) error) error {
	var zero R
	return s.Before().Each(s.ctx, store.Query{Kinds: []record.Kind{zero.Kind()}, ReuseData: true}, func(_ store.Entry, r record.Record) error {
		own, _ := r.(R)
		return visit(own)
	})
}

// Current returns the state of a slot. It does not see forecasts that are still in the queue.
func (s *Sink) Current(slot record.Slot) (store.State, error) { return s.batch.Current(slot) }

// Evidence appends a piece of evidence, unless the log has it.
func (s *Sink) Evidence(e record.Evidence) (record.ID, error) {
	if err := s.Flush(); err != nil {
		return record.ID{}, err
	}
	return s.add(e)
}

// add appends a record and counts it, unless the log has it.
func (s *Sink) add(r record.Record) (record.ID, error) {
	receipt, err := s.batch.Add(r)
	if receipt.Added {
		s.report.Appended++
	}
	return receipt.ID, err
}

// Document appends a document whose body is the JSON form of content, unless its slot is taken.
func (s *Sink) Document(documentType, key string, content any) error {
	body, err := record.NewBody(content)
	if err = cmp.Or(err, s.Flush()); err != nil {
		return err
	}
	d := record.Document{Type: documentType, Key: key, Body: body}
	state, err := s.batch.Current(record.SlotOf(d))
	if err == nil && state.Value == nil {
		_, err = s.batch.Add(d)
	}
	return err
}

// Origin is [Sink.Document] for one that says where records came from. It is
// appended at the end, and only if the import has changed anything.
func (s *Sink) Origin(documentType, key string, content any) {
	s.origins = append(s.origins, func() error { return s.Document(documentType, key, content) })
}

func (s *Sink) addOrigins() error {
	if s.report.Changed() == 0 {
		return nil
	}
	for _, add := range s.origins {
		if err := add(); err != nil {
			return err
		}
	}
	return nil
}

// noteSurprises points out what a slip of typing, or an old file, would have caused.
func (s *Sink) noteSurprises() {
	undescribed := slices.DeleteFunc(s.order, func(q *Question) bool { return !q.fresh || q.described })
	if len(undescribed) > 0 && s.Before().Size() > 0 {
		s.report.Notef("questions that the store lacked were made from their keys alone: %d, such as %q; "+
			"keys must match exactly, and %w shows this without writing", len(undescribed), undescribed[0].key, option.DryRun)
	}
	if keys := s.redefined; keys != nil {
		s.report.Notef("questions that were stored before any forecast showed what they ask now have that meaning, and keep their outcomes: "+
			"%d, such as %q", len(keys), keys[0])
	}
	// In any week, a source takes back a few of its many revisions.
	if keys := s.undone; keys != nil && 10*len(keys) >= s.report.Corrected {
		s.report.Warnf("outcomes went back to answers that had been corrected: %d, such as that of %q; "+
			"if this data is older than the store's, 'fork NEW --before last' leaves the import behind", len(keys), keys[0])
	}
	if slices.ContainsFunc(s.report.Changes, func(c report.Change) bool { return c.Kind != record.KindOutcome }) {
		s.report.Notef("a forecast or question that is corrected after its outcome is scored as it was, " +
			"unless the evaluation has --accept-late-corrections; if an import was a mistake, 'fork NEW --before WRITE' leaves it behind")
	}
	if keys := s.formerOutcomes; keys != nil {
		s.report.Warnf("outcomes that repeat those of a question's earlier meaning stay with that meaning: "+
			"%d, such as %q; if they answer the new one, give %w %w", len(keys), keys[0], withReason, option.NewMeaning)
	}
	if keys := s.lackingLabels; keys != nil {
		s.report.Warnf("rows use labels that their stored question lacks, and are excluded as unknown_label: "+
			"%d questions, such as %q; %w adds the labels", len(keys), keys[0], withReason)
	}
}
