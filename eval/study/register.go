package study

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// Register selects a protocol's questions, and appends the protocol with their
// IDs and evidence. Registering it again appends nothing. Other settings under
// the same name are refused: they are a new protocol, and need a new name.
func Register(ctx context.Context, books store.Lender, p Protocol) (status Status, err error) {
	if p, err = p.normal(); err != nil {
		return status, err
	}
	err = books.Borrow(func(book *store.Book) error {
		err := book.Write(ctx, func(b *store.Batch) error { return register(ctx, b, p) })
		if err == nil {
			status, err = ReadStatus(ctx, book.Snapshot(), p.Name, nil)
		}
		return err
	})
	return status, err
}

func register(ctx context.Context, b *store.Batch, p Protocol) error {
	plan := plan{Protocol: p, Evidence: map[string][]record.ID{}}
	plan.Protocol.Evidence = nil
	var references []record.ID
	for _, e := range p.Evidence {
		if e.RetrievedAt.Earliest().After(b.Recorded()) {
			return fmt.Errorf("the evidence for %q was retrieved at %v, which is in the future", e.Question, e.RetrievedAt)
		}
		receipt, err := b.Add(e.record())
		if err != nil {
			return err
		}
		plan.Evidence[e.Question] = append(plan.Evidence[e.Question], receipt.ID)
		references = append(references, receipt.ID)
	}
	earlier, found, err := readDocument[planBody](b.Before(), protocolType, p.Name)
	if err != nil {
		return err
	}
	if found {
		return sameSettings(earlier.plan, plan)
	}
	if p.Cutoff.Earliest().After(b.Recorded()) {
		return fmt.Errorf("the cutoff, %v, is in the future", p.Cutoff)
	}
	questions, err := selectQuestions(ctx, b, p)
	if err != nil {
		return err
	}
	for _, q := range questions {
		references = append(references, q.Version)
	}
	return addDocument(b, protocolType, p.Name, planBody{plan, questions}, references...)
}

func sameSettings(earlier, now plan) error {
	a, errA := record.NewBody(earlier)
	b, errB := record.NewBody(now)
	if err := cmp.Or(errA, errB); err != nil || a == b {
		return err
	}
	return fmt.Errorf("study %q is registered with other settings or evidence: a changed protocol needs a new name", now.Protocol.Name)
}

func selectQuestions(ctx context.Context, b *store.Batch, p Protocol) (selected []pin, err error) {
	log, missing := b.Before(), map[string]bool{}
	for _, key := range p.Questions.Keys {
		missing[key] = true
	}
	listed := maps.Clone(missing)
	for _, e := range p.Evidence {
		missing[e.Question] = true
	}
	var refusals []string
	for entry, err := range log.Scan(ctx, store.Query{Kinds: []record.Kind{record.KindQuestion}}) {
		var state store.State
		if err == nil {
			state, err = log.StateOf(entry.ID)
		}
		if err != nil {
			return nil, err
		}
		q, ok := state.Value.(record.Question)
		if !ok || state.Withdrawn || len(listed) > 0 && !listed[q.Key] || !p.Questions.takes(q) {
			continue
		}
		version, refusal, err := p.admit(log, state, b.Recorded())
		if err != nil {
			return nil, err
		}
		delete(missing, q.Key)
		if refusal != "" {
			refusals = append(refusals, fmt.Sprintf("%q %s", q.Key, refusal))
		}
		selected = append(selected, pin{q.Key, state.Meaning, version})
		if len(selected) > maxQuestions {
			return nil, fmt.Errorf("the selection is over the limit of %d questions", maxQuestions)
		}
	}
	switch {
	case len(refusals) > 0:
		return nil, fmt.Errorf("a %s study cannot take %d of the %d questions selected; the first, %s", p.Mode, len(refusals), len(selected), refusals[0])
	case len(missing) > 0:
		return nil, fmt.Errorf("the protocol names the question %q, which is not in the store or not in the selection", slices.Min(slices.Collect(maps.Keys(missing))))
	case len(selected) == 0:
		return nil, fmt.Errorf("study %q selects no question: import some, or widen its questions field", p.Name)
	}
	return selected, nil
}

func (s Selection) takes(q record.Question) bool {
	for name, value := range s.Tags {
		if q.Tags[name] != value {
			return false
		}
	}
	if q.Deadline.IsZero() {
		return s.DeadlineFrom.IsZero() && s.DeadlineTo.IsZero()
	}
	end := q.Deadline.Latest()
	return !end.Before(s.DeadlineFrom.Earliest()) && (s.DeadlineTo.IsZero() || !end.After(s.DeadlineTo.Latest()))
}

// admit returns the version of a question that the arms are to see, or why they cannot.
func (p Protocol) admit(log store.Snapshot, state store.State, now time.Time) (version record.ID, refusal string, err error) {
	switch q, _ := state.Value.(record.Question); {
	case q.Type == record.Numeric:
		return version, "is numeric, and a study takes binary and categorical questions", nil
	case q.Text == "":
		return version, "has no text to put to an arm", nil
	case p.Mode == Prospective:
		refusal, err = closed(log, state.Meaning, q, now)
		return state.Newest, refusal, err
	}
	// A forecast recorded before its outcome could be counted as prospective.
	resolved, err := log.Current(record.SlotOf(record.Outcome{Question: state.Meaning}))
	outcome, ok := resolved.Value.(record.Outcome)
	if !ok {
		return version, "has no outcome yet: import it first, which shows it to no arm", err
	}
	answers, err := log.History(resolved.Newest)
	if err != nil {
		return version, "", err
	}
	// A later wording may give the outcome away.
	if state, err = log.First(answers[0].Position).StateUnder(state.Meaning); err != nil {
		return version, "", err
	}
	switch q, _ := state.Value.(record.Question); {
	case !q.Deadline.IsZero() && p.IssuedAt.Latest().After(q.Deadline.Latest()):
		refusal = fmt.Sprintf("closed at %v, before the simulated issue time, %v", q.Deadline, p.IssuedAt)
	case !outcome.KnownAt.IsZero() && !p.IssuedAt.Latest().Before(outcome.KnownAt.Earliest()):
		refusal = fmt.Sprintf("had a known outcome at %v, by the simulated issue time, %v", outcome.KnownAt, p.IssuedAt)
	}
	return state.Newest, refusal, nil
}

// closed says why a question can no longer be forecast, if it cannot.
func closed(log store.Snapshot, meaning record.ID, q record.Question, now time.Time) (string, error) {
	resolved, err := log.Current(record.SlotOf(record.Outcome{Question: meaning}))
	if resolved.Value != nil {
		return "is already resolved", err
	}
	q.Deadline = cmp.Or(q.Deadline, q.PeriodEnd)
	if q.Closed(now) {
		return fmt.Sprintf("closed at %v", q.Deadline), err
	}
	return "", err
}
