package crowd_test

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/crowd"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/rowtest"
	"github.com/scorebook/scorebook/eval/internal/superseded"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

func TestMembersWhoHaveLittleInCommon(t *testing.T) {
	labels, numbers := rowtest.Rain, rowtest.Rain
	labels.Type, labels.Labels = record.Categorical, []string{"a", "b", "c"}
	numbers.Type = record.Numeric
	for name, c := range map[string]struct {
		q       record.Question
		rule    rules.Rule
		members []record.Output
		want    record.Output
	}{
		"each is sure of another label": {labels, rules.CategoricalBrierV1,
			[]record.Output{record.Distribution{"a": 1}, record.Distribution{"b": 1}, record.Distribution{"c": 1}},
			record.Abstention("every label's median is zero")},
		"their levels differ": {numbers, rules.WISV1,
			[]record.Output{
				record.Quantiles{Levels: []float64{0.1, 0.9}, Values: []float64{1, 3}},
				record.Quantiles{Levels: []float64{0.25, 0.75}, Values: []float64{1, 3}},
			},
			record.Abstention("the members share no level")},
	} {
		log := []record.Record{c.q}
		for i, output := range c.members {
			log = append(log, rowtest.Says(c.q, fmt.Sprint("m", i), 1, output))
		}
		set, rows := derive(t, rowtest.Judged(t, eval.Spec{Rule: c.rule}, log...), eval.Median, table.Latest)
		if got := set.Output(&rows[0]); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

// That release added the members in their order, whichever of them had changed its forecast last.
func TestTheSecondReleasesMeanKeepsItsRounding(t *testing.T) {
	q := rowtest.Rain
	judged := rowtest.Judged(t, eval.Spec{}, q, rowtest.Answer(q, record.Yes),
		rowtest.Says(q, "a", 1, record.Probability(0.9)), rowtest.Says(q, "b", 1, record.Probability(0.2)),
		rowtest.Says(q, "c", 1, record.Probability(0.3)), rowtest.Says(q, "a", 5, record.Probability(0.1)))
	past := crowd.Crowd{Aggregates: []eval.Aggregate{{Name: "x", Method: eval.Mean}}, Status: (*rowset.Set).Status, Release: superseded.Second}
	set := rowtest.Must(past.Derive(t.Context(), judged, table.All))
	a, b, c := 0.1, 0.2, 0.3
	inOrder, byArrival := (a+b+c)/3, (b+c+a)/3
	if got := set.Probability(&set.Rows[len(set.Rows)-1]); got != inOrder || got == byArrival {
		t.Errorf("got %v, want %v and not %v", got, inOrder, byArrival)
	}
}
