package ingest_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/render"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest"
	"github.com/scorebook/scorebook/store/record"
)

// rowsOf returns what the rows command would write of a book.
func rowsOf(t *testing.T, book *store.Book, format render.RowFormat) string {
	var rows bytes.Buffer
	report := must(eval.Evaluate(t.Context(), book.Snapshot(), eval.Spec{Waive: rules.Waivable}))
	must(0, render.Rows(t.Context(), &rows, report, format))
	return rows.String()
}

// everyField returns records that between them use every field and every sort of output that rows carry.
func everyField() []record.Record {
	noon := func(day int) record.Time { return record.At(time.Date(2025, 1, day, 12, 0, 0, 0, time.UTC)) }
	binary := record.Question{
		Key: "=1+1", Text: "-5 or less?", ResolutionRule: "By the gauge.", ResolutionSource: "the office", Cluster: "north",
		PeriodStart: record.Day(2025, 1, 1), PeriodEnd: noon(9), Deadline: record.Day(2025, 1, 5), GradingDeadline: noon(20),
		OpensAt: noon(1), SpotAt: noon(3), Weight: new(0.5), Tags: record.Tags{"category": "weather", "site": "007"},
	}
	ordered := record.Question{Key: "size", Type: record.Categorical, Labels: []string{"small", "large"}, Order: []string{"small", "large"}, Weight: new(1.0)}
	numeric := record.Question{Key: "count", Type: record.Numeric, Weight: new(1.0)}
	bounded := record.Question{Key: "bounded", Type: record.Numeric, Weight: new(1.0)}
	void := record.Question{Key: "void", Weight: new(1.0)}
	records := []record.Record{
		binary, ordered, numeric, bounded, void,
		record.Outcome{Question: binary.ID(), Answer: record.Yes, KnownAt: record.Day(2025, 1, 10), ClosedAt: noon(4)},
		record.Outcome{Question: ordered.ID(), Answer: record.Labels{"large"}},
		record.Outcome{Question: numeric.ID(), Answer: record.Number(14)},
		record.Outcome{Question: bounded.ID(), Answer: record.Range{Above: 1, AtMost: 2}},
		record.Outcome{Question: void.ID(), Answer: record.Annulled},
		record.Forecast{
			Question: binary.ID(), Forecaster: "@ann", Family: "people", ForecasterType: record.Human, Run: "r", Sample: "01", Condition: "if dry",
			IssuedAt: noon(2), Cutoff: record.Day(2025, 1, 1), ExpiresAt: noon(4), Output: record.Probability(0.8), Raw: record.Probability(0.9),
			Fallback: true, Cost: new(0.25), Latency: new(1500 * time.Microsecond), Tags: record.Tags{"arm": "+a"},
		},
		record.Forecast{Question: ordered.ID(), Forecaster: "m", Output: record.Distribution{"small": 0.25, "large": 0.75}, Raw: record.Distribution{"large": 1}},
		record.Forecast{Question: bounded.ID(), Forecaster: "m", Output: record.Point(3)},
		record.Forecast{Question: void.ID(), Forecaster: "m"},
	}
	for i, output := range []record.Output{
		record.Point(-3), record.Mean(4), record.Median(5), record.Interval{Lower: 1, Upper: 2}, record.CentralInterval{Lower: 1, Upper: 2, Level: 0.9},
		record.Quantiles{Levels: []float64{0.25, 0.75}, Values: []float64{10, 30}}, record.Draws{10, 16},
		record.CDF{Thresholds: []float64{1, 2}, Probabilities: []float64{0.25, 0.5}},
		record.Narrative(`"many"`), record.Abstention("no view"), record.Failure(""),
	} {
		records = append(records, record.Forecast{Question: numeric.ID(), Forecaster: fmt.Sprint("m", i), Output: output})
	}
	return records
}

func TestRowsComeBackAsTheSameRecords(t *testing.T) {
	theirs := newBook(t)
	must(theirs.Append(t.Context(), everyField()...))
	for _, format := range []render.RowFormat{"csv", "jsonl", "parquet"} {
		ours := newBook(t)
		if _, err := load(t, ours, ingest.Options{}, rowsOf(t, theirs, format)); err != nil {
			t.Fatal(format, err)
		}
		wantExactly(t, string(format), ours, everyField()...)
	}
}

func TestRowsThatDoNotStandAreLeftOut(t *testing.T) {
	theirs, ours := newBook(t), newBook(t)
	must(load(t, theirs, ingest.Options{}, "question,text,model,p\nq,Rain?,kept,0.8\nq,Rain?,gone,0.6\nr,Snow?,kept,0.3\n"))
	must(theirs.WithdrawForecaster(t.Context(), "gone", "entered twice"))
	must(load(t, theirs, ingest.Options{Correct: "reworded", NewMeaning: true}, "question,text\nr,Hail?\n"))

	account := must(load(t, ours, ingest.Options{Set: columns{"run": "theirs"}}, rowsOf(t, theirs, "csv")))
	q := record.Question{Key: "q", Text: "Rain?"}
	wantExactly(t, "rows", ours, q, record.Forecast{Question: q.ID(), Forecaster: "kept", Run: "theirs", Output: record.Probability(0.8)})
	if len(account.Skipped) != 2 {
		t.Errorf("skipped %v", account.Skipped)
	}
}

func TestRowsWithAnUnknownSortOfOutputAreRefused(t *testing.T) {
	theirs := newBook(t)
	must(load(t, theirs, ingest.Options{}, "question,point\nq,3\n"))
	for _, kind := range []string{"", "sketch", "draws"} {
		_, err := load(t, newBook(t), ingest.Options{}, strings.Replace(rowsOf(t, theirs, "jsonl"), `"output_type":"point"`, `"output_type":"`+kind+`"`, 1))
		wantRefusal(t, `column "output"`, err)
	}
}
