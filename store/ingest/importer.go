package ingest

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// A reader knows one file's format. An import asks every file to describe its
// questions before it asks any to deliver the rest, so their order does not matter.
type reader interface {
	// describe passes what the file says about questions to [importer.describe].
	describe() error
	// deliver passes on its forecasts and outcomes, and counts its rows.
	deliver() error
}

type importer struct {
	ctx      context.Context
	opts     Options
	encoding encoding.Encoding

	files   []*file
	readers []reader // one for each file
	batch   *store.Batch
	account Account
	refusal RefusedError

	estimates bool // whether a table has points or intervals
	questions map[string]*question
	order     []*question      // in which they were first named
	rounds    map[string]place // those of ForecastBench whose resolution sets were read
	met       map[int64]uint64 // a bit for the position of each stored forecast that a row has matched
}

func newImporter(ctx context.Context, opts Options) (*importer, error) {
	im := &importer{
		ctx: ctx, opts: opts, encoding: encoding.Nop,
		account:   Account{Skipped: map[string]int{}, Changes: []Change{}, Missing: []string{}, Notes: []string{}, Cautions: []string{}},
		questions: map[string]*question{}, rounds: map[string]place{}, met: map[int64]uint64{},
	}
	im.opts.Zone = cmp.Or(opts.Zone, time.UTC)
	for _, column := range slices.Concat(slices.Sorted(maps.Keys(opts.Columns)), slices.Sorted(maps.Keys(opts.Set))) {
		if _, ok := column.field(); !ok {
			return nil, badOption("%q is not a column: they are %v", column, columnNames())
		}
	}
	switch {
	case !slices.Contains([]Format{"", CSV, TSV, JSONLines, JSONArray, ForecastBench, ProphetArena}, opts.Format):
		return nil, badOption("the format %q is not csv, tsv, jsonl, json, forecastbench or prophet", opts.Format)
	case !slices.Contains([]DateOrder{"", DayFirst, MonthFirst, YearFirst}, opts.DateOrder):
		return nil, badOption("the date order %q is not dmy, mdy or ymd", opts.DateOrder)
	case !slices.Contains([]Decimal{"", DecimalPoint, DecimalComma}, opts.Decimal):
		return nil, badOption("the decimal mark %q is not point or comma", opts.Decimal)
	case opts.NewMeaning && opts.Correct == "":
		return nil, badOption("--new-meaning needs --correct REASON")
	case opts.Encoding != "":
		named, err := htmlindex.Get(opts.Encoding)
		if err != nil {
			return nil, badOption("%q is not an encoding, such as windows-1252 or utf-16le", opts.Encoding)
		}
		if name, _ := htmlindex.Name(named); name != "utf-8" { // whose decoder would hide bad bytes
			im.encoding = named
		}
	}
	return im, nil
}

func (im *importer) closeFiles() {
	for _, f := range im.files {
		f.close()
	}
}

// prepare does all that needs no store, before the write begins.
func (im *importer) prepare(sources []Source) error {
	for _, source := range sources {
		f, err := source.open(im.encoding)
		if err != nil {
			return err
		}
		im.files = append(im.files, f)
		r, err := im.readerOf(f)
		if err != nil {
			return im.conclude(f, err)
		}
		im.readers = append(im.readers, r)
	}
	if err := im.checkMappings(); err != nil {
		return err
	}
	return im.pass(reader.describe)
}

func (im *importer) readerOf(f *file) (reader, error) {
	format, err := f.sniff(im.ctx)
	if err != nil {
		return nil, err
	}
	switch format = cmp.Or(im.opts.Format, format); format {
	case ForecastBench:
		return newForecastBench(im, f)
	case ProphetArena:
		return &prophet{im, f}, nil
	}
	return newTable(im, f, format)
}

func (im *importer) pass(step func(reader) error) error {
	for i, r := range im.readers {
		if err := im.conclude(im.files[i], step(r)); err != nil {
			return err
		}
	}
	return nil
}

func (im *importer) write(book *store.Book, fill func(*store.Batch) error) error {
	if im.opts.DryRun {
		return book.Rehearse(im.ctx, fill)
	}
	return book.Write(im.ctx, fill)
}

func (im *importer) run(batch *store.Batch) error {
	im.batch = batch
	for _, q := range im.order {
		if err := im.note(q.at, im.settleQuestion(q)); err != nil {
			return err
		}
	}
	if err := im.pass(reader.deliver); err != nil {
		return err
	}
	for _, q := range im.order {
		if q.outcome != nil {
			if err := im.note(q.outcome.at, im.settleOutcome(q)); err != nil {
				return err
			}
		}
	}
	if len(im.refusal.Faults) == 0 || im.opts.DryRun {
		if err := im.findMissing(); err != nil {
			return err
		}
	}
	if len(im.refusal.Faults) > 0 {
		return &im.refusal
	}
	im.noteSurprises()
	return nil
}

// noteSurprises points out what a slip of typing would have caused.
func (im *importer) noteSurprises() {
	account := &im.account
	strangers := slices.DeleteFunc(im.order, func(q *question) bool { return !q.fresh || q.fields != nil })
	if len(strangers) > 0 && im.batch.Before().Size() > 0 {
		account.Notes = append(account.Notes, fmt.Sprintf("questions that the store lacked were made from their keys alone: %d, such as %q; "+
			"keys must match exactly, and --dry-run shows this without writing", len(strangers), strangers[0].key))
	}
	if slices.ContainsFunc(account.Changes, func(c Change) bool { return c.Kind != record.KindOutcome }) {
		account.Notes = append(account.Notes, "a forecast or question that is corrected after its outcome is scored as it was, "+
			"unless the evaluation has --accept-late-corrections")
	}
}
