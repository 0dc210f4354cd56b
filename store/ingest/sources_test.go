package ingest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/scorebook/scorebook/store/ingest"
)

// round returns a ForecastBench question set of ten markets, and a resolution set that has the first few.
func round(date string, resolved int) (questions, resolutions string) {
	var asked, answered []string
	for i := range 10 {
		asked = append(asked, fmt.Sprintf(`{"id":"m%d","source":"manifold","question":"Will it?","resolution_dates":"N/A"}`, i))
		answered = append(answered, fmt.Sprintf(`{"id":"m%d","source":"manifold","direction":null,"resolution_date":"2025-06-01","resolved_to":1,"resolved":true}`, i))
	}
	head := fmt.Sprintf(`{"forecast_due_date":%q,"question_set":"%s-llm.json",`, date, date)
	return head + `"questions":[` + strings.Join(asked, ",") + "]}", head + `"resolutions":[` + strings.Join(answered[:resolved], ",") + "]}"
}

func TestEachRoundIsAScopeOfItsOwn(t *testing.T) {
	book := newBook(t)
	marchQuestions, march := round("2025-03-02", 10)
	aprilQuestions, april := round("2025-04-13", 10)
	must(load(t, book, ingest.Options{}, marchQuestions, march, aprilQuestions, april))

	withApril := func(resolved int) (ingest.Account, error) {
		_, april := round("2025-04-13", resolved)
		return ingest.Import(t.Context(), book, ingest.Options{WithdrawMissing: true},
			ingest.Reader("march.json", strings.NewReader(march)), ingest.Reader("april.json", strings.NewReader(april)))
	}
	if _, err := withApril(4); err == nil || !strings.Contains(err.Error(), "april.json: 6 of the 10 stored outcomes") {
		t.Errorf("got %v", err)
	}
	if account := must(withApril(5)); account.Withdrawn != 5 {
		t.Errorf("%d were withdrawn", account.Withdrawn)
	}
}
