package ingest

import (
	"slices"

	"github.com/scorebook/scorebook/store/ingest/internal/format"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/source"
)

// settings returns the options that say how to read, for which some file must have a use.
func (o *Options) settings() option.Unused {
	given := option.Unused{}
	for name, entries := range map[option.Setting]map[string]string{
		option.Columns: byName(o.Columns), option.Derive: byName(o.Derive), option.Set: byName(o.Set), option.Labels: o.Labels,
	} {
		for key, value := range entries {
			given[name.For(key, value)] = nil
		}
	}
	for name, values := range map[option.Setting][]string{
		option.Where: o.Where, option.Melt: o.Melt, option.Explode: o.Explode, option.Missing: o.Missing, option.ForecasterColumns: o.ForecasterColumns,
	} {
		for _, value := range values {
			given[name.To(value)] = nil
		}
	}
	for name, isGiven := range map[option.Setting]bool{
		option.Percent: o.Percent, option.DateOrder: o.DateOrder != "", option.Decimal: o.Decimal != "", option.Zone: o.Zone != nil,
		option.Encoding: o.Encoding != "", option.Sheet: o.Sheet != "", option.Vintage: !o.Vintage.IsZero(), option.SkipBadFiles: o.SkipBadFiles,
		option.TargetData: len(o.TargetData) > 0, option.DateOffset: o.DateOffset != 0, option.HubHistory: o.HubHistory != nil,
	} {
		if isGiven {
			given[name] = nil
		}
	}
	return given
}

// harmless lists the options that a script may give for every file. If one of them is not needed, that is a warning and no refusal.
var harmless = []option.Setting{option.Set, option.Missing, option.Percent, option.DateOrder, option.Decimal, option.Zone, option.Encoding}

// checkUnused refuses, or warns of, each option that no file has had a use for.
func checkUnused(job *format.Job, first *source.File) error {
	for _, s := range job.Unused.Sorted() {
		switch why := job.Unused[s]; {
		case why != nil:
			return why
		case slices.Contains(harmless, s.To("")):
			job.Report.Warnf("%w has no effect on these files", s)
		default:
			return first.Faultf("%w does not apply to any of the files", s)
		}
	}
	return nil
}
