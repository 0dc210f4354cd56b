package rowset_test

import (
	"fmt"
	"testing"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/rowtest"
	"github.com/scorebook/scorebook/store/record"
)

// Neighbouring rows share their labels and levels, so each output here differs only a little from the one before.
func TestEveryForecastComesBackFromItsRow(t *testing.T) {
	var forecasts []record.Record
	for _, output := range []record.Output{
		record.Distribution{"a": 0.25, "b": 0.75}, record.Distribution{"a": 0.5, "b": 0.5},
		record.Distribution{"a": 0.25, "c": 0.75}, record.Distribution{"a": 1},
		record.Quantiles{Levels: []float64{0.25, 0.75}, Values: []float64{1, 2}}, record.Quantiles{Levels: []float64{0.1, 0.9}, Values: []float64{1, 2}},
		record.Probability(0), record.Point(0), record.Narrative("likely"), nil,
	} {
		plain := rowtest.Says(rowtest.Rain, fmt.Sprint(len(forecasts)), 2, output)
		tagged := plain
		tagged.Sample, tagged.Tags = "tagged", record.Tags{"model": "large"}
		forecasts = append(forecasts, plain, tagged)
	}
	rows := rowtest.Judged(t, eval.Spec{}, append([]record.Record{rowtest.Rain}, forecasts...)...)
	for i, want := range forecasts {
		if got := rows.Forecast(&rows.Rows[i]); got.ID() != want.ID() {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}
