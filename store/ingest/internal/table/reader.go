// Package table reads tables whose rows are forecasts, outcomes, questions or all three.
//
// A header is a name in the user's file. A column is one of the fields that Scorebook
// knows, such as the probability. A [layout] says which of a row's cells give which
// columns. Most tables have one layout. A wide table has one for each forecast in
// a row, and the row is read once by each of them.
//
// A table is read in three steps: [table.layOut] works out its layouts,
// [table.describe] tells the sink about its questions, and [table.deliver] gives
// the sink its forecasts and outcomes.
package table

import (
	"slices"

	"github.com/scorebook/scorebook/store/ingest/internal/format"
	"github.com/scorebook/scorebook/store/ingest/internal/report"
	"github.com/scorebook/scorebook/store/ingest/internal/source"
)

// A reader holds the tables of one import. They are read together, because one may hold another's outcomes.
type reader struct {
	job    *format.Job
	tables []*table
}

// Take is the [format.Format] of tables. It takes every file that it is offered.
func Take(job *format.Job, files []*source.File) (rest []*source.File, err error) {
	tables := make([]*table, len(files))
	for i, f := range files {
		if tables[i], err = open(job, f, len(files) > 1); err != nil {
			return nil, err
		}
	}
	for i, t := range tables {
		t.others = slices.Concat(tables[:i], tables[i+1:])
	}
	job.Add(reader{job, tables})
	return nil, format.Each(tables, (*table).fillGaps)
}

func (r reader) Describe() error {
	for _, t := range r.tables {
		if err := r.job.Report.Keep(t.view.File.Line(0), t.check()); err != nil {
			return err
		}
	}
	if len(r.job.Report.Faults) > 0 {
		return report.ErrRefused
	}
	return format.Each(r.tables, (*table).describe)
}

func (r reader) Deliver() error {
	if err := format.Each(r.tables, (*table).deliver); err != nil {
		return err
	}
	return format.Each(r.tables, (*table).finishOutcomes)
}
