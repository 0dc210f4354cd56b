package hub

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/ingest/internal/hubverse"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/report"
	"github.com/scorebook/scorebook/store/ingest/internal/source"
)

// suggestTargetData names the files that might hold a hub's outcomes, each with the options that would read it.
func (o *observations) suggestTargetData() {
	const most = 6
	paths, _, _ := o.list(targetFolder) // A folder that cannot be listed has nothing to suggest.
	// Hubs keep their old versions in deeper folders, and under names that begin with a date.
	slices.Reverse(paths)
	slices.SortStableFunc(paths, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	paths = slices.DeleteFunc(slices.Clone(paths), func(name string) bool { return strings.Count(name, "/") > strings.Count(paths[0], "/") })
	slices.SortStableFunc(paths, func(a, b string) int { return cmp.Compare(countDigits(path.Base(a)), countDigits(path.Base(b))) })

	o.job.Report.Warnf("%s has neither %s nor %s, so no outcome is read: %w names the hub's own file of outcomes, and may be repeated",
		o.folder.Name, oracleOutput, timeSeries, option.TargetData.To("FILE"))
	for _, name := range paths[:min(len(paths), most)] {
		o.read(name, new(report.Report), func(l layout) error { // A file that cannot be read is not suggested.
			p := o.newParser(l)
			_, lacking := p.findJoin()
			o.job.Report.Warnf("this file might hold the outcomes: %w", p.suggestFile(lacking))
			return nil
		})
	}
}

func countDigits(s string) int {
	return len(slices.DeleteFunc([]byte(s), func(c byte) bool { return c < '0' || c > '9' }))
}

// suggestFile returns all the options that would read the file, as a piece of a message.
func (p *targetParser) suggestFile(lacking []string) error {
	settings := p.suggestColumns(lacking)
	advice := option.Together(append([]option.Setting{option.TargetData.To(p.file.Name)}, settings...))
	for _, s := range settings {
		if s.Option == option.Set.Option {
			values := p.config.Observed(slices.Index(p.config.TaskIDs, s.Key))
			advice = fmt.Errorf("%w (where the %s is one of %.300s)", advice, s.Key, fmt.Sprintf("%q", values))
		} else if s.Value == "HEADER" {
			advice = fmt.Errorf("%w (its headers are %.300s)", advice, strings.Join(p.grid.Header, ", "))
		}
	}
	return advice
}

// suggestColumns returns an option for each column that the file lacks. It names a
// header only if the first rows single one out, and otherwise leaves the user to choose.
func (p *targetParser) suggestColumns(lacking []string) (settings []option.Setting) {
	columns := p.sample()
	for _, name := range lacking {
		i := slices.Index(p.config.TaskIDs, name)
		fits := hubverse.IsDate
		if name == observationHeader {
			fits = func(s string) bool { _, err := p.number(s); return err == nil }
		} else if i >= 0 && name != p.config.DateID {
			values := p.config.Observed(i)
			fits = func(s string) bool { return slices.Contains(values, s) }
		}
		var headers []string
		for at, cells := range columns {
			if misfits := slices.DeleteFunc(slices.Clone(cells), fits); 2*len(misfits) < len(cells) {
				headers = append(headers, p.grid.Header[at])
			}
		}
		switch {
		case name == observationHeader && slices.Contains(headers, valueHeader):
			settings = append(settings, option.Columns.For(name, valueHeader))
		case len(headers) == 1:
			settings = append(settings, option.Columns.For(name, headers[0]))
			columns[slices.Index(p.grid.Header, headers[0])] = nil
		case headers == nil && i >= 0 && p.config.Distinguishes(i):
			settings = append(settings, option.Set.For(name, "VALUE"))
		default:
			settings = append(settings, option.Columns.For(name, "HEADER"))
		}
	}
	return settings
}

// sample returns the first values in each column that has no use yet.
func (p *targetParser) sample() [][]string {
	const enough = 500
	columns := make([][]string, len(p.grid.Header))
	_ = p.grid.Rows(func(row *source.Row) error { // Whatever stops it, the rows so far will do.
		for at, value := range row.Cells {
			if !cell.Missing(value) && !slices.Contains(p.cells, at) && at != p.asOfAt && at != p.valueAt {
				columns[at] = append(columns[at], strings.Clone(value))
			}
		}
		if row.Number == enough {
			return source.ErrEnough
		}
		return nil
	})
	return columns
}
