package publish_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/publish"
	"github.com/scorebook/scorebook/store/ingest"
)

// erratum publishes, and needs the erratum to match each pattern, or with none to be absent.
func (s *study) erratum(patterns ...string) string {
	s.Helper()
	s.publish()
	text := contents(s.dir)["erratum.md"]
	if checked := s.check(); !checked.Passed() || len(checked.Skipped) > 0 || (text == "") != (len(patterns) == 0) {
		s.Errorf("%v, %v not checked, and the erratum is %q", checked.Problems, checked.Skipped, text)
	}
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			s.Errorf("the erratum lacks %s:\n%s", pattern, text)
		}
	}
	return text
}

func (s *study) nameBoth() {
	s.name("board", analysis.LeaderboardSpec{})
	s.name("main", analysis.ComparisonSpec{Names: []string{"a", "b"}, Resamples: 100})
}

func TestTheErratumIsForReadersOfTheLastPublication(t *testing.T) {
	s := newStudy(t)
	s.nameBoth()
	s.flip(0)
	s.nameBoth()
	s.erratum() // Nobody saw the private save.

	s.load("question,forecaster,p,y\nnew,a,0.8,1\nnew,b,0.6,1", "")
	s.nameBoth()
	s.erratum() // New rows correct nothing.

	s.flip(1, 2, 3, 4, 5)
	s.erratum(`## board \(stale\)`, `misread 5`)
	s.nameBoth()
	told := s.erratum(`## main\n`, `\| a +\|.*\| +1 \| +2 \|`, `misread 1`, `Of 2 scores, 2 moved, and 2 changed rank`,
		`First place has passed from a to b`)
	if strings.Contains(told, "misread 0") || strings.Contains(told, "stale") {
		t.Error(told)
	}
	if again := s.erratum("Erratum"); again != told {
		t.Error("publishing the same log again changed the erratum")
	}
	s.name("later", analysis.SummarySpec{})
	s.erratum()
}

func TestAChangedVerdictIsAlwaysTold(t *testing.T) {
	s := newStudy(t)
	// One of them knows the outcome four times in five, and the other never does.
	add := func(questions int, informed, ignorant string) {
		table := "question,forecaster,p,y\n"
		for q := range questions {
			p := []float64{0.2, 0.8}[(q+1-min(q%5, 1))%2]
			table += fmt.Sprintf("%s%d,%[1]s,%[3]v,%[5]d\n%[1]s%[2]d,%[4]s,0.5,%[5]d\n", informed, q, p, ignorant, q%2)
		}
		s.load(table, "")
		s.nameBoth()
	}
	add(200, "a", "b")
	s.publish()
	add(800, "b", "a")
	s.erratum(`The verdict has changed for a − b`, `before .*\| a +\|`, `after .*\| b +\|`, `No correction bears`)
}

func TestAnOutcomeThatReturnsIsACorrection(t *testing.T) {
	s := newStudy(t)
	s.load("question,forecaster,p,y\nfickle,a,0.1,1\nfickle,b,0.6,1", "")
	s.name("scores", analysis.SummarySpec{})
	s.erratum()
	must(ingest.Import(t.Context(), s.book, ingest.Options{WithdrawMissing: true}, ingest.Reader("gone.csv", strings.NewReader("question,y\nfickle,\n"))))
	s.name("scores", analysis.SummarySpec{})
	s.erratum(`Corrections moved 2 of the scores`, `fickle: withdrawn`)
	s.load("question,y\nfickle,1", "it is back")
	s.name("scores", analysis.SummarySpec{})
	s.erratum(`Corrections moved 2 of the scores`, `fickle: reinstated`)
}

func TestACorrectionThatMovesNoPublishedScoreIsNoErratum(t *testing.T) {
	s := newStudy(t)
	main := analysis.ComparisonSpec{Names: []string{"a", "b"}, Resamples: 100}
	s.load("question,forecaster,p,y\nalone,a,0.8,1", "")
	s.name("main", main)
	s.erratum()
	s.load("question,y\nalone,0", "misread")
	s.load("question,forecaster,p,y\nnew,a,0.6,1\nnew,b,0.8,1", "")
	s.name("main", main)
	s.erratum()
}

func TestTheErratumCountsEveryMoveAndTellsCorrectionsInOrder(t *testing.T) {
	s := newStudy(t)
	s.load("question,forecaster,p,y\nfickle,a,0.1,1\nsteady,c,0.6,1", "")
	s.name("scores", analysis.SummarySpec{})
	s.erratum()
	s.load("question,y\nfickle,0", "first")
	s.load("question,y\nfickle,1", "second")
	s.load("question,y\nfickle,0", "third")
	s.load("question,forecaster,p,y\nnew,c,0.9,1\nnew,d,0.9,1", "")
	s.name("scores", analysis.SummarySpec{})
	s.erratum(`Of 3 scores, 2 moved. Corrections moved 1 of the scores. The table has gained 1 score\.`, `(?s)"first".*"second".*"third"`)
}

func TestSinceNamesAnotherPublication(t *testing.T) {
	s := newStudy(t)
	s.nameBoth()
	s.publish()
	s.flip(0)
	s.nameBoth()
	publisher := publish.Publisher{Since: s.dir}
	s.dir = filepath.Join(t.TempDir(), "revised")
	must(publisher.Write(t.Context(), s.book.Snapshot(), s.dir))
	s.erratum("misread 0")
	publisher.Since = "../../fixtures/frozen/v2-paper"
	if _, err := publisher.Write(t.Context(), s.book.Snapshot(), s.dir); err == nil || !strings.Contains(err.Error(), "not an earlier publication") {
		t.Error(err)
	}
}

func TestALongErratumFitsOnTwoPages(t *testing.T) {
	s := newStudy(t)
	forecasts, outcomes := "question,forecaster,p,y\n", "question,y\n"
	for q := range 40 {
		outcomes += fmt.Sprintf("r%d,0\n", q)
		for f := range 30 {
			forecasts += fmt.Sprintf("r%d,f%d,0.%02d,1\n", q, f, 10+2*f+q%7)
		}
	}
	s.load(forecasts, "")
	for i := range 6 {
		s.name(fmt.Sprint("n", i), analysis.SummarySpec{})
	}
	s.load(outcomes, "revised")
	// The forecasts on r6 are the nearest to one half, so its correction moved them least.
	text := s.erratum(`of the 40 changes`, `Of 32 scores, 30 moved`, `These have changed too: n3 \(stale\); n4`)
	if lines := strings.Count(text, "\n"); lines > 90 || strings.Contains(text, "of r6:") {
		t.Errorf("%d lines:\n%s", lines, text)
	}
}

func TestANameThatLeadsToAnotherAnalysisIsTold(t *testing.T) {
	s := newStudy(t)
	s.name("scores", analysis.SummarySpec{})
	s.erratum()
	s.name("scores", analysis.SummarySpec{Grouping: analysis.Grouping{Pick: analysis.First}})
	s.erratum(`The requests differ: pick "latest" → "first"`)
}
