package export

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/scorebook/scorebook/store/internal/draft"
	"github.com/scorebook/scorebook/store/proof"
	"github.com/scorebook/scorebook/store/record"
)

// A Log takes an export's records in order, and refuses one that breaks a log's rules.
type Log interface {
	// Add takes a valid record that was recorded at the given Unix microsecond.
	Add(d *draft.Draft, recorded int64) error
	// Prefix returns the size and root of the records so far.
	Prefix() record.Prefix
}

// A Fault says where an export is not as it was written, and how.
type Fault struct {
	where string
	err   error
}

func (f *Fault) Error() string { return fmt.Sprintf("%s: %.300v", f.where, f.err) }

// Begins reports whether a file begins as an export does. It consumes nothing.
func Begins(r *bufio.Reader) bool { return isPacked(r) || isCompact(r) || isLines(r) }

// Read gives each record of an export, in either form, to an empty log. It then
// checks that the log has the root in the export's checkpoint. The error is a [*Fault], unless
// the export is from a newer release or could not be read.
func Read(ctx context.Context, from io.Reader, log Log) error {
	content := unpack(from)
	if !isCompact(content) {
		return decode(ctx, newLineDecoder(content, log))
	}
	d, err := newCompactDecoder(content, log)
	if err != nil {
		return blame("the header", err)
	}
	return decode(ctx, d)
}

// StatedPrefix returns the size and root that an export states at its end. It
// checks none of the records.
func StatedPrefix(from *io.SectionReader) (record.Prefix, error) {
	var text string
	var err error
	if content := unpack(io.NewSectionReader(from, 0, from.Size())); isCompact(content) {
		text, err = lastItem(content)
	} else {
		text, err = lastLine(from)
	}
	if err != nil {
		return record.Prefix{}, fmt.Errorf("not a whole Scorebook export: %w", err)
	}
	checkpoint, err := proof.ParseCheckpoint([]byte(text))
	return checkpoint.Prefix, err
}

var (
	errNoExport  = errors.New("not a Scorebook export")
	errCutShort  = errors.New("the export is cut short: it does not end in a checkpoint")
	errAfterEnd  = errors.New("there is more after the checkpoint, which must come last")
	firstInstant = time.Date(1, 1, 1, 0, 0, 0, 1000, time.UTC).UnixMicro()
	lastInstant  = time.Date(10000, 1, 1, 0, 0, 0, -1000, time.UTC).UnixMicro()
)

// ended turns the end of the input into [errCutShort], for a place where the export must go on.
func ended(err error) error {
	_, isUnread := errors.AsType[readError](err)
	if !isUnread && (errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)) {
		return errCutShort
	}
	return err
}

// blame wraps err in a [Fault], unless reading failed or the export is from a later release.
func blame(where string, err error) error {
	if _, isUnread := errors.AsType[readError](err); isUnread || errors.Is(err, record.ErrNewerVersion) {
		return err
	}
	return &Fault{where, err}
}

func checkFormat(format int64) error {
	switch {
	case format > int64(record.NewestFormat()):
		return fmt.Errorf("export format %d: %w", format, record.ErrNewerVersion)
	case format < 1:
		return errNoExport
	}
	return nil
}

// A receiver passes an export's records to a log, whichever form they came in.
type receiver struct {
	log      Log
	added    int64 // how many records the log has taken
	recorded int64 // when the last of them was recorded
}

// add takes the next record, which was recorded at the given Unix microsecond.
func (r *receiver) add(d *draft.Draft, recorded int64) error {
	switch {
	case recorded < firstInstant || recorded > lastInstant:
		return errors.New("recorded at no time in the years 1 to 9999")
	case r.added > 0 && recorded < r.recorded:
		return errors.New("recorded earlier than the record before")
	case d.Err != nil:
		return d.Err
	}
	if err := r.log.Add(d, recorded); err != nil {
		return err
	}
	r.added, r.recorded = r.added+1, recorded
	return nil
}

// end checks the log against the export's checkpoint.
func (r *receiver) end(text string) error {
	checkpoint, err := proof.ParseCheckpoint([]byte(text))
	if actual := r.log.Prefix(); err == nil && actual != checkpoint.Prefix {
		err = fmt.Errorf("the checkpoint, of %d records, is not that of the %d records above it", checkpoint.Size, actual.Size)
	}
	return err
}
