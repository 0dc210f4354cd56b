package ingest

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"lukechampine.com/blake3"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/ingest/internal/text"
	"github.com/scorebook/scorebook/store/record"
)

// A table reads a grid whose rows are forecasts, outcomes, questions or all three.
type table struct {
	im     *importer
	file   *file
	grid   *grid
	layout *layout

	digest     string // of the file, if its rows have no keys
	forecaster string // if it names none
	orders     [fieldCount]func() cell.Orders
	marks      func() cell.Marks
	pending    distributions
	greatest   map[string]record.Probability // by forecaster, if bare probabilities are percentages
}

func newTable(im *importer, f *file, format Format) (_ *table, err error) {
	t := &table{im: im, file: f, greatest: map[string]record.Probability{}}
	switch format {
	case CSV:
		t.grid, err = newCSVGrid(im.ctx, f, ",;\t|", &im.opts)
	case TSV:
		t.grid, err = newCSVGrid(im.ctx, f, "\t", &im.opts)
	default:
		t.grid, err = newJSONGrid(im.ctx, f)
	}
	if err != nil {
		return nil, err
	}
	if t.layout, err = newLayout(t.grid.header, &im.opts); err != nil {
		return nil, place{f, t.grid.line}.fault("%v", err)
	}
	for column := range fieldCount {
		t.orders[column] = sync.OnceValue(func() cell.Orders { return t.surveyOrders(column) })
	}
	t.marks = sync.OnceValue(t.surveyMarks)
	return t, t.fillGaps()
}

func (t *table) hasOutput() bool { return t.layout.has(colPoint, colError) }

// fillGaps makes up what the table lacks, and says so.
func (t *table) fillGaps() error {
	l, account := t.layout, &t.im.account
	if t.grid.titles > 0 {
		account.Rows += t.grid.titles
		account.Skipped["above the header"] += t.grid.titles
	}
	t.im.estimates = t.im.estimates || l.has(colPoint, colUpper)
	if unused := l.unused(); len(unused) > 0 {
		account.Notes = append(account.Notes, fmt.Sprintf("%s: columns not used: %.500s", t.file.name, strings.Join(unused, ", ")))
	}
	if !l.has(colQuestion, colQuestion) {
		hash := blake3.New(32, nil)
		if _, err := io.Copy(hash, t.file.bytes()); err != nil {
			return err
		}
		t.digest = hex.EncodeToString(hash.Sum(nil)[:6])
		account.Cautions = append(account.Cautions, t.file.name+": there is no question column, so each row is a question of its own, "+
			"which cannot be paired or revised: to name the key, import into a new store with --column question=HEADER "+
			"(in this one, each row would count twice)")
	}
	if t.hasOutput() && !l.has(colForecaster, colForecaster) {
		base := filepath.Base(t.file.name)
		t.forecaster = strings.TrimSuffix(base, filepath.Ext(base))
		account.Cautions = append(account.Cautions, fmt.Sprintf("%s: there is no forecaster column, so the forecaster is %q: "+
			"--set forecaster=NAME or --column forecaster=HEADER names it (in a new store, or each row would count twice)", t.file.name, t.forecaster))
	}
	return nil
}

// checkMappings refuses a mapping that no table can use, and a table that
// would lose its point for want of one.
func (im *importer) checkMappings() error {
	var tables []*table
	for _, r := range im.readers {
		if t, ok := r.(*table); ok && len(t.grid.header) > 0 {
			tables = append(tables, t)
		}
	}
	for _, t := range tables {
		l, at := t.layout, place{t.file, t.grid.line}
		for _, column := range slices.Sorted(maps.Keys(l.unmapped)) {
			if !slices.ContainsFunc(tables, func(other *table) bool { return other.layout.unmapped[column] == "" }) {
				return im.conclude(t.file, at.fault("--column %s=%s names no header: they are %.500q", column, l.unmapped[column], l.header))
			}
		}
		switch forecasts := l.cells[colForecaster] != nil || (t.digest != "" && l.has(colOutcome, colOutcome)); {
		case !t.hasOutput() && (forecasts || !l.has(colOutcome, colLabel)):
			return im.conclude(t.file, at.fault("there is no probability column among %.500q: name it with --column probability=HEADER", l.header))
		case t.digest != "" && l.has(colLabel, colLabel):
			return im.conclude(t.file, at.fault("rows with labels need a question column: name it with --column question=HEADER"))
		}
	}
	return nil
}

func (t *table) newParser() *parser {
	return &parser{
		opts: &t.im.opts, layout: t.layout, pointIsDecimal: t.grid.delimiter != ';',
		orders: func(f field) cell.Orders { return t.orders[f]() }, marks: t.marks,
	}
}

// each loads every row into p, and calls visit, with why it is to be skipped if it is.
func (t *table) each(ctx context.Context, p *parser, visit func(skip string) error) error {
	n := 0
	return t.grid.rows(ctx, func(row text.Row) error {
		p.at, p.fault = place{t.file, row.Line}, nil
		skip, err := t.grid.screen(row.Cells)
		if err != nil {
			p.fault = p.at.fault("%v", err)
		}
		t.layout.read(row.Cells, &p.values)
		if n++; t.digest != "" {
			p.values[colQuestion] = fmt.Sprintf("%s:%d", t.digest, n)
		} else if p.values[colQuestion] == "" && skip == "" {
			p.fail(colQuestion, errors.New("the row names no question"))
		}
		return visit(skip)
	})
}

// survey visits the values of every row that can be read. Faults are the main pass's to report.
func (t *table) survey(visit func(*values)) {
	p := &parser{layout: t.layout}
	_ = t.each(t.im.ctx, p, func(skip string) error {
		if skip == "" {
			visit(&p.values)
		}
		return nil
	})
}

func (t *table) surveyOrders(f field) cell.Orders {
	orders, last := cell.AnyOrder, ""
	t.survey(func(v *values) {
		if v[f] != last {
			orders, last = orders&cell.OrdersOf(v[f]), v[f]
		}
	})
	return orders
}

func (t *table) surveyMarks() cell.Marks {
	marks := cell.Point | cell.Comma
	t.survey(func(v *values) {
		for _, f := range [...]field{colProbability, colPoint, colLower, colUpper, colCost, colLatency} {
			if strings.ContainsAny(v[f], ".,") && cell.MarksOf(v[f]) != 0 {
				marks &= cell.MarksOf(v[f])
			}
		}
	})
	return marks
}

// describe makes a pass of its own only if the table says more of its
// questions than their keys, or may show that one with estimates is binary.
func (t *table) describe() error {
	if !t.layout.has(colText, colUpper) && (!t.im.estimates || !t.hasOutput()) {
		return nil
	}
	p := t.newParser()
	return t.each(t.im.ctx, p, func(skip string) error {
		if skip != "" || p.fault != nil {
			return nil // deliver reports it
		}
		said := p.question()
		if p.fault != nil {
			return t.im.note(p.at, p.fault)
		}
		q, err := t.im.describe(said, p.at)
		q.probabilities = q.probabilities || !cell.Missing(p.values[colProbability])
		return t.im.note(p.at, err)
	})
}
