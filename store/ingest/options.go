package ingest

import (
	"context"
	"time"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest/internal/forecastbench"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/prophet"
	"github.com/scorebook/scorebook/store/record"
)

// Options say how to read files, and what to do about changes. The zero value
// reads ordinary files and refuses changes.
type Options struct {
	Format Format // if it is empty, each file's format is recognised from its content
	// Columns gives the header from which a column is taken, or several joined by
	// "+". A path such as "forecast.probability" reaches into a cell that holds JSON.
	Columns map[Column]string
	// Set gives a column one value in every row. An empty value says that the table has no such column.
	Set       map[Column]string
	Percent   bool           // bare probabilities are percentages
	DateOrder DateOrder      // needed only if a column's own dates do not show the order
	Decimal   Decimal        // needed only if the file's own numbers do not show the mark
	Zone      *time.Location // of times that name none, and of the end of a deadline's day; nil is UTC
	Encoding  string         // of text with no byte-order mark, such as "windows-1252"; empty is UTF-8

	// Where keeps only the rows that meet every condition. A condition is an expression
	// over the file's own headers. The log records it, and how many rows it left out.
	Where []string
	// Derive computes a column from an expression, which the log records too.
	Derive map[Column]string
	// Missing lists codes that stand for no value, such as "-99". Each blanks only the cells that hold it.
	Missing []string

	// Melt reads a wide table. Each pattern names columns in braces and takes the headers
	// that fit it: with "q{quantile_level}", the cells under q0.1 are 10% quantiles.
	Melt []string
	// Explode names cells that hold JSON lists, and reads a row for each element.
	// The elements' fields are then headers, such as "forecasts.user".
	Explode []string
	// Labels gives the header or the expression for each label's probability, where a row is a whole distribution.
	Labels map[string]string
	// ForecasterColumns lists headers that each hold the forecasts of the forecaster that they name.
	ForecasterColumns []string
	// Sheet names the sheet of a workbook that has several.
	Sheet string

	// Vintage takes a hub's outcomes from the last snapshot of its time series up
	// to that date, in place of its oracle output.
	Vintage record.Time
	// TargetData names files that hold a hub's outcomes, in place of its standard target
	// data. Columns and Set then give "observation", "as_of", the date and the hub's task IDs.
	TargetData []string
	// DateOffset is a number of days to add to the day observed, in a hub where that day follows from a round's date and a horizon.
	DateOffset int
	// HubHistory returns the history of the hub in a folder, by which its forecasts are held to their deadlines.
	HubHistory func(ctx context.Context, hub string) (HubHistory, error)
	// SkipBadFiles goes on without those of a hub's forecast files that cannot be read, and records each.
	SkipBadFiles bool

	// Correct is a reason. With it, rows that differ from the store become corrections.
	Correct string
	// NewMeaning says that corrected questions now ask something else.
	NewMeaning bool
	// WithdrawMissing withdraws the stored outcomes that a file should have and lacks,
	// and the stored forecasts that a hub no longer has.
	WithdrawMissing bool
	// Force lets WithdrawMissing withdraw most of them. Without it, such a file is refused as cut off.
	Force bool
	// SourceDate is when the source published the files. It is recorded with their names
	// and digests, and shown beside corrections. Whether one is late still goes by the log's clock.
	SourceDate record.Time
	// DryRun gives the account and writes nothing. The book may be read-only.
	DryRun bool

	// Spell writes an option in messages. If it is nil, they are written as [Setting.String]
	// does. A program with options of its own, such as flags, can have those named instead.
	Spell func(Setting) string
}

// A HubHistory is what a hub's version control knows, and its files do not say.
type HubHistory struct {
	// IssueTimes says when each forecast file was issued, by its path from the hub's
	// folder, with forward slashes. A file that it leaves out is a bad file.
	IssueTimes map[string]time.Time
	// Tasks may hold each version of hub-config/tasks.json, by the time at which it took effect.
	// A round then has the deadline that it had at the time, and not the one that today's version gives it.
	Tasks map[time.Time][]byte
}

// A Column is the name of one of a table's columns, such as "probability", or
// of a tag, such as "tag.region". doc/files.md lists them.
type Column string

// A Format is a sort of file.
type Format string

// The formats.
const (
	CSV           Format = "csv" // with commas, semicolons, tabs, bars or spaces
	TSV           Format = "tsv"
	JSONLines     Format = "jsonl"
	JSONArray     Format = "json"
	Parquet       Format = "parquet"
	Workbook      Format = "xlsx"
	ForecastBench Format = forecastbench.Format
	ProphetArena  Format = prophet.Format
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

// A Setting is one of the [Options] that a message names, with a value if the message gives one.
// A value in capitals, such as HEADER, stands for one that the user must choose.
type Setting struct {
	Option string `json:"option"`        // the name of the field, such as "DateOrder"
	Key    string `json:"key,omitempty"` // if the field is a map
	Value  string `json:"value,omitempty"`
}

// String returns the setting as Go code, such as Options.Columns["point"] = "yhat".
func (s Setting) String() string { return option.Setting(s).Error() }

func (o *Options) spell(s option.Setting) string {
	if o.Spell == nil {
		return s.Error()
	}
	return o.Spell(Setting(s))
}

func (o *Options) write(ctx context.Context, book *store.Book, fill func(*store.Batch) error) error {
	if o.DryRun {
		return book.Rehearse(ctx, fill)
	}
	return book.Write(ctx, fill)
}
