package benchmark_test

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/scorebook/scorebook/eval/benchmark"
	"github.com/scorebook/scorebook/eval/ranking"
	"github.com/scorebook/scorebook/rules/resolve"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

const key = "S3CRET+key"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func january(day int) time.Time { return time.Date(2031, 1, day, 6, 0, 0, 0, time.UTC) }

// once is released on 1 January, closes on the 2nd, is about the 3rd and resolves on the 4th.
func once(source resolve.Source) resolve.Template {
	return resolve.Template{Name: string(source), Text: "Above {above}?", Category: "test", Every: resolve.Daily,
		Start: record.Day(2031, 1, 1), End: record.Day(2031, 1, 1), Deadline: resolve.Offset{Days: 1}, Observation: resolve.Offset{Days: 2},
		Resolution: resolve.Offset{Days: 3}, Source: source, Series: "x", Above: "10", Rule: "binary-brier-v1", MinPredictions: 1}
}

func Example() {
	book := must(store.OpenTemp(store.WithClock(func() time.Time { return january(6) })))
	defer book.Close()
	report := must(benchmark.Tick(context.Background(), book, benchmark.Config{
		Templates:  []resolve.Template{once(resolve.Stooq)},
		StooqFiles: map[string][]byte{"x": []byte("Date,Close\n2031-01-03,10.5\n2031-01-06,9\n")},
		Offline:    true,
	}))
	fmt.Println(report.Generated[0].Key, report.Attempts[0].Status, *report.Attempts[0].Answer)
	// Output: stooq/2031-01-01 resolved true
}

// A rig is a book, a clock and all four sources on loopback.
type rig struct {
	*store.Book
	t        testing.TB
	now      time.Time
	config   benchmark.Config
	requests atomic.Int64
}

func newRig(t testing.TB, serve http.HandlerFunc, templates ...resolve.Template) *rig {
	r := &rig{t: t, now: january(1), config: benchmark.Config{Templates: templates, Endpoints: map[resolve.Source]benchmark.Endpoint{}}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) { r.requests.Add(1); serve(w, req) }))
	for _, source := range []resolve.Source{resolve.FRED, resolve.CoinGecko, resolve.AlphaVantage, resolve.Stooq} {
		r.config.Endpoints[source] = benchmark.Endpoint{URL: server.URL, Key: key, Interval: time.Microsecond}
	}
	r.Book = must(store.OpenTemp(store.WithClock(func() time.Time { return r.now })))
	t.Cleanup(func() { server.Close(); r.Close() })
	return r
}

func (r *rig) tick(now time.Time) *benchmark.Report {
	r.now = now
	return must(benchmark.Tick(r.t.Context(), r, r.config))
}

func (r *rig) add(records ...record.Record) { must(r.Append(r.t.Context(), records...)) }

func (r *rig) ranking(day int) *ranking.Snapshot {
	return must(ranking.On(r.t.Context(), r.Snapshot(), record.Day(2031, 1, day)))
}

func (r *rig) forecast(question record.ID, name string, p float64) record.Forecast {
	return record.Forecast{Question: question, Forecaster: name, ForecasterType: record.Human, IssuedAt: record.At(r.now), Output: record.Probability(p)}
}

// eleven answers 11 in each source's form, to those who bring the key in the right place.
func eleven(w http.ResponseWriter, r *http.Request) {
	body := "Get your apikey:"
	switch q := r.URL.Query(); {
	case r.URL.Path == "/fred/series/observations" && q.Get("api_key") == key:
		body = `{"observations":[{"realtime_start":"2031-01-04","date":"2031-01-03","value":"11"}]}`
	case r.URL.Path == "/coins/x/history" && r.Header.Get("x-cg-demo-api-key") == key:
		body = `{"id":"x","market_data":{"current_price":{"usd":11}}}`
	case r.URL.Path == "/query" && q.Get("apikey") == key:
		body = `{"Meta Data":{"2. Symbol":"x"},"Time Series (Daily)":{"2031-01-03":{"4. close":"11"}}}`
	case r.URL.Path == "/q/d/l/" && q.Get("apikey") == key:
		body = "Date,Close\n2031-01-03,11\n"
	}
	_, _ = w.Write([]byte(body))
}

func TestTicksAtOnceOrAgainAddNoDuplicate(t *testing.T) {
	r := newRig(t, eleven, once(resolve.FRED), once(resolve.CoinGecko), once(resolve.AlphaVantage), once(resolve.Stooq))
	r.tick(january(1))
	r.now = january(5)
	var group sync.WaitGroup
	for range 3 {
		group.Go(func() { must(benchmark.Tick(t.Context(), r, r.config)) })
	}
	group.Wait()
	r.tick(january(5))
	// Each source has a template, question, entry, response, outcome and attempt; four days have ended.
	if size := r.Snapshot().Size(); size != 4*6+4 {
		t.Errorf("the log has %d records", size)
	}
	for _, q := range must(benchmark.Generations(t.Context(), r.Snapshot(), r.now)) {
		if q.Stage != benchmark.Resolved || !*q.Answer {
			t.Errorf("%+v", q)
		}
	}
}

func TestFailuresStallOneSourceAndLeakNoKey(t *testing.T) {
	for name, c := range map[string]struct {
		status resolve.Status
		wait   time.Duration // for which it is not asked again
		serve  http.HandlerFunc
	}{
		"quota": {resolve.RateLimited, 17 * time.Hour, func(w http.ResponseWriter, r *http.Request) {
			_, _ = fmt.Fprintf(w, `{"Information":"Your key %s in %s has 25 requests per day"}`, key, r.URL.RawQuery)
		}},
		"retry after": {resolve.RateLimited, 2 * time.Hour, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "9000")
			w.WriteHeader(http.StatusTooManyRequests)
		}},
		"dropped": {resolve.Unavailable, 59 * time.Minute, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }},
		"redirect": {resolve.Refused, 17 * time.Hour, func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, "/x?"+r.URL.RawQuery, http.StatusFound)
		}},
	} {
		r := newRig(t, func(w http.ResponseWriter, r *http.Request) {
			map[bool]http.HandlerFunc{true: c.serve, false: eleven}[r.URL.Path == "/query"](w, r)
		}, once(resolve.AlphaVantage), once(resolve.FRED))
		report := r.tick(january(4))
		if len(report.Stalled) != 1 || report.Stalled[0].Status != c.status || report.Attempts[1].Status != resolve.Resolved {
			t.Errorf("%s: %+v", name, report)
		}
		if again := r.tick(january(4).Add(c.wait)); len(again.Stalled) != 1 || r.requests.Load() != 2 {
			t.Errorf("%s: %d requests, then %+v", name, r.requests.Load(), again)
		}
		if later := r.tick(january(5)); len(later.Attempts) != 1 {
			t.Errorf("%s: the next day, %+v", name, later)
		}
		for entry := range r.Snapshot().Scan(t.Context(), store.Query{}) {
			if bytes.Contains(entry.Data, []byte("S3CRET")) {
				t.Errorf("%s: the key is in %q", name, entry.Data)
			}
		}
	}
}

func TestTheDailyQuotaSpansTicks(t *testing.T) {
	daily := once(resolve.CoinGecko)
	daily.End = record.Day(2031, 1, 5)
	r := newRig(t, eleven, daily)
	e := r.config.Endpoints[resolve.CoinGecko]
	e.PerDay = 3
	r.config.Endpoints[resolve.CoinGecko] = e
	for i, day := range []int{20, 20, 21} {
		if r.tick(january(day)); r.requests.Load() != []int64{3, 3, 5}[i] {
			t.Errorf("tick %d: %d requests", i, r.requests.Load())
		}
	}
}

func TestNothingMadeByHandCounts(t *testing.T) {
	thin := once(resolve.Stooq)
	thin.MinPredictions = 2
	r := newRig(t, eleven, once(resolve.FRED), thin)
	r.add(record.Question{Key: "fred/2031-01-01", Text: "squatter"})
	generated := r.tick(january(1)).Generated
	q := generated[0].ID
	r.add(r.forecast(q, "ana", 0), r.forecast(generated[1].ID, "ana", 0))
	r.now = january(2)
	kept, late, byHand := r.forecast(q, "ana", 0.75), r.forecast(q, "bo", 1), record.Outcome{Question: q, Answer: record.No}
	r.add(kept)
	r.now = january(3)
	r.add(late, byHand, record.Withdraw(kept.ID(), "regret"), record.Withdraw(q, "awkward"))
	official := r.tick(january(4)).Attempts[0].Outcome
	r.add(record.Correct(official, byHand, "I insist"))
	r.tick(january(6))
	if s := r.ranking(3); s.Counts.Questions != 0 {
		t.Errorf("before the source answered: %+v", s)
	}
	s := r.ranking(5)
	if want := (ranking.Counts{Questions: 1, ThinQuestions: 1, OtherQuestions: 1, LateForecasts: 1, Overrides: 4}); s.Counts != want || s.Historical {
		t.Errorf("got %+v, want %+v", s.Counts, want)
	}
	if ana, bo := s.Standings[0], s.Standings[1]; ana.Skill.Value != 0.75 || ana.Lacks != 24 || bo.Resolved != 0 {
		t.Errorf("%+v", s.Standings)
	}
}

func TestRoutes(t *testing.T) {
	r := newRig(t, eleven, once(resolve.FRED))
	r.add(r.forecast(r.tick(january(1)).Generated[0].ID, "acme/m1", 1))
	r.tick(january(4))
	r.tick(january(6))
	handler := benchmark.Handler(r, func() time.Time { return january(6) })
	for request, want := range map[string]string{
		"GET /questions":   "200 []",
		"GET /generations": `"stage":"resolved"`,
		"GET /resolutions?question=fred/2031-01-01":                              `"parser":"fred-v2"`,
		"GET /resolutions?question=nope":                                         "404 ",
		"GET /ranking?date=2031-01-02":                                           `"date":"2031-01-02"`,
		"GET /ranking?date=2030-01-02":                                           "404 ",
		"GET /ranking?day=2031-01-02":                                            "400 ",
		"GET /snapshots/human/acme/m1?start_date=2031-01-04":                     `200 [{"date":"2031-01-04"`,
		"GET /snapshots/human/acme%2Fm1?end_date=2030-01-01":                     "200 []",
		"GET /snapshots/human/acme/m1?start_date=2031-01-04&end_date=2031-01-01": "400 ",
		"GET /snapshots/human/acme/m1?start_date=4+Jan":                          "400 ",
		"GET /snapshots/agent/acme/m1":                                           "404 ",
		"GET /snapshots/robot/acme":                                              "400 ",
		"POST /ranking":                                                          "405 ",
	} {
		method, target, _ := strings.Cut(request, " ")
		w := httptest.NewRecorder()
		handler.ServeHTTP(w, httptest.NewRequestWithContext(t.Context(), method, target, nil))
		if got := fmt.Sprint(w.Code, " ", w.Body); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", request, got, want)
		}
	}
}
