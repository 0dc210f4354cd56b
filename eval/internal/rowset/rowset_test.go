package rowset_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/rowtest"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

func TestForecastsStandUntilTheNextOrTheirExpiry(t *testing.T) {
	first, third := rowtest.Says(rowtest.Rain, "a", 2, record.Probability(0.2)), rowtest.Says(rowtest.Rain, "a", 9, record.Probability(0.8))
	first.ExpiresAt = rowtest.Day(4)
	rows := rowtest.Judged(t, eval.Spec{}, rowtest.Rain, first, rowtest.Says(rowtest.Rain, "a", 5, record.Probability(0.5)), rowtest.Says(rowtest.Rain, "a", 6, record.Abstention("unsure")), third, rowtest.Answer(rowtest.Rain, record.Yes))
	var q ledger.Question
	rows.Read(0, &q)
	window, _ := rows.Window(&q)
	var shares []float64
	for stand := range rows.Stands([]int32{0, 1, 2, 3}, window) {
		shares = append(shares, window.Share(stand))
	}
	if !slices.Equal(shares, []float64{0.2, 0.1, 0.2}) {
		t.Error(shares)
	}
}

func tagged(t *testing.T, spec eval.Spec, resolved int) *rowset.Set {
	var log, outcomes []record.Record
	for i, kind := range []string{"x", "x", "y"} {
		q := record.Question{Key: fmt.Sprint(i), Tags: record.Tags{"kind": kind}, Weight: new(float64(i + 1))}
		log = append(log, q, rowtest.Says(q, "a", 1, record.Probability(0.9)), rowtest.Says(q, "b", 1, record.Probability(0.5)))
		outcomes = append(outcomes, rowtest.Answer(q, record.Yes))
	}
	return rowtest.Judged(t, spec, append(log, outcomes[:resolved]...)...)
}

func TestABalanceSharesAStratumByTheWeights(t *testing.T) {
	question := func(i int) int32 { return int32(i) }
	if got := tagged(t, eval.Spec{}, 3).WeightsOf(3, question); !slices.Equal(got, rowset.Weights{1, 2, 3}) {
		t.Error(got)
	}
	if got := tagged(t, eval.Spec{Balance: "kind"}, 3).WeightsOf(3, question); !slices.Equal(got, rowset.Weights{1.0 / 3, 2.0 / 3, 1}) {
		t.Error(got)
	}
}

func TestSetsMadeFromASet(t *testing.T) {
	rows := tagged(t, eval.Spec{Cohort: eval.Cohort{Forecasters: []string{"a"}}}, 3)
	parts := rows.Partition(func(row *rowset.Row) string { return rows.Tag(row, "kind") })
	whole := rowtest.Must(parts["x"].WholeLog())
	if len(parts["x"].Rows) != 2 || len(parts["y"].Outside) != 1 || len(whole.Rows) != 4 || whole.Rows[3].Loss != 0.25 {
		t.Errorf("%v, %v", parts, whole.Rows)
	}
	earlier := tagged(t, eval.Spec{}, 1)
	if shared := rows.AlsoScoredIn(earlier); len(shared.Rows) != 1 || len(earlier.AlsoScoredIn(rows).Rows) != 5 {
		t.Errorf("%v", shared.Rows)
	}
	rowtest.Must(0, rows.ChangeRule(rules.BinaryLogV1))
	if !rowtest.Near(rows.Rows[0].Loss, -math.Log(0.9)) {
		t.Error(rows.Rows[0].Loss)
	}
}
