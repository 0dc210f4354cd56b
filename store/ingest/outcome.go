package ingest

import (
	"cmp"
	"fmt"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// An outcome is what the files say of one.
type outcome struct {
	answer  record.Answer // nil if they give only a known-at
	knownAt record.Time
	at      place
	text    string // of the answer, so that a repeat need not be read again
}

// answer takes what one row says about an outcome.
func (q *question) answer(said outcome) error {
	o := q.outcome
	if o == nil {
		said.text = strings.Clone(said.text)
		q.outcome = new(said)
		return nil
	}
	if o.answer == nil && said.answer != nil {
		o.answer, o.at = said.answer, said.at
	}
	if said.answer != nil && !reflect.DeepEqual(said.answer, o.answer) {
		advice := "give it one"
		if q.questionType() == record.Categorical {
			advice = "with labels, every row's outcome is the winning label, not 1 or 0"
		}
		return said.at.fault("question %q has two outcomes: %v here, and %v at %v: %s", q.key, said.answer, o.answer, o.at, advice)
	}
	if o.knownAt = cmp.Or(o.knownAt, said.knownAt); o.knownAt != cmp.Or(said.knownAt, o.knownAt) {
		return said.at.fault("question %q has two times for known_at: %v here, and %v on an earlier row", q.key, said.knownAt, o.knownAt)
	}
	return nil
}

func (im *importer) settleOutcome(q *question) (err error) {
	if q.id.IsZero() {
		return nil
	}
	said := record.Outcome{Question: q.id, Answer: q.outcome.answer, KnownAt: q.outcome.knownAt}
	var state store.State
	if !q.fresh {
		if state, err = im.batch.Current(record.SlotOf(said)); err != nil {
			return err
		}
	}
	stored, _ := state.Value.(record.Outcome)
	if said.Answer == nil {
		if !state.Standing() || (q.blank && im.opts.WithdrawMissing) {
			im.account.Skipped["known_at of a question with no outcome"]++
			return nil
		}
		said.Answer = stored.Answer
	}
	if said.KnownAt = cmp.Or(said.KnownAt, stored.KnownAt); reflect.DeepEqual(said.Answer, stored.Answer) {
		said.Evidence = stored.Evidence
	}
	_, err = im.put(said, state, q, q.outcome.at)
	return err
}

// findMissing looks for stored outcomes that a file should have and does not.
func (im *importer) findMissing() error {
	if err := im.scopeRounds(); err != nil {
		return err
	}
	for _, q := range im.order {
		if !q.blank || q.fresh || (q.outcome != nil && q.outcome.answer != nil) {
			continue
		}
		state, err := im.batch.Current(record.SlotOf(record.Outcome{Question: q.id}))
		if err != nil {
			return err
		}
		if !state.Standing() {
			continue
		}
		if im.account.Missing = append(im.account.Missing, q.key); im.opts.WithdrawMissing {
			reason := cmp.Or(im.opts.Correct, fmt.Sprintf("missing from %s", filepath.Base(q.at.file.name)))
			if _, err := im.batch.Add(record.Withdraw(state.Newest, reason)); err != nil {
				return err
			}
			im.account.Withdrawn++
		}
	}
	return nil
}
