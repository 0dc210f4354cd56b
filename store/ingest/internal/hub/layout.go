package hub

import (
	"errors"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/ingest/internal/hubverse"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/report"
	"github.com/scorebook/scorebook/store/ingest/internal/source"
	"github.com/scorebook/scorebook/store/ingest/internal/text"
)

// A layout says which cell holds each task ID of a file, or −1.
type layout struct {
	*hub
	file *source.File
	grid *source.Grid
	// found keeps the faults of its rows.
	found *report.Report
	// header is the grid's, and after it the columns that partitions or options add.
	header     []string
	partitions []string // their values
	cells      []int
}

// layOut finds a file's header, and calls parse with its layout.
func (h *hub) layOut(f *source.File, found *report.Report, parse func(layout) error) error {
	if f.Syntax != source.CSV && f.Syntax != source.Parquet && f.Syntax != source.Arrow {
		return f.Faultf("a hub's files are CSV, Parquet or Arrow")
	}
	g, err := f.Grid(func(header string) source.Name { return h.headers[text.Bare(header)] }, "")
	if err != nil {
		return err
	}
	l := layout{hub: h, file: f, grid: g, header: g.Header, found: found}
	for i, header := range l.header {
		if header != "" && l.find(header) != i {
			return f.Line(g.Line).Faultf("the header %q is there twice", header)
		}
	}
	l.findTaskIDs()
	return parse(l)
}

func (l *layout) findTaskIDs() {
	l.cells = nil
	for _, id := range l.config.TaskIDs {
		l.cells = append(l.cells, l.find(id))
	}
}

// addPartitions adds the columns that a file's folders name, as in as_of=2025-01-15/.
func (l *layout) addPartitions(name string) {
	for folder := range strings.SplitSeq(path.Dir(name), "/") {
		header, escaped, isPartition := strings.Cut(folder, "=")
		if value, err := url.PathUnescape(escaped); isPartition && err == nil && l.find(header) < 0 {
			l.header = append(slices.Clip(l.header), header)
			l.partitions = append(l.partitions, strings.TrimPrefix(value, "__HIVE_DEFAULT_PARTITION__"))
		}
	}
	l.findTaskIDs()
}

func (h *hub) columnOptions() []option.Setting {
	return slices.Concat(option.Columns.Each(h.job.Columns), option.Set.Each(h.job.Set))
}

// applyOptions renames and adds the columns of the user's own target data.
func (l *layout) applyOptions() error {
	at := l.file.Line(l.grid.Line)
	names := slices.Compact(slices.Sorted(slices.Values(slices.Concat([]string{observationHeader, asOfHeader}, l.config.TaskIDs, l.config.DateHeaders()))))
	l.header = slices.Clone(l.header)
	for _, s := range l.columnOptions() {
		if !slices.Contains(names, s.Key) {
			return at.Faultf("%w names no column of target data, which has %s", s, strings.Join(names, ", "))
		}
		if own := l.find(s.Key); own >= 0 {
			l.header[own] = ""
		}
		if s.Option == option.Set.Option {
			l.header, l.partitions = append(l.header, s.Key), append(l.partitions, s.Value)
			continue
		}
		from := source.Find(l.grid.Header, s.Value)
		if from < 0 {
			return at.Faultf("%w names none of the headers, which are %.500q", s, l.grid.Header)
		}
		l.header[from] = s.Key
	}
	l.findTaskIDs()
	return nil
}

// find returns the cell under the first of some headers that the file has, or −1.
func (l *layout) find(headers ...string) int {
	for _, header := range headers {
		if at := slices.IndexFunc(l.header, func(own string) bool { return text.Bare(own) == text.Bare(header) }); at >= 0 {
			return at
		}
	}
	return -1
}

// readTask fills in the task IDs that the file has.
func (l *layout) readTask(row *source.Row, task hubverse.Task) (err error) {
	for i, at := range l.cells {
		if at < 0 {
			continue
		}
		if task[i], err = l.config.Value(i, row.Cells[at]); err != nil {
			return l.badValue(row, at, err)
		}
	}
	return nil
}

func (l *layout) badValue(row *source.Row, at int, err error) error {
	return row.At.BadValue(l.header[at], row.Cells[at], err)
}

func (l *layout) number(s string) (float64, error) {
	return cell.Number(s, cell.MarksFor(s, l.job.Marks, l.grid.Delimiter))
}

// each visits the rows that are data. It keeps the fault of a bad one, and goes on.
func (l *layout) each(visit func(*source.Row) error) error {
	return l.grid.Rows(func(row *source.Row) error {
		switch {
		case row.Err != nil || row.Skip != "":
			return l.found.Keep(row.At, row.Err)
		case row.Lacking > 0:
			return l.found.Keep(row.At, row.At.Faultf("the row has %d cells and the header %d", len(row.Cells)-row.Lacking, len(row.Cells)))
		case l.partitions != nil:
			row.Cells = slices.Concat(row.Cells, l.partitions)
		}
		err := visit(row)
		if err == nil || errors.Is(err, errNoShare) { // Every later row would have that fault too.
			return err
		}
		return l.found.Keep(row.At, err)
	})
}
