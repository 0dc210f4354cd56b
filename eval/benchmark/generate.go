package benchmark

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/eval/ranking"
	"github.com/scorebook/scorebook/rules/resolve"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// maxBacklog is how many releases of one template a tick generates. More means a wrong start or clock.
const maxBacklog = 1000

// generate appends every release that is due, in one write, and returns the docket after it.
func generate(ctx context.Context, book *store.Book, config Config, report *Report) (docket *resolve.Docket, err error) {
	var due []resolve.Release
	var sizeBefore int64
	err = book.Write(ctx, func(b *store.Batch) error {
		report.At, sizeBefore = b.Recorded(), b.Before().Size()
		if docket, err = ranking.Docket(ctx, b.Before()); err != nil {
			return err
		}
		if err := config.check(ctx, b.Before(), docket); err != nil {
			return err
		}
		for _, t := range config.Templates {
			before := len(due)
			for r := range t.Releases(report.At) {
				if docket.Find(r.Key()) == nil {
					due = append(due, r)
				}
				if len(due) > before+maxBacklog {
					return fmt.Errorf("template %s has over %d releases due at once: check its start, and the clock", t.Name, maxBacklog)
				}
			}
		}
		slices.SortFunc(due, func(a, b resolve.Release) int {
			return cmp.Or(a.Date.Compare(b.Date), strings.Compare(a.Template.Name, b.Template.Name))
		})
		for _, r := range due {
			if err := release(b, r); err != nil {
				return fmt.Errorf("generate %s: %w", r.Key(), err)
			}
		}
		return nil
	})
	if err != nil || len(due) == 0 {
		return docket, err
	}
	known := len(docket.Generations)
	if err := ranking.ExtendDocket(ctx, docket, book.Snapshot(), sizeBefore); err != nil {
		return nil, err
	}
	for _, g := range docket.Generations[known:] {
		report.Generated = append(report.Generated, describe(g, report.At))
	}
	return docket, nil
}

// check refuses a config that is at odds with the log.
func (c Config) check(ctx context.Context, log store.Snapshot, docket *resolve.Docket) error {
	templates := map[string]resolve.Template{}
	for _, g := range docket.Generations {
		templates[g.Release.Template.Name] = g.Release.Template
	}
	for _, t := range c.Templates {
		if used, ok := templates[t.Name]; ok && used != t {
			return fmt.Errorf("template %s has been used and cannot change, but differs in %s: give the new one another name", t.Name, differences(used, t))
		}
		templates[t.Name] = t
	}
	wanted := map[string]bool{}
	for _, t := range templates {
		wanted[t.Series] = wanted[t.Series] || t.Source == resolve.Stooq
	}
	for series := range c.StooqFiles {
		if !wanted[series] {
			return fmt.Errorf("there is a file for %.80q, but no template has that series from stooq", series)
		}
	}
	return c.Ranking.Check(ctx, log)
}

func release(b *store.Batch, r resolve.Release) error {
	question := r.Question()
	state, err := b.Current(record.SlotOf(question))
	if err != nil {
		return err
	}
	var taken record.ID
	if state.Value != nil && state.Meaning != question.ID() {
		taken = state.Newest
	}
	records, err := r.Generate(taken)
	if err != nil {
		return err
	}
	return addAll(b, records)
}

func addAll(b *store.Batch, records []record.Record) error {
	for _, r := range records {
		if _, err := b.Add(r); err != nil {
			return err
		}
	}
	return nil
}
