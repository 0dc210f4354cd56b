package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/ingest/internal/hubverse"
	"github.com/scorebook/scorebook/store/ingest/internal/text"
	"github.com/scorebook/scorebook/store/record"
)

// The two tables of a hub's target data. Each is a file, or a folder of them.
const (
	oracleOutput = "target-data/oracle-output"
	timeSeries   = "target-data/time-series"
)

const (
	asOfHeader        = "as_of"
	oracleHeader      = "oracle_value"
	observationHeader = "observation"
)

var hubTargetHeaders = []string{asOfHeader, oracleHeader, observationHeader}

// observations holds one version of a hub's target data.
type observations struct {
	*hub
	isOracle bool
	shared   []bool // whether the table has each task ID
	// Each target has its own newest snapshot.
	byTarget map[string]*snapshot
}

// A snapshot holds what was observed as of one day, by the values of the shared task IDs.
type snapshot struct {
	asOf  record.Time
	found map[string]*observation
}

// An observation is what the rows of one task say.
type observation struct {
	at      place
	number  record.Answer
	winners record.Labels
	within  record.Range // by the rows of a CDF
}

func (h *hub) readObservations() (*observations, error) {
	oracle, errOracle := h.findTable(oracleOutput)
	series, errSeries := h.findTable(timeSeries)
	if err := cmp.Or(errOracle, errSeries); err != nil {
		return nil, place{file: h.folder}.fault("%v", err)
	}
	vintage := h.im.opts.Vintage
	o := &observations{hub: h, isOracle: vintage.IsZero() && oracle != nil, byTarget: map[string]*snapshot{}}
	paths := series
	switch {
	case o.isOracle:
		paths = oracle
	case series == nil && !vintage.IsZero():
		return nil, place{file: h.folder}.fault("--vintage needs %s.csv or .parquet, and the hub has neither", timeSeries)
	case series == nil:
		h.im.notef(h.folder, "there is neither %s nor %s, so no outcome is read", oracleOutput, timeSeries)
	case vintage.IsZero():
		h.im.notef(h.folder, "there is no %s, so the outcomes are from the time series", oracleOutput)
	}
	for _, name := range paths {
		f := h.member(name)
		if err := o.read(f, name); err != nil {
			return nil, cmp.Or(h.im.ctx.Err(), error(asFault(f, err)))
		}
	}
	if len(o.byTarget) == 0 && !vintage.IsZero() {
		return nil, place{file: h.folder}.fault("the time series has no snapshot as of %v or before", vintage)
	}
	return o, nil
}

// findTable returns the files of one table, which must be there in only one form.
func (h *hub) findTable(name string) (paths []string, err error) {
	for _, form := range []string{name + ".csv", name + ".parquet", name} {
		own, err := h.list(form)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return nil, err
		case paths != nil && own != nil:
			return nil, fmt.Errorf("both %s and %s are there: remove one", paths[0], own[0])
		case own != nil:
			paths = own
		}
	}
	return paths, nil
}

// withPartitions adds to a grid the columns that its folders name, as in as_of=2025-01-15/.
func withPartitions(g *grid, name string) *grid {
	wide := *g
	var values []string
	for folder := range strings.SplitSeq(path.Dir(name), "/") {
		header, escaped, isPartition := strings.Cut(folder, "=")
		if value, err := url.PathUnescape(escaped); isPartition && err == nil && !slices.Contains(g.header, header) {
			wide.header = slices.Insert(slices.Clone(wide.header), len(values), header)
			values = append(values, strings.TrimPrefix(value, "__HIVE_DEFAULT_PARTITION__"))
		}
	}
	wide.rows = func(ctx context.Context, visit func(text.Row) error) error {
		return g.rows(ctx, func(row text.Row) error {
			if values != nil {
				row.Cells = slices.Concat(values, row.Cells)
			}
			return visit(row)
		})
	}
	return &wide
}

// A targetParser reads one file of target data.
type targetParser struct {
	hubLayout
	into                          *observations
	asOfAt, typeAt, idAt, valueAt int
	task                          hubverse.Task
}

func (o *observations) read(f *file, name string) error {
	g, err := o.open(o.im.ctx, f, name)
	if f.content != nil {
		defer f.close()
	}
	if err != nil {
		return err
	}
	l, err := o.layOut(f, withPartitions(g, name))
	if err != nil {
		return err
	}
	if i := slices.Index(o.config.TaskIDs, o.config.DateID); i >= 0 && l.cells[i] < 0 {
		l.cells[i] = l.find("date")
	}
	p := &targetParser{hubLayout: l, into: o, asOfAt: l.find(asOfHeader), typeAt: l.find(outputTypeHeader), idAt: l.find(outputIDHeader), task: o.config.NewTask("")}
	if err := p.checkHeader(); err != nil {
		return f.line(g.line).fault("%v", err)
	}
	return l.each(o.im.ctx, p.add)
}

func (p *targetParser) checkHeader() error {
	header := observationHeader
	if p.into.isOracle {
		header = oracleHeader
	}
	shared := make([]bool, len(p.cells))
	for i, at := range p.cells {
		shared[i] = at >= 0
	}
	p.valueAt = p.find(header)
	lacks := func(id string) bool { return p.find(id) < 0 }
	switch {
	case p.valueAt < 0:
		return fmt.Errorf("there is no column %s among %.500q", header, p.grid.header)
	case !slices.Contains(shared, true):
		return fmt.Errorf("it has none of the hub's task IDs, which are %q", p.config.TaskIDs)
	case slices.ContainsFunc(p.config.TargetIDs(), lacks):
		return fmt.Errorf("the hub has several targets, and it lacks %q to tell them apart", p.config.TargetIDs())
	case p.into.shared != nil && !slices.Equal(shared, p.into.shared):
		return errors.New("its task IDs are not those of the other files in its folder")
	case p.asOfAt < 0 && !p.im.opts.Vintage.IsZero():
		return errors.New("--vintage needs an as_of column")
	}
	p.into.shared = shared
	return nil
}

// keys returns a task's target, and what it is joined by.
func (o *observations) keys(task hubverse.Task) (target, key string) {
	var values []string
	for i, id := range o.config.TaskIDs {
		if o.shared[i] {
			values = append(values, task[i])
		}
		if o.shared[i] && id == "target" {
			target = task[i]
		}
	}
	return target, strings.Join(values, "\x00")
}

func (p *targetParser) add(row text.Row) error {
	var asOf record.Time
	if p.asOfAt >= 0 {
		if err := asOf.UnmarshalText([]byte(row.Cells[p.asOfAt])); err != nil || asOf.IsZero() {
			return p.badValue(row, p.asOfAt, errors.New("it is not a date like 2025-01-15"))
		}
	}
	if vintage := p.im.opts.Vintage; !vintage.IsZero() && asOf.Earliest().After(vintage.Latest()) {
		return nil
	}
	if err := p.readTask(row, p.task); err != nil {
		return err
	}
	target, key := p.into.keys(p.task)
	if p.into.isOracle {
		target = key // The oracle's rows have their own versions.
	}
	own := p.into.byTarget[target]
	if own == nil || asOf.Compare(own.asOf) > 0 {
		own = &snapshot{asOf: asOf, found: map[string]*observation{}}
		p.into.byTarget[strings.Clone(target)] = own
	}
	if own.asOf != asOf || cell.Missing(row.Cells[p.valueAt]) {
		return nil
	}
	if own.found[key] == nil {
		own.found[key] = &observation{at: place{p.file, row.Position}, within: record.Range{Above: math.Inf(-1), AtMost: math.Inf(1)}}
	}
	if err := p.note(own.found[key], row); err != nil {
		return p.badValue(row, p.valueAt, err)
	}
	return nil
}

func (p *targetParser) note(found *observation, row text.Row) error {
	value, err := p.number(row.Cells[p.valueAt])
	if err != nil {
		return err
	}
	outputType, id := "", ""
	if p.into.isOracle && p.typeAt >= 0 && p.idAt >= 0 {
		outputType, id = strings.ToLower(row.Cells[p.typeAt]), row.Cells[p.idAt]
	}
	switch {
	case outputType != hubverse.PMF && outputType != "cdf":
		if found.number != nil && found.number != record.Number(value) {
			return fmt.Errorf("%s has %v for the same task", found.at.within(), found.number)
		}
		found.number = record.Number(value)
	case value != 0 && value != 1:
		return fmt.Errorf("the oracle's value of a %s is 0 or 1", outputType)
	case outputType == "cdf":
		threshold, err := p.number(id)
		if err == nil && value == 1 {
			found.within.AtMost = min(found.within.AtMost, threshold)
		} else if err == nil {
			found.within.Above = max(found.within.Above, threshold)
		}
	case value == 1 && !slices.Contains(found.winners, id):
		found.winners = append(found.winners, strings.Clone(id))
		slices.Sort(found.winners)
	}
	return nil
}

// of returns a task's outcome, if it has one, and whether the table is one that could give it.
func (o *observations) of(task hubverse.Task, outputType string) (said outcome, isInScope bool) {
	if o.shared == nil || (outputType == hubverse.PMF && !o.isOracle) {
		return said, false
	}
	target, key := o.keys(task)
	if o.isOracle {
		target = key
	}
	own := o.byTarget[target]
	if own == nil || own.found[key] == nil {
		return said, true
	}
	found := own.found[key]
	said.at = found.at
	switch {
	case outputType == hubverse.PMF && found.winners != nil:
		said.answer = found.winners
	case outputType == hubverse.PMF:
	case found.number != nil:
		said.answer = found.number
	case !math.IsInf(found.within.Above, 0) || !math.IsInf(found.within.AtMost, 0):
		said.answer = found.within
	}
	return said, true
}
