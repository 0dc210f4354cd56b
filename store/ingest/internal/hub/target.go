package hub

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/ingest/internal/hubverse"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/reconcile"
	"github.com/scorebook/scorebook/store/ingest/internal/report"
	"github.com/scorebook/scorebook/store/ingest/internal/source"
	"github.com/scorebook/scorebook/store/record"
)

// The two tables of a hub's standard target data. Each is a file, or a folder of them.
const (
	targetFolder = "target-data"
	oracleOutput = targetFolder + "/oracle-output"
	timeSeries   = targetFolder + "/time-series"
)

const (
	asOfHeader        = "as_of"
	oracleHeader      = "oracle_value"
	observationHeader = "observation"
)

var targetHeaders = []string{asOfHeader, oracleHeader, observationHeader}

// Describe reads the target data. A question is described later, when a forecast first asks it.
func (h *hub) Describe() error {
	o := &observations{hub: h, byTarget: map[string]*snapshot{}, targets: map[string]bool{}, days: map[string]bool{}}
	h.observations = o
	read := o.readStandard
	if h.job.TargetData != nil {
		read = o.readOwn
	}
	if err := read(); err != nil || h.job.Report.Faults != nil {
		return cmp.Or(h.job.Context.Err(), err, report.ErrRefused)
	}
	if len(o.byTarget) == 0 && !h.job.Vintage.IsZero() {
		return h.folder.Faultf("the time series has no snapshot as of %v or before", h.job.Vintage)
	}
	if o.join != nil && o.seen.task == nil {
		h.job.Report.Warnf("%s: the target data has no observation in it", h.folder.Name)
	}
	return nil
}

func (o *observations) readStandard() error {
	oracle, errOracle := o.findTable(oracleOutput)
	paths, errSeries := o.findTable(timeSeries)
	if err := cmp.Or(errOracle, errSeries); err != nil {
		return o.folder.Faultf("%v", err)
	}
	switch hasVintage := !o.job.Vintage.IsZero(); {
	case oracle != nil && !hasVintage:
		paths = oracle
	case paths == nil && hasVintage:
		return o.folder.Faultf("%w needs %s.csv or .parquet, or else %w", option.Vintage, timeSeries, option.TargetData.To("FILE"))
	case paths == nil:
		o.suggestTargetData()
	case !hasVintage:
		o.job.Report.Notef("%s: there is no %s, so the outcomes are from the time series", o.folder.Name, oracleOutput)
	}
	for _, name := range paths {
		o.read(name, o.job.Report, func(l layout) error {
			l.addPartitions(name)
			return o.parse(l)
		})
		if o.job.Report.Faults != nil {
			break
		}
		file := o.source(name)
		file.IsTargetData = true
		o.job.Sink.Source(file)
	}
	return nil
}

// findTable returns the files of one table, which must be there in only one form.
func (h *hub) findTable(name string) (paths []string, err error) {
	for _, form := range []string{name + ".csv", name + ".parquet", name + ".arrow", name} {
		own, _, err := h.list(form)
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

// readOwn reads the files that the options name.
func (o *observations) readOwn() error {
	for _, name := range o.job.TargetData {
		files, err := o.job.Opener.Open(name)
		if err != nil {
			return err
		}
		for _, f := range files {
			err := o.layOut(f, o.job.Report, func(l layout) error {
				if err := l.applyOptions(); err != nil {
					return err
				}
				return o.parse(l)
			})
			if err != nil {
				return err
			}
			o.job.Sink.Source(reconcile.Source{Name: filepath.Base(f.Name), Digest: f.Digest, IsTargetData: true, Layout: o.optionsInWords()})
		}
	}
	return nil
}

// optionsInWords returns what the log records of how the user's own target data was read.
func (h *hub) optionsInWords() (words []string) {
	for _, s := range h.columnOptions() {
		words = append(words, fmt.Sprintf("%s %s=%s", strings.TrimSuffix(strings.ToLower(s.Option), "s"), s.Key, s.Value))
	}
	if h.job.DateOffset != 0 {
		words = append(words, fmt.Sprint("date-offset ", h.job.DateOffset))
	}
	return words
}

// A targetParser reads one file of target data.
type targetParser struct {
	layout
	into                                 *observations
	asOfAt, dayAt, typeAt, idAt, valueAt int
	subject
}

func (o *observations) parse(l layout) error {
	p := o.newParser(l)
	own, lacking := p.findJoin()
	at := l.file.Line(l.grid.Line)
	switch {
	case lacking != nil && o.job.TargetData != nil:
		return at.Faultf("there is no column for %s among %.500q, so forecasts cannot be matched with observations: add %w",
			strings.Join(lacking, " or "), l.grid.Header, option.Together(p.suggestColumns(lacking)))
	case lacking != nil:
		return at.Faultf("there is no column for %s among %.500q, so forecasts cannot be matched with observations: give %w",
			strings.Join(lacking, " or "), l.grid.Header, p.suggestFile(lacking))
	case !own.byDay && !slices.Contains(own.shared, true):
		return at.Faultf("it has none of the hub's task IDs, which are %q", o.config.TaskIDs)
	case o.join != nil && !reflect.DeepEqual(own, o.join):
		return at.Faultf("its columns are not those of the other files of target data")
	case p.asOfAt < 0 && !o.job.Vintage.IsZero():
		return at.Faultf("%w needs an as_of column", option.Vintage)
	}
	o.join = own
	return l.each(p.add)
}

func (o *observations) newParser(l layout) *targetParser {
	p := &targetParser{
		layout: l, into: o, subject: subject{task: o.config.NewTask("")},
		asOfAt: l.find(asOfHeader), dayAt: l.find(o.config.DateHeaders()...), valueAt: l.find(observationHeader, oracleHeader),
		typeAt: l.find(outputTypeHeader), idAt: l.find(outputIDHeader),
	}
	if i := slices.Index(o.config.TaskIDs, o.config.DateID); i >= 0 {
		p.cells[i] = p.dayAt
	}
	return p
}

// findJoin also names the columns that the file must have and does not. Without
// one of those, a forecast could be scored against another place's or week's observation.
func (p *targetParser) findJoin() (_ *join, lacking []string) {
	j := &join{isOracle: p.valueAt == p.find(oracleHeader), implied: map[int]string{}}
	for i, id := range p.config.TaskIDs {
		j.shared = append(j.shared, p.cells[i] >= 0)
		if j.shared[i] || !p.config.Distinguishes(i) {
			continue
		}
		if values := p.config.Observed(i); len(values) > 1 {
			lacking = append(lacking, id)
		} else if len(values) == 1 {
			j.implied[i] = values[0]
		}
	}
	has := func(id string) bool { return p.find(id) >= 0 }
	needsDay := p.config.NeedsDay(has)
	if needsDay && p.dayAt < 0 {
		lacking = append(lacking, p.config.DateHeaders()[0])
	}
	if p.valueAt < 0 {
		lacking = append(lacking, observationHeader) // It comes last, so that a suggestion takes what the others leave.
	}
	j.byDay = p.config.DateID == "" && p.dayAt >= 0 && (needsDay || !p.config.HasRounds(has))
	return j, lacking
}

// readDate returns zero if the file has no such column.
func (p *targetParser) readDate(row *source.Row, at int) (date record.Time, _ error) {
	if at >= 0 && (date.UnmarshalText([]byte(row.Cells[at])) != nil || date.IsZero()) {
		return date, p.badValue(row, at, errors.New("it is not a date like 2025-01-15"))
	}
	return date, nil
}

func (p *targetParser) add(row *source.Row) error {
	asOf, err := p.readDate(row, p.asOfAt)
	if vintage := p.job.Vintage; err != nil || (!vintage.IsZero() && asOf.Earliest().After(vintage.Latest())) {
		return err
	}
	if err := p.readTask(row, p.task); err != nil {
		return err
	}
	if p.day = (record.Time{}); p.into.byDay && !cell.Missing(row.Cells[p.dayAt]) {
		if p.day, err = p.readDate(row, p.dayAt); err != nil {
			return err
		}
	}
	target, version, key := p.into.keys(p.subject)
	own := p.into.byTarget[version]
	if own == nil || asOf.Compare(own.asOf) > 0 {
		own = &snapshot{asOf: asOf, found: map[string]*observation{}}
		p.into.byTarget[strings.Clone(version)] = own
		p.into.targets[strings.Clone(target)] = true
	}
	if own.asOf != asOf || cell.Missing(row.Cells[p.valueAt]) {
		return nil
	}
	if own.found[key] == nil {
		own.found[strings.Clone(key)] = &observation{at: row.At, within: record.Range{Above: math.Inf(-1), AtMost: math.Inf(1)}}
	}
	if day := p.into.dayKey(p.subject); day != "" && !p.into.days[day] {
		p.into.days[strings.Clone(day)] = true
	}
	if p.into.seen.task == nil {
		p.into.seen = subject{slices.Clone(p.task), p.day}
	}
	if err := p.note(own.found[key], row); err != nil {
		return p.badValue(row, p.valueAt, err)
	}
	return nil
}

var errNoShare = fmt.Errorf("the hub says that forecasts of this target are shares from 0 to 1, and this value is not a share: give %w with observed shares", option.TargetData.To("FILE"))

func (p *targetParser) note(found *observation, row *source.Row) error {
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
			return fmt.Errorf("%s has %v for the same task", found.at.Within(), found.number)
		}
		if (value < 0 || value > 1) && p.config.IsShare(p.task) {
			return errNoShare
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
