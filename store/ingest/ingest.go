// Package ingest turns the files that people have into records: tables (CSV,
// JSON, Parquet and xlsx, packed or not), forecast hubs, the files of ForecastBench,
// Prophet Arena and Metaculus, and the exports of other logs. doc/files.md describes them.
//
// Start with [Import], and the zero [Options].
//
// Importing is safe to repeat. Each row is compared with what the store holds for
// it, so importing the same file again appends nothing. A row that has changed is
// refused, unless [Options.Correct] gives a reason for correcting it. Nothing
// ambiguous is guessed, and a refused import changes nothing.
//
// A refusal names the options that would mend it, in [Fault.Options].
package ingest

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest/internal/forecastbench"
	"github.com/scorebook/scorebook/store/ingest/internal/format"
	"github.com/scorebook/scorebook/store/ingest/internal/hub"
	"github.com/scorebook/scorebook/store/ingest/internal/metaculus"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/otherlog"
	"github.com/scorebook/scorebook/store/ingest/internal/prophet"
	"github.com/scorebook/scorebook/store/ingest/internal/reconcile"
	"github.com/scorebook/scorebook/store/ingest/internal/scored"
	"github.com/scorebook/scorebook/store/ingest/internal/source"
	"github.com/scorebook/scorebook/store/ingest/internal/table"
)

// formats lists the formats in the order in which they are offered the files. Tables take whatever is left.
var formats = []format.Format{hub.Take, otherlog.Take, forecastbench.Take, prophet.Take, metaculus.Take, scored.Take, table.Take}

// A Source is something to import.
type Source struct {
	name   string
	reader io.Reader
}

// File returns the source at path: a file, or the folder of a hub or of Metaculus's export.
func File(path string) Source { return Source{name: path} }

// Reader returns a source that reads r, and that messages call by the given name. Its
// content is copied to a temporary file, because some files take two passes to read.
func Reader(name string, r io.Reader) Source { return Source{name, r} }

func (s Source) open(opener *source.Opener) ([]*source.File, error) {
	if s.reader == nil {
		return opener.Open(s.name)
	}
	return opener.Copy(s.name, s.reader)
}

// Import appends what the sources hold, in one write. They may come in any
// order. If they are refused, the error is a [*RefusedError], and the account
// still lists the changes that were found.
func Import(ctx context.Context, book *store.Book, opts Options, sources ...Source) (Account, error) {
	prepared, err := Prepare(ctx, opts, sources...)
	if errors.Is(err, ErrOptions) {
		return Account{}, err
	}
	if err != nil {
		// The error goes through a write, because a store that was created for this import is removed only if a write fails.
		return Account{}, opts.write(ctx, book, func(*store.Batch) error { return err })
	}
	defer prepared.Close()
	return prepared.Import(book)
}

// A Prepared import has opened its files and copied its pipes, and has not yet touched a store.
type Prepared struct {
	opts Options
	job  *format.Job // nil once it is used or closed
}

// Prepare does the part of [Import] that needs no store, so that a slow pipe does not
// keep the store locked. The context applies to [Prepared.Import] too. The caller must close the result.
func Prepare(ctx context.Context, opts Options, sources ...Source) (*Prepared, error) {
	job, err := newJob(ctx, opts)
	if err != nil {
		return nil, err
	}
	p := &Prepared{opts: opts, job: job}
	if err := p.prepare(sources); err != nil {
		p.Close()
		return nil, refusal(job.Report, err)
	}
	return p, nil
}

func (p *Prepared) prepare(sources []Source) error {
	files, err := p.open(sources)
	if err != nil || len(files) == 0 {
		return err
	}
	rest := files
	for _, take := range formats {
		if rest, err = take(p.job, rest); err != nil {
			return err
		}
	}
	if err := checkUnused(p.job, files[0]); err != nil {
		return err
	}
	for _, f := range p.job.Opener.Files() {
		p.job.Sink.Source(reconcile.Source{Name: filepath.Base(f.Name), Digest: f.Digest})
	}
	return p.job.Describe()
}

// open returns the files that the sources hold, each with the syntax that the options give it.
func (p *Prepared) open(sources []Source) (files []*source.File, err error) {
	for _, s := range sources {
		inside, err := s.open(p.job.Opener)
		if err != nil {
			return nil, err
		}
		files = append(files, inside...)
	}
	given := syntaxes[p.opts.Format]
	for _, f := range files {
		isText := f.Syntax == source.CSV || f.Syntax == source.JSON
		switch {
		case isText:
			p.job.Unused.Use(option.Encoding)
			f.Syntax = cmp.Or(given, f.Syntax)
		case p.opts.Format != "" && given != f.Syntax:
			return nil, f.Faultf("%w does not fit: the file is %s", option.Format.To(string(p.opts.Format)), f.Syntax)
		}
	}
	return files, nil
}

// Import does the rest of [Import]. It can be called once.
func (p *Prepared) Import(book *store.Book) (Account, error) {
	if p.job == nil {
		return Account{}, errors.New("a prepared import can be run only once, before it is closed")
	}
	defer p.Close()
	err := p.opts.write(p.job.Context, book, func(batch *store.Batch) error {
		return p.job.Sink.Write(batch, p.job.Deliver)
	})
	err = refusal(p.job.Report, err)
	return accountOf(p.job.Report), err
}

// Close lets go of the files, and removes the temporary ones.
func (p *Prepared) Close() {
	if p.job != nil {
		p.job.Close()
		p.job = nil
	}
}
