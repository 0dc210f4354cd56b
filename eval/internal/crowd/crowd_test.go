package crowd_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/crowd"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/rowtest"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// derive returns an aggregate's rows, and the set that holds them.
func derive(t *testing.T, rows *rowset.Set, method eval.AggregateMethod, pick table.Pick) (*rowset.Set, []rowset.Row) {
	c := crowd.Crowd{Aggregates: []eval.Aggregate{{Name: "x", Method: method}}, Status: (*rowset.Set).Status}
	rowtest.Must(0, c.Check(rows))
	whole := rowtest.Must(c.Derive(t.Context(), rows, pick))
	return whole, whole.Rows[len(rows.Rows):]
}

func TestMethodsOnProbabilities(t *testing.T) {
	panel := func(ps ...record.Probability) *rowset.Set {
		log := []record.Record{rowtest.Rain, rowtest.Answer(rowtest.Rain, record.Yes)}
		for i, p := range ps {
			log = append(log, rowtest.Says(rowtest.Rain, fmt.Sprint("m", i), 1, p))
		}
		return rowtest.Judged(t, eval.Spec{}, log...)
	}
	// The odds are 1/4, 4 and 8, whose geometric mean is 2.
	for method, want := range map[eval.AggregateMethod]float64{eval.Mean: (1 + 8.0/9) / 3, eval.Median: 0.8, eval.LogitMean: 2.0 / 3, eval.Extremized(2): 0.8} {
		if set, rows := derive(t, panel(0.2, 0.8, 8.0/9), method, table.Latest); !rowtest.Near(set.Probability(&rows[0]), want) || set.Members(&rows[0]) != 3 {
			t.Errorf("the %s is %v, want %v", method, set.Probability(&rows[0]), want)
		}
	}
	for k := range 19 {
		p := record.Probability(k+1) / 20
		if set, rows := derive(t, panel(p, p, p), eval.LogitMean, table.Latest); set.Output(&rows[0]) != p {
			t.Errorf("three who say %v give %v", p, set.Output(&rows[0]))
		}
	}
}

func TestMethodsOnOtherOutputs(t *testing.T) {
	labels, numbers := rowtest.Rain, rowtest.Rain
	labels.Type, labels.Labels, labels.Tags = record.Categorical, []string{"a", "late", "never", "other"}, record.Tags{"catch_all": "other"}
	numbers.Type = record.Numeric
	for _, c := range []struct {
		q          record.Question
		rule       rules.Rule
		a, b, want record.Output
	}{
		{labels, rules.CategoricalBrierV1, record.Distribution{"a": 0.5, "other": 0.5}, record.Distribution{"a": 0.5, "late": 0.3, "other": 0.2},
			record.Distribution{"a": 0.4, "late": 0.32, "other": 0.28}},
		{numbers, rules.WISV1, record.Quantiles{Levels: []float64{0.1, 0.5, 0.9}, Values: []float64{1, 2, 3}}, record.Quantiles{Levels: []float64{0.5}, Values: []float64{8}},
			record.Quantiles{Levels: []float64{0.5}, Values: []float64{5}}},
	} {
		set, rows := derive(t, rowtest.Judged(t, eval.Spec{Rule: c.rule}, c.q, rowtest.Says(c.q, "a", 1, c.a), rowtest.Says(c.q, "b", 1, c.b)), eval.Mean, table.Latest)
		if got := set.Output(&rows[0]); !reflect.DeepEqual(got, c.want) {
			t.Errorf("got %v, want %v", got, c.want)
		}
	}
}

// Each row is held to the forecasts that stood at its time, which are found by looking at them all.
func TestAnAggregateFollowsItsMembers(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 30 {
		log, byMember := []record.Record{rowtest.Rain, rowtest.Answer(rowtest.Rain, record.Yes)}, make([][]record.Forecast, 6)
		for m := range byMember {
			for d := 1 + random.IntN(5); d < 11; d += 1 + random.IntN(6) {
				f := rowtest.Says(rowtest.Rain, fmt.Sprint("m", m), d, record.Probability(random.Float64()))
				f.ExpiresAt, f.Tags = rowtest.Day(d+1+random.IntN(8)), record.Tags{"team": "one", "odd": fmt.Sprint(m % 2)}
				log, byMember[m] = append(log, f), append(byMember[m], f)
			}
		}
		judged := rowtest.Judged(t, eval.Spec{}, log...)
		set, rows := derive(t, judged, eval.Median, table.Window)
		means, meanRows := derive(t, judged, eval.Mean, table.Window)
		for i := range rows {
			var standing []float64
			var cutoff record.Time
			odds := map[string]bool{}
			for _, own := range byMember {
				own = slices.DeleteFunc(slices.Clone(own), func(f record.Forecast) bool { return f.IssuedAt.Compare(rows[i].Issued) > 0 })
				if n := len(own); n > 0 && own[n-1].ExpiresAt.Compare(rows[i].Issued) > 0 {
					standing, odds[own[n-1].Tags["odd"]] = append(standing, float64(own[n-1].Output.(record.Probability))), true
					cutoff = slices.MaxFunc([]record.Time{cutoff, own[n-1].Cutoff}, record.Time.Compare)
				}
			}
			slices.Sort(standing)
			n, got := len(standing), set.Forecast(&rows[i])
			if set.Members(&rows[i]) != n || n > 0 && (!rowtest.Near(set.Probability(&rows[i]), (standing[(n-1)/2]+standing[n/2])/2) ||
				got.Cutoff != cutoff || got.Tags["team"] != "one" || (got.Tags["odd"] != "") != (len(odds) == 1)) {
				t.Fatalf("got %+v from %v", got, standing)
			}
			if n > 0 && !rowtest.Near(means.Probability(&meanRows[i]), stat.Mean(standing, nil)) {
				t.Fatalf("got the mean %v of %v", means.Probability(&meanRows[i]), standing)
			}
		}
	}
}

func TestARecalibratedRowIsNotProspective(t *testing.T) {
	var log []record.Record
	for i := range 12 {
		q := rowtest.Rain
		q.Key = fmt.Sprint(i)
		log = append(log, q, rowtest.Says(q, "a", 1, record.Probability(0.6)), rowtest.Answer(q, record.Yes))
	}
	for method, isProspective := range map[eval.AggregateMethod]bool{eval.Mean: true, eval.Recalibrated: false} {
		set, rows := derive(t, rowtest.Judged(t, eval.Spec{}, log...), method, table.Latest)
		if rows[0].Marks.Has(rowset.Prospective) != isProspective || (set.Probability(&rows[0]) > 0.6) == isProspective {
			t.Errorf("%s gives %v, with the marks %b", method, set.Probability(&rows[0]), rows[0].Marks)
		}
	}
}

// probabilities returns the probability in each of an aggregate's rows.
func probabilities(set *rowset.Set, rows []rowset.Row) (all []float64) {
	for i := range rows {
		all = append(all, set.Probability(&rows[i]))
	}
	return all
}

func TestThePickSaysWhichForecastsAreCombined(t *testing.T) {
	q := rowtest.Rain
	again := rowtest.Says(q, "b", 3, record.Probability(1))
	again.Sample = "second"
	judged := rowtest.Judged(t, eval.Spec{}, q, rowtest.Answer(q, record.Yes),
		rowtest.Says(q, "a", 1, record.Probability(0.2)), rowtest.Says(q, "a", 5, record.Probability(0.4)),
		rowtest.Says(q, "b", 3, record.Probability(0.6)), again) // The two samples of b count as one member, at 0.8.
	for pick, want := range map[table.Pick][]float64{table.First: {0.5}, table.Latest: {0.6}, table.All: {0.2, 0.5, 0.6}} {
		if got := probabilities(derive(t, judged, eval.Mean, pick)); !slices.EqualFunc(got, want, rowtest.Near) {
			t.Errorf("the pick %q gives %v, want %v", pick, got, want)
		}
	}
}

func TestAnAggregateIsProspectiveOnlyIfEveryMemberIs(t *testing.T) {
	now := rowtest.Day(1).Earliest()
	book := rowtest.Must(store.OpenTemp(store.WithClock(func() time.Time { return now })))
	defer book.Close()
	q := rowtest.Rain
	rowtest.Must(book.Append(t.Context(), q, rowtest.Says(q, "timely", 1, record.Probability(0.5))))
	now = rowtest.Day(31).Earliest()
	rowtest.Must(book.Append(t.Context(), rowtest.Answer(q, record.Yes), rowtest.Says(q, "backdated", 2, record.Probability(1))))
	judged := rowtest.Must(eval.Evaluate(t.Context(), book.Snapshot(), eval.Spec{Waive: rules.Waivable})).Judged

	_, rows := derive(t, judged, eval.Mean, table.All)
	if len(rows) != 2 || !rows[0].Marks.Has(rowset.Prospective) || rows[1].Marks.Has(rowset.Prospective) {
		t.Errorf("only the first row, which the timely member made alone, may be prospective: %+v", rows)
	}
}

func TestARecalibratedForecastDoesNotSeeItsOwnOutcome(t *testing.T) {
	recalibrated := func(first record.Answer) []float64 {
		var log []record.Record
		for i := range 10 {
			q, answer := rowtest.Rain, record.Answer(record.Yes)
			q.Key = fmt.Sprint(i)
			if i == 0 {
				answer = first
			}
			log = append(log, q, rowtest.Says(q, "a", 1, record.Probability(0.6)), rowtest.Answer(q, answer))
		}
		return probabilities(derive(t, rowtest.Judged(t, eval.Spec{}, log...), eval.Recalibrated, table.Latest))
	}
	ifYes, ifNo := recalibrated(record.Yes), recalibrated(record.No)
	if ifYes[0] != ifNo[0] || ifYes[1] <= ifNo[1] {
		t.Errorf("the first outcome must move only the other forecasts: %v if yes, and %v if no", ifYes, ifNo)
	}
}

func TestCheckSaysWhyAnAggregateCannotBeMade(t *testing.T) {
	q := rowtest.Rain
	judged := rowtest.Judged(t, eval.Spec{}, q, rowtest.Says(q, "a", 1, record.Probability(0.2)), rowtest.Says(q, "b", 1, record.Probability(0.4)))
	for want, aggregate := range map[string]eval.Aggregate{
		"has the name of a forecaster": {Name: "a", Method: eval.Mean},
		`its member "c" is no`:         {Name: "x", Method: eval.Mean, Members: []string{"a", "c"}},
		"has 2 members":                {Name: "x", Method: eval.Recalibrated},
		"K above 0":                    {Name: "x", Method: "logit-mean:0"},
	} {
		err := crowd.Crowd{Aggregates: []eval.Aggregate{aggregate}, Status: (*rowset.Set).Status}.Check(judged)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
