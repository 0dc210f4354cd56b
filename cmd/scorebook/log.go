package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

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
}

func list(entry store.Entry) (listed, error) {
	r, err := entry.Record()
	return listed{entry.Position, entry.ID, entry.Recorded, entry.Kind(), r}, err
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
				var shown struct {
					listed
					Chain []listed `json:"chain"`
				}
				for _, entry := range entries {
					l, err := list(entry)
					if err != nil {
						return err
					}
					if shown.Chain = append(shown.Chain, l); l.ID == id {
						shown.listed = l
					}
				}
				return a.emit(shown, func(p *printer) {
					for _, l := range shown.Chain {
						var text strings.Builder
						_ = writeJSON(&text, l.Record) // it was just decoded
						p.line("%v %s, at position %d, recorded %v", l.Kind, l.ID, l.Position, record.At(l.Recorded))
						p.lines(text.String())
					}
				})
			})
		})
}

// A logFilter chooses records, and remembers what later ones need to be chosen and described.
type logFilter struct {
	kinds                []record.Kind
	question, forecaster string
	from, limit          int64

	keys        map[record.ID]string // of questions, by the records that began their meanings
	correctable map[record.ID]bool   // records whose corrections are chosen
}

func (a *app) log() *cobra.Command {
	f := logFilter{keys: map[record.ID]string{}, correctable: map[record.ID]bool{}}
	c := a.command("log", "List the records, oldest first",
		`  scorebook log --kind correction,result
  scorebook log --question rain-0612`,
		cobra.NoArgs, func(ctx context.Context, _ []string) error {
			return a.withLog(ctx, func(log store.Snapshot) error { return a.printLog(&f, f.choose(ctx, log)) })
		})
	c.Flags().Func("kind", "list only this `KIND`, or several: question, forecast, outcome, correction, evidence, document, result, block", func(names string) error {
		for name := range strings.SplitSeq(names, ",") {
			f.kinds = append(f.kinds, 0)
			if err := f.kinds[len(f.kinds)-1].UnmarshalText([]byte(name)); err != nil {
				return err
			}
		}
		return nil
	})
	c.Flags().StringVar(&f.question, "question", "", "list only what concerns the question with this `KEY`")
	c.Flags().StringVar(&f.forecaster, "forecaster", "", "list only this forecaster's forecasts and their corrections, by `NAME`")
	c.Flags().Int64Var(&f.from, "from", 0, "start at this `POSITION`")
	c.Flags().Int64Var(&f.limit, "limit", 0, "stop after `N` records")
	return c
}

// printLog streams, where emit would hold the whole log.
func (a *app) printLog(f *logFilter, entries iter.Seq2[listed, error]) (err error) {
	p, separator := printer{bufio.NewWriter(a.stdout)}, "["
	a.emitted = true
	for l, failure := range entries {
		if err = failure; err != nil {
			break
		}
		if !a.json {
			p.line("%6d  %s  %s  %-10v  %.200s", l.Position, l.ID.Short(), l.Recorded.Format(time.RFC3339), l.Kind, f.describe(l.Record))
			continue
		}
		text, _ := json.Marshal(l) // it was just decoded
		_, _ = fmt.Fprintf(p.out, "%s\n  %s", separator, text)
		separator = ","
	}
	if a.json {
		p.lines(strings.TrimPrefix(separator, ",") + "\n]")
	}
	return cmp.Or(err, p.out.Flush())
}

func (f *logFilter) choose(ctx context.Context, log store.Snapshot) iter.Seq2[listed, error] {
	return func(yield func(listed, error) bool) {
		var query store.Query
		if len(f.kinds) > 0 && f.question == "" && f.forecaster == "" {
			query.Kinds = append([]record.Kind{record.KindQuestion, record.KindCorrection}, f.kinds...)
		}
		n := int64(0)
		for entry, err := range log.Scan(ctx, query) {
			var l listed
			if err == nil {
				l, err = list(entry)
			}
			if err == nil && (!f.concerns(l) || l.Position < f.from || (len(f.kinds) > 0 && !slices.Contains(f.kinds, l.Kind))) {
				continue
			}
			if n++; !yield(l, err) || n == f.limit {
				return
			}
		}
	}
}

func (f *logFilter) concerns(l listed) (chosen bool) {
	asked := func(key string) bool { return f.question == "" || key == f.question }
	switch r := l.Record.(type) {
	case record.Question:
		f.keys[l.ID], chosen = r.Key, asked(r.Key) && f.forecaster == ""
	case record.Forecast:
		chosen = asked(f.keys[r.Question]) && (f.forecaster == "" || r.Forecaster == f.forecaster)
	case record.Outcome:
		chosen = asked(f.keys[r.Question]) && f.forecaster == ""
	case record.Correction:
		if q, ok := r.Replacement.(record.Question); ok {
			f.keys[l.ID] = q.Key
		}
		chosen = f.correctable[r.Corrects]
	}
	if f.question == "" && f.forecaster == "" {
		return true
	}
	if chosen {
		f.correctable[l.ID] = true
	}
	return chosen
}

func (f *logFilter) describe(r record.Record) string {
	switch r := r.(type) {
	case record.Question:
		return strings.TrimSuffix(r.Key+": "+r.Text, ": ")
	case record.Forecast:
		return fmt.Sprintf("%s: %s gives %s", f.keys[r.Question], r.Forecaster, describeOutput(r.Output))
	case record.Outcome:
		return fmt.Sprintf("%s: %v", f.keys[r.Question], r.Answer)
	case record.Correction:
		if r.Replacement == nil {
			return fmt.Sprintf("withdraws %s (%s)", r.Corrects.Short(), r.Reason)
		}
		return fmt.Sprintf("replaces %s (%s) by %s", r.Corrects.Short(), r.Reason, f.describe(r.Replacement))
	case record.Evidence:
		return fmt.Sprintf("%d bytes %s %s", len(r.Content), r.MediaType, r.Source)
	case record.Document:
		return r.Type + " " + r.Key
	case record.Result:
		return fmt.Sprintf("%s of the first %s", r.Method, plural(r.Prefix.Size, "record"))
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
