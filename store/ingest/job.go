package ingest

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/ingest/internal/format"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/reconcile"
	"github.com/scorebook/scorebook/store/ingest/internal/report"
	"github.com/scorebook/scorebook/store/ingest/internal/source"
	"github.com/scorebook/scorebook/store/ingest/internal/table"
)

var (
	// syntaxes holds the formats that are only a way of writing a table.
	syntaxes = map[Format]source.Syntax{
		CSV: source.CSV, TSV: source.TSV, JSONLines: source.JSON, JSONArray: source.JSON, Parquet: source.Parquet, Workbook: source.Workbook,
	}
	dateOrders = map[DateOrder]cell.Orders{"": cell.AnyOrder, DayFirst: cell.DMY, MonthFirst: cell.MDY, YearFirst: cell.YMD}
	decimals   = map[Decimal]cell.Marks{"": 0, DecimalPoint: cell.Point, DecimalComma: cell.Comma}
)

// newJob checks the options, and returns what the readers of an import share.
func newJob(ctx context.Context, o Options) (*format.Job, error) {
	reading := format.Options{
		Format: string(o.Format), Sheet: o.Sheet,
		Columns: byName(o.Columns), Set: byName(o.Set), Derive: byName(o.Derive), Labels: o.Labels,
		Where: o.Where, Melt: o.Melt, Explode: o.Explode, Missing: o.Missing, ForecasterColumns: o.ForecasterColumns,
		Percent: o.Percent, Orders: dateOrders[o.DateOrder], Marks: decimals[o.Decimal], Zone: plainZone(o.Zone),
		Vintage: o.Vintage, SkipBadFiles: o.SkipBadFiles, DateOffset: o.DateOffset,
		TargetData: append([]string(nil), o.TargetData...), // It is nil if it is empty.
	}
	if o.HubHistory != nil {
		reading.HubHistory = func(ctx context.Context, hub string) (format.HubHistory, error) {
			history, err := o.HubHistory(ctx, hub)
			return format.HubHistory(history), err
		}
	}
	textEncoding, err := o.textEncoding()
	if err = cmp.Or(err, o.check(), table.Check(&reading)); err != nil {
		return nil, &OptionError{Options: settingsIn(err), Message: option.Explain(err, o.spell)}
	}
	account := &report.Report{Spell: o.spell, Skipped: map[string]int{}, MissingForecasts: map[string]int{}}
	policy := reconcile.Policy{
		Correct: o.Correct, NewMeaning: o.NewMeaning, WithdrawMissing: o.WithdrawMissing, Force: o.Force, DryRun: o.DryRun,
		SourceDate: o.SourceDate, Vintage: o.Vintage, Zone: reading.Zone,
	}
	return &format.Job{
		Options: reading,
		Context: ctx,
		Unused:  o.settings(),
		Opener:  &source.Opener{Context: ctx, Encoding: textEncoding, Report: account},
		Sink:    reconcile.New(ctx, policy, account),
		Report:  account,
		Names:   table.Names(&reading),
	}, nil
}

func byName(columns map[Column]string) map[string]string {
	named := map[string]string{}
	for column, value := range columns {
		named[string(column)] = value
	}
	return named
}

// check refuses options that no file could obey.
func (o *Options) check() error {
	_, isOrder := dateOrders[o.DateOrder]
	_, isMark := decimals[o.Decimal]
	switch {
	case syntaxes[o.Format] == "" && !slices.Contains([]Format{"", ForecastBench, ProphetArena}, o.Format):
		return fmt.Errorf("%w is not csv, tsv, jsonl, json, parquet, xlsx, forecastbench or prophet", option.Format.To(string(o.Format)))
	case !isOrder:
		return fmt.Errorf("%w is not dmy, mdy or ymd", option.DateOrder.To(string(o.DateOrder)))
	case !isMark:
		return fmt.Errorf("%w is not point or comma", option.Decimal.To(string(o.Decimal)))
	case o.Force && !o.WithdrawMissing:
		return fmt.Errorf("%w needs %w", option.Force, option.WithdrawMissing)
	case o.NewMeaning && o.Correct == "":
		return fmt.Errorf("%w needs %w", option.NewMeaning, option.Correct.To("REASON"))
	}
	return nil
}

func (o *Options) textEncoding() (encoding.Encoding, error) {
	named, err := htmlindex.Get(cmp.Or(o.Encoding, "utf-8"))
	if err != nil {
		return nil, fmt.Errorf("%w is not an encoding, such as windows-1252 or utf-16le", option.Encoding.To(o.Encoding))
	}
	if name, _ := htmlindex.Name(named); name == "utf-8" {
		return encoding.Nop, nil // Its decoder would hide bad bytes.
	}
	return named, nil
}

// plainZone returns [time.UTC] for nil, and for any other name of it, such as Etc/UTC.
func plainZone(zone *time.Location) *time.Location {
	if zone == nil {
		return time.UTC
	}
	epoch := time.Unix(0, 0).In(zone)
	_, offset := epoch.Zone()
	if _, end := epoch.ZoneBounds(); offset == 0 && end.IsZero() {
		return time.UTC
	}
	return zone
}
