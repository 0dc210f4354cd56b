package store

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/scorebook/scorebook/store/internal/export"
	"github.com/scorebook/scorebook/store/record"
)

// Export writes the snapshot as JSON Lines that end in its checkpoint, checking
// each record on the way. [Book.Restore] reads them. The export has the lowest
// version that holds its records, so an older release reads it if it can, and
// otherwise says that it needs an upgrade.
func (s Snapshot) Export(ctx context.Context, w io.Writer) error {
	return s.export(ctx, w, export.JSONLines)
}

// ExportCompact is [Snapshot.Export] for a reader who has Scorebook: it writes
// the records' own bytes and their times, compressed. The file is a small part
// of the size, and quicker to read, but people and git cannot read it.
func (s Snapshot) ExportCompact(ctx context.Context, w io.Writer) error {
	return s.export(ctx, w, export.Compact)
}

func (s Snapshot) export(ctx context.Context, w io.Writer, as export.Spelling) error {
	format, err := s.format(ctx)
	if err != nil {
		return err
	}
	out, err := export.NewWriter(w, as, format)
	if err != nil {
		return err
	}
	errRecords := s.exportRecords(ctx, out)
	prefix, err := out.Flush()
	if unsound, ok := errors.AsType[export.UnsoundError](err); ok {
		return cmp.Or(Entry(unsound.Entry).check(), err)
	}
	if err := cmp.Or(err, errRecords); err != nil {
		return err
	}
	// If the stored root cannot be read, the export goes ahead, since it may be rescuing a damaged store.
	if kept, err := s.Prefix(); err == nil && kept != prefix {
		return errOtherRoot
	}
	return out.End()
}

func (s Snapshot) exportRecords(ctx context.Context, out *export.Writer) error {
	for entry, err := range s.Scan(ctx, Query{}) {
		if err == nil {
			err = out.Add(export.Entry(entry))
		}
		if err != nil {
			return err
		}
		if done := entry.Position + 1; done%stretch == 0 || done == s.size {
			Progress{"exporting", done, s.size}.Report(ctx)
		}
	}
	return nil
}

// format returns the newest format that any of the snapshot's records needs.
func (s Snapshot) format(ctx context.Context) (int, error) {
	formats := make([]int, s.size/stretch+1)
	err := s.eachStretch(ctx, "reading", func(from, to int64) error {
		format := 1
		for entry, err := range s.First(to).Scan(ctx, Query{From: from, ReuseData: true}) {
			if err != nil || format == record.NewestFormat() {
				break // Any damage is reported later, when the records are written out.
			}
			format = max(format, record.FormatOf(entry.Data))
		}
		formats[from/stretch] = format
		return nil
	})
	return max(slices.Max(formats), 1), err
}

// Intact returns the longest prefix of the snapshot that has no damage. Export
// it to rescue what a damaged store still holds.
func (s Snapshot) Intact(ctx context.Context) (Snapshot, error) {
	sound := int64(0)
	for entry, err := range s.Scan(ctx, Query{}) {
		if err == nil {
			err = entry.check()
		}
		if errors.Is(err, ErrDamaged) {
			break
		}
		if err != nil {
			return Snapshot{}, err
		}
		sound++
	}
	return s.First(sound), nil
}
