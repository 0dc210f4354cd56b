package ledger

import (
	"slices"
	"time"

	"github.com/scorebook/scorebook/store/record"
)

// indexMeanings lists the original questions, and then each change of meaning.
func (l *Ledger) indexMeanings() {
	total := 0
	for i := range l.ranges {
		total += len(l.ranges[i].questions)
	}
	l.meanings = make([]meaning, 0, total)
	for i := range l.ranges {
		for _, index := range take(&l.ranges[i].originals) {
			l.addMeaning(place{int32(i), index})
		}
	}
	originals := len(l.meanings)
	for i := range l.corrections {
		if c := &l.corrections[i]; c.newMeaning {
			l.addMeaning(c.place())
		}
	}
	l.byID = newIDIndex(len(l.meanings), l.ID)
	if len(l.meanings) == originals {
		return
	}
	for original := range int32(originals) {
		for c := range l.chain(*l.ID(original)) {
			if c.newMeaning {
				l.meanings[l.byID.find(c.id)].original = original
			}
		}
	}
}

func (l *Ledger) addMeaning(at place) {
	l.meanings = append(l.meanings, meaning{
		first:        at,
		standing:     at,
		firstOutcome: nowhere,
		outcome:      nowhere,
		closes:       l.termsAt(at).closes(),
		original:     int32(len(l.meanings)),
		position:     l.questionAt(at).position,
	})
}

// applyOutcomes applies every outcome and its corrections, which are never late.
func (l *Ledger) applyOutcomes() (err error) {
	question := int32(none)
	for i := range l.ranges {
		for _, first := range take(&l.ranges[i].answers) {
			at := place{int32(i), first.version}
			question, err = l.named(first.question, int64(l.outcomeAt(at).position), question)
			if err != nil {
				return err
			}
			if !l.ignores(question, first.id) {
				l.answer(question, at)
			}
			if l.isCorrected(first.id) {
				l.applyOutcomeCorrections(question, first.id, at)
			}
		}
	}
	return nil
}

func (l *Ledger) applyOutcomeCorrections(question int32, id record.ID, at place) {
	var first record.Outcome
	l.ranges[at.inRange].outcome(at.index, l.ID(question), &first)
	m := &l.meanings[question]
	for c := range l.follow(chainStart{id, l.outcomeAt(at).position, record.KindOutcome, encode(first), question}) {
		if c.ignored {
			continue
		}
		m.OutcomeCorrected = true
		if c.withdraws() {
			m.outcome = nowhere
			m.KnownInFuture = false
			m.outcomeChange = c.position
		} else {
			l.answer(question, c.place())
		}
	}
}

// answer makes a version of an outcome the one that stands.
func (l *Ledger) answer(question int32, at place) {
	m := &l.meanings[question]
	version := l.outcomeAt(at)
	m.outcome = at
	m.outcomeChange = version.position
	m.KnownInFuture = version.knownInFuture()
	if m.firstOutcome == nowhere {
		m.firstOutcome = at
	}
	if m.knownAt.IsZero() || (!version.knownAt.IsZero() && version.knownAt.Compare(m.knownAt) < 0) {
		m.knownAt = version.knownAt
	}
}

// applyQuestionCorrections applies the corrections of one meaning, up to the next.
func (l *Ledger) applyQuestionCorrections(question int32) {
	id := *l.ID(question)
	if !l.isCorrected(id) {
		return
	}
	m := &l.meanings[question]
	var first record.Question
	l.ranges[m.first.inRange].question(m.first.index, &first)
	for c := range l.follow(chainStart{id, m.position, record.KindQuestion, encode(first), question}) {
		made, timing := l.whenMade(c)
		c.late = timing.hindsight(made)
		if c.late && !l.policy.FirstRelease && !timing.AfterOutcome(made) && l.onlyAddsLabels(question, c) {
			c.late = false // An outcome may be a label that nobody had listed, and bring it along.
		}
		if c.late {
			m.late++
		}
		if c.newMeaning {
			m.Revised = l.applies(c)
			return
		}
		if l.applies(c) {
			l.amend(question, c)
		}
	}
}

func (l *Ledger) onlyAddsLabels(question int32, c *correction) bool {
	if c.withdraws() || c.newMeaning || l.meanings[question].Withdrawn {
		return false
	}
	var before, after record.Question
	standing := l.meanings[question].standing
	l.ranges[standing.inRange].question(standing.index, &before)
	l.ranges[c.place().inRange].question(c.place().index, &after)
	dropsOne := slices.ContainsFunc(before.Labels, func(label string) bool {
		_, kept := slices.BinarySearch(after.Labels, label)
		return !kept
	})
	after.Labels = before.Labels
	return !dropsOne && after.ID() == before.ID()
}

// A span is a time during which a question was past a deadline that was then changed.
type span struct{ from, to time.Time }

// amend applies a correction that keeps a question's meaning.
func (l *Ledger) amend(question int32, c *correction) {
	m := &l.meanings[question]
	if deadline := l.Deadline(question); l.policy.FirstRelease && passed(deadline, c.time()) {
		l.closedSpans[question] = append(l.closedSpans[question], span{deadline.Latest(), c.time()})
	}
	m.position = c.position
	m.Withdrawn = c.withdraws()
	if m.Withdrawn {
		return
	}
	m.standing = c.place()
	closes := l.termsAt(m.standing).closes()
	extends := closes.IsZero() || closes.Latest().After(m.closes.Latest())
	if made, _ := l.whenMade(c); extends && passed(m.closes, made) {
		m.Reopened = true
	} else {
		m.closes = closes
	}
}
