package crowd

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/store/record"
)

// A poll makes an aggregate's forecasts, one question after another.
type poll struct {
	Aggregate
	rows *rowset.Set
	pick table.Pick

	// These are reused.
	question ledger.Question
	votes    []vote
	tally    tally
}

// A vote is one row that goes into an aggregate. A member's votes are together, and so are a sample's.
type vote struct{ member, sample, row int32 }

func (p *poll) visit(out []*rowset.Derivation, question int32, entries []table.Entry) []*rowset.Derivation {
	p.rows.Read(question, &p.question)
	if !p.pick.ChoosesOneTime() {
		return p.follow(out, entries)
	}
	p.votes = p.votes[:0]
	for own := range table.ByForecaster(entries) {
		for series := range table.BySample(own) {
			for _, e := range table.Choose(p.pick, series, func(e table.Entry) record.Time { return e.Issued }, p.question.Fields.Deadline) {
				p.votes = append(p.votes, vote{e.Forecaster, e.Sample, e.Row})
			}
		}
	}
	if len(p.votes) == 0 {
		return out
	}
	return append(out, p.combine())
}

// A track is one sample's stands that have yet to end.
type track struct {
	member, sample int32
	stands         []rowset.Stand
}

// follow makes the aggregate again whenever a member's forecast begins or stops standing.
func (p *poll) follow(out []*rowset.Derivation, entries []table.Entry) []*rowset.Derivation {
	window := rowset.Window{Closes: math.MaxInt64}
	if p.pick.Kind == table.Window {
		var hasWindow bool
		if window, hasWindow = p.rows.Window(&p.question); !hasWindow {
			return out
		}
	}
	var tracks []track
	var changes []int64
	for own := range table.ByForecaster(entries) {
		for series := range table.BySample(own) {
			t := track{member: series[0].Forecaster, sample: series[0].Sample, stands: p.standsOf(series, window)}
			tracks = append(tracks, t)
			for _, stand := range t.stands {
				changes = append(changes, stand.From, stand.To)
			}
		}
	}
	slices.Sort(changes)
	for _, at := range slices.Compact(changes) {
		if at < window.Closes {
			out = append(out, p.combineAt(at, tracks))
		}
	}
	return out
}

// standsOf lets each forecast stand until the next, unless the pick has a window.
func (p *poll) standsOf(series []table.Entry, window rowset.Window) (stands []rowset.Stand) {
	if p.pick.Kind == table.Window {
		return slices.Collect(p.rows.Stands(table.RowsIn(nil, series), window))
	}
	for tied := range table.Runs(series, func(a, b table.Entry) bool { return a.Issued == b.Issued }) {
		if tied[0].Issued.IsZero() && p.pick.NeedsTimes() {
			continue
		}
		from := rowset.Start(tied[0].Issued)
		if len(stands) > 0 {
			stands[len(stands)-1].To = from
		}
		stands = append(stands, rowset.Stand{Rows: table.RowsIn(nil, tied), From: from, To: window.Closes})
	}
	return stands
}

func (p *poll) combineAt(at int64, tracks []track) *rowset.Derivation {
	p.votes = p.votes[:0]
	for i := range tracks {
		t := &tracks[i]
		for len(t.stands) > 0 && t.stands[0].To <= at {
			t.stands = t.stands[1:]
		}
		if len(t.stands) > 0 && t.stands[0].From <= at {
			for _, row := range t.stands[0].Rows {
				p.votes = append(p.votes, vote{t.member, t.sample, row})
			}
		}
	}
	d := p.combine()
	if f := &d.Forecast; p.pick.Kind == table.Window {
		f.IssuedAt = record.At(time.UnixMicro(at))
		if len(p.votes) == 0 || f.Cutoff.Compare(f.IssuedAt) > 0 {
			f.Cutoff = f.IssuedAt
		}
	}
	return d
}

// combine returns the aggregate of the votes in hand.
func (p *poll) combine() *rowset.Derivation {
	const grades = rowset.BeforeOutcome | rowset.Prospective | rowset.Witnessed
	const doubts = rowset.OutcomeCorrected | rowset.KnownInFuture | rowset.Reopened | rowset.AfterOutcome
	d := &rowset.Derivation{Question: p.question.Index}
	f := &d.Forecast
	f.Question = *p.rows.Ledger.ID(d.Question)
	f.Forecaster = p.Name
	f.Output, d.Members = p.tally.combine(p.Method, p.rows, &p.question.Fields, p.votes)
	f.Tags = p.sharedTags()
	ofAll, ofAny, allTimed := grades, rowset.Marks(0), true
	for _, v := range p.votes {
		row := &p.rows.Rows[v.row]
		ofAll &= row.Marks
		ofAny |= row.Marks
		f.IssuedAt = later(f.IssuedAt, row.Issued)
		f.Cutoff = later(f.Cutoff, row.Cutoff)
		allTimed = allTimed && !row.Issued.IsZero() && !row.Cutoff.IsZero()
	}
	if !allTimed {
		f.Cutoff = record.Time{} // What was waived for a member is then waived for the aggregate.
	}
	d.Marks = rowset.Aggregated | ofAll | ofAny&doubts
	return d
}

func later(a, b record.Time) record.Time {
	if a == b || b.IsZero() || (!a.IsZero() && rowset.End(a) >= rowset.End(b)) {
		return a
	}
	return b
}

// sharedTags returns the tags that all the votes have, so that a split keeps the aggregate with its members.
func (p *poll) sharedTags() (shared record.Tags) {
	for i, v := range p.votes {
		f := p.rows.Extra(&p.rows.Rows[v.row])
		if f == nil {
			return nil
		}
		if i == 0 {
			shared = maps.Clone(f.Tags)
		}
		maps.DeleteFunc(shared, func(name, value string) bool { return f.Tags[name] != value })
		if len(shared) == 0 {
			return nil
		}
	}
	return shared
}
