package ingest

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/ingest/internal/hubverse"
	"github.com/scorebook/scorebook/store/ingest/internal/text"
	"github.com/scorebook/scorebook/store/record"
)

// The headers that a file of forecasts has besides the task IDs.
const (
	outputTypeHeader = "output_type"
	outputIDHeader   = "output_type_id"
	valueHeader      = "value"
)

var hubOutputHeaders = []string{outputTypeHeader, outputIDHeader, valueHeader}

// hubOutputTypes gives the field by which the rows of each output type differ.
var hubOutputTypes = map[string]field{
	"quantile": colQuantileLevel, "sample": colDraw, "cdf": colThreshold, hubverse.PMF: colLabel, "mean": colPoint, "median": colPoint,
}

// A modelFile is one file of one model's forecasts.
type modelFile struct {
	path, model string
	file        *file
	forecasts   []*hubForecast
	// These count rows.
	rows, textThresholds int

	err    error  // why the file is bad, if it is
	digest string // of a bad file
}

// A hubForecast is the rows that share their task IDs and their output type.
type hubForecast struct {
	hubSlot
	task   hubverse.Task
	at     place
	rows   series
	output record.Output
}

func (h *hub) readModelFile(ctx context.Context, name string) *modelFile {
	s := &modelFile{path: name, file: h.member(name)}
	within := strings.TrimPrefix(name, path.Clean(h.config.OutputFolder)+"/")
	s.model, _, _ = strings.Cut(text.Tidy(within), "/")
	g, err := h.open(ctx, s.file, name)
	if err == nil && !strings.Contains(within, "/") {
		err = errors.New("it is in no model's folder")
	}
	if err == nil {
		err = s.parse(ctx, h, g)
	}
	if s.file.content != nil {
		defer s.file.close()
		if err != nil {
			s.digest, _ = s.file.digest() // A file that cannot be read has none.
		}
	}
	s.err = err
	return s
}

// A hubLayout says which cell holds each task ID of a file, or −1.
type hubLayout struct {
	*hub
	file  *file
	grid  *grid
	cells []int
	marks cell.Marks // as the options give them
}

func (h *hub) layOut(f *file, g *grid) (hubLayout, error) {
	l := hubLayout{hub: h, file: f, grid: g, marks: givenMarks[h.im.opts.Decimal]}
	for i, header := range g.header {
		if header != "" && l.find(header) != i {
			return l, f.line(g.line).fault("the header %q is there twice", header)
		}
	}
	for _, id := range h.config.TaskIDs {
		l.cells = append(l.cells, l.find(id))
	}
	return l, nil
}

func (l *hubLayout) find(header string) int {
	return slices.IndexFunc(l.grid.header, func(own string) bool { return bare(own) == bare(header) })
}

// readTask fills in the task IDs that the file has.
func (l *hubLayout) readTask(row text.Row, task hubverse.Task) (err error) {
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

func (l *hubLayout) badValue(row text.Row, at int, err error) error {
	return place{l.file, row.Position}.badValue(l.grid.header[at], row.Cells[at], err)
}

func (l *hubLayout) number(s string) (float64, error) {
	if l.marks == 0 && l.grid.delimiter != ';' && !strings.Contains(s, ",") {
		return cell.Number(s, cell.Point)
	}
	return cell.Number(s, l.marks)
}

// each visits the rows that are data, each with a cell for every header.
func (l *hubLayout) each(ctx context.Context, visit func(text.Row) error) error {
	return l.grid.rows(ctx, func(row text.Row) error {
		skip, err := l.grid.screen(row)
		switch {
		case err != nil:
			return place{l.file, row.Position}.fault("%v", err)
		case skip != "":
			return nil
		case l.grid.isShort(row.Cells):
			return place{l.file, row.Position}.fault("the row has %d cells and the header %d", len(row.Cells), len(l.grid.header))
		}
		return visit(row)
	})
}

// An outputParser gathers the forecasts in one file.
type outputParser struct {
	hubLayout
	*modelFile
	typeAt, idAt, valueAt int

	bySlot   map[hubSlot]*hubForecast
	levels   []spelledLevel // by their place in a forecast
	last     *hubForecast
	lastRow  []string // which began the run of rows that last has had
	identity []int    // the cells that say which forecast a row is of
}

func (s *modelFile) parse(ctx context.Context, h *hub, g *grid) error {
	l, err := h.layOut(s.file, g)
	if err != nil {
		return err
	}
	p := &outputParser{
		hubLayout: l, modelFile: s, typeAt: l.find(outputTypeHeader), idAt: l.find(outputIDHeader), valueAt: l.find(valueHeader),
		bySlot: map[hubSlot]*hubForecast{},
	}
	if err := p.checkHeader(); err != nil {
		return s.file.line(g.line).fault("%v", err)
	}
	p.identity = slices.DeleteFunc(append([]int{p.typeAt}, l.cells...), func(at int) bool { return at < 0 })
	if err := l.each(ctx, p.add); err != nil {
		return err
	}
	for i, f := range s.forecasts {
		f.output, err = f.finish()
		// The first stands for all in showing that the model's name is valid. Parsing has checked quantiles and draws.
		if by := f.rows.by; err == nil && (i == 0 || (by != colQuantileLevel && by != colDraw)) {
			_, err = record.Encode(nil, record.Forecast{Question: record.ID{1}, Forecaster: s.model, Output: f.output})
		}
		if err != nil {
			return f.at.fault("in the %s forecast of %.300s, %v", f.outputType, f.key, err)
		}
		f.rows = series{}
	}
	return nil
}

func (p *outputParser) checkHeader() error {
	needed := slices.Clone(hubOutputHeaders)
	for i, id := range p.config.TaskIDs {
		if p.config.Needs(i) {
			needed = append(needed, id)
		}
	}
	for _, header := range needed {
		if p.find(header) < 0 {
			return fmt.Errorf("there is no column %s among %.500q", header, p.grid.header)
		}
	}
	for i, header := range p.grid.header {
		isKnown := slices.Contains(p.cells, i) || i == p.typeAt || i == p.idAt || i == p.valueAt
		if !isKnown && header != "" && bare(header) != "modelid" {
			return fmt.Errorf("the column %.80q is none of the hub's task IDs, which are %q", header, p.config.TaskIDs)
		}
	}
	return nil
}

func (p *outputParser) add(row text.Row) error {
	p.rows++
	if !p.continuesLast(row.Cells) {
		if err := p.turnTo(row); err != nil {
			return err
		}
	}
	var e entry
	var err error
	if e.value, err = p.number(row.Cells[p.valueAt]); err != nil {
		return p.badValue(row, p.valueAt, err)
	}
	id := row.Cells[p.idAt]
	switch p.last.rows.by {
	case colQuantileLevel:
		e.at, err = p.level(id)
	case colThreshold:
		if e.at, err = p.number(id); err != nil {
			p.textThresholds++
			return nil
		}
	case colDraw, colLabel:
		e.name = id
		if id == "" || id == "NA" {
			err = errors.New("a draw or a category needs a name")
		}
	}
	if err == nil {
		err = p.last.rows.add(e)
	}
	if err != nil {
		return p.badValue(row, p.idAt, err)
	}
	if len(p.last.rows.entries) == 1 {
		p.forecasts = append(p.forecasts, p.last)
	}
	return nil
}

func (p *outputParser) continuesLast(cells []string) bool {
	if p.last == nil {
		return false
	}
	for _, at := range p.identity {
		if cells[at] != p.lastRow[at] {
			return false
		}
	}
	return true
}

// turnTo finds the forecast that a row is of, or begins it.
func (p *outputParser) turnTo(row text.Row) error {
	p.lastRow = append(p.lastRow[:0], row.Cells...)
	outputType := strings.ToLower(row.Cells[p.typeAt])
	by, isKnown := hubOutputTypes[outputType]
	if !isKnown {
		return p.badValue(row, p.typeAt, errors.New("it is not quantile, sample, cdf, pmf, mean or median"))
	}
	task := p.config.NewTask(path.Base(p.path))
	if err := p.readTask(row, task); err != nil {
		return err
	}
	slot := hubSlot{p.config.Key(task, outputType), outputType}
	if known := p.bySlot[slot]; known != nil {
		p.last = known
		return nil
	}
	f := &hubForecast{hubSlot: slot, task: task, at: place{p.modelFile.file, row.Position}, rows: series{by: by}}
	if p.last != nil {
		f.rows.entries = make([]entry, 0, min(len(p.last.rows.entries), 128)) // Most are as long as the one before.
	}
	p.bySlot[slot], p.last = f, f
	return nil
}

type spelledLevel struct {
	text  string
	level float64
}

// level first tries the one that the last forecast had in the same place.
func (p *outputParser) level(s string) (float64, error) {
	i := len(p.last.rows.entries)
	if i < len(p.levels) && p.levels[i].text == s {
		return p.levels[i].level, nil
	}
	level, err := cell.Fraction(s, false)
	if err == nil {
		level, err = levelOf(level)
	}
	if err == nil && i <= len(p.levels) {
		p.levels = append(p.levels[:i], spelledLevel{s, level})
	}
	return level, err
}

func (f *hubForecast) finish() (record.Output, error) {
	if by := f.rows.by; by != colLabel && by != colPoint {
		return f.rows.output()
	}
	if err := f.rows.sort(); err != nil {
		return nil, err
	}
	switch f.outputType {
	case "mean":
		return record.Mean(f.rows.entries[0].value), nil
	case "median":
		return record.Median(f.rows.entries[0].value), nil
	}
	distribution := record.Distribution{}
	for _, e := range f.rows.entries {
		distribution[e.name] = e.value
	}
	return distribution, nil
}
