package tournament_test

import (
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/crowd"
	"github.com/scorebook/scorebook/eval/internal/rowtest"
	"github.com/scorebook/scorebook/eval/internal/superseded"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/eval/internal/tournament"
	"github.com/scorebook/scorebook/store/record"
)

func totals(t *testing.T, method tournament.Method, records ...record.Record) map[string]float64 {
	members := crowd.Crowd{Aggregates: []eval.Aggregate{{Name: "crowd", Method: eval.Median, Members: []string{"ann"}}}, Status: tournament.Status}
	rows := rowtest.Must(members.Derive(t.Context(), rowtest.Judged(t, eval.Spec{}, records...), table.Window))
	totals := map[string]float64{}
	for _, entrant := range rowtest.Must(tournament.Play(t.Context(), rows, method)) {
		for _, score := range entrant.Scores {
			totals[entrant.Name] += score.Value
		}
	}
	return totals
}

func want(t *testing.T, got, want map[string]float64) {
	t.Helper()
	for name, total := range want {
		if got[name] != total && !rowtest.Near(got[name], total) {
			t.Errorf("%s has %v, want %v", name, got[name], total)
		}
	}
}

var peer = tournament.Method{Peer: true}

func TestWhoIsAPeer(t *testing.T) {
	bot := rowtest.Says(rowtest.Rain, "bot", 1, record.Probability(0.9))
	bot.Tags = record.Tags{"peer": "no"}
	ann, bob := rowtest.Says(rowtest.Rain, "ann", 1, record.Probability(0.6)), rowtest.Says(rowtest.Rain, "bob", 1, record.Probability(0.4))
	log := []record.Record{rowtest.Rain, ann, bob, bot, rowtest.Says(rowtest.Rain, "rash", 1, record.Probability(0)), rowtest.Answer(rowtest.Rain, record.Yes)}
	lead := 100 * math.Log(0.6/0.4)
	// The bot, the aggregate and the forecast of zero are nobody's peers, and have the factor n/(n − 1) all the same.
	want(t, totals(t, peer, log...), map[string]float64{"ann": lead, "bob": -lead, "crowd": lead, "bot": 200 * math.Log(0.9/math.Sqrt(0.24)), "rash": math.Inf(-1)})
	want(t, totals(t, tournament.Method{Peer: true, Release: superseded.Second}, log...), map[string]float64{"bot": 100 * math.Log(0.9/math.Sqrt(0.24))})
	want(t, totals(t, peer, rowtest.Rain, ann, bot, rowtest.Answer(rowtest.Rain, record.Yes)), map[string]float64{"ann": 0, "bot": 0})
}

func TestAScoreIsAveragedOverTheWindow(t *testing.T) {
	log := []record.Record{rowtest.Rain, rowtest.Says(rowtest.Rain, "ann", 6, record.Probability(0.8)), rowtest.Answer(rowtest.Rain, record.Yes)}
	want(t, totals(t, tournament.Method{}, log...), map[string]float64{"ann": 50 * math.Log2(1.6), "crowd": 50 * math.Log2(1.6)})
	want(t, totals(t, tournament.Method{Spot: true}, log...), map[string]float64{"ann": 100 * math.Log2(1.6)})
}

func TestAnOptionThatWasNotOfferedHasTheCatchAllsProbability(t *testing.T) {
	q := rowtest.Rain
	q.Type, q.Labels, q.Tags = record.Categorical, []string{"a", "new", "other"}, record.Tags{"catch_all": "other"}
	got := totals(t, tournament.Method{}, q, rowtest.Says(q, "ann", 1, record.Distribution{"a": 0.2, "other": 0.8}), rowtest.Answer(q, record.Labels{"new"}))
	want(t, got, map[string]float64{"ann": 100 * math.Log2(1.6), "crowd": 100 * math.Log2(1.6)})
}

func TestCDFs(t *testing.T) {
	q := rowtest.Rain
	q.Type, q.Tags = record.Numeric, record.Tags{"open_bounds": "upper"}
	edges := []float64{0, 28.999999999999996, 100} // The site means 29.
	ann := rowtest.Says(q, "ann", 1, record.CDF{Thresholds: edges, Probabilities: []float64{0, 0.6, 0.9}})
	bob := rowtest.Says(q, "bob", 1, record.CDF{Thresholds: edges, Probabilities: []float64{0, 0.2, 0.9}})
	for number, ratio := range map[record.Number]float64{29: 0.6 / 0.475, 29.001: 0.3 / 0.475, 0: 0.6 / 0.475, 101: 0.1 / 0.05} {
		want(t, totals(t, tournament.Method{}, q, ann, rowtest.Answer(q, number)), map[string]float64{"ann": 50 * math.Log(ratio), "crowd": 50 * math.Log(ratio)})
	}
	want(t, totals(t, peer, q, ann, bob, rowtest.Answer(q, record.Number(10))), map[string]float64{"ann": 50 * math.Log(3)})
}

func TestASpotScoreTakesTheForecastThatStoodThen(t *testing.T) {
	for spot, p := range map[record.Time]float64{
		rowtest.Day(3):  0.6,
		rowtest.Day(7):  0.8,
		rowtest.Day(15): 0.8, // Forecasts stopped standing at the deadline, before this.
		rowtest.Day(1):  0.8, // A spot time at the opening is ignored.
	} {
		q := rowtest.Rain
		q.SpotAt = spot
		early, late := rowtest.Says(q, "ann", 1, record.Probability(0.6)), rowtest.Says(q, "ann", 6, record.Probability(0.8))
		late.ExpiresAt = rowtest.Day(13)
		got := totals(t, tournament.Method{Spot: true}, q, early, late, rowtest.Answer(q, record.Yes))
		want(t, got, map[string]float64{"ann": 100 * math.Log2(2*p)})
	}
}

// Bob's forecast stands for the second half of the window. Before that, Ann has no peer.
func TestAPeerScoreCountsOnlyTheTimeWithPeers(t *testing.T) {
	q := rowtest.Rain
	got := totals(t, peer, q, rowtest.Says(q, "ann", 1, record.Probability(0.2)), rowtest.Says(q, "bob", 6, record.Probability(0.6)), rowtest.Answer(q, record.No))
	want(t, got, map[string]float64{"ann": 50 * math.Log(2), "bob": -50 * math.Log(2)})
}

// The baseline gives 0.05 to each open tail, and spreads the rest evenly over the buckets.
func TestAnAnswerBeyondAnOpenBound(t *testing.T) {
	q := rowtest.Rain
	q.Type, q.Tags = record.Numeric, record.Tags{"open_bounds": "lower upper"}
	ann := rowtest.Says(q, "ann", 1, record.CDF{Thresholds: []float64{0, 50, 100}, Probabilities: []float64{0.2, 0.5, 0.99}})
	for number, ratio := range map[record.Number]float64{-1: 0.2 / 0.05, 0: 0.3 / 0.45, 100: 0.49 / 0.45, 101: 0.01 / 0.05} {
		want(t, totals(t, tournament.Method{}, q, ann, rowtest.Answer(q, number)), map[string]float64{"ann": 50 * math.Log(ratio)})
	}
}

func TestAnEvenForecastAmongAnyNumberOfOptionsScoresZero(t *testing.T) {
	q := rowtest.Rain
	q.Type, q.Labels = record.Categorical, []string{"a", "b", "c", "d"}
	even := rowtest.Says(q, "even", 1, record.Distribution{"a": 0.25, "b": 0.25, "c": 0.25, "d": 0.25})
	ann := rowtest.Says(q, "ann", 1, record.Distribution{"a": 0.5, "b": 0.5})
	sure := rowtest.Says(q, "sure", 1, record.Distribution{"a": 1})
	got := totals(t, tournament.Method{}, q, even, ann, sure, rowtest.Answer(q, record.Labels{"a"}))
	want(t, got, map[string]float64{"even": 0, "ann": 50, "sure": 100})
}

// The later forecast belongs to the sample whose name sorts first, and still takes over on the sixth day.
func TestAForecastersSamplesFollowEachOtherInTime(t *testing.T) {
	q := rowtest.Rain
	early, late := rowtest.Says(q, "ann", 1, record.Probability(0.5)), rowtest.Says(q, "ann", 6, record.Probability(1))
	early.Sample, late.Sample = "b", "a"
	want(t, totals(t, tournament.Method{}, q, late, early, rowtest.Answer(q, record.Yes)), map[string]float64{"ann": 50})
}

func TestAnAggregateOfCDFsIsTakenAtEachThreshold(t *testing.T) {
	q := rowtest.Rain
	q.Type = record.Numeric
	edges := []float64{0, 5, 10}
	judged := rowtest.Judged(t, eval.Spec{}, q, rowtest.Answer(q, record.Number(1)),
		rowtest.Says(q, "ann", 1, record.CDF{Thresholds: edges, Probabilities: []float64{0, 0.25, 1}}),
		rowtest.Says(q, "bob", 1, record.CDF{Thresholds: edges, Probabilities: []float64{0, 0.5, 1}}))
	members := crowd.Crowd{Aggregates: []eval.Aggregate{{Name: "crowd", Method: eval.Mean}}, Status: tournament.Status}
	set := rowtest.Must(members.Derive(t.Context(), judged, table.Window))
	var mean record.Output = record.CDF{Thresholds: edges, Probabilities: []float64{0, 0.375, 1}}
	if diff := cmp.Diff(mean, set.Output(&set.Rows[2])); diff != "" {
		t.Error(diff)
	}
}
