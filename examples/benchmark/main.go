// Benchmark simulates a year of a standing benchmark, offline: 200 forecasters,
// two questions a week, a source that goes down and a figure that is revised.
// Some of the forecasters enter over HTTP, and keep their receipts.
//
//	go run ./examples/benchmark [STORE]
//
// Name a new file to keep the store, and explore it with "scorebook benchmark".
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net/http/httptest"
	"os"
	"reflect"
	"time"

	"github.com/scorebook/scorebook/eval/benchmark"
	"github.com/scorebook/scorebook/eval/ranking"
	"github.com/scorebook/scorebook/reproduce"
	"github.com/scorebook/scorebook/rules/resolve"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// Templates are usually files, read by benchmark.ReadTemplates.
const common = `
category: made-up
every: week
deadline: 1d
observation: 3d
above: 200
rule: binary-brier-v1
min_predictions: 20
`

var templates = []string{common + `
name: claims
text: Will claims for the week to {observation} be above {above}?
start: 2031-01-01
resolution: 8d
revisions: 12d
source: fred
series: MADEUP
`, common + `
name: coin
text: Will the coin cost more than ${above} at the start of {observation}?
start: 2031-01-02
resolution: 4d
source: coingecko
series: madecoin
`}

func main() {
	if err := run(context.Background(), os.Stdout, 366, os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

// A year is the simulation.
type year struct {
	world
	book     *store.Book
	config   benchmark.Config
	out      io.Writer
	entrants *entrants
	// beforeRevision is the last ranking from before the figure was revised, as it was read then.
	beforeRevision *ranking.Snapshot
}

func (y *year) say(format string, args ...any) { _, _ = fmt.Fprintf(y.out, format+"\n", args...) }

func run(ctx context.Context, out io.Writer, days int, args []string) (err error) {
	y := &year{world: world{chance: rand.New(rand.NewPCG(20, 31))}, out: out}
	// The store's clock is the benchmark's clock.
	if len(args) == 0 {
		y.book, err = store.OpenTemp(store.WithClock(y.now))
	} else {
		y.book, err = store.Open(args[0], store.WithClock(y.now))
	}
	if err != nil {
		return err
	}
	defer y.book.Close()
	if y.book.Snapshot().Size() > 0 {
		return fmt.Errorf("%s is in use: name a new file", args[0])
	}
	sources := httptest.NewServer(&y.world)
	defer sources.Close()
	endpoint := benchmark.Endpoint{URL: sources.URL, Key: "made-up-key", Interval: time.Microsecond}
	y.config.Endpoints = map[resolve.Source]benchmark.Endpoint{resolve.FRED: endpoint, resolve.CoinGecko: endpoint}
	for _, text := range templates {
		t, err := benchmark.ParseTemplate("main.go", []byte(text))
		if err != nil {
			return err
		}
		y.config.Templates = append(y.config.Templates, t)
	}
	if y.entrants, err = openEntry(y.book, y.now); err != nil {
		return err
	}
	defer y.entrants.server.Close()
	for day := range days {
		y.unix.Store(firstDay.AddDate(0, 0, day).Unix())
		if err := y.day(ctx); err != nil {
			return err
		}
	}
	if err := y.lookBack(ctx); err != nil {
		return err
	}
	return y.audit(ctx)
}

// day runs the morning's tick, as cron would, and then takes forecasts.
func (y *year) day(ctx context.Context) error {
	report, err := benchmark.Tick(ctx, y.book, y.config)
	if err != nil {
		return err
	}
	today := report.At.Format(time.DateOnly)
	for _, stall := range report.Stalled {
		y.say("%s  %s is %s (%s), so %s waits", today, stall.Source, stall.Status, stall.Detail, stall.Question)
	}
	for _, a := range report.Attempts {
		if a.Outcome.IsZero() {
			continue
		}
		if revision, err := store.Load[record.Correction](y.book.Snapshot(), a.Outcome); err == nil {
			y.say("%s  %s is corrected: %s", today, a.Question, revision.Reason)
		} else if a.Source == resolve.CoinGecko && today == outageEnd.Format(time.DateOnly) {
			y.say("%s  %s is back, and %s is resolved", today, a.Source, a.Question)
		}
	}
	if today == revisedOn.AddDate(0, 0, -1).Format(time.DateOnly) {
		if y.beforeRevision, err = ranking.On(ctx, y.book.Snapshot(), record.Time{}); err != nil {
			return err
		}
	}
	for _, q := range report.Generated {
		forecasts := y.forecasts(q)
		if err := y.entrants.submit(ctx, q, forecasts[:entrantCount]); err != nil {
			return err
		}
		if _, err := y.book.Append(ctx, forecasts[entrantCount:]...); err != nil {
			return err
		}
	}
	return nil
}

// lookBack reads one entity's history, and a ranking of the past.
func (y *year) lookBack(ctx context.Context) error {
	log, then := y.book.Snapshot(), y.beforeRevision
	days, err := ranking.History(ctx, log, ranking.Entity{Type: ranking.Human, ID: "human-000"}, record.Time{}, record.Time{})
	if err != nil {
		return err
	}
	y.say("\nThe certifications of human-000:")
	for _, day := range days {
		if c := day.Change; c != nil {
			y.say("%v  %-8s %q to %q at percentile %v (%s)", day.Date, c.Event, c.From, c.To, day.Percentile, c.Reason)
		}
	}
	y.say("\nThe best human, around the revision:")
	for s, err := range ranking.Snapshots(ctx, log, then.Date, record.Day(revisedOn.Date())) {
		if err != nil {
			return err
		}
		best := s.Cohort(ranking.Human)[0]
		y.say("%v  %s has skill %.4f on %d questions", s.Date, best.ID, best.Skill.Value, best.Resolved)
	}
	again, err := ranking.On(ctx, log, then.Date)
	y.say("The ranking of %v is as it was before the revision: %v", then.Date, reflect.DeepEqual(then, again))
	return err
}

// audit does what "scorebook verify" and "scorebook reproduce --all" do, and holds the log to every receipt.
func (y *year) audit(ctx context.Context) error {
	problems, err := y.book.Verify(ctx)
	if err != nil {
		return err
	}
	findings, err := reproduce.All(ctx, y.book.Snapshot())
	if err != nil {
		return err
	}
	matches := 0
	for _, f := range findings {
		if f.Status == reproduce.Match {
			matches++
		}
	}
	held, err := y.entrants.check(y.book.Snapshot())
	if err != nil {
		return err
	}
	y.say("\nreceipts: %d of %d are signed, and the log still extends them", held, len(y.entrants.receipts))
	y.say("verify: %d problems\nreproduce: %d of %d rankings match", len(problems), matches, len(findings))
	return nil
}
