package hub

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/format"
	"github.com/scorebook/scorebook/store/ingest/internal/hubverse"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/report"
	"github.com/scorebook/scorebook/store/ingest/internal/source"
	"github.com/scorebook/scorebook/store/ingest/internal/text"
	"github.com/scorebook/scorebook/store/record"
)

// The headers that a file of forecasts has besides the task IDs.
const (
	outputTypeHeader = "output_type"
	outputIDHeader   = "output_type_id"
	valueHeader      = "value"
)

var outputHeaders = []string{outputTypeHeader, outputIDHeader, valueHeader}

// outputTypes gives what tells apart the rows of each output type. A mean or a median has one row.
var outputTypes = map[string]format.SeriesKind{
	"quantile": format.Quantiles, "sample": format.Draws, "cdf": format.Thresholds, hubverse.PMF: 0, "mean": 0, "median": 0,
}

// A modelFile is one file of one model's forecasts.
type modelFile struct {
	path, model string
	forecasts   []*forecast
	// These count rows.
	rows, textThresholds int

	issued record.Time
	found  report.Report // has faults if the file is bad
}

// A forecast is the rows that share their task IDs and their output type.
type forecast struct {
	slot
	task   hubverse.Task
	at     report.Place
	rows   format.Series
	output record.Output
}

func (h *hub) readModelFile(s *modelFile) {
	var isInFolder bool
	s.model, isInFolder = h.modelOf(s.path)
	issued, hasTime := h.times[s.path]
	if hasTime {
		s.issued = record.At(issued)
	}
	h.read(s.path, &s.found, func(l layout) error {
		switch {
		case !isInFolder:
			return errors.New("it is in no model's folder")
		case h.times != nil && s.issued.IsZero():
			return fmt.Errorf("%w gives it no issue time: its present content must be committed to the main branch", option.HubHistory)
		}
		return s.parse(l)
	})
}

// An outputParser gathers the forecasts in one file.
type outputParser struct {
	layout
	*modelFile
	typeAt, idAt, valueAt int

	bySlot   map[slot]*forecast
	badIDs   map[string]bool // the values of task IDs that have been reported, so that each is only once
	levels   []spelledLevel  // by their place in a forecast
	last     *forecast
	lastRow  []string // which began the run of rows that last has had
	identity []int    // the cells that say which forecast a row is of
}

func (s *modelFile) parse(l layout) (err error) {
	p := &outputParser{
		layout: l, modelFile: s, typeAt: l.find(outputTypeHeader), idAt: l.find(outputIDHeader), valueAt: l.find(valueHeader),
		bySlot: map[slot]*forecast{}, badIDs: map[string]bool{},
	}
	if l.found.Faults = p.checkHeader(); l.found.Faults != nil {
		return nil
	}
	p.identity = slices.DeleteFunc(append([]int{p.typeAt}, l.cells...), func(at int) bool { return at < 0 })
	if err := l.each(p.add); err != nil {
		return err
	}
	for i, f := range s.forecasts {
		f.output, err = f.finish()
		// The first stands for all in showing that the model's name is valid. Parsing has checked quantiles and draws.
		if by := f.rows.Of; err == nil && (i == 0 || (by != format.Quantiles && by != format.Draws)) {
			_, err = record.Encode(nil, record.Forecast{Question: record.ID{1}, Forecaster: s.model, Output: f.output})
		}
		if err != nil && l.found.Keep(f.at, f.at.Faultf("in the %s forecast of %.300s, %v", f.outputType, f.key, err)) != nil {
			break
		}
		f.rows = format.Series{}
	}
	return nil
}

func (p *outputParser) checkHeader() (found []report.Fault) {
	at := p.file.Line(p.grid.Line)
	needed := slices.Clone(outputHeaders)
	for i, id := range p.config.TaskIDs {
		if p.config.Needs(i) {
			needed = append(needed, id)
		}
	}
	for _, header := range needed {
		if p.find(header) < 0 {
			found = append(found, at.Faultf("there is no column %s among %.500q", header, p.header))
		}
	}
	for i, header := range p.header {
		isKnown := slices.Contains(p.cells, i) || i == p.typeAt || i == p.idAt || i == p.valueAt
		if !isKnown && header != "" && text.Bare(header) != "modelid" {
			found = append(found, at.Faultf("the column %.80q is none of the hub's task IDs, which are %q", header, p.config.TaskIDs))
		}
	}
	return found
}

func (p *outputParser) add(row *source.Row) error {
	p.rows++
	if !p.continuesLast(row.Cells) {
		if err := p.turnTo(row); err != nil {
			return err
		}
	}
	if p.last == nil {
		return nil // Its task IDs or its output type are bad, which has been reported.
	}
	var e format.Entry
	var err error
	if e.Value, err = p.number(row.Cells[p.valueAt]); err != nil {
		return p.badValue(row, p.valueAt, err)
	}
	id := row.Cells[p.idAt]
	switch p.last.outputType {
	case "quantile":
		e.At, err = p.level(id)
	case "cdf":
		if e.At, err = p.number(id); err != nil {
			p.textThresholds++
			return nil
		}
	case "sample", hubverse.PMF:
		e.Name = id
		if id == "" || id == "NA" {
			err = errors.New("a draw or a category needs a name")
		}
	}
	if err == nil {
		err = p.last.rows.Add(e)
	}
	if err != nil {
		return p.badValue(row, p.idAt, err)
	}
	if len(p.last.rows.Entries) == 1 {
		p.forecasts = append(p.forecasts, p.last)
	}
	return nil
}

func (p *outputParser) continuesLast(cells []string) bool {
	if p.lastRow == nil {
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
func (p *outputParser) turnTo(row *source.Row) error {
	before := p.last
	p.last, p.lastRow = nil, append(p.lastRow[:0], row.Cells...)
	outputType := strings.ToLower(row.Cells[p.typeAt])
	by, isKnown := outputTypes[outputType]
	if !isKnown {
		return p.badValue(row, p.typeAt, errors.New("it is not quantile, sample, cdf, pmf, mean or median"))
	}
	task := p.config.NewTask(path.Base(p.path))
	if fault, isBad := errors.AsType[report.Fault](p.readTask(row, task)); isBad {
		if p.badIDs[fault.Column+"="+fault.Value] {
			return nil
		}
		p.badIDs[fault.Column+"="+fault.Value] = true
		return fault
	}
	slot := slot{p.config.Key(task, outputType), outputType}
	if known := p.bySlot[slot]; known != nil {
		p.last = known
		return nil
	}
	f := &forecast{slot: slot, task: task, at: row.At, rows: format.Series{Of: by}}
	if before != nil {
		f.rows.Entries = make([]format.Entry, 0, min(len(before.rows.Entries), 128)) // Most are as long as the one before.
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
	i := len(p.last.rows.Entries)
	if i < len(p.levels) && p.levels[i].text == s {
		return p.levels[i].level, nil
	}
	level, err := format.Level(s)
	if err == nil && i <= len(p.levels) {
		p.levels = append(p.levels[:i], spelledLevel{s, level})
	}
	return level, err
}

func (f *forecast) finish() (record.Output, error) {
	if f.rows.Of != 0 {
		return f.rows.Output()
	}
	if err := f.rows.Sort(); err != nil {
		return nil, err
	}
	switch f.outputType {
	case "mean":
		return record.Mean(f.rows.Entries[0].Value), nil
	case "median":
		return record.Median(f.rows.Entries[0].Value), nil
	}
	distribution := record.Distribution{}
	for _, e := range f.rows.Entries {
		distribution[e.Name] = e.Value
	}
	return distribution, nil
}
