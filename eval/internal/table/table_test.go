package table_test

import (
	"fmt"
	"testing"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/rowtest"
	"github.com/scorebook/scorebook/eval/internal/table"
	"github.com/scorebook/scorebook/store/record"
)

// twice has losses of 0.64 from the third day, and of 0.04 from the ninth.
func twice(t *testing.T) *rowset.Set {
	return rowtest.Judged(t, eval.Spec{}, rowtest.Rain, rowtest.Says(rowtest.Rain, "a", 3, record.Probability(0.2)), rowtest.Says(rowtest.Rain, "a", 9, record.Probability(0.8)), rowtest.Answer(rowtest.Rain, record.Yes))
}

func TestPicks(t *testing.T) {
	rows := twice(t)
	for pick, want := range map[table.Pick]float64{
		table.Latest: 0.04, table.First: 0.64, table.All: 0.34, "lead=2d": 0.04, "lead=49h": 0.64,
		table.TimeAverage: (6*0.64 + 2*0.04) / 8, table.Window: (2*0.25 + 6*0.64 + 2*0.04) / 10,
	} {
		picked := rowtest.Must(table.New(t.Context(), rows, table.Spec{Pick: pick}))
		if got := picked.Lines()[0].Value; !rowtest.Near(got, want) {
			t.Errorf("%v gives %v, want %v", pick, got, want)
		}
		if got := table.Mean(rows, picked.Rescore(picked.Groups[0], func(i int32) float64 { return rows.Rows[i].Loss })); !rowtest.Near(got, want) {
			t.Errorf("%v, rescored with the same losses, gives %v", pick, got)
		}
	}
	for _, pick := range []table.Pick{"last", "lead=", "lead=-1h", "lead=1.5d"} {
		if _, err := table.New(t.Context(), rows, table.Spec{Pick: pick}); err == nil {
			t.Errorf("%v is taken", pick)
		}
	}
}

func TestSplitsAndUnits(t *testing.T) {
	q := rowtest.Rain
	q.Tags = record.Tags{"place": "north / east"}
	a, b := rowtest.Says(q, "a", 1, record.Probability(0.9)), rowtest.Says(q, "b", 1, record.Probability(0.7))
	a.Family, b.Family, b.Tags = "f", "f", record.Tags{"place": "own", "tool": "web"}
	rows := rowtest.Judged(t, eval.Spec{}, q, a, b, rowtest.Answer(q, record.Yes))
	lines := rowtest.Must(table.New(t.Context(), rows, table.Spec{Unit: table.Family, Tags: []string{"place", "tool"}})).Lines()
	if got := fmt.Sprint(lines[0].Name, lines[0].Split, lines[1].Split, lines[1].Tag); got != "fmap[place:north / east tool:] map[place:own tool:web]own / web" {
		t.Error(got)
	}
	if pooled := rowtest.Must(table.New(t.Context(), rows, table.Spec{Unit: table.Pooled})).Lines(); len(pooled) != 1 || !rowtest.Near(pooled[0].Value, 0.05) {
		t.Error(pooled)
	}
}
