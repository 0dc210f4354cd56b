package rowset

import (
	"cmp"
	"slices"
	"sync/atomic"

	"github.com/scorebook/scorebook/eval/internal/ledger"
)

// A Carry is what a new set may take over from another of the same log.
// The zero value is nothing, so that every forecast is read from the log.
type Carry struct {
	ledger.Unchanged
	// Judged says that the options are the same, so that an unchanged forecast
	// keeps its verdict. Otherwise it is judged again, and only its decoding is spared.
	Judged bool

	from    *Set
	authors []atomic.Int32 // each old author's new number plus one, or zero if it has none yet
}

// CarryTo returns what the set can give to one that is to be made from a ledger.
func (s *Set) CarryTo(l *ledger.Ledger, options Options, sameOptions bool) *Carry {
	if s.isNarrowed || !l.SameLog(s.Ledger) {
		return new(Carry)
	}
	c := &Carry{Unchanged: l.UnchangedFrom(s.Ledger), Judged: sameOptions, from: s, authors: make([]atomic.Int32, len(s.Authors))}
	c.NoteGradingDeadlines(l, s.AsOf, options.AsOf)
	return c
}

// takes reports whether one of the old rows can be taken over. If the options differ, a row whose
// outcome was corrected cannot be. The cohort must then be tested under the first outcome too,
// which needs the time when the forecast was recorded, and a row does not hold that.
func (c *Carry) takes(row *Row) bool {
	return c.Holds(row.Question, row.Position) && (c.Judged || !row.Marks.Has(OutcomeCorrected))
}

// oldRows holds the old set's rows in one stretch. Each list is in the order of the log.
type oldRows struct{ inside, outside []Row }

func (c *Carry) rowsIn(from, to int64) oldRows {
	if from >= c.Before {
		return oldRows{}
	}
	within := func(rows []Row) []Row {
		byPosition := func(row Row, position int64) int { return cmp.Compare(int64(row.Position), position) }
		start, _ := slices.BinarySearchFunc(rows, from, byPosition)
		end, _ := slices.BinarySearchFunc(rows, min(to, c.Before), byPosition)
		return rows[start:end]
	}
	return oldRows{within(c.from.Rows), within(c.from.Outside)}
}

func (o *oldRows) len() int { return len(o.inside) + len(o.outside) }

// next removes the first row in the order of the log. There must be one.
func (o *oldRows) next() (row *Row, isInside bool) {
	if len(o.outside) == 0 || (len(o.inside) > 0 && o.inside[0].Position < o.outside[0].Position) {
		row, o.inside = &o.inside[0], o.inside[1:]
		return row, true
	}
	row, o.outside = &o.outside[0], o.outside[1:]
	return row, false
}

func (c *Carry) takesAll(old oldRows) bool {
	for _, rows := range [][]Row{old.inside, old.outside} {
		for i := range rows {
			if !c.takes(&rows[i]) {
				return false
			}
		}
	}
	return true
}

// carryAll fills a stretch in which nothing has changed. It reads nothing from the log.
func (j *stretchJudge) carryAll(stretch int64, old oldRows) error {
	j.stretches[stretch] = j.carry.from.stretches[stretch]
	for old.len() > 0 {
		row, wasInside := old.next()
		if err := j.carryRow(row, row.extra, wasInside); err != nil {
			return err
		}
	}
	return nil
}

// carryOne takes over a row in a stretch that has changed elsewhere.
func (j *stretchJudge) carryOne(old *Row, wasInside bool) error {
	var extra int16
	if f := j.carry.from.Extra(old); f != nil {
		extra = j.stretchOf(old).addExtra(f)
	} else if !old.IsBare() {
		extra = j.stretchOf(old).addOutput(j.carry.from.stretchOf(old).outputs[-old.extra-1])
	}
	if version := j.carry.from.Version(old); version != (Version{Position: old.Position}) {
		j.noteVersion(old, version)
	}
	return j.carryRow(old, extra, wasInside)
}

func (j *stretchJudge) carryRow(old *Row, extra int16, isInside bool) error {
	row := *old
	row.extra = extra
	// Authors are numbered afresh, so that the new set lists only those of its own rows.
	number := &j.carry.authors[old.Author]
	if number.Load() == 0 {
		number.Store(j.authors.shared.number(j.carry.from.Authors[old.Author]) + 1)
	}
	row.Author = number.Load() - 1
	if j.carry.Judged {
		*j.place(isInside) = row
		return nil
	}

	f, q := &j.candidate.Forecast, &j.candidate.Question
	*f = j.carry.from.Forecast(old)
	if q.Index != row.Question {
		j.Ledger.Read(row.Question, q)
	}
	isInside = j.Holds(f, q, row.Marks)
	row.Marks = row.Marks&^outsideAsFirstAnswered | markIf(!isInside, outsideAsFirstAnswered)
	row.Reasons, row.Loss = 0, 0
	return j.settle(&row, isInside)
}
