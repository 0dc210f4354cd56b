package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/scorebook/scorebook/eval/benchmark"
	"github.com/scorebook/scorebook/store/record"
)

// The simulated year's events.
var (
	firstDay    = time.Date(2031, time.January, 1, 6, 0, 0, 0, time.UTC)
	outageStart = time.Date(2031, time.February, 10, 0, 0, 0, 0, time.UTC)
	outageEnd   = outageStart.AddDate(0, 0, 4)
	slumpStart  = time.Date(2031, time.August, 1, 0, 0, 0, 0, time.UTC)
	revisedOn   = time.Date(2031, time.April, 7, 0, 0, 0, 0, time.UTC)
)

const revisedWeek = "2031-03-29"

// A world is a clock, two made-up data sources, and 200 made-up forecasters.
type world struct {
	unix   atomic.Int64
	chance *rand.Rand
}

func (w *world) now() time.Time { return time.Unix(w.unix.Load(), 0).UTC() }

// figure is both series' value on a date: from 150 to 249, and the same every time.
func figure(date time.Time) int { return 150 + rand.New(rand.NewPCG(1, uint64(date.Unix()))).IntN(100) }

// ServeHTTP answers as FRED and CoinGecko do.
func (w *world) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	now, query := w.now(), r.URL.Query()
	if strings.HasPrefix(r.URL.Path, "/coins/") {
		date, err := time.Parse("02-01-2006", query.Get("date"))
		if err != nil || (now.After(outageStart) && now.Before(outageEnd)) {
			out.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		_, _ = fmt.Fprintf(out, `{"id":"madecoin","market_data":{"current_price":{"usd":%d}}}`, figure(date))
		return
	}
	week := query.Get("observation_start")
	date, err := time.Parse(time.DateOnly, week)
	if err != nil {
		out.WriteHeader(http.StatusBadRequest)
		return
	}
	row := func(since time.Time, value int) string {
		return fmt.Sprintf(`{"realtime_start":%q,"date":%q,"value":"%d"}`, since.Format(time.DateOnly), week, value)
	}
	rows := row(date.AddDate(0, 0, 5), figure(date))
	if week == revisedWeek && now.After(revisedOn) {
		rows += "," + row(revisedOn, 401-figure(date)) // to the other side of 200
	}
	_, _ = fmt.Fprintf(out, `{"observations":[%s]}`, rows)
}

// forecasts returns what 100 humans and 100 agents make of a new question.
// Human 000 is the best of them, until August.
func (w *world) forecasts(q benchmark.Question) (forecasts []record.Record) {
	observed := q.Release.Earliest().AddDate(0, 0, 3)
	for i := range 200 {
		kind, insight := record.Human, 30-i%100/4
		if i >= 100 {
			kind = record.Agent
		}
		if i == 0 {
			insight = 45
			if w.now().After(slumpStart) {
				insight = -10
			}
		}
		if figure(observed) <= 200 {
			insight = -insight
		}
		percent := min(max(50+insight+w.chance.IntN(41)-20, 1), 99)
		forecasts = append(forecasts, record.Forecast{Question: q.ID, Forecaster: fmt.Sprintf("%s-%03d", kind, i%100), ForecasterType: kind,
			IssuedAt: record.At(w.now()), Cutoff: record.At(w.now()), Output: record.Probability(float64(percent) / 100)})
	}
	return forecasts
}
