// Package ingest turns the files that people have into records: tables (CSV,
// TSV, JSON Lines, JSON arrays), ForecastBench's sets and Prophet Arena's tasks.
// doc/files.md describes them.
//
// Importing is safe to repeat. Rows are compared with the current value of
// their slots, so the same file again appends nothing, and a changed row is
// refused unless a reason is given for correcting it. Nothing ambiguous is
// guessed, and a refused import changes nothing.
//
// Messages name options by the scorebook command's flags: --date-order is
// [Options].DateOrder.
package ingest

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/scorebook/scorebook/store"
)

// Options say how to read files, and what to do about changes. The zero value
// reads ordinary files and refuses changes.
type Options struct {
	Format Format // by default each file's is told from its content
	// Columns gives the header from which a column is taken, or several joined by "+".
	Columns map[Column]string
	// Set gives a column one value in every row.
	Set       map[Column]string
	Percent   bool           // bare probabilities are percentages
	DateOrder DateOrder      // needed only where a column does not settle it
	Decimal   Decimal        // likewise
	Zone      *time.Location // of times that name none, and of the end of a deadline's day; nil is UTC
	Encoding  string         // of text with no byte-order mark, such as "windows-1252"; empty is UTF-8

	// Correct is a reason. With it, rows that differ from the store become corrections.
	Correct string
	// NewMeaning says that corrected questions now ask something else.
	NewMeaning bool
	// WithdrawMissing withdraws stored outcomes that are in a file's scope and not in the file.
	WithdrawMissing bool
	// DryRun gives the account and writes nothing. The book may be read-only.
	DryRun bool
}

// A Format is a sort of file.
type Format string

// The formats.
const (
	CSV           Format = "csv" // with commas, semicolons, tabs or bars
	TSV           Format = "tsv"
	JSONLines     Format = "jsonl"
	JSONArray     Format = "json"
	ForecastBench Format = "forecastbench"
	ProphetArena  Format = "prophet"
)

// A DateOrder says how to read a date such as 03/04/25.
type DateOrder string

// The orders of day, month and year.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
	YearFirst  DateOrder = "ymd"
)

// A Decimal says how to read a number such as 1,234.
type Decimal string

// The decimal marks.
const (
	DecimalPoint Decimal = "point"
	DecimalComma Decimal = "comma"
)

// ErrOptions means that the options are at fault, and no file was read.
var ErrOptions = errors.New("bad option")

// Import appends what the sources hold, in one write. They may come in any
// order. If they are refused, the error is a [*RefusedError], and the account
// still lists the changes that were found.
func Import(ctx context.Context, book *store.Book, opts Options, sources ...Source) (Account, error) {
	im, err := newImporter(ctx, opts)
	if err != nil {
		return Account{}, err
	}
	defer im.closeFiles()
	if err := im.prepare(sources); err != nil {
		// Through Write, so that a book made for this import knows that it is not wanted.
		return Account{}, im.write(book, func(*store.Batch) error { return err })
	}
	err = im.write(book, im.run)
	return im.account, err
}

func badOption(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrOptions, fmt.Sprintf(format, args...))
}
