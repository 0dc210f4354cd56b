package rowset

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// Judge reads every forecast of a ledger, and judges those in the cohort.
func Judge(ctx context.Context, log store.Snapshot, l *ledger.Ledger, options Options) (*Set, error) {
	stretches := int(l.Size()/ledger.Stretch) + 1
	s := &Set{source: &source{Options: options, Ledger: l, stretches: make([]stretch, stretches)}}
	s.guard = newGuard(&s.Rule)
	s.clusters = sync.OnceValue(s.findClusters)
	s.firstIssues = sync.OnceValue(s.findFirstIssues)

	// Each stretch fills its own part of one slice, and the gaps are closed afterwards.
	starts := make([]int, stretches+1)
	for i := range stretches {
		starts[i+1] = starts[i] + l.MostForecasts(int64(i)*ledger.Stretch)
	}
	room := make([]Row, starts[stretches])
	inside, outside := make([][]Row, stretches), make([][]Row, stretches)
	authors := &authorIndex{numbers: map[Author]int32{}}
	caches := sync.Pool{New: func() any { return newAuthorCache(authors) }}
	arms := armsOf(l.Studies)

	err := log.Parallel(ctx, "scoring", ledger.Stretch, func(from, to int64) error {
		i := from / ledger.Stretch
		cache, _ := caches.Get().(*authorCache)
		defer caches.Put(cache)
		j := stretchJudge{source: s.source, authors: cache, arms: arms, room: room[starts[i]:starts[i+1]]}
		err := l.Candidates(ctx, from, to, j.take)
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
	room            []Row
	inside, outside int
	asFirst         ledger.Question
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
	if !holds {
		j.outside++
		j.room[len(j.room)-j.outside] = row
		return nil
	}
	err := j.judge(&row, &c.Forecast, &c.Question)
	j.room[j.inside] = row
	j.inside++
	return err
}

// makeRoom saves a stretch of nothing but extras from growing its list many times over.
func (j *stretchJudge) makeRoom(row *Row, f *record.Forecast) {
	const enoughToTell = 16
	if own := j.stretchOf(row); len(own.extras) == enoughToTell && j.inside+j.outside == enoughToTell && !fitsRow(f) {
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

// pack puts a forecast in a row, or beside it if it does not fit.
func (s *source) pack(row *Row, f *record.Forecast) {
	probability, _ := f.Output.(record.Probability)
	row.Issued = f.IssuedAt
	row.Cutoff = f.Cutoff
	row.probability = float64(probability)
	row.Marks |= markIf(rules.FormOf(f.Output) != "", Numeric)
	if !fitsRow(f) {
		own := s.stretchOf(row)
		own.extras = append(own.extras, *f)
		row.extra = uint16(len(own.extras))
		own.shareLevels()
	}
}

// shareLevels lets the newest extra use the levels of the one before, if they are the same.
func (s *stretch) shareLevels() {
	newest := &s.extras[len(s.extras)-1]
	quantiles, areQuantiles := newest.Output.(record.Quantiles)
	if !areQuantiles {
		return
	}
	if slices.Equal(quantiles.Levels, s.levels) {
		newest.Output = record.Quantiles{Levels: s.levels, Values: quantiles.Values}
	} else {
		s.levels = quantiles.Levels
	}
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
