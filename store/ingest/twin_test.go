package ingest_test

import (
	"strings"
	"testing"

	"github.com/scorebook/scorebook/store/ingest"
)

func TestAForecastIsNeverStoredTwice(t *testing.T) {
	const (
		timed     = "question,model,p,issued_at / a,m,0.8,2025-01-02 / b,m,0.3,2025-01-03"
		rows      = "p,y,issued_at / 0.8,1,2025-01-02 / 0.3,0,2025-01-03"
		sixRows   = "p,y / 0.1,0 / 0.2,0 / 0.3,1 / 0.4,0 / 0.5,1 / 0.6,1"
		quantiles = "site,forecast_date,quantile_level,value / x,2025-01-02,0.5,10 / z,2025-01-02,0.5,20"
		undated   = "site,quantile_level,value / x,0.5,10 / z,0.5,20"
		otherKeys = "already stored under other keys"
	)
	for name, c := range map[string]struct {
		first, second string
		refusal       string // empty if the second file is new
	}{
		"the times are left out":         {timed, "question,model,p / a,m,0.8 / b,m,0.3", "is stored with the issue time 2025-01-02"},
		"one time is left out":           {timed, "question,model,p,issued_at / a,m,0.8,2025-01-02 / b,m,0.3,", "is stored with the issue time 2025-01-03"},
		"the times are added":            {"question,model,p / a,m,0.8", timed, "is stored with no issue time"},
		"another probability":            {timed, "question,model,p / a,m,0.7", ""},
		"another forecaster":             {timed, "question,model,p / a,n,0.8", ""},
		"the same again on a later day":  {timed, "question,model,p,issued_at / a,m,0.8,2025-01-09", ""},
		"rows, less their times":         {rows, "p,y / 0.8,1 / 0.3,0", otherKeys},
		"rows, with their times":         {"p,y / 0.8,1 / 0.3,0", rows, otherKeys},
		"rows, saved by another program": {rows, "p;y;issued_at / 0,8;1;2025-01-02 / 0,3;0;2025-01-03", otherKeys},
		"rows, with their outcomes":      {"p / 0.8 / 0.3", rows, otherKeys},
		"rows, with one more":            {sixRows, sixRows + " / 0.7,1", otherKeys},
		"rows that begin alike":          {"p,y / 0.1,0", sixRows, ""},
		"rows that end differently":      {sixRows, strings.Replace(sixRows, "0.6", "0.7", 1), ""},
		"rows with other outcomes":       {rows, "p,y / 0.8,1 / 0.3,1", ""},
		"rows of other days":             {rows, strings.ReplaceAll(rows, "2025", "2026"), ""},
		"quantiles, less their times":    {quantiles, undated, otherKeys},
		"quantiles, with their times":    {undated, quantiles, otherKeys},
		"the same quantiles a week on":   {quantiles, strings.ReplaceAll(quantiles, "01-02", "01-09"), ""},
		"the same quantiles elsewhere":   {quantiles, "site,quantile_level,value / v,0.5,10 / w,0.5,20", ""},
	} {
		t.Run(name, func(t *testing.T) {
			book := newBook(t)
			must(scoring{files: c.first}.load(t, book))
			account, err := scoring{files: c.second}.load(t, book)
			if c.refusal != "" {
				wantRefusal(t, c.refusal, err)
			} else if err != nil || account.Appended == 0 {
				t.Errorf("%d records were appended: %v", account.Appended, err)
			}
		})
	}
}

func TestATwinIsComparedAsItNowStands(t *testing.T) {
	book := newBook(t)
	must(load(t, book, ingest.Options{}, "question,model,p,issued_at\na,m,0.8,2025-01-02\n"))
	must(load(t, book, ingest.Options{Correct: "a typo"}, "question,model,p,issued_at\na,m,0.7,2025-01-02\n"))
	_, err := load(t, book, ingest.Options{}, "question,model,p\na,m,0.7\n")
	wantRefusal(t, "counted twice", err)

	must(book.WithdrawForecaster(t.Context(), "m", "the times were wrong"))
	if account := must(load(t, book, ingest.Options{}, "question,model,p\na,m,0.7\n")); account.Appended != 1 {
		t.Errorf("after its twin was withdrawn: %+v", account)
	}
}

func TestAFileIsNotImportedAgainUnderItsRealKeys(t *testing.T) {
	const table = "game,elo,market,y\ng,0.8,0.6,1\nh,0.3,0.4,0\n"
	book := newBook(t)
	must(load(t, book, mapping(columns{"probability": "elo"}), table))
	_, err := load(t, book, mapping(columns{"probability": "elo", "question": "game"}), table)
	wantRefusal(t, "imported before with no question column", err)
	if account := must(load(t, book, mapping(columns{"probability": "market", "question": "game"}), table)); account.Appended != 6 {
		t.Errorf("other forecasts from the same file: %+v", account)
	}
}
