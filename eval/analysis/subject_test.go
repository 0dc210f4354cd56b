package analysis_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/scorebook/scorebook/eval/analysis"
)

// twoLevels has 20 questions, of which half happen. One forecaster says 0.5 on all of them, and the other 0.8.
func twoLevels() string {
	table := "question,forecaster,p,y\n"
	for q := range 20 {
		table += fmt.Sprintf("%d,even,0.5,%d\n%[1]d,keen,0.8,%[2]d\n", q, q%2)
	}
	return table
}

func TestAnAuditOfACalibrationIsAboutItsECE(t *testing.T) {
	report := brier(t, twoLevels())
	audits := must(figures(t.Context(), report, analysis.AuditSpec{Of: analysis.CalibrationSpec{}}))
	if len(audits) != 2 {
		t.Fatalf("got %+v", audits)
	}
	for i, ece := range []float64{0, 0.3} {
		if reported := audits[i].Alternatives[0]; !near(reported.Mean, ece) {
			t.Errorf("%v: got %+v, want %v", audits[i].Names, reported, ece)
		}
	}
}

func TestAnAuditSaysWhatIsWrongWithItsSubject(t *testing.T) {
	report := brier(t, twoLevels())
	for _, c := range []struct {
		spec analysis.AuditSpec
		want string
	}{
		{analysis.AuditSpec{Names: []string{"even", "even"}}, "two different names"},
		{analysis.AuditSpec{Names: []string{"even", "keen", "other"}}, "two different names"},
		{analysis.AuditSpec{Of: analysis.SummarySpec{}, Names: []string{"even"}}, "takes its names and its pick from that"},
		{analysis.AuditSpec{Of: analysis.SummarySpec{}, Pick: analysis.First}, "takes its names and its pick from that"},
	} {
		if _, err := figures(t.Context(), report, c.spec); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v: got %v, want %s", c.spec, err, c.want)
		}
	}
}
