package table

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/ingest/internal/format"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/reconcile"
	"github.com/scorebook/scorebook/store/ingest/internal/report"
	"github.com/scorebook/scorebook/store/record"
)

// outcomes holds what a table's outcomes leave to be done once every file has been read.
type outcomes struct {
	unplaced []unplacedOutcome
	marked   []*markedLabels
	marksOf  map[*reconcile.Question]*markedLabels
	// strays holds the questions that a table of outcomes has answered, until it answers one that was already known.
	strays []*reconcile.Question

	// If an observation may answer several questions, answers holds their keys by its own.
	answers     map[string][]string
	unanswering string // the key of the first observation that answers none

	meetsKnown bool // whether it answers a question that something else has named
	hasWinners bool // whether an outcome was one of its question's labels
	hasNumbers bool // whether an outcome answered a numeric question

	last struct { // so that a repeat need not be read again
		question *reconcile.Question
		text     string
		knownAt  record.Time
	}
}

// An unplacedOutcome is a number or a label on a question that is not yet known. It waits for the other files.
type unplacedOutcome struct {
	key, text string
	knownAt   record.Time
	at        report.Place
}

// markedLabels holds whether each of a question's labels won, where each row says so of its own.
type markedLabels struct {
	question *reconcile.Question
	at       report.Place
	won      map[string]bool
}

// mayNeedQuestion reports whether a row holds only an outcome, which a binary question could not have.
func mayNeedQuestion(row *parsedRow) bool {
	if row.layout.has(ofOutput) || format.IsPending(row.outcome) || voidOf(row.outcome) != "" {
		return false
	}
	_, isBinary := format.BinaryAnswer(row.outcome)
	return !isBinary
}

func (t *table) applyOutcome(p *parser, q *reconcile.Question, row *parsedRow) (err error) {
	said := reconcile.Outcome{Text: row.outcome, KnownAt: row.knownAt, At: row.at}
	if row.label != "" && q.Labels() != nil {
		if won, isMark := cell.Truth(said.Text); isMark && t.marksWinners() {
			return t.mark(q, row, won)
		}
	}
	last := &t.last
	if last.question == q && last.text == said.Text && last.knownAt == said.KnownAt {
		return nil
	}
	if said.Text != "" {
		if said.Answer, err = p.answer(said.Text, q); err != nil {
			return row.at.BadValue(row.layout.source(colOutcome), said.Text, err)
		}
	}
	last.question, last.text, last.knownAt = q, said.Text, said.KnownAt
	if said.Answer == nil && row.layout.gives(colOutcome) {
		q.LeaveBlank()
	}
	if said.Answer == nil && said.KnownAt.IsZero() {
		return nil
	}
	_, isLabels := said.Answer.(record.Labels)
	t.hasWinners = t.hasWinners || isLabels
	t.hasNumbers = t.hasNumbers || q.Type() == record.Numeric
	t.meetsKnown = t.meetsKnown || !q.IsNew()
	if !row.layout.has(ofOutput) && !t.meetsKnown {
		t.strays = append(t.strays, q)
	}
	return q.Answer(said)
}

// mark takes one row's word on whether its label won.
func (t *table) mark(q *reconcile.Question, row *parsedRow, won bool) error {
	marks := t.marksOf[q]
	if marks == nil {
		if t.marksOf == nil {
			t.marksOf = map[*reconcile.Question]*markedLabels{}
		}
		marks = &markedLabels{q, row.at, map[string]bool{}}
		t.marksOf[q], t.marked = marks, append(t.marked, marks)
	}
	label, _ := q.Labels().Match(row.label)
	if before, seen := marks.won[label]; seen && before != won {
		return row.at.Faultf("the label %q of question %q is marked as both won and lost", label, q.Key())
	}
	marks.won[strings.Clone(label)] = won
	if row.knownAt.IsZero() {
		return nil
	}
	return q.Answer(reconcile.Outcome{KnownAt: row.knownAt, At: row.at})
}

// finishOutcomes runs once every file has been read.
func (t *table) finishOutcomes() error {
	for _, marks := range t.marked {
		if err := t.job.Sink.Keep(marks.at, t.answerFromMarks(marks)); err != nil {
			return err
		}
	}
	if err := t.placeOutcomes(); err != nil {
		return err
	}
	return cmp.Or(t.checkObserved(), t.checkStrays())
}

func (t *table) answerFromMarks(marks *markedLabels) error {
	maps.DeleteFunc(marks.won, func(_ string, won bool) bool { return !won })
	q := marks.question
	if len(marks.won) > 0 {
		return q.Answer(reconcile.Outcome{Answer: q.Winners(slices.Collect(maps.Keys(marks.won))), At: marks.at})
	}
	if !q.IsAnswered() {
		t.job.Report.Skipped["outcome with no label marked as won"]++
	}
	return nil
}

// placeOutcomes deals with the outcomes whose questions no file has described. If the table's other
// outcomes are winning labels, they are skipped. If those are numbers, they create numeric
// questions, since observations usually cover more than was forecast. Otherwise they are faults.
func (t *table) placeOutcomes() error {
	sink, p := t.job.Sink, t.newParser()
	var skipped []string
	for _, o := range t.unplaced {
		q, err := sink.Named(o.key), error(nil)
		switch {
		case q != nil:
		case t.hasWinners:
			skipped = append(skipped, o.key)
			continue
		case t.hasNumbers || t.observesNumbers():
			q, err = sink.FindOrAdd(o.key, record.Numeric, o.at)
		default:
			q = reconcile.Stored(record.Question{})
		}
		if err == nil {
			err = t.applyOutcome(p, q, &parsedRow{at: o.at, layout: t.layouts[0], outcome: o.text, knownAt: o.knownAt})
		}
		if err := sink.Keep(o.at, err); err != nil {
			return err
		}
	}
	if skipped != nil {
		t.job.Report.Skipped[report.SkipUnknownQuestion] += len(skipped)
		t.job.Report.Notef("%s: winning labels were skipped on questions that have no labels yet: %d, such as %q; "+
			"import the file again once they have forecasts", t.view.File.Name, len(skipped), skipped[0])
	}
	return nil
}

// checkStrays refuses a table of outcomes that answers no question that is known, if
// it seems to hold forecasts that were not read, or if forecasts are waiting under other keys.
func (t *table) checkStrays() error {
	if t.meetsKnown || t.strays == nil || slices.ContainsFunc(t.strays, func(q *reconcile.Question) bool { return !q.IsStray() }) {
		return nil
	}
	if !slices.ContainsFunc(t.others, (*table).hasForecasts) && !t.base.origins[colProbability].isChosen() && t.suggestLayout().isLikely {
		return t.view.Faultf("%w; if the file holds only outcomes, give %w", t.noForecasts(), option.Set.For("probability", ""))
	}
	waiting, err := t.job.Sink.Unanswered()
	if waiting == "" || err != nil {
		return err
	}
	return t.view.File.Faultf("none of its outcomes is for a question that has a forecast: its keys are like %q, and those of the forecasts like %q; "+
		"write them the same way, or choose the key's columns with %w", t.strays[0].Key(), waiting, option.Columns.For("question", "HEADER"))
}
