package store

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/scorebook/scorebook/store/internal/draft"
	"github.com/scorebook/scorebook/store/record"
)

// A linker checks what records name. A write runs it before adding a record,
// and Verify runs it again on each. It remembers the last question, since the
// next record usually names that or the one after.
type linker struct {
	question   record.ID
	questionAt int64
}

// check verifies that r, which is at position, names only earlier records of the right kinds.
//
// It returns the position from which to look for another record in r's slot. Such a
// record would name the same question or original as r, so it cannot come before that one.
func (l *linker) check(v *view, r record.Record, position int64) (slotFrom int64, err error) {
	switch r := r.(type) {
	case record.Forecast:
		return l.checkAbout(v, r.Question, r.Evidence, position)
	case record.Outcome:
		return l.checkAbout(v, r.Question, r.Evidence, position)
	case record.Correction:
		return l.checkCorrection(v, r, position)
	case record.Document:
		return 0, checkAll(v, r.References, position)
	case record.Result:
		return 0, cmp.Or(checkPinned(v, r.Prefix, position), checkAll(v, r.References, position))
	}
	return 0, nil
}

// checkDraft is [linker.check] for a draft.
func (l *linker) checkDraft(v *view, d *draft.Draft, position int64) (slotFrom int64, err error) {
	switch {
	case d.Linked != nil:
		return l.check(v, d.Linked, position)
	case d.Question.IsZero():
		return 0, nil
	}
	return l.checkAbout(v, d.Question, nil, position)
}

func checkAll(v *view, ids []record.ID, position int64) error {
	for _, id := range ids {
		if _, err := v.earlier(id, position); err != nil {
			return err
		}
	}
	return nil
}

func (l *linker) checkAbout(v *view, question record.ID, evidence []record.ID, position int64) (int64, error) {
	if question != l.question {
		entry, err := v.earlierNear(question, position, l.questionAt+1)
		if err != nil {
			return 0, err
		}
		if entry.Kind() != record.KindQuestion {
			r, err := entry.Record()
			if err != nil {
				return 0, err
			}
			if correction, _ := r.(record.Correction); !correction.NewMeaning {
				return 0, misplaced("%s is a %v, not a question or a change of a question's meaning", question.Short(), r.Kind())
			}
		}
		l.question, l.questionAt = question, entry.Position
	}
	return l.questionAt, checkAll(v, evidence, position)
}

func (l *linker) checkCorrection(v *view, c record.Correction, position int64) (int64, error) {
	target, err := v.earlier(c.Corrects, position)
	if errors.Is(err, ErrNotFound) {
		return 0, fmt.Errorf("%w (to correct a record again, name its last correction, and not the replacement inside that)", err)
	}
	if err != nil {
		return 0, err
	}
	_, holder, err := v.walkBack(target, func(c record.Correction) bool { return c.Replacement == nil })
	if err != nil {
		return 0, err
	}
	value := record.Version{}.Next(record.ID{}, holder).Value // This is the chain's last value, even if it was withdrawn.
	switch slot := record.SlotOf(value); {
	case slot == record.Slot{}:
		return 0, misplaced("a %v cannot be corrected", value.Kind())
	case c.Replacement == nil:
		return target.Position, nil
	case c.Replacement.Kind() != value.Kind():
		return 0, misplaced("a %v cannot replace a %v", c.Replacement.Kind(), value.Kind())
	case record.SlotOf(c.Replacement) != slot:
		return 0, misplaced("the replacement is for another slot, since it changes a field that identifies the record: withdraw the %v and append a new one", value.Kind())
	}
	_, err = l.check(v, c.Replacement, position)
	return target.Position, err
}

func checkPinned(v *view, pinned record.Prefix, position int64) error {
	if pinned.Size <= position {
		actual, err := v.prefix(pinned.Size)
		if err != nil || actual == pinned {
			return err
		}
	}
	return misplaced("the result pins %d records that are not this log's", pinned.Size)
}

func misplaced(format string, args ...any) error {
	return fmt.Errorf("%w: %s", record.ErrInvalid, fmt.Sprintf(format, args...))
}
