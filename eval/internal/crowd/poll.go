package crowd

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/store/record"
)

// A poll makes an aggregate's forecasts, one question after another.
type poll struct {
	panel
	pick  table.Pick
	votes []vote // reused
}

// A vote is one row that goes into an aggregate. A sample's votes are together.
type vote struct{ sample, row int32 }

func (p *poll) visit(out []*rowset.Derivation, question int32, entries []table.Entry) []*rowset.Derivation {
	members := slices.Collect(table.ByForecaster(entries))
	p.open(question, len(members))
	if !p.pick.ChoosesOneTime() {
		return p.follow(out, members)
	}
	p.votes = p.votes[:0]
	for seat, own := range members {
		first := len(p.votes)
		for series := range table.BySample(own) {
			for _, e := range table.Choose(p.pick, series, func(e table.Entry) record.Time { return e.Issued }, p.question.Fields.Deadline) {
				p.votes = append(p.votes, vote{e.Sample, e.Row})
			}
		}
		p.seat(seat, p.votes[first:])
	}
	if p.members == 0 {
		return out
	}
	return append(out, p.forecast())
}

// A track holds one sample's current and later forecasts, each with the time for which it stands.
type track struct {
	sample int32
	stands []rowset.Stand
}

// A change is a time at which one of a member's forecasts begins or stops standing.
type change struct {
	at   int64
	seat int
}

// follow makes the aggregate again at each change.
func (p *poll) follow(out []*rowset.Derivation, members [][]table.Entry) []*rowset.Derivation {
	window := rowset.Window{Closes: math.MaxInt64}
	if p.pick == table.Window {
		var hasWindow bool
		if window, hasWindow = p.rows.Window(&p.question); !hasWindow {
			return out
		}
	}
	tracks := make([][]track, len(members))
	var changes []change
	for seat, own := range members {
		for series := range table.BySample(own) {
			t := track{sample: series[0].Sample, stands: p.standsOf(series, window)}
			tracks[seat] = append(tracks[seat], t)
			for _, stand := range t.stands {
				changes = append(changes, change{stand.From, seat}, change{stand.To, seat})
			}
		}
	}
	slices.SortFunc(changes, func(a, b change) int { return cmp.Or(cmp.Compare(a.at, b.at), a.seat-b.seat) })
	for together := range table.Runs(slices.Compact(changes), func(a, b change) bool { return a.at == b.at }) {
		at := together[0].at
		if at >= window.Closes {
			break
		}
		for _, c := range together {
			p.seat(c.seat, votesAt(at, tracks[c.seat]))
		}
		out = append(out, p.forecastAt(at))
	}
	return out
}

// standsOf lets each forecast stand until the next, unless the pick has a window.
func (p *poll) standsOf(series []table.Entry, window rowset.Window) (stands []rowset.Stand) {
	if p.pick == table.Window {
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

// votesAt moves a member's tracks on to a time, and returns the rows that stand then.
func votesAt(at int64, tracks []track) (votes []vote) {
	for i := range tracks {
		t := &tracks[i]
		for len(t.stands) > 0 && t.stands[0].To <= at {
			t.stands = t.stands[1:]
		}
		if len(t.stands) > 0 && t.stands[0].From <= at {
			for _, row := range t.stands[0].Rows {
				votes = append(votes, vote{t.sample, row})
			}
		}
	}
	return votes
}

func (p *poll) forecastAt(at int64) *rowset.Derivation {
	d := p.forecast()
	if f := &d.Forecast; p.pick == table.Window {
		f.IssuedAt = record.At(time.UnixMicro(at))
		if p.members == 0 || f.Cutoff.Compare(f.IssuedAt) > 0 {
			f.Cutoff = f.IssuedAt
		}
	}
	return d
}
