package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/scorebook/scorebook/internal/imported"
	"github.com/scorebook/scorebook/internal/words"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// A listed entry is decoded for printing.
type listed struct {
	Position int64         `json:"position"`
	ID       record.ID     `json:"id"`
	Recorded time.Time     `json:"recorded"`
	Kind     record.Kind   `json:"kind"`
	Record   record.Record `json:"record"`
	// Sources are given only by show.
	Sources imported.Sources `json:"sources,omitzero"`
}

func list(entry store.Entry, r record.Record) listed {
	return listed{Position: entry.Position, ID: entry.ID, Recorded: entry.Recorded, Kind: entry.Kind(), Record: r}
}

func (p *printer) record(r record.Record) {
	var text strings.Builder
	_ = writeJSON(&text, r) // It was just decoded.
	p.lines(strings.TrimSpace(text.String()))
}

func (a *app) show() *cobra.Command {
	return a.command("show ID", "Print a record, with its chain of corrections", "  scorebook show 3fa9c2",
		cobra.ExactArgs(1), func(ctx context.Context, args []string) error {
			return a.withLog(ctx, func(log store.Snapshot) error {
				id, err := log.Find(args[0])
				if err != nil {
					return err
				}
				entries, err := log.Chain(id)
				if err != nil {
					return err
				}
				sources, err := imported.ReadSources(ctx, log)
				if err != nil {
					return err
				}
				var shown struct {
					listed
					Chain []listed `json:"chain"`
				}
				for _, entry := range entries {
					r, err := entry.Record()
					if err != nil {
						return err
					}
					l := list(entry, r)
					if entry.Kind() != record.KindDocument {
						l.Sources = sources.Of(entry.ID, entry.Recorded)
					}
					shown.Chain = append(shown.Chain, l)
					if entry.ID == id {
						shown.listed = l
					}
				}
				return a.emit(shown, func(p *printer) {
					for _, l := range shown.Chain {
						p.line("%v %s, at position %d, recorded %v", l.Kind, l.ID, l.Position, record.At(l.Recorded))
						p.sources(l.Sources)
						p.record(l.Record)
						p.line("")
					}
				})
			})
		})
}

func (p *printer) sources(s imported.Sources) {
	firstFew(p, s.Files, func(f imported.File) { p.line("imported from %s (%.12s)", f.Name, f.Digest) })
	if !s.Vintage.IsZero() {
		p.line("as of the vintage %v", s.Vintage)
	}
	if !s.Date.IsZero() {
		p.line("published by its source on %v", s.Date)
	}
}

func (a *app) log() *cobra.Command {
	var filter store.Filter
	var limit int64
	var writes bool
	c := a.command("log", "List the records, oldest first",
		`  scorebook log --kind correction,result
  scorebook log --question rain-0612
  scorebook log --writes`,
		cobra.NoArgs, func(ctx context.Context, _ []string) error {
			if writes {
				read := func(log store.Snapshot) ([]store.Write, error) { return log.Writes(ctx) }
				return listFromLog(ctx, a, read, "write", writesHeader, writeCells)
			}
			return a.withLog(ctx, func(log store.Snapshot) error { return a.printLog(log.List(ctx, filter), limit) })
		})
	flags := c.Flags()
	flags.Func("kind", "list only this `KIND`, or several: question, forecast, outcome, correction, evidence, document, result, block", func(names string) error {
		for name := range strings.SplitSeq(names, ",") {
			var kind record.Kind
			if err := kind.UnmarshalText([]byte(name)); err != nil {
				return err
			}
			filter.Kinds = append(filter.Kinds, kind)
		}
		return nil
	})
	flags.StringVar(&filter.Question, "question", "", "list only what concerns the question with this `KEY`")
	flags.StringVar(&filter.Forecaster, "forecaster", "", "list only this forecaster's forecasts and their corrections, by `NAME`")
	flags.Int64Var(&filter.From, "from", 0, "start at this `POSITION`")
	flags.Int64Var(&limit, "limit", 0, "stop after `N` records")
	flags.BoolVar(&writes, "writes", false, "list each import or other write, with the number of its records")
	for _, name := range []string{"kind", "question", "forecaster", "from", "limit"} {
		c.MarkFlagsMutuallyExclusive("writes", name)
	}
	return c
}

// printLog streams, where emit would hold the whole log. A limit of zero is none.
func (a *app) printLog(records iter.Seq2[store.Listed, error], limit int64) error {
	if a.reply != nil {
		return a.reply.takeLog(records, limit)
	}
	p := printer{out: bufio.NewWriter(a.stdout)}
	a.emitted = true
	separator := "["
	var failure error
	printed := int64(0)
	for l, err := range records {
		if err != nil {
			failure = err
			break
		}
		entry := l.Entry
		if a.json {
			text, _ := json.Marshal(list(entry, l.Record)) // It was just decoded.
			_, _ = fmt.Fprintf(p.out, "%s\n  %s", separator, text)
			separator = ","
		} else {
			p.line("%6d  %s  %s  %-10v  %.200s", entry.Position, entry.ID.Short(), entry.Recorded.Format(time.RFC3339), entry.Kind(), describe(l.Record, l.Question))
		}
		printed++
		if _, err := p.out.Write(nil); err != nil || printed == limit {
			break // Whoever was reading has gone, or has had enough.
		}
	}
	if a.json {
		p.lines(strings.TrimPrefix(separator, ",") + "\n]")
	}
	return cmp.Or(failure, p.out.Flush())
}

func describe(r record.Record, question string) string {
	switch r := r.(type) {
	case record.Question:
		return strings.TrimSuffix(r.Key+": "+r.Text, ": ")
	case record.Forecast:
		return fmt.Sprintf("%s: %s gives %s", question, r.Forecaster, describeOutput(r.Output))
	case record.Outcome:
		return fmt.Sprintf("%s: %v", question, r.Answer)
	case record.Correction:
		if r.Replacement == nil {
			return strings.TrimSuffix(fmt.Sprintf("withdraws %s (%s), on %s", r.Corrects.Short(), r.Reason, question), ", on ")
		}
		return fmt.Sprintf("replaces %s (%s) by %s", r.Corrects.Short(), r.Reason, describe(r.Replacement, question))
	case record.Evidence:
		return fmt.Sprintf("%d bytes %s %s", len(r.Content), r.MediaType, r.Source)
	case record.Document:
		return r.Type + " " + r.Key
	case record.Result:
		return fmt.Sprintf("%s of the first %s", r.Method, words.Plural(r.Prefix.Size, "record"))
	case record.Block:
		return fmt.Sprintf("rows from position %d", r.First)
	}
	return ""
}

func describeOutput(o record.Output) string {
	switch o.(type) {
	case nil:
		return "nothing"
	case record.Probability:
		return fmt.Sprint(o)
	}
	text, _ := json.Marshal(o) // it was just decoded
	return fmt.Sprintf("%s %s", strings.ToLower(strings.TrimPrefix(fmt.Sprintf("%T", o), "record.")), text)
}
