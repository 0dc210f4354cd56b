// Package format says what the reader of a format must do, and holds what several
// of them share. Each format is a package beside this one, and ingest lists them.
package format

import (
	"context"
	"io"
	"time"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/reconcile"
	"github.com/scorebook/scorebook/store/ingest/internal/report"
	"github.com/scorebook/scorebook/store/ingest/internal/source"
	"github.com/scorebook/scorebook/store/record"
)

// A Format takes the files that are in it, and returns the rest. It gives [Job.Add] a reader
// for what it takes, and tells [Job.Unused] of each option that it has a use for.
type Format func(job *Job, files []*source.File) (rest []*source.File, err error)

// A Reader turns files into records. Every reader describes its questions before any delivers.
type Reader interface {
	// Describe tells the sink what the files say about questions. There is no store yet.
	Describe() error
	// Deliver gives the sink the files' forecasts and outcomes, and counts their rows.
	Deliver() error
}

// A Job is what the readers of one import share.
type Job struct {
	Options
	Context context.Context
	Unused  option.Unused
	Opener  *source.Opener
	Sink    *reconcile.Sink
	Report  *report.Report
	// Names knows the headers of a table's columns, and those that the options name.
	Names source.Names

	readers []Reader
	last    []func() error
	grids   map[*source.File]*source.Grid
	closers []io.Closer
}

// Options say how to read files. They are documented in ingest.Options, and have been checked.
type Options struct {
	Format string
	Sheet  string

	Columns, Set, Derive, Labels                     map[string]string
	Where, Melt, Explode, Missing, ForecasterColumns []string

	Percent bool
	Orders  cell.Orders // all of them if none is given
	Marks   cell.Marks  // none if none is given
	Zone    *time.Location

	Vintage      record.Time
	SkipBadFiles bool
	TargetData   []string
	DateOffset   int
	HubHistory   func(ctx context.Context, hub string) (HubHistory, error)
}

// A HubHistory is documented in ingest.HubHistory.
type HubHistory struct {
	IssueTimes map[string]time.Time
	Tasks      map[time.Time][]byte
}

// Rearranges reports whether an option says which of a table's cells are which
// columns. A file is then read as a plain table, whatever it looks like.
func (o *Options) Rearranges() bool {
	return len(o.Columns)+len(o.Derive)+len(o.Labels)+len(o.Melt)+len(o.Explode)+len(o.ForecasterColumns) > 0
}

// MayRecognise reports whether a file is JSON that the options leave to be recognised by its fields.
func (o *Options) MayRecognise(f *source.File) bool {
	return f.Syntax == source.JSON && o.Format == "" && len(o.Explode) == 0
}

// Grid returns a file as a table. Several formats may ask, and its header is looked for only once.
func (j *Job) Grid(f *source.File) (*source.Grid, error) {
	if g := j.grids[f]; g != nil {
		return g, nil
	}
	g, err := f.Grid(j.Names, j.Sheet)
	if j.grids == nil {
		j.grids = map[*source.File]*source.Grid{}
	}
	j.grids[f] = g
	return g, err
}

// Add adds a reader to the job.
func (j *Job) Add(r Reader) { j.readers = append(j.readers, r) }

// Finally adds a step that runs once every reader has delivered.
func (j *Job) Finally(step func() error) { j.last = append(j.last, step) }

// Describe has every reader describe its questions.
func (j *Job) Describe() error { return Each(j.readers, Reader.Describe) }

// Deliver has every reader deliver. It then lets go of them, because they hold on to every question.
func (j *Job) Deliver() error {
	readers, last := j.readers, j.last
	j.readers, j.last = nil, nil
	if err := Each(readers, Reader.Deliver); err != nil {
		return err
	}
	return Each(last, func(step func() error) error { return step() })
}

// CloseLater closes something when the import ends.
func (j *Job) CloseLater(c io.Closer) { j.closers = append(j.closers, c) }

// Close lets go of the job's files, and removes the temporary ones.
func (j *Job) Close() {
	j.Opener.Close()
	for _, c := range j.closers {
		_ = c.Close() // It is temporary, or was only read.
	}
	j.closers = nil
}

// NameAfter returns a file's name as that of a forecaster, and says why.
func (j *Job) NameAfter(f *source.File, why string) string {
	j.Report.Cautionf("%s: %s, so the forecaster is %q: %w names it (in a new store, or each row would count twice)",
		f.Name, why, f.Stem(), option.Set.For("forecaster", "NAME"))
	return f.Stem()
}

// Offer offers each file to open, which returns nil for one that is not in its format. It returns those files.
func (j *Job) Offer(files []*source.File, open func(*source.File) (Reader, error)) (rest []*source.File, err error) {
	for _, f := range files {
		switch r, err := open(f); {
		case err != nil:
			return nil, err
		case r == nil:
			rest = append(rest, f)
		default:
			j.Add(r)
		}
	}
	return rest, nil
}

// Each calls step with each item, until one fails.
func Each[T any](items []T, step func(T) error) error {
	for _, item := range items {
		if err := step(item); err != nil {
			return err
		}
	}
	return nil
}

// Overridden returns a copy of f in which every field that set gives has set's value.
func Overridden(f, set record.Forecast) *record.Forecast {
	reconcile.FillForecast(&set, &f)
	return &set
}
