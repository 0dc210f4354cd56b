// Package benchmark runs a forecasting benchmark that keeps going, with new questions on a schedule.
//
// [Tick] does whatever is due. It generates questions from templates, resolves old ones
// from public data, and saves a ranking for each day that has ended. Run it as often as
// you like. It takes the time from the store's clock, so [store.WithClock] can replay or simulate.
//
// [Handler] serves the results over HTTP, and never writes. [EntryHandler] also takes
// forecasts from entrants, who send them with [Submit].
//
// The clients of the data sources follow each source's documentation, and have never been
// run against the live service. doc/benchmark.md is the manual.
package benchmark

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/scorebook/scorebook/eval/ranking"
	"github.com/scorebook/scorebook/rules/resolve"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// A Config says what a tick works with. The zero value generates nothing,
// resolves from the sources that need no key, and ranks.
type Config struct {
	// Templates generate questions. Those generated earlier are resolved without them.
	Templates []resolve.Template
	Endpoints map[resolve.Source]Endpoint
	// StooqFiles holds CSV files saved by hand, by series, to use in place of requests.
	StooqFiles map[string][]byte
	// Offline sends no request, and leaves due the questions that need one.
	Offline bool
	// Retry asks again at once if a source failed, or had no value yet. It still respects a rate limit.
	Retry     bool
	Transport http.RoundTripper // nil is [http.DefaultTransport]
	Ranking   ranking.Spec
}

// A Report says what a tick did.
type Report struct {
	At        time.Time         `json:"at"`
	Generated []Question        `json:"generated"`
	Attempts  []resolve.Attempt `json:"attempts"`
	Ranked    []Ranked          `json:"ranked"`
	// Stalled lists the questions that are due, and held up by their source.
	Stalled []Stall `json:"stalled"`
}

// Ranked names a snapshot that a tick saved.
type Ranked struct {
	ID      record.ID        `json:"id"`
	Date    record.Time      `json:"date"`
	Changes []ranking.Change `json:"changes"`
}

// A Stall is a question whose source failed, in this tick or too recently to ask again.
type Stall struct {
	Question string         `json:"question"`
	Source   resolve.Source `json:"source"`
	Status   resolve.Status `json:"status"`
	Detail   string         `json:"detail"`
}

// Tick generates, resolves, ranks and certifies whatever is due. Each step is
// one write, so a tick that is repeated, late or cut short adds no duplicate. It
// does not hold the book while it waits on the network.
//
// A faulty config is refused before anything is appended. If a source fails, that is not an
// error, but is listed in [Report.Stalled]. After an error, the report says what was done before it.
func Tick(ctx context.Context, lender store.Lender, config Config) (*Report, error) {
	report := &Report{Generated: []Question{}, Attempts: []resolve.Attempt{}, Ranked: []Ranked{}, Stalled: []Stall{}}
	if err := config.validate(); err != nil {
		return report, err
	}
	var docket *resolve.Docket
	err := lender.Borrow(func(book *store.Book) (err error) {
		docket, err = generate(ctx, book, config, report)
		return err
	})
	if err != nil {
		return report, err
	}
	if err := resolveDue(ctx, lender, config, docket, report); err != nil {
		return report, err
	}
	for s, err := range ranking.CatchUp(ctx, lender, config.Ranking) {
		if err != nil {
			return report, err
		}
		report.Ranked = append(report.Ranked, Ranked{s.ID, s.Date, s.Changes})
	}
	return report, nil
}

func (c Config) validate() error {
	var faults []error
	named := map[string]bool{}
	for _, t := range c.Templates {
		if own := t.Faults(); len(own) > 0 {
			faults = append(faults, fmt.Errorf("template %.80q: %w", t.Name, own[0]))
		} else if named[t.Name] {
			faults = append(faults, fmt.Errorf("two templates are named %s", t.Name))
		}
		named[t.Name] = true
	}
	for source, e := range c.Endpoints {
		faults = append(faults, e.validate(source))
	}
	for series, content := range c.StooqFiles {
		if len(content) > maxResponseSize {
			faults = append(faults, fmt.Errorf("the file for %s is over the limit of %d MiB", series, maxResponseSize>>20))
		}
	}
	return errors.Join(faults...)
}
