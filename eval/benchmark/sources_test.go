package benchmark_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/scorebook/scorebook/eval/benchmark"
	"github.com/scorebook/scorebook/reproduce"
	"github.com/scorebook/scorebook/rules/resolve"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// laggingFRED publishes each day's figure two days later: 10 on 30 December, 12 on the 31st, and 11 on 3 January.
func laggingFRED(w http.ResponseWriter, r *http.Request) {
	var rows []string
	q := r.URL.Query()
	for _, o := range [][3]string{{"2031-01-03", "11", "2031-01-04"}, {"2030-12-31", "12", "2031-01-02"}, {"2030-12-30", "10", "2030-12-31"}} {
		if o[0] >= q.Get("observation_start") && o[0] <= q.Get("observation_end") && o[2] <= q.Get("realtime_end") {
			rows = append(rows, fmt.Sprintf(`{"date":%q,"value":%q,"realtime_start":%q}`, o[0], o[1], o[2]))
		}
	}
	must(fmt.Fprintf(w, `{"observations":[%s]}`, strings.Join(rows, ",")))
}

func TestTheLastValueBeforeTheReleaseIsByItsDate(t *testing.T) {
	template := once(resolve.FRED)
	template.Above = resolve.AtRelease
	for parser, want := range map[string]string{"fred-v2": "12", "fred-v1": "10"} {
		r := newRig(t, laggingFRED, template)
		if parser == "fred-v1" { // A question that the first release generated keeps its parser.
			r.add(must(resolve.Release{Template: template, Date: template.Start}.Generate(record.ID{}))...)
		}
		if a := r.tick(january(5)).Attempts[0]; a.Parser != parser || a.Baseline != want || a.Value != "11" {
			t.Errorf("%+v", a)
		}
	}
}

func TestAQuestionThatCanNeverBeAnsweredIsRetired(t *testing.T) {
	for body, days := range map[string]int{
		`{"error":{"status":{"error_code":10012,"error_message":"limited to the past 365 days"}}}`: 0,
		`{"error":"coin not found"}`:                                    30,
		`{"status":{"error_code":10002,"error_message":"no such key"}}`: -1,
	} {
		r := newRig(t, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(http.StatusUnauthorized)
			must(io.WriteString(w, body))
		}, once(resolve.CoinGecko))
		retiredAfter := -1
		for day := range 35 {
			if len(r.tick(january(5+day)).Stalled) == 0 && retiredAfter < 0 {
				retiredAfter = day
			}
		}
		stage := must(benchmark.Generations(t.Context(), r.Snapshot(), r.now))[0].Stage
		if retiredAfter != days || (days >= 0) != (stage == benchmark.Retired && r.requests.Load() == int64(days+1)) {
			t.Errorf("%s: %s after %d days and %d requests", body, stage, retiredAfter, r.requests.Load())
		}
	}
}

func TestAnOutcomeFromAFileIsMarked(t *testing.T) {
	r := newRig(t, eleven, once(resolve.Stooq), once(resolve.FRED))
	r.config.StooqFiles = map[string][]byte{"x": []byte("Date,Close\n2031-01-03,11\n2031-01-04,11\n")}
	for _, q := range r.tick(january(1)).Generated {
		r.add(r.forecast(q.ID, "ana", 0.5), r.forecast(q.ID, "bo", 0.5))
	}
	r.tick(january(5))
	r.tick(january(6))
	if counts := r.ranking(5).Counts; counts.Questions != 2 || counts.ByHand != 1 {
		t.Errorf("%+v", counts)
	}
	for _, f := range must(reproduce.All(t.Context(), r.Snapshot())) {
		if f.Status != reproduce.Match {
			t.Errorf("%+v", f)
		}
	}
}

func TestAKeyThatIsEscapedInABodyIsNotStored(t *testing.T) {
	r := newRig(t, func(w http.ResponseWriter, _ *http.Request) {
		must(fmt.Fprintf(w, `{"Information":"your key \u%04x%s"}`, key[0], key[1:]))
	}, once(resolve.AlphaVantage))
	r.tick(january(5))
	for entry := range r.Snapshot().Scan(t.Context(), store.Query{}) {
		if bytes.Contains(entry.Data, []byte(key[1:])) {
			t.Errorf("the key is in %q", entry.Data)
		}
	}
}

func TestRetryAsksAgainButRespectsARateLimit(t *testing.T) {
	for status, requests := range map[int]int64{http.StatusServiceUnavailable: 2, http.StatusForbidden: 2, http.StatusTooManyRequests: 1} {
		r := newRig(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }, once(resolve.CoinGecko))
		r.tick(january(4))
		r.tick(january(4).Add(time.Second))
		r.config.Retry = true
		if r.tick(january(4).Add(2 * time.Second)); r.requests.Load() != requests {
			t.Errorf("status %d: %d requests, want %d", status, r.requests.Load(), requests)
		}
	}
}

func TestAFileThatHasNoAnswerIsTriedOnce(t *testing.T) {
	r := newRig(t, eleven, once(resolve.Stooq))
	for i, c := range []struct {
		file              string
		attempts, stalled int
	}{
		{"Get your apikey:", 1, 1},
		{"Get your apikey:", 0, 1},
		{"Date,Close\n2031-01-03,11\n2031-01-06,9\n", 1, 0},
	} {
		r.config.StooqFiles = map[string][]byte{"x": []byte(c.file)}
		if report := r.tick(january(7 + i)); len(report.Attempts) != c.attempts || len(report.Stalled) != c.stalled {
			t.Errorf("tick %d: %+v", i, report)
		}
	}
}
