package ingest_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sort"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest"
	"github.com/scorebook/scorebook/store/record"
)

// recordsOf returns the records of one type in a log.
func recordsOf[R record.Record](t *testing.T, book *store.Book) (records []R) {
	for entry, err := range book.Snapshot().Scan(t.Context(), store.Query{}) {
		if r, ok := must(must(entry, err).Record()).(R); ok {
			records = append(records, r)
		}
	}
	return records
}

const benchQuestions = `{"forecast_due_date":"2025-11-23","questions":[{"id":"m","source":"manifold"},
	{"id":"d","source":"fred","resolution_dates":["2025-11-30","2025-12-23"]}]}`

func TestForecastBenchsHorizonsAndSources(t *testing.T) {
	book := newBook(t)
	account := must(load(t, book, ingest.Options{}, benchQuestions,
		`{"model":"x","forecast_due_date":"2025-11-23","forecasts":[{"id":"m","source":"Manifold","forecast":0.8}]}`))
	var horizons []string
	for _, q := range recordsOf[record.Question](t, book) {
		horizons = append(horizons, q.Tags["horizon"])
	}
	if !slices.Equal(horizons, []string{"", "7", "30"}) || len(account.Skipped) > 0 {
		t.Error(horizons, account.Skipped)
	}

	// A release stored these questions without their horizons, and they stay so.
	old := newBook(t)
	for _, q := range recordsOf[record.Question](t, book) {
		delete(q.Tags, "horizon")
		must(old.Append(t.Context(), q))
	}
	if account := must(load(t, old, ingest.Options{Correct: "r"}, benchQuestions)); account.Corrected > 0 || account.Present != 3 {
		t.Errorf("%+v", account)
	}
}

func TestAModelOfTheSameNameIsImportedAsTheRefusalSays(t *testing.T) {
	const resolved = `{"forecast_due_date":"2025-11-23","resolutions":[{"id":"m","source":"manifold","resolution_date":"2025-11-30","resolved_to":1,"resolved":true}]}`
	set := func(organization string, p float64) string {
		return fmt.Sprintf(`{"organization":%q,"model":"x","forecast_due_date":"2025-11-23","forecasts":[{"id":"m","source":"manifold","forecast":%v}]}`, organization, p)
	}
	for organization, name := range map[string]string{"South": "South/x", "": "y"} {
		book := newBook(t)
		must(load(t, book, ingest.Options{}, benchQuestions, resolved, set("North", 0.8)))
		_, err := load(t, book, ingest.Options{}, set(organization, 0.6))
		refusal, _ := errors.AsType[*ingest.RefusedError](err)
		named := refusal.Faults[0].Options
		advice := named[slices.IndexFunc(named, func(s ingest.Setting) bool { return s.Option == "Set" })]
		advice.Value = strings.Replace(advice.Value, "NAME", name, 1)
		must(load(t, book, give(ingest.Options{}, advice), set(organization, 0.6)))
		if got := scores(t, book, rules.BinaryBrierV1); !strings.Contains(got, name+" 0.16/1") || !strings.Contains(got, "x 0.04/1") {
			t.Error(got)
		}
	}
}

const (
	metaculusQuestions = "Question ID,Question Type,Continuous Range,Open Upper Bound,Scheduled Close Time,Resolution,Include Bots in Aggregates\n"
	metaculusForecasts = "Question ID,Forecaster ID,Forecaster Username,Is Bot,Start Time,End Time,Probability Yes,Probability Yes Per Category,Continuous CDF,Probability of Resolution\n"
)

func TestMetaculussForecasts(t *testing.T) {
	book := newBook(t)
	account := must(load(t, book, ingest.Options{}, metaculusQuestions+"1,binary,,,2024-02-01,yes,True\n2,binary,,,2024-02-01,no,False\n", metaculusForecasts+
		"1,7,replaced,False,2024-01-01,2024-01-02,0.6,,,\n"+
		"1,7,replaced,False,2024-01-02,2024-01-03,0.7,,,\n"+
		"1,8,expired,False,2024-01-01,2024-01-02,0.6,,,\n"+
		"1,8,expired,False,2024-01-02,2024-01-02,0.7,,,\n"+ // This never stands, so it replaces nothing.
		"1,9,included,True,2024-01-01,,0.6,,,\n"+
		"2,9,excluded,True,2024-01-01,,0.6,,,\n"+
		"1,,recency_weighted,,2024-01-01,,0.6,,,\n"+
		"1,,geometric_mean,,2024-01-01,,,\"[0.39, 0.59]\",,\n"))
	var got []string
	for _, f := range recordsOf[record.Forecast](t, book) {
		got = append(got, strings.TrimSpace(fmt.Sprintln(f.Forecaster, f.ExpiresAt, f.Tags["peer"])))
	}
	want := []string{"replaced unknown", "replaced 2024-01-03", "expired 2024-01-02", "included unknown", "excluded unknown no", "recency_weighted unknown no"}
	if !slices.Equal(got, want) || len(account.Skipped) != 2 {
		t.Errorf("got %q, and skipped %v", got, account.Skipped)
	}
}

// The site's bucket and its export are worked out here as its own code does.
func TestMetaculussDateQuestionsTakeTheSitesBucket(t *testing.T) {
	const buckets = 200
	pythonList := func(items []string) string { return `"[` + strings.Join(items, ", ") + `]"` }
	start := time.Date(2024, 2, 1, 0, 0, 0, 0, time.UTC)
	for _, days := range []int{3, 90, 200, 730} {
		span := time.Duration(days)*24*time.Hour - time.Minute // The range is closed, and ends at 23:59.
		var edges, cdf []string
		for i := range buckets + 1 {
			edges = append(edges, "'"+start.Add(span/buckets*time.Duration(i)).Format(time.DateOnly)+"'")
			cdf = append(cdf, fmt.Sprint(float64(i*i)/buckets/buckets)) // Each bucket has another mass.
		}
		questions, forecasts, want := metaculusQuestions, metaculusForecasts, []int{}
		for day := days - 1; day >= 0; day -= 1 + days/40 {
			answer := start.AddDate(0, 0, day).Add(12 * time.Hour)
			bucket := int(float64(answer.Sub(start))/float64(span)*buckets + 1 - 1e-10)
			questions += fmt.Sprintf("%d,date,%s,False,2024-01-09,%s,True\n", day, pythonList(edges), answer.Format(time.RFC3339))
			forecasts += fmt.Sprintf("%d,7,ann,False,2024-01-01,,,,%s,%v\n", day, pythonList(cdf), float64(2*bucket-1)/buckets/buckets)
			want = append(want, bucket)
		}
		book := newBook(t)
		must(load(t, book, ingest.Options{}, questions, forecasts))
		stored, _ := recordsOf[record.Forecast](t, book)[0].Output.(record.CDF)
		var got []int
		for _, o := range recordsOf[record.Outcome](t, book) {
			x, isNumber := o.Answer.(record.Number)
			if within, _ := o.Answer.(record.Range); !isNumber {
				x = record.Number(within.AtMost)
			}
			got = append(got, sort.SearchFloat64s(stored.Thresholds, float64(x)))
		}
		if !slices.Equal(got, want) {
			t.Errorf("over %d days the buckets are %v, want %v", days, got, want)
		}
	}
}

func writeHub(t *testing.T, files map[string]string) ingest.Source {
	hub := fstest.MapFS{"hub-config/tasks.json": {Data: []byte(`{"schema_version": "x/v4.0.0/y", "rounds": [{"round_id_from_variable": true, "round_id": "target_end_date",
		"model_tasks": [{"task_ids": {"target_end_date": {"optional": ["2031-01-04"]}, "location": {"optional": ["06", "US"]}}, "target_metadata": [{}]}]}]}`)}}
	for name, content := range files {
		hub[name] = &fstest.MapFile{Data: []byte(content)}
	}
	folder := t.TempDir()
	must(0, os.CopyFS(folder, hub))
	return ingest.File(folder)
}

func TestAHub(t *testing.T) {
	quartiles := func(location string) frame {
		f := frame{header: []string{"target_end_date", "location", "output_type", "output_type_id", "value"}}
		for i, level := range []float64{0.25, 0.5, 0.75} {
			f.rows = append(f.rows, []any{"2031-01-04", location, "quantile", level, float64(10 * (i + 1))})
		}
		return f
	}
	files := map[string]string{
		"model-output/text/1.csv":                            quartiles("06").csv(),
		"model-output/typed/1.parquet":                       quartiles("06").parquet(),
		"model-output/careless/1.csv":                        quartiles("6").csv(),
		"target-data/time-series/as_of=2031-01-08/part0.csv": "location,target_end_date,observation\n06,2031-01-04,20\n",
		"target-data/time-series/as_of=2031-01-15/part0.csv": "location,target_end_date,observation\n06,2031-01-04,14\n",
	}
	for i := range 40 { // More files than are read at once.
		files[fmt.Sprintf("model-output/many/%02d.csv", i)] = quartiles(fmt.Sprint("place ", i)).csv()
	}
	hub, book := writeHub(t, files), newBook(t)
	_, err := ingest.Import(t.Context(), book, ingest.Options{}, hub)
	wantRefusal(t, `1.csv, line 2, column "location", value "6": the hub has "06"`, err)
	refusal, _ := errors.AsType[*ingest.RefusedError](err)

	opts := give(ingest.Options{Vintage: record.Day(2031, 1, 10)}, refusal.Faults[0].Options[0])
	must(ingest.Import(t.Context(), book, opts, hub))
	if got := scores(t, book, rules.WISV1); got != "text 3.333/1, typed 3.333/1, awaiting_outcome 40" { // 2 × (2.5 + 0 + 2.5) / 3
		t.Error(got)
	}
	opts.Vintage, opts.Correct = record.Time{}, "revised"
	must(ingest.Import(t.Context(), book, opts, hub))
	if got := scores(t, book, rules.WISV1); got != "text 5.333/1, typed 5.333/1, awaiting_outcome 40" {
		t.Error(got)
	}
	if questions := recordsOf[record.Question](t, book); questions[39].Tags["location"] != "place 39" {
		t.Error("the files were not stored in their order")
	}
}

// The first release stored an imputed forecast as the model's own, and ignored a name that the user gave the model.
func TestAForecastSetAsTheFirstReleaseStoredItAppendsNothing(t *testing.T) {
	const set = `{"model":"m","forecast_due_date":"2025-11-23","forecasts":[{"id":"m","source":"manifold","forecast":0.5,"imputed":true}]}`
	book, due := newBook(t), record.Day(2025, 11, 23)
	must(load(t, book, ingest.Options{}, benchQuestions))
	market := recordsOf[record.Question](t, book)[0]
	must(book.Append(t.Context(), record.Forecast{Question: market.ID(), Forecaster: "m", IssuedAt: due, Cutoff: due, Output: record.Probability(0.5)}))
	size := book.Snapshot().Size()
	for _, opts := range []ingest.Options{{}, {Set: columns{"forecaster": "renamed"}}} {
		if _, err := load(t, book, opts, set); err != nil || book.Snapshot().Size() != size {
			t.Errorf("with %v the log went from %d records to %d: %v", opts.Set, size, book.Snapshot().Size(), err)
		}
	}
}

func TestForecastBenchsResolutions(t *testing.T) {
	book := newBook(t)
	account := must(load(t, book, ingest.Options{}, benchQuestions, `{"forecast_due_date":"2025-11-23","resolutions":[
		{"id":"m","source":"manifold","resolution_date":"2025-12-23","resolved":true,"resolved_to":1},
		{"id":"m","source":"manifold","resolution_date":"2025-11-30","resolved":true,"resolved_to":1},
		{"id":"m","source":"manifold","resolution_date":"2026-02-21","resolved":true,"resolved_to":1},
		{"id":"d","source":"fred","resolution_date":"2025-11-30","resolved":false,"resolved_to":0.4},
		{"id":["m","n"],"source":"manifold","resolution_date":"2025-11-30","resolved":true,"resolved_to":0},
		{"id":"x","source":"fred","resolution_date":"2025-11-30","resolved":true,"resolved_to":0}]}`))
	outcomes := recordsOf[record.Outcome](t, book)
	if len(outcomes) != 1 || outcomes[0].KnownAt != record.Day(2025, 11, 30) {
		t.Errorf("%+v", outcomes)
	}
	if got := fmt.Sprint(account.Skipped); got != "map[combination question:1 not resolved:1 question not in the store:1]" {
		t.Error(got)
	}
}
