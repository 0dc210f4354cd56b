package ingest_test

import (
	"testing"

	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// The day's 10 is forecast as 12 a week ahead, and as 20 two weeks ahead. So there are two questions, and the mean error is 6.
const twoHorizons = "t 6/2"

// wantQuestions checks how many questions have forecasts.
func wantQuestions(t *testing.T, book *store.Book, want int) {
	t.Helper()
	asked := map[record.ID]bool{}
	for _, f := range recordsOf[record.Forecast](t, book) {
		asked[f.Question] = true
	}
	if len(asked) != want {
		t.Errorf("the forecasts are on %d questions, want %d", len(asked), want)
	}
}

func TestOneObservationAnswersEveryHorizon(t *testing.T) {
	const observed = " | site,date,y / x,2025-01-03,7 / x,2025-01-10,10"
	for name, c := range map[string]scoring{
		"an issue date and a horizon": {rule: rules.WISV1, files: "site,date,forecast_date,horizon,quantile_level,value / " +
			"x,2025-01-10,2025-01-03,1,0.5,12 / x,2025-01-10,2024-12-27,2,0.5,20" + observed},
		"a horizon alone": {rule: rules.WISV1, files: "site,date,horizon,quantile_level,value / x,2025-01-10,1,0.5,12 / x,2025-01-10,2,0.5,20" + observed},
		"a horizon by another name": {rule: rules.WISV1, files: "site,date,forecast_date,k,target,quantile_level,value / " +
			"x,2025-01-10,2025-01-03,1,cases,0.5,12 / x,2025-01-10,2024-12-27,2,cases,0.5,20" + observed},
		"a wide table, with midnights": {rule: rules.WISV1, opts: melt("q{quantile_level}"),
			files: "site,date,step,q0.5 / x,2025-01-10 00:00:00,1,12 / x,2025-01-10 00:00:00,2,20" + observed},
		"Nixtla's cutoffs": {rule: rules.AbsoluteErrorV1, files: "unique_id,ds,cutoff,t / s,9,8,12 / s,9,7,20 | unique_id,ds,y / s,8,7 / s,9,10"},
		"a key that is given": {rule: rules.AbsoluteErrorV1, opts: mapping(columns{"question": "site+date+horizon"}),
			files: "site,date,horizon,point / x,2025-01-10,1,12 / x,2025-01-10,2,20" + observed},
		"a file for each horizon": {rule: rules.WISV1,
			files: "site,date,horizon,quantile_level,value / x,2025-01-10,1,0.5,12 | site,date,horizon,quantile_level,value / x,2025-01-10,2,0.5,20" + observed},
	} {
		t.Run(name, func(t *testing.T) {
			c.want = twoHorizons
			c.check(t)
			book := newBook(t)
			must(c.load(t, book))
			wantQuestions(t, book, 2)
		})
	}
}

func TestTheKeyThatIsAdvisedKeepsHorizonsApart(t *testing.T) {
	s := scoring{files: "site,date,forecast_date,horizon,point / x,2025-01-10,2025-01-03,1,12 / x,2025-01-10,2024-12-27,2,20 | site,date,y / x,2025-01-10,10"}
	book := newBook(t)
	_, err := s.load(t, book)
	wantRefusal(t, `Options.Columns["question"] = "date+horizon+site"`, err)
	s.opts = mapping(columns{"question": "date+horizon+site"})
	must(s.load(t, book))
	wantQuestions(t, book, 2)
	if got := scores(t, book, rules.AbsoluteErrorV1); got != twoHorizons {
		t.Error(got)
	}
}

func TestAnObservationDescribesEachQuestionThatItAnswers(t *testing.T) {
	book := newBook(t)
	must(scoring{files: "day,horizon,quantile_level,value / 9,1,0.5,12 / 9,2,0.5,20 | day,y,cluster / 8,7,early / 9,10,late"}.load(t, book))
	questions := recordsOf[record.Question](t, book)
	if len(questions) != 2 || questions[0].Cluster != "late" || questions[1].Cluster != "late" {
		t.Errorf("%+v", questions)
	}
}

func TestObservationsThatCouldBeOfSomethingElseAreRefused(t *testing.T) {
	for want, files := range map[string]string{
		`also told apart by "site"`:    "site,date,horizon,quantile_level,value / x,2025-01-10,1,0.5,12 / z,2025-01-10,1,0.5,20 | date,y / 2025-01-10,10",
		`also told apart by "horizon"`: "site,forecast_date,horizon,quantile_level,value / x,2025-01-03,1,0.5,12 / x,2024-12-27,2,0.5,20 | site,y / x,10",
		`also told apart by "date"`:    "site,date,quantile_level,value / x,2025-01-10,0.5,12 / x,2025-01-17,0.5,20 | site,y / x,10",
		`its keys are like "1/10/2025", and those of the forecasts like "2025-01-10"`: "date,horizon,quantile_level,value / 2025-01-10,1,0.5,12 | date,y / 1/10/2025,10",
	} {
		_, err := scoring{files: files}.load(t, newBook(t))
		wantRefusal(t, want, err)
	}
}
