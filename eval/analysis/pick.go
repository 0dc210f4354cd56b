package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/scorebook/scorebook/eval/internal/exact"
	"github.com/scorebook/scorebook/store/record"
)

// A Pick says what to do when a forecaster forecasts a question many times.
// The choice can change the winner. Except under [All], it is made for each
// sample, and the samples' losses are averaged.
type Pick string

// The picks, besides [Lead]. Latest is the zero value.
const (
	Latest      Pick = ""
	First       Pick = "first"
	All         Pick = "all"          // each row counts once
	TimeAverage Pick = "time-average" // each is weighted by how long it stood before the deadline

	leadPrefix = "lead="
)

// Lead picks the last forecast issued at least that long before the deadline.
func Lead(before time.Duration) Pick { return Pick(leadPrefix + before.String()) }

// String returns the pick as [Pick.UnmarshalText] reads it.
func (p Pick) String() string { return cmp.Or(string(p), "latest") }

// MarshalText returns the pick's name.
func (p Pick) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText reads latest, first, all, time-average, or a lead time such as
// lead=7d or lead=36h.
func (p *Pick) UnmarshalText(text []byte) error {
	switch pick := Pick(text); pick {
	case "latest", Latest:
		*p = Latest
	case First, All, TimeAverage:
		*p = pick
	default:
		if _, ok := pick.lead(); !ok {
			return fmt.Errorf("%q is not latest, first, all, time-average or a lead time like lead=7d", text)
		}
		*p = pick
	}
	return nil
}

func (p Pick) lead() (time.Duration, bool) {
	text, ok := strings.CutPrefix(string(p), leadPrefix)
	if days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); err == nil && strings.HasSuffix(text, "d") {
		return time.Duration(days) * 24 * time.Hour, ok
	}
	lead, err := time.ParseDuration(text)
	return lead, ok && err == nil && lead >= 0
}

// A version is one of several rows that compete to be picked.
type version struct {
	point
	forecaster, sample string
	issued             record.Time
}

func (t *table) versions(points []point) []version {
	versions := make([]version, len(points))
	for i, p := range points {
		row := t.row(p)
		versions[i] = version{p, row.Forecast.Forecaster, row.Forecast.Sample, row.Forecast.IssuedAt}
	}
	return versions
}

func sameForecaster(a, b version) bool { return a.forecaster == b.forecaster }
func sameIssue(a, b version) bool      { return a.issued == b.issued }

// choose turns a group's scored rows into one point for each forecaster and question.
func (t *table) choose(g *group) {
	slices.SortFunc(g.points, func(a, b point) int { return cmp.Or(t.order(a.question, b.question), cmp.Compare(a.row, b.row)) })
	if t.pick == All {
		g.N = len(g.points)
		return
	}
	_, isLead := t.pick.lead()
	timed := isLead || t.pick == TimeAverage
	chosen, picked := g.points[:0], 0
	for rivals := range runs(g.points, func(a, b point) bool { return a.question == b.question }) {
		if len(rivals) == 1 && !timed {
			chosen, picked = append(chosen, rivals[0]), picked+1
			continue
		}
		versions := t.versions(rivals)
		slices.SortFunc(versions, func(a, b version) int {
			return cmp.Or(cmp.Compare(a.forecaster, b.forecaster), cmp.Compare(a.sample, b.sample), a.issued.Compare(b.issued), cmp.Compare(a.loss, b.loss))
		})
		for own := range runs(versions, sameForecaster) {
			var samples []point
			var rows []int32
			for series := range runs(own, func(a, b version) bool { return a.sample == b.sample }) {
				if loss, used := t.pick.from(series, t.questions[own[0].question].Deadline); len(used) > 0 {
					samples = append(samples, used[0].with(loss))
					for _, v := range used {
						rows = append(rows, v.row)
					}
				}
			}
			if picked += len(rows); len(rows) > 0 {
				chosen, g.picked = append(chosen, samples[0].with(exact.Mean(samples, point.value))), append(g.picked, rows[1:]...)
			}
		}
	}
	g.points, g.N, g.NotPicked = chosen, len(chosen), g.Scored-picked
	if timed && g.NotPicked > 0 && (t.pick == TimeAverage || picked == 0) {
		g.warnings.add(Unpicked, "%d rows are left out: the pick %v needs a deadline, and an issue time far enough before it", g.NotPicked, t.pick)
	}
}

// from returns the loss of one sample's versions, which are in order of issue,
// and those that it used.
func (p Pick) from(series []version, deadline record.Time) (float64, []version) {
	if p == First || p == Latest {
		var tied []version // runs issued at one time have no order, so they are averaged
		for tied = range runs(series, sameIssue) {
			if p == First {
				break
			}
		}
		return exact.Mean(tied, version.value), tied
	}
	for len(series) > 0 && (series[0].issued.IsZero() || deadline.IsZero()) {
		series = series[1:]
	}
	if lead, ok := p.lead(); ok {
		for len(series) > 0 && series[len(series)-1].issued.Latest().After(deadline.Latest().Add(-lead)) {
			series = series[:len(series)-1]
		}
	} else if len(series) > 1 {
		return timeAverage(series, deadline), series
	}
	if len(series) == 0 {
		return 0, nil
	}
	return Latest.from(series, deadline)
}

func timeAverage(series []version, deadline record.Time) float64 {
	var weighted, weights exact.Sum
	until := deadline.Latest().UnixMicro()
	if deadline.IsDay() {
		until++ // to the very end of the day
	}
	for _, tied := range slices.Backward(slices.Collect(runs(series, sameIssue))) {
		from := tied[0].issued.Earliest().UnixMicro()
		if stood := float64(until - from); stood > 0 {
			weighted.Add(float64(stood * exact.Mean(tied, version.value)))
			weights.Add(stood)
			until = from
		}
	}
	if weights.Len() == 0 { // all were issued at the deadline
		return exact.Mean(series, version.value)
	}
	return weighted.Total() / weights.Total()
}
