package publish_test

import (
	"math"
	"strings"
	"testing"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/plan"
	"github.com/scorebook/scorebook/eval/publish"
	"github.com/scorebook/scorebook/reproduce"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/ingest"
	"github.com/scorebook/scorebook/store/record"
)

func TestARuleOfYourOwnIsNeededToPublishAndToCheck(t *testing.T) {
	cubed := rules.Rule{
		Descriptor: rules.Descriptor{Name: "cubed-v1", Formula: "(1 - p)^3"}, Takes: rules.BinaryBrierV1.Takes,
		Loss: func(output record.Output, _ record.Answer) float64 {
			return math.Pow(1-float64(output.(record.Probability)), 3)
		},
	}
	s := newStudy(t)
	must(analysis.Request{Evaluation: eval.Spec{Rule: cubed, Waive: rules.Waivable}, Analysis: analysis.SummarySpec{}}.Save(t.Context(), s.book, "scores"))
	s.refuses("cubed-v1")
	must(publish.Write(t.Context(), s.book.Snapshot(), s.dir, cubed))
	if checked := s.check(); checked.Passed() || len(checked.Problems) > 0 || !strings.Contains(checked.Unchecked, "cubed-v1") {
		t.Errorf("without the rule, it should be neither passed nor failed: %v, %q", checked.Problems, checked.Unchecked)
	}
	checked := must(publish.Check(t.Context(), s.dir, cubed))
	defer checked.Close()
	if !checked.Passed() {
		t.Error(checked.Problems, checked.Unchecked)
	}
}

func TestAResultByAMethodOfYourOwnIsPublishedAndDoesNotPass(t *testing.T) {
	s := newStudy(t)
	own := record.Result{Method: "profit-v1", Prefix: must(s.book.Snapshot().Prefix()), Figures: must(record.NewBody(map[string]float64{"dollars": 12.5}))}
	own.Descriptor, own.Parameters = record.Sum([]byte("profit")), must(record.NewBody(struct{}{}))
	must(s.book.Save(t.Context(), "bets", own))
	s.publish()
	files := contents(s.dir)
	if !strings.Contains(files["numbers.tex"], "{bets.dollars}{12.5}") || !strings.Contains(files["tables/bets.csv"], "dollars,12.5") {
		t.Error(files["numbers.tex"], files["tables/bets.csv"])
	}
	if checked := s.check(); checked.Passed() || len(checked.Problems) > 0 || checked.Results[0].Status != reproduce.Unavailable {
		t.Error(checked.Problems, checked.Results)
	}
}

func TestTheReadmeListsEveryPlanAndEveryFilter(t *testing.T) {
	s := newStudy(t)
	must(plan.Register(t.Context(), s.book, analysis.Plan{Name: "abandoned", Forecasters: []string{"a", "b"}, Look: analysis.Look{Resolved: 50}}))
	table := ingest.Reader("more.csv", strings.NewReader("question,forecaster,p,y\nkept,a,0.9,1\ndropped,a,0.1,1\n"))
	must(ingest.Import(t.Context(), s.book, ingest.Options{Where: []string{"p > 0.5"}}, table))
	s.name("scores", analysis.SummarySpec{})
	s.publish()
	readme := contents(s.dir)["README.md"]
	for _, want := range []string{"- abandoned, on a, b", "left out 1 of 2 rows"} {
		if !strings.Contains(readme, want) {
			t.Errorf("no %q in:\n%s", want, readme)
		}
	}
}
