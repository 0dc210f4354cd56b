package ingest_test

import (
	"reflect"
	"testing"
	"time"

	"github.com/scorebook/scorebook/store/ingest"
	"github.com/scorebook/scorebook/store/record"
)

const prophetEvents = `[
	{"market_ticker":"RAIN","event_ticker":"WEATHER","title":"Rain?","subtitle":"In Oslo","rules":"By the gauge.","close_time":"2026-05-02T00:00:00Z"},
	{"market_ticker":"SNOW","title":"Snow?","outcomes":["Yes","No"]},
	{"market_ticker":"CUP","title":"Who wins?","outcomes":["Red","Blue"],"category":"Sport"}]`

const prophetTask = `{"task_id":"VOTE","title":"Will it pass?","outcomes":["Yes","No"]}`

func submission(predictions string) string {
	return `{"team_name":"team","timestamp":"2026-05-01T12:00:00Z","predictions":[` + predictions + `]}`
}

func TestProphetsEvents(t *testing.T) {
	book, closes := newBook(t), record.At(time.Date(2026, 5, 2, 0, 0, 0, 0, time.UTC))
	must(load(t, book, ingest.Options{}, prophetEvents))
	wantExactly(t, "events", book,
		record.Question{Key: "RAIN", Text: "Rain?\n\nIn Oslo", ResolutionRule: "By the gauge.", Cluster: "WEATHER", Deadline: closes, PeriodEnd: closes},
		record.Question{Key: "SNOW", Text: "Snow?"},
		record.Question{Key: "CUP", Text: "Who wins?", Type: record.Categorical, Labels: []string{"Red", "Blue"}, Tags: record.Tags{"category": "Sport"}})
}

func TestAPredictionTakesTheFormOfItsQuestion(t *testing.T) {
	for prediction, want := range map[string]record.Output{
		`{"market_ticker":"RAIN","p_yes":0.8}`:  record.Probability(0.8),
		`{"market_ticker":"RAIN","p_yes":null}`: nil,
		`{"market_ticker":"VOTE","p_yes":0.75}`: record.Distribution{"Yes": 0.75, "No": 0.25},
		`{"market_ticker":"NEW","p_yes":0.5}`:   record.Probability(0.5),

		`{"market_ticker":"SNOW","p_yes":0.1,"probabilities":[{"market":"no","probability":0.3},{"market":"YES","probability":0.7}]}`: record.Probability(0.7),
		`{"market_ticker":"CUP","probabilities":[{"market":"blue","probability":0.4},{"market":"RED","probability":0.6}]}`:            record.Distribution{"Red": 0.6, "Blue": 0.4},
		`{"market_ticker":"CUP","probabilities":[{"market":"Red","probability":0.6},{"market":"Blue","probability":null}]}`:           nil,
	} {
		book := newBook(t)
		must(load(t, book, ingest.Options{}, prophetEvents, prophetTask, submission(prediction)))
		f := recordsOf[record.Forecast](t, book)[0]
		if !reflect.DeepEqual(f.Output, want) || f.Forecaster != "team" || f.IssuedAt.String() != "2026-05-01T12:00:00Z" {
			t.Errorf("%s: got %+v, want %v", prediction, f, want)
		}
	}
}

func TestARationaleIsKeptAsEvidence(t *testing.T) {
	book := newBook(t)
	must(load(t, book, ingest.Options{Set: columns{"forecaster": "ours"}}, submission(`{"market_ticker":"RAIN","p_yes":0.8,"rationale":"Clouds."}`)))
	f, evidence := recordsOf[record.Forecast](t, book)[0], recordsOf[record.Evidence](t, book)
	if len(evidence) != 1 || string(evidence[0].Content) != "rationale: Clouds.\n" || f.Evidence[0] != evidence[0].ID() || f.Forecaster != "ours" {
		t.Errorf("%+v has the evidence %+v", f, evidence)
	}
}

func TestProphetsActuals(t *testing.T) {
	for actuals, want := range map[string]record.Answer{
		`{"RAIN":1.0}`:    record.Yes,
		`{"SNOW":"No"}`:   record.No,
		`{"NEW":0}`:       record.No,
		`{"VOTE":1.0}`:    record.Labels{"Yes"},
		`{"VOTE":0.0}`:    record.Labels{"No"},
		`{"CUP":"blue"}`:  record.Labels{"Blue"},
		`{"CUP":["Red"]}`: record.Labels{"Red"},

		`{"CUP":{"value":["Red","Blue"],"resolved_at":"2026-05-03"}}`: record.Labels{"Blue", "Red"},
		`{"RAIN":"pending","OTHER":"Green","SNOW":1}`:                 record.Yes,
	} {
		book := newBook(t)
		must(load(t, book, ingest.Options{}, prophetEvents, prophetTask, actuals))
		if outcomes := recordsOf[record.Outcome](t, book); len(outcomes) != 1 || !reflect.DeepEqual(outcomes[0].Answer, want) {
			t.Errorf("%s: got %+v, want %v", actuals, outcomes, want)
		}
	}
}

func TestProphetsFilesAreRefusedByCause(t *testing.T) {
	for want, file := range map[string]string{
		"needs a market_ticker":       submission(`{"p_yes":0.8}`),
		"not a number in [0, 1]":      submission(`{"market_ticker":"RAIN","p_yes":80}`),
		`two probabilities for "Red"`: submission(`{"market_ticker":"CUP","probabilities":[{"market":"Red","probability":0.6},{"market":"RED","probability":0.4}]}`),
		"not a date or time":          `{"timestamp":"soon","predictions":[{"market_ticker":"RAIN","p_yes":0.8}]}`,
		"the question has no labels":  `{"RAIN":"Red"}`,
		"answers no question":         `{"OTHER":"Green"}`,
		"a task needs a task_id":      `{"task_id":"T","title":"T?","outcomes":[]}`,
	} {
		_, err := load(t, newBook(t), ingest.Options{}, prophetEvents, file)
		wantRefusal(t, want, err)
	}
}

// The first release did not read an event's close_time.
func TestAFieldThatWasNotReadBeforeChangesNoStoredQuestion(t *testing.T) {
	const task = `{"task_id":"T","title":"T?","outcomes":["a","b"],"close_time":"2026-05-02"}`
	book, q := newBook(t), record.Question{Key: "T", Text: "T?", Type: record.Categorical, Labels: []string{"a", "b"}}
	must(book.Append(t.Context(), q))
	if account := must(load(t, book, ingest.Options{}, task)); len(account.Skipped) != 1 {
		t.Errorf("%+v", account)
	}
	wantExactly(t, "as it was", book, q)

	book, q.Deadline = newBook(t), record.Day(2026, 5, 1)
	must(book.Append(t.Context(), q))
	_, err := load(t, book, ingest.Options{}, task)
	wantRefusal(t, `deadline "2026-05-01" → "2026-05-02"`, err)
}
