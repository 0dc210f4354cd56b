package rowset

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/eval/internal/parallel"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// Judge reads every forecast of a ledger, and judges those in the cohort.
func Judge(ctx context.Context, l *ledger.Ledger, options Options) (*Set, error) {
	return new(Carry).Judge(ctx, l, options)
}

// Judge is the function [Judge], but reads only the forecasts that cannot be carried over.
func (c *Carry) Judge(ctx context.Context, l *ledger.Ledger, options Options) (*Set, error) {
	stretches := int(l.Size()/ledger.Stretch) + 1
	s := &Set{source: &source{Options: options, Ledger: l, stretches: make([]stretch, stretches)}}
	s.guard = newGuard(&s.Rule)
	s.clusters = sync.OnceValue(s.findClusters)
	s.firstIssues = sync.OnceValue(s.findFirstIssues)

	// Each stretch fills its own part of one slice, and the gaps are closed afterwards.
	starts := make([]int, stretches+1)
	for i := range stretches {
		from := int64(i) * ledger.Stretch
		most := l.MostForecasts(from)
		if to := from + ledger.Stretch; to <= c.Before { // It leaves no gap, so the rows after it need not move.
			old := c.rowsIn(from, to)
			most = old.len()
		}
		starts[i+1] = starts[i] + most
	}
	room := make([]Row, starts[stretches])
	inside, outside := make([][]Row, stretches), make([][]Row, stretches)
	authors := &authorIndex{numbers: map[Author]int32{}}
	caches := sync.Pool{New: func() any { return newAuthorCache(authors) }}
	arms := armsOf(l.Studies)

	err := parallel.Stretches(ctx, "scoring", l.Size(), ledger.Stretch, func(from, to int64) error {
		i := from / ledger.Stretch
		cache, _ := caches.Get().(*authorCache)
		defer caches.Put(cache)
		j := stretchJudge{source: s.source, authors: cache, arms: arms, carry: c, room: room[starts[i]:starts[i+1]]}
		err := j.fill(ctx, from, to)
		inside[i], outside[i] = j.room[:j.inside], j.room[len(j.room)-j.outside:]
		slices.Reverse(outside[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	s.Authors = authors.list
	s.Outside = slices.Concat(outside...)
	s.Rows = room[:0]
	for _, rows := range inside {
		s.Rows = append(s.Rows, rows...)
	}
	if len(s.Rows) < len(room)/2 {
		s.Rows = slices.Clone(s.Rows)
	}
	return s, nil
}

// A stretchJudge makes the rows of one stretch. It fills its room from the
// front with those in the cohort, and from the back with the others.
type stretchJudge struct {
	*source
	authors         *authorCache
	arms            map[arm]bool
	carry           *Carry
	room            []Row
	inside, outside int

	// These are reused from one forecast to the next.
	candidate ledger.Candidate
	asFirst   ledger.Question
}

func (j *stretchJudge) fill(ctx context.Context, from, to int64) error {
	j.candidate.Question.Index = -1
	old := j.carry.rowsIn(from, to)
	if to <= j.carry.Before && j.carry.takesAll(old) {
		return j.carryAll(from/ledger.Stretch, old)
	}
	for entry, err := range j.Ledger.Forecasts(ctx, from, to) {
		if err == nil {
			err = j.add(entry, &old)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// add makes the row of a forecast. If any old rows are left, the first is that forecast's.
func (j *stretchJudge) add(entry store.Entry, old *oldRows) error {
	if old.len() > 0 {
		if row, wasInside := old.next(); j.carry.takes(row) {
			return j.carryOne(row, wasInside)
		}
	}
	if err := j.Ledger.ReadCandidate(entry, &j.candidate); err != nil {
		return err
	}
	return j.take(&j.candidate)
}

func (j *stretchJudge) take(c *ledger.Candidate) error {
	row := Row{
		ID:       c.ID,
		Question: c.Question.Index,
		Author:   j.authors.number(&c.Forecast),
		Position: int32(c.Origin),
		Marks:    j.timeMarks(c, &c.Question) | j.otherMarks(c),
	}
	j.makeRoom(&row, &c.Forecast)
	j.pack(&row, &c.Forecast)
	if c.Position != c.Origin || c.Late > 0 {
		j.noteVersion(&row, Version{Position: int32(c.Position), Late: int32(c.Late)})
	}
	holds := j.Holds(&c.Forecast, &c.Question, row.Marks)
	heldAtFirst := holds
	if c.Question.OutcomeCorrected {
		j.Ledger.ReadAsFirstAnswered(row.Question, &j.asFirst)
		heldAtFirst = j.Holds(&c.Forecast, &j.asFirst, j.timeMarks(c, &j.asFirst))
	}
	row.Marks |= markIf(!heldAtFirst, outsideAsFirstAnswered)
	return j.settle(&row, holds)
}

// settle places the row of the candidate in hand, and judges it if it is in the cohort.
func (j *stretchJudge) settle(row *Row, isInside bool) (err error) {
	if isInside {
		err = j.judge(row, &j.candidate.Forecast, &j.candidate.Question)
	}
	*j.place(isInside) = *row
	return err
}

// place returns the room for the next row.
func (j *stretchJudge) place(isInside bool) *Row {
	if isInside {
		j.inside++
		return &j.room[j.inside-1]
	}
	j.outside++
	return &j.room[len(j.room)-j.outside]
}

// makeRoom allocates a stretch's extras at once if its first forecasts all needed one, since the rest probably will too.
func (j *stretchJudge) makeRoom(row *Row, f *record.Forecast) {
	const enoughToTell = 16
	if own := j.stretchOf(row); len(own.extras) == enoughToTell && j.inside+j.outside == enoughToTell && !isPlain(f) {
		own.extras = slices.Grow(own.extras, len(j.room)-enoughToTell)
	}
}

func markIf(condition bool, mark Marks) Marks {
	if condition {
		return mark
	}
	return 0
}

// timeMarks grades the evidence that a forecast came before its outcome.
func (j *stretchJudge) timeMarks(c *ledger.Candidate, q *ledger.Question) Marks {
	switch {
	case !q.BeforeOutcome(c.Recorded):
		return 0
	case !q.Prospective(c.Recorded):
		return BeforeOutcome
	case !j.Ledger.Witnessed(c.Position, &q.Timing):
		return BeforeOutcome | Prospective
	}
	return BeforeOutcome | Prospective | Witnessed
}

func (j *stretchJudge) otherMarks(c *ledger.Candidate) Marks {
	q := &c.Question
	isStudys := len(j.arms) > 0 && j.Ledger.StudyIssued(c.OriginalID)
	return markIf(c.Withdrawn, withdrawn) |
		markIf(q.OutcomeCorrected, OutcomeCorrected) |
		markIf(q.KnownInFuture, KnownInFuture) |
		markIf(q.Reopened, Reopened) |
		markIf(!isStudys && q.AfterOutcome(c.Recorded), AfterOutcome) |
		markIf(!isStudys && claimsArm(j.arms, &c.Forecast), Foreign)
}

func (s *source) noteVersion(row *Row, version Version) {
	own := s.stretchOf(row)
	if own.corrected == nil {
		own.corrected = map[int32]Version{}
	}
	own.corrected[row.Position] = version
}

// judge gives a row its reasons and its loss.
func (s *source) judge(row *Row, f *record.Forecast, q *ledger.Question) error {
	verdict := s.Rule.Judge(rules.Case{
		Forecast:  f,
		Question:  &q.Fields,
		Outcome:   q.Outcome,
		Withdrawn: row.Marks.Has(withdrawn) || q.Withdrawn,
		Revised:   q.Revised,
		AsOf:      s.AsOf,
	}, s.Waive)
	if math.IsNaN(verdict.Loss) || (s.Rule.Excludes != nil && s.RuleFault() != nil) {
		return cmp.Or(s.RuleFault(), fmt.Errorf("rule %s gave NaN for forecast %s", s.Rule.Descriptor.Name, row.ID.Short()))
	}
	row.Reasons = verdict.Reasons | verdict.Waived
	row.Loss = verdict.Loss
	return nil
}

// ChangeRule judges the set's rows again by another rule. The set must not have been shared yet.
func (s *Set) ChangeRule(rule rules.Rule) error {
	s.Rule = rule
	s.guard = newGuard(&s.Rule)
	return s.judgeAgain(s.Rows, s.Ledger.Read, func(*Row) bool { return true })
}
