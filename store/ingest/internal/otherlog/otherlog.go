// Package otherlog reads the export of another log.
//
// A record that was corrected there arrives with its whole chain, and with the
// times at which that log recorded each correction. An evaluation here then finds
// the same corrections late, so merging a log cannot make hindsight count.
package otherlog

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/scorebook/scorebook/internal/imported"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest/internal/format"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/report"
	"github.com/scorebook/scorebook/store/ingest/internal/source"
	"github.com/scorebook/scorebook/store/record"
)

// How exports begin. doc/format.md gives the bytes.
const (
	jsonStart    = `{"scorebook_export"`
	compactStart = "\xa1\x70scorebook_export"
)

// Take is the [format.Format] of exports.
func Take(job *format.Job, files []*source.File) ([]*source.File, error) {
	return job.Offer(files, func(f *source.File) (format.Reader, error) {
		switch {
		case !f.BeginsWith(jsonStart) && !f.BeginsWith(compactStart):
			return nil, nil
		case job.Format != "":
			return nil, f.Faultf("%w does not fit: the file is the export of a log", option.Format.To(job.Format))
		}
		return open(job, f)
	})
}

// An export is one other log.
type export struct {
	job       *format.Job
	file      *source.File
	isCompact bool
	log       store.Snapshot

	corrected map[record.ID]bool          // the records that a correction names
	meanings  map[record.ID]meaning       // of its questions
	inherited map[record.ID]imported.Date // of corrections that it had from yet another log
	dates     []imported.Date             // of the corrections that it brings
	sources   imported.SourcesByWrite
	published []publication // of the corrections that it brings, where their imports gave a source date
	flattened int           // counts the corrected forecasts that this log holds without their corrections
}

// A publication says when its source published a correction.
type publication struct {
	correction record.ID
	date       record.Time
}

type meaning struct {
	key       string
	isCurrent bool
}

// open restores the export to a temporary book, which checks every record against the checkpoint at its end.
func open(job *format.Job, f *source.File) (*export, error) {
	book, err := store.OpenTemp()
	if err != nil {
		return nil, err
	}
	job.CloseLater(book)
	e := &export{job: job, file: f, isCompact: f.BeginsWith(compactStart)}
	content := f.Text()
	if e.isCompact {
		content = f.Bytes()
	}
	err = book.Restore(job.Context, content)
	if errors.Is(err, store.ErrDamaged) {
		return nil, f.Faultf("the export does not verify: %w", err)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Name, err)
	}
	e.log = book.Snapshot()
	return e, e.readCorrections()
}

func (e *export) readCorrections() (err error) {
	e.corrected, e.meanings, e.inherited = map[record.ID]bool{}, map[record.ID]meaning{}, map[record.ID]imported.Date{}
	if e.sources, err = imported.ReadSources(e.job.Context, e.log); err != nil {
		return err
	}
	for filed, err := range e.log.Documents(e.job.Context, imported.DatesType) {
		if err = cmp.Or(err, imported.ReadDates(e.log, filed, e.inherited)); err != nil {
			return err
		}
	}
	return e.log.Each(e.job.Context, store.Query{Kinds: []record.Kind{record.KindCorrection}}, func(_ store.Entry, r record.Record) error {
		correction, _ := r.(record.Correction)
		e.corrected[correction.Corrects] = true
		return nil
	})
}

// A chain is a record and its corrections, as the other log has them.
type chain struct {
	entries []store.Entry
	records []record.Record
	last    record.Version
	at      report.Place
}

// each visits every chain of one kind.
func (e *export) each(kind record.Kind, visit func(*chain) error) error {
	for entry, err := range e.log.Scan(e.job.Context, store.Query{Kinds: []record.Kind{kind}}) {
		c := chain{entries: []store.Entry{entry}, at: e.file.Line(int(entry.Position) + 2)} // The first line names the format.
		if e.isCompact {
			c.at.Position = report.Position{Object: int(entry.Position) + 1}
		}
		if err == nil && e.corrected[entry.ID] {
			c.entries, err = e.log.Chain(entry.ID)
		}
		if err != nil {
			return err
		}
		for _, member := range c.entries {
			r, err := member.Record()
			if err != nil {
				return err
			}
			c.records, c.last = append(c.records, r), c.last.Next(member.ID, r)
		}
		e.job.Report.Rows++
		if err := e.job.Sink.Keep(c.at, visit(&c)); err != nil {
			return err
		}
	}
	return nil
}

func (e *export) Describe() error {
	return e.each(record.KindQuestion, func(c *chain) error {
		said, _ := c.last.Value.(record.Question)
		var version record.Version
		for i, entry := range c.entries {
			if i > 0 {
				if err := e.date(entry, entry.ID, version.Meaning); err != nil {
					return err
				}
			}
			version = version.Next(entry.ID, c.records[i])
			e.meanings[version.Meaning] = meaning{said.Key, version.Meaning == c.last.Meaning}
		}
		q, err := e.job.Sink.Declare(said, c.at)
		if len(c.records) > 1 {
			q.Follows(c.records)
		}
		return err
	})
}

// date notes when a correction was published by its source, and when the other log
// recorded it. The correction's ID in this log may differ from its ID there.
func (e *export) date(correction store.Entry, here, question record.ID) error {
	if date := e.sources.Of(correction.ID, correction.Recorded).Date; !date.IsZero() {
		e.published = append(e.published, publication{here, date})
	}
	if question.IsZero() {
		return nil // It corrects an outcome, and so is never late.
	}
	date, isInherited := e.inherited[correction.ID]
	if !isInherited {
		date.Made = correction.Recorded.UnixMicro()
	}
	outcome, err := e.log.Current(record.SlotOf(record.Outcome{Question: question}))
	if outcome.Value != nil && date.Answered == 0 && err == nil {
		var versions []store.Entry
		if versions, err = e.log.Chain(outcome.Newest); err == nil {
			date.Answered = versions[0].Recorded.UnixMicro()
		}
	}
	date.Correction = here
	e.dates = append(e.dates, date)
	return err
}

func (e *export) Deliver() error {
	if err := e.each(record.KindForecast, e.deliverChain); err != nil {
		return err
	}
	if err := e.each(record.KindOutcome, e.deliverChain); err != nil {
		return err
	}
	if e.flattened > 0 {
		e.job.Report.Warnf("%s: forecasts that were corrected there are stored here with their last value, as if never corrected: %d; "+
			"if an earlier release merged them, its late corrections count here, and only an import into a new store undoes that", e.file.Name, e.flattened)
	}
	return e.recordOrigin()
}

// recordOrigin records the other log's checkpoint and the dates of its corrections,
// and carries over its own records of how its files were imported.
func (e *export) recordOrigin() error {
	const datesPerDocument = 10_000
	prefix, err := e.log.Prefix()
	if err != nil {
		return err
	}
	for filed, err := range e.log.Documents(e.job.Context, imported.FilterType, imported.SiteScoresType) {
		if err != nil {
			return err
		}
		e.job.Sink.Origin(filed.Document.Type, filed.Document.Key, filed.Document.Body)
	}
	key := fmt.Sprintf("%d/%v", prefix.Size, prefix.Root)
	sink := e.job.Sink
	sink.Origin(imported.LogType, key, imported.Log{File: filepath.Base(e.file.Name), Checkpoint: prefix, Corrections: len(e.corrected)})
	for i, some := range slices.Collect(slices.Chunk(e.dates, datesPerDocument)) {
		sink.Origin(imported.DatesType, fmt.Sprintf("%s/%d", key, i), imported.Dates{Corrections: some})
	}
	for i, some := range slices.Collect(slices.Chunk(e.published, datesPerDocument)) {
		dates := map[record.ID]record.Time{}
		for _, p := range some {
			dates[p.correction] = p.date
		}
		sink.Origin(imported.SourcesType, fmt.Sprintf("%d/%s/%d", sink.Before().Size(), key, i), imported.Sources{Files: []imported.File{}, Merged: dates})
	}
	e.job.Report.Notef("%s: verified: %d records, root %v. This log vouches only for when it received them, which is now: "+
		"their times of issue, and those of the %d corrections, are the other log's word", e.file.Name, prefix.Size, prefix.Root, len(e.corrected))
	return nil
}
