package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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

// listFromLog prints what read finds in the log, as a count and a table.
func listFromLog[T any](ctx context.Context, a *app, read func(store.Snapshot) ([]T, error), noun, header string, cells func(T) []any) error {
	return a.withLog(ctx, func(log store.Snapshot) error {
		rows, err := read(log)
		if err != nil {
			return err
		}
		return a.emit(rows, func(p *printer) {
			p.line("%s", words.Plural(len(rows), noun))
			table(p, header, rows, cells)
		})
	})
}

func calendarFlag(flags *pflag.FlagSet, into *record.Time, name, usage string) {
	flags.Func(name, usage, func(text string) error {
		if into.UnmarshalText([]byte(text)) != nil || !into.IsDay() {
			return errors.New("want a date like 2031-01-31")
		}
		return nil
	})
}

func (a *app) benchmarkQuestions() *cobra.Command {
	var clock benchmarkClock
	c := a.command("questions", "List the questions that are open for forecasts", "  scorebook benchmark questions --json",
		cobra.NoArgs, func(ctx context.Context, _ []string) error {
			read := func(log store.Snapshot) ([]benchmark.Question, error) {
				return benchmark.OpenQuestions(ctx, log, clock.now())
			}
			return listFromLog(ctx, a, read, "open question", "question, deadline, text",
				func(q benchmark.Question) []any { return []any{q.Key, q.Deadline, q.Text} })
		})
	clock.addFlag(c.Flags())
	return c
}

func (a *app) benchmarkGenerations() *cobra.Command {
	var clock benchmarkClock
	c := a.command("generations", "List every generated question, with its stage and its answer", "  scorebook benchmark generations",
		cobra.NoArgs, func(ctx context.Context, _ []string) error {
			read := func(log store.Snapshot) ([]benchmark.Question, error) {
				return benchmark.Generations(ctx, log, clock.now())
			}
			return listFromLog(ctx, a, read, "generated question", "generated, question, id, deadline, resolution, stage, answer", func(q benchmark.Question) []any {
				answer := yesOrNo(q.Answer)
				if q.ByHand {
					answer += " (from a file)"
				}
				return []any{q.GeneratedAt.Format(time.RFC3339), q.Key, q.ID.Short(), q.Deadline, q.Resolution, q.Stage, answer}
			})
		})
	clock.addFlag(c.Flags())
	return c
}

func (a *app) benchmarkResolutions() *cobra.Command {
	return a.command("resolutions [QUESTION]", "List every attempt to resolve a question from its source", "  scorebook benchmark resolutions us-cpi/2031-01-01",
		cobra.MaximumNArgs(1), func(ctx context.Context, args []string) error {
			read := func(log store.Snapshot) ([]resolve.Attempt, error) {
				return benchmark.Resolutions(ctx, log, cmp.Or(args...))
			}
			return listFromLog(ctx, a, read, "attempt", "at, question, parser, status, detail", func(t resolve.Attempt) []any {
				return []any{t.At.Format(time.RFC3339), t.Question, t.Parser, t.Status, describeAttempt(t)}
			})
		})
}

func yesOrNo(answer *bool) string {
	switch {
	case answer == nil:
		return "-"
	case *answer:
		return "yes"
	}
	return "no"
}

func describeAttempt(a resolve.Attempt) string {
	text := a.Detail
	if a.Answer != nil {
		text = fmt.Sprintf("%s, %s against %s", yesOrNo(a.Answer), a.Value, a.Baseline)
		if a.Outcome.IsZero() {
			text += ", as before"
		}
	}
	if a.ByHand {
		text += " (from a file)"
	}
	return text
}

func describeChange(c *ranking.Change) string {
	switch {
	case c == nil:
		return ""
	case c.From == "" || c.To == "":
		return fmt.Sprintf("%s %s (%s), at a skill of %v", c.Event, c.From+c.To, c.Reason, c.Skill)
	}
	return fmt.Sprintf("%s from %s to %s (%s), at a skill of %v", c.Event, c.From, c.To, c.Reason, c.Skill)
}

func (a *app) benchmarkRanking() *cobra.Command {
	var (
		date    record.Time
		spec    ranking.Spec
		preview bool
	)
	c := a.command("ranking", "Show the ranking as of a date",
		`  scorebook benchmark ranking --date 2031-06-30
  scorebook benchmark ranking --preview --window-days 90 --min-agent 10`,
		cobra.NoArgs, func(ctx context.Context, _ []string) error {
			if spec != (ranking.Spec{}) && !preview {
				return misuse("a saved ranking's settings cannot change: add --preview to try other settings")
			}
			return a.withLog(ctx, func(log store.Snapshot) (err error) {
				var s *ranking.Snapshot
				if preview {
					s, err = ranking.Preview(ctx, log, cmp.Or(date, record.Day(now().UTC().Date())), spec)
				} else if s, err = ranking.On(ctx, log, date); errors.Is(err, store.ErrNotFound) {
					return statusError{fmt.Errorf("%w; benchmark tick saves each day once it has ended, and --preview ranks any date without saving", err), unavailable}
				}
				if err != nil {
					return misusedIfSpec(err)
				}
				return a.emit(s, func(p *printer) { p.ranking(s) })
			})
		})
	calendarFlag(c.Flags(), &date, "date", "the `DATE` (default: the last saved, or today for a preview)")
	c.Flags().BoolVar(&preview, "preview", false, "compute the ranking now, and save nothing")
	rankingFlags(c.Flags(), &spec)
	return c
}

func (p *printer) ranking(s *ranking.Snapshot) {
	name, window := "snapshot "+s.ID.Short(), words.Plural(s.Spec.Window, "resolved question")
	if s.ID.IsZero() {
		name = "a preview"
	}
	if s.Spec.WindowDays > 0 {
		window = words.Plural(s.Spec.WindowDays, "day")
	}
	p.line("ranking of %v (%s), over the last %s", s.Date, name, window)
	if s.Historical {
		p.line("historical: no question comes from a template, so the data's own times and outcomes are taken on trust")
	}
	n := s.Counts
	p.line("%s counted; left out: %d with too few predictions, %d from no template, %s, %s", words.Plural(n.Questions, "question"),
		n.ThinQuestions, n.OtherQuestions, words.Plural(n.LateForecasts, "late forecast"), words.Plural(n.Overrides, "override"))
	if n.ByHand > 0 {
		p.line("by hand: the outcomes of %s come from files that the operator saved, which nobody else saw the source send", words.Plural(n.ByHand, "question"))
	}
	table(p, "type, entity, "+standingHeader+", family", s.Standings, func(e ranking.Standing) []any {
		family := "-"
		if e.FamilySize > 0 {
			family = fmt.Sprintf("%s (%d)", e.Family, e.FamilySize)
		}
		return append(append([]any{e.Type, e.ID}, standingCells(e)...), family)
	})
	table(p, "type, entity, certification", s.Changes, func(c ranking.Change) []any { return []any{c.Type, c.ID, describeChange(&c)} })
}

const standingHeader = "rank, skill, resolved, percentile, tier"

func standingCells(s ranking.Standing) []any {
	if s.Rank == 0 {
		return []any{fmt.Sprint("unranked, lacks ", s.Lacks), s.Skill, s.Resolved, "-", "-"}
	}
	tier := string(cmp.Or(s.Tier, "-"))
	if s.Tier != "" && s.Skill.Value <= 0 {
		tier += ", but no better than a coin"
	}
	return []any{s.Rank, s.Skill, s.Resolved, s.Percentile, tier}
}

func (a *app) benchmarkHistory() *cobra.Command {
	var from, to record.Time
	c := a.command("history TYPE ENTITY", "Show an entity's ranks and certifications, day by day",
		"  scorebook benchmark history human ana --start-date 2031-06-01 --end-date 2031-06-30",
		cobra.ExactArgs(2), func(ctx context.Context, args []string) error {
			entity := ranking.Entity{ID: args[1]}
			if err := entity.Type.UnmarshalText([]byte(args[0])); err != nil {
				return misuse("%w", err)
			}
			if !to.IsZero() && to.Compare(from) < 0 {
				return misuse("--end-date is before --start-date")
			}
			read := func(log store.Snapshot) ([]ranking.Day, error) { return ranking.History(ctx, log, entity, from, to) }
			return listFromLog(ctx, a, read, "day", "date, "+standingHeader+", change", func(d ranking.Day) []any {
				return append(append([]any{d.Date}, standingCells(d.Standing)...), describeChange(d.Change))
			})
		})
	calendarFlag(c.Flags(), &from, "start-date", "the first `DATE`")
	calendarFlag(c.Flags(), &to, "end-date", "the last `DATE`")
	return c
}
