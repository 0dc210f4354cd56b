package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/scorebook/scorebook/eval/benchmark"
	"github.com/scorebook/scorebook/eval/ranking"
	"github.com/scorebook/scorebook/internal/words"
	"github.com/scorebook/scorebook/rules/resolve"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

func (a *app) benchmark() *cobra.Command {
	return parent("benchmark", "Run a benchmark that generates questions, resolves them and ranks forecasters daily",
		`  scorebook benchmark tick templates/
  scorebook benchmark questions
  scorebook benchmark ranking --date 2031-06-30`,
		a.benchmarkTick(), a.benchmarkQuestions(), a.benchmarkGenerations(), a.benchmarkResolutions(),
		a.benchmarkRanking(), a.benchmarkHistory(), a.benchmarkServe(), a.benchmarkSubmit())
}

// A benchmarkClock gives the real time, unless --now fixes another.
type benchmarkClock struct {
	fixed record.Time
	force bool
}

func (c *benchmarkClock) addFlag(flags *pflag.FlagSet) {
	textFlag(flags, &c.fixed, "now", "pretend that it is this `TIME`, for tests and replays; give a date or an RFC 3339 time")
}

// addWritersFlags is addFlag for a command whose writes take their time from the clock.
func (c *benchmarkClock) addWritersFlags(flags *pflag.FlagSet) {
	c.addFlag(flags)
	flags.BoolVar(&c.force, "force", false, "let --now move the clock of a store in real use into the future, which cannot be undone")
}

// checkWritersClock refuses to date a real store's writes in the future. A store
// is taken for a simulation if it is new, or its log is well ahead of the present already.
func (a *app) checkWritersClock(c *benchmarkClock) error {
	if c.fixed.IsZero() {
		a.warnOfUnused("without --now", "force")
		a.checkClock()
		return nil
	}
	if c.force || !c.now().After(now()) || fileSize(a.storePath()) == 0 {
		return nil
	}
	return a.lender(time.Minute, store.ReadOnly()).Borrow(func(book *store.Book) error {
		ahead, err := book.AheadOfClock()
		if err != nil || ahead > time.Hour || book.Snapshot().Size() == 0 {
			return err
		}
		return fmt.Errorf("--now %v is in the future, and the log's time never goes back: every write until then would be dated that late, "+
			"and timely forecasts would count as hindsight. To simulate, use a new store, or a copy of this one with --force", c.fixed)
	})
}

func (c *benchmarkClock) now() time.Time {
	if c.fixed.IsZero() {
		return now()
	}
	return c.fixed.Earliest()
}

func rankingFlags(to *pflag.FlagSet, spec *ranking.Spec) {
	flags := newFlagSet()
	count := func(into *int, name, usage string) {
		flags.Func(name, usage, func(text string) (err error) {
			if *into, err = strconv.Atoi(text); err != nil || *into < 1 {
				return errors.New("want a whole number, 1 or more")
			}
			return nil
		})
	}
	count(&spec.Window, "window", "rank on each entity's last `N` resolved questions (initially 100)")
	count(&spec.WindowDays, "window-days", "rank on the questions answered in the last `N` days instead")
	count(&spec.MinHuman, "min-human", "rank a human once the window holds `N` resolved questions (initially 25)")
	count(&spec.MinAgent, "min-agent", "rank an agent, or an entity of unknown type, once it holds `N` (initially 50)")
	flags.Func("tiers", "the `PERCENTILES` for the tiers certified, advanced and elite (initially 90,95,99)", func(list string) (err error) {
		texts, tiers := strings.Split(list, ","), []*float64{&spec.Certified, &spec.Advanced, &spec.Elite}
		for i, tier := range tiers {
			if len(texts) == len(tiers) {
				*tier, err = strconv.ParseFloat(strings.TrimSpace(texts[i]), 64)
			}
			if err != nil || *tier <= 0 {
				return errors.New("want three numbers above 0, like 90,95,99")
			}
		}
		return nil
	})
	addGroup(to, rankingGroup, flags)
}

func misusedIfSpec(err error) error {
	if errors.Is(err, ranking.ErrSpec) {
		return statusError{err, misused}
	}
	return err
}

// sourceFlags are how to reach the sources, as given.
type sourceFlags struct {
	urls, intervals, quotas map[resolve.Source]string
	files                   map[string]string
}

var keyVariables = map[resolve.Source]string{resolve.FRED: "FRED_API_KEY", resolve.CoinGecko: "COINGECKO_API_KEY",
	resolve.AlphaVantage: "ALPHAVANTAGE_API_KEY", resolve.Stooq: "STOOQ_API_KEY"}

func (s *sourceFlags) add(to *pflag.FlagSet) {
	flags := newFlagSet()
	pairsFlag(flags, &s.files, "stooq-file", "resolve a series from a CSV file saved by hand, as `SERIES=FILE`; may be repeated")
	pairsFlag(flags, &s.urls, "source-url", "reach a source at another base URL, as `SOURCE=URL`")
	pairsFlag(flags, &s.intervals, "source-interval", "the least time between requests, as `SOURCE=DURATION` (default: the free plan's)")
	pairsFlag(flags, &s.quotas, "source-per-day", "the most requests in a day, as `SOURCE=N` (default: the free plan's)")
	addGroup(to, sourceGroup, flags)
}

func (s *sourceFlags) fill(config *benchmark.Config) (err error) {
	for _, given := range []map[resolve.Source]string{s.urls, s.intervals, s.quotas} {
		for source := range given {
			if keyVariables[source] == "" {
				return misuse("%q is not a source: want fred, coingecko, alphavantage or stooq", source)
			}
		}
	}
	config.Endpoints, config.StooqFiles = map[resolve.Source]benchmark.Endpoint{}, map[string][]byte{}
	for source, variable := range keyVariables {
		e := benchmark.Endpoint{URL: s.urls[source], Key: strings.TrimSpace(os.Getenv(variable))}
		if text, ok := s.intervals[source]; ok {
			if e.Interval, err = time.ParseDuration(text); err != nil || e.Interval <= 0 {
				return misuse("--source-interval wants a duration above 0, like 2s, not %q", text)
			}
		}
		if text, ok := s.quotas[source]; ok {
			if e.PerDay, err = strconv.Atoi(text); err != nil || e.PerDay <= 0 {
				return misuse("--source-per-day wants a whole number above 0, not %q", text)
			}
		}
		config.Endpoints[source] = e
	}
	for series, path := range s.files {
		if config.StooqFiles[series], err = readSmall(path); err != nil {
			return err
		}
	}
	return nil
}

func (a *app) benchmarkTick() *cobra.Command {
	var (
		config  benchmark.Config
		sources sourceFlags
		clock   benchmarkClock
	)
	c := a.command("tick [TEMPLATE|FOLDER...]", "Generate the questions that are due, resolve old ones, and rank each day that has ended",
		`  FRED_API_KEY=... scorebook benchmark tick templates/
  scorebook benchmark tick templates/ --offline --stooq-file '^spx=spx.csv'`,
		cobra.ArbitraryArgs, func(ctx context.Context, paths []string) (err error) {
			if err := sources.fill(&config); err != nil {
				return err
			}
			if config.Offline {
				a.warnOfUnused("with --offline", "retry", "source-url", "source-interval", "source-per-day")
			}
			if len(paths) == 0 {
				err = a.requireStore()
			} else {
				config.Templates, err = benchmark.ReadTemplates(paths...)
			}
			if err != nil {
				return err
			}
			if err := a.checkWritersClock(&clock); err != nil {
				return err
			}
			report, err := benchmark.Tick(ctx, a.lender(time.Minute, store.WithClock(clock.now)), config)
			if err != nil {
				return misusedIfSpec(err)
			}
			if !clock.fixed.IsZero() && report.At.Sub(clock.now()) > time.Second {
				a.warn("note: the log's time never goes back, so this tick ran as of %s", report.At.Format(time.RFC3339))
			}
			return cmp.Or(a.emit(report, func(p *printer) {
				p.tick(report)
				if len(report.Ranked) == 0 && config.Ranking != (ranking.Spec{}) {
					p.line("  no day was ranked, so the ranking settings were not used or kept: give them again once a day has ended")
				}
			}), a.warnOfStalls(report.Stalled))
		})
	explain(c, `Run it from cron. A tick that is repeated, late, or run after a crash adds no duplicates.
It exits with status 3 if a data source failed.
API keys come from FRED_API_KEY, ALPHAVANTAGE_API_KEY, COINGECKO_API_KEY and STOOQ_API_KEY.
A ranking setting is saved with the days that this tick ranks, and holds until you change it.`)
	c.Flags().BoolVar(&config.Offline, "offline", false, "send no request to any data source")
	c.Flags().BoolVar(&config.Retry, "retry", false, "ask a source again at once, though it failed or had no value earlier today")
	sources.add(c.Flags())
	rankingFlags(c.Flags(), &config.Ranking)
	clock.addWritersFlags(c.Flags())
	return c
}

func (a *app) warnOfStalls(stalls []benchmark.Stall) error {
	told := map[resolve.Source]bool{}
	for _, s := range stalls {
		if told[s.Source] {
			continue
		}
		hint := ""
		if variable := keyVariables[s.Source]; s.Status == resolve.Refused && os.Getenv(variable) == "" && strings.Contains(s.Detail, "key") {
			hint = " (set " + variable + ")"
		}
		a.warn("%s: %s on %s: %s%s", s.Source, s.Status, s.Question, visible(s.Detail, ""), hint)
		told[s.Source] = true
	}
	if len(stalls) > 0 {
		return unavailable
	}
	return nil
}

func (p *printer) tick(r *benchmark.Report) {
	p.line("%s: %s generated, %s, %s ranked, %d stalled", r.At.Format(time.RFC3339),
		words.Plural(len(r.Generated), "question"), words.Plural(len(r.Attempts), "attempt"), words.Plural(len(r.Ranked), "day"), len(r.Stalled))
	firstFew(p, r.Generated, func(q benchmark.Question) { p.line("  generated %s: deadline %v", q.Key, q.Deadline) })
	firstFew(p, r.Attempts, func(a resolve.Attempt) { p.line("  %s %s: %s", a.Status, a.Question, describeAttempt(a)) })
	var changes []string
	for _, day := range r.Ranked {
		for _, c := range day.Changes {
			changes = append(changes, fmt.Sprintf("%v %s %s: %s", day.Date, c.Type, c.ID, describeChange(&c)))
		}
	}
	firstFew(p, changes, func(change string) { p.line("  %s", change) })
}
