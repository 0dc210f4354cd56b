package crowd

import (
	"maps"

	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/store/record"
)

// A panel holds the members' current forecasts on one question, which are their votes.
// Each member has a seat. The tallies are kept up to date, so changing one seat does not visit the others.
type panel struct {
	aggregate
	rows     *rowset.Set
	question ledger.Question

	seats   [][]vote
	members int // how many seats have votes
	first   int // no seat before this one has any

	// These count votes.
	standing, untimed int
	marks             map[rowset.Marks]int
	tags              map[[2]string]int

	issued, cutoff latest
	columns        []column
	levels         map[level]int // the column of each
}

// open empties the panel for another question.
func (p *panel) open(question int32, seats int) {
	*p = panel{aggregate: p.aggregate, rows: p.rows, seats: make([][]vote, seats), marks: map[rowset.Marks]int{}}
	p.issued.times, p.cutoff.times = make([]record.Time, seats), make([]record.Time, seats)
	p.rows.Read(question, &p.question)
}

// seat puts votes in the place of those that a member had.
func (p *panel) seat(seat int, votes []vote) {
	p.count(seat, -1)
	p.seats[seat] = votes
	p.count(seat, +1)
	p.first = min(p.first, seat)

	var issued, cutoff record.Time
	for _, v := range votes {
		issued = later(issued, p.rows.Rows[v.row].Issued)
		cutoff = later(cutoff, p.rows.Rows[v.row].Cutoff)
	}
	p.issued.set(seat, issued)
	p.cutoff.set(seat, cutoff)
}

// count adds a seat's votes to the tallies, or with a sign of −1 takes them away.
func (p *panel) count(seat, sign int) {
	if len(p.seats[seat]) == 0 {
		return
	}
	p.members += sign
	for _, v := range p.seats[seat] {
		row := &p.rows.Rows[v.row]
		p.standing += sign
		p.marks[row.Marks] += sign
		if row.Issued.IsZero() || row.Cutoff.IsZero() {
			p.untimed += sign
		}
		if f := p.rows.Extra(row); f != nil {
			p.countTags(f.Tags, sign)
		}
	}
	p.countOutputs(seat, sign)
}

func (p *panel) countTags(tags record.Tags, sign int) {
	for name, value := range tags {
		if p.tags == nil {
			p.tags = map[[2]string]int{}
		}
		p.tags[[2]string{name, value}] += sign
	}
}

// forecast returns the aggregate of the votes that stand.
func (p *panel) forecast() *rowset.Derivation {
	const grades = rowset.BeforeOutcome | rowset.Prospective | rowset.Witnessed
	const doubts = rowset.OutcomeCorrected | rowset.KnownInFuture | rowset.Reopened | rowset.AfterOutcome
	ofAll, ofAny := grades, rowset.Marks(0)
	for marks, n := range p.marks {
		if n > 0 {
			ofAll &= marks
			ofAny |= marks
		}
	}
	d := &rowset.Derivation{Question: p.question.Index, Members: int32(p.members), Marks: rowset.Aggregated | ofAll | ofAny&doubts}
	f := &d.Forecast
	f.Question = *p.rows.Ledger.ID(d.Question)
	f.Forecaster = p.Name
	if p.members == 0 {
		f.Output = record.Abstention("no member's forecast stands")
		return d
	}
	for len(p.seats[p.first]) == 0 {
		p.first++
	}
	example := &p.rows.Rows[p.seats[p.first][0].row]
	f.Output = p.output(p.rows.Output(example))
	f.Tags = p.sharedTags(example)
	f.IssuedAt = p.issued.time()
	if p.untimed == 0 { // If a member lacks a time, the aggregate has no cutoff, and so needs --lenient as the member does.
		f.Cutoff = p.cutoff.time()
	}
	return d
}

// sharedTags returns the tags that every vote has. A split by tag then keeps the aggregate with its members.
func (p *panel) sharedTags(example *rowset.Row) record.Tags {
	f := p.rows.Extra(example)
	if f == nil {
		return nil
	}
	shared := maps.Clone(f.Tags)
	maps.DeleteFunc(shared, func(name, value string) bool { return p.tags[[2]string{name, value}] < p.standing })
	if len(shared) == 0 {
		return nil
	}
	return shared
}

// A latest keeps the latest of the seats' times. Of those that end together, it takes the first seat's.
type latest struct {
	times  []record.Time
	holder int
}

func (l *latest) time() record.Time { return l.times[l.holder] }

func (l *latest) set(seat int, t record.Time) {
	holderFalls := seat == l.holder && later(t, l.time()) != t
	l.times[seat] = t
	l.challenge(seat)
	for other := 0; holderFalls && other < len(l.times); other++ {
		l.challenge(other)
	}
}

func (l *latest) challenge(seat int) {
	low, high := min(seat, l.holder), max(seat, l.holder)
	l.holder = high
	if later(l.times[low], l.times[high]) == l.times[low] {
		l.holder = low
	}
}

func later(a, b record.Time) record.Time {
	if a == b || b.IsZero() || (!a.IsZero() && rowset.End(a) >= rowset.End(b)) {
		return a
	}
	return b
}
