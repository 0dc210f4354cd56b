package analysis_test

import (
	"fmt"
	"testing"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

func TestTwoCalibrationsDifferByTheirECE(t *testing.T) {
	book := bookOfTable(t, "question,forecaster,p,y\na,me,0.75,1\nb,me,0.75,1\nc,me,0.75,1\nd,me,0.75,0\n")
	request := analysis.Request{Evaluation: lenient, Analysis: analysis.CalibrationSpec{}}
	before := must(request.Run(t.Context(), book.Snapshot()))
	must(book.Resolve(t.Context(), "a", record.Outcome{Answer: record.No}, "revised"))
	d := must(analysis.Diff(t.Context(), before, must(request.Run(t.Context(), book.Snapshot()))))
	if move := d.Moves[0]; d.Score != "ECE" || !near(move.From, 0) || !near(move.To, 0.25) || !near(move.ByCorrections, 0.25) {
		t.Errorf("the %s moved by %+v", d.Score, move)
	}
}

func TestTwoTournamentsDifferByTheirTotalsAndRanks(t *testing.T) {
	book := bookOfTable(t, "question,forecaster,p,y,opens_at,issued_at,deadline\n"+
		"q,sure,0.8,1,2025-01-01T00:00:00Z,2025-01-01T00:00:00Z,2025-01-02T00:00:00Z\n"+
		"q,unsure,0.5,1,2025-01-01T00:00:00Z,2025-01-01T00:00:00Z,2025-01-02T00:00:00Z\n")
	request := analysis.Request{Evaluation: lenient, Analysis: analysis.TournamentSpec{Score: analysis.BaselineScore}}
	before := must(request.Run(t.Context(), book.Snapshot()))
	must(book.Resolve(t.Context(), "q", record.Outcome{Answer: record.No}, "revised"))
	d := must(analysis.Diff(t.Context(), before, must(request.Run(t.Context(), book.Snapshot()))))
	// The baseline score is 100 log₂(2p), so going from 0.8 to 0.2 costs two bits.
	if sure := d.Moves[0]; d.Score != "total baseline score" || !near(sure.ByCorrections, -200) || !near(sure.RankBefore, 1) || !near(sure.RankAfter, 2) {
		t.Errorf("the %s moved by %+v", d.Score, sure)
	}
	means := must(analysis.Request{Evaluation: lenient, Analysis: analysis.SummarySpec{}}.Run(t.Context(), book.Snapshot()))
	if _, err := analysis.Diff(t.Context(), before, means); err == nil {
		t.Error("a total was set against a mean")
	}
}

func TestOneRevisedObservationIsToldOnce(t *testing.T) {
	book := must(store.OpenTemp())
	defer book.Close()
	var first, corrections []record.Record
	for horizon := range 3 {
		q := record.Question{Key: fmt.Sprint(horizon), Type: record.Numeric, ResolutionSource: "cases in week 1", Tags: record.Tags{"target": "cases"}}
		reported := record.Outcome{Question: q.ID(), Answer: record.Number(10)}
		first = append(first, q, reported, record.Forecast{Question: q.ID(), Forecaster: "me", Output: record.Median(20)})
		corrections = append(corrections, record.Correction{Corrects: reported.ID(), Reason: "revised", Replacement: record.Outcome{Question: q.ID(), Answer: record.Number(14)}})
	}
	must(book.Append(t.Context(), first...))
	request := analysis.Request{Evaluation: eval.Spec{Rule: rules.AbsoluteErrorV1, Waive: rules.Waivable}}
	before := must(request.Run(t.Context(), book.Snapshot()))
	must(book.Append(t.Context(), corrections...))
	after := must(request.Run(t.Context(), book.Snapshot()))

	d := must(analysis.Diff(t.Context(), before, after))
	if len(d.Corrections) != 3 || len(d.Revisions) != 1 || len(d.Revisions[0].Corrections) != 3 || !near(d.Moves[0].ByCorrections, -4) {
		t.Errorf("got %+v", d)
	}
	if back := must(analysis.Diff(t.Context(), after, before)); len(back.Corrected) != 3 || !near(back.Moves[0].ByCorrections, 4) {
		t.Errorf("the other way round, got %+v", back)
	}
	if effects := must(after.Report.Effects()); len(effects) != 1 || effects[0].Rescored != 3 || effects[0].Before != 30 || effects[0].After != 18 {
		t.Errorf("the effects are %+v", effects)
	}
}
