package rowset_test

import (
	"math"
	"slices"
	"testing"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/rowtest"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

func lossesOf(rows *rowset.Set) (losses []float64) {
	for i := range rows.Rows {
		if row := &rows.Rows[i]; rows.Status(row) == rules.Scored {
			losses = append(losses, row.Loss)
		}
	}
	return losses
}

func TestSupposingAnAnswerScoresWhatWasLeftOut(t *testing.T) {
	conditional := rowtest.Says(rowtest.Rain, "conditional", 2, record.Probability(0.5))
	conditional.Condition = "if it is cloudy"
	rows := rowtest.Judged(t, eval.Spec{}, rowtest.Rain,
		rowtest.Says(rowtest.Rain, "open", 2, record.Probability(0.75)), rowtest.Says(rowtest.Rain, "late", 12, record.Probability(0.25)), conditional,
		rowtest.Says(rowtest.Rain, "silent", 2, record.Abstention("unsure")))
	for answer, want := range map[record.Answer][]float64{record.Yes: {0.0625, 0.5625, 0.25}, record.No: {0.5625, 0.0625, 0.25}} {
		if got := lossesOf(rowtest.Must(rows.Suppose(rows.Rows, map[int32]record.Answer{0: answer}))); !slices.Equal(got, want) {
			t.Errorf("supposing %v: got %v, want %v", answer, got, want)
		}
	}
	if got := lossesOf(rows); got != nil {
		t.Errorf("the set itself now scores %v", got)
	}
}

func TestAWhatIfLeavesItsSetAsItWas(t *testing.T) {
	rows := tagged(t, eval.Spec{ClusterTag: "kind", AlsoCluster: "kind"}, 3)
	byLog, ownClusters, oneGrouping := rowtest.Must(rows.ByRule(rules.BinaryLogV1)), rows.WithOwnClusters(), rows.WithoutAlsoClusters()
	if got := byLog.Rows[1].Loss; !rowtest.Near(got, math.Ln2) || rows.Rows[1].Loss != 0.25 || rows.LossIf(&rows.Rows[1], record.No) != 0.25 {
		t.Errorf("by the log score: %v, and by the Brier score %v", got, rows.Rows[1].Loss)
	}
	if got := ownClusters.Clusters(); !slices.Equal(got, rowset.Clusters{0, 1, 2}) || !slices.Equal(rows.Clusters(), rowset.Clusters{0, 0, 2}) {
		t.Errorf("own clusters: %v, and the tag's %v", got, rows.Clusters())
	}
	if rows.Unweighted().Weighted() || !rows.Weighted() || oneGrouping.AlsoClusters != nil || rows.AlsoClusters == nil {
		t.Error("the weights or the second grouping are shared")
	}
	if rows.IsJudgedLike(byLog) || rows.IsJudgedLike(ownClusters) || rows.IsJudgedLike(oneGrouping) || !rows.IsJudgedLike(rows.Unweighted()) {
		t.Error("IsJudgedLike overlooks a difference, or takes weights for one")
	}
}
