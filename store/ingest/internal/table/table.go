package table

import (
	"errors"
	"slices"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/ingest/internal/format"
	"github.com/scorebook/scorebook/store/ingest/internal/option"
	"github.com/scorebook/scorebook/store/ingest/internal/reconcile"
	"github.com/scorebook/scorebook/store/ingest/internal/source"
	"github.com/scorebook/scorebook/store/ingest/internal/view"
	"github.com/scorebook/scorebook/store/record"
)

// A table is one file.
type table struct {
	job    *format.Job
	view   *view.View
	others []*table // of the same import

	// base has what all the layouts share. In a long table it is the only one.
	base    *layout
	layouts []*layout
	unit    []int // the cells that make up a question's key, if no column gives it
	mapped  []int // the cells that options have made columns or tags

	digest     string // of the file, if its rows have no keys
	event      origin // of the cluster, if such rows repeat their events
	forecaster string // if it names none
	isSurvey   bool   // whether each row then adds its number to that name
	surveys

	partials map[partialSlot]*partial
	begun    int // how many partials there have been
	totals   totals
	outcomes
	greatest map[string]record.Probability // by forecaster, if bare probabilities are percentages
}

func open(job *format.Job, f *source.File, isOneOfMany bool) (*table, error) {
	v, err := view.Open(job, f)
	if err != nil {
		return nil, err
	}
	t := &table{job: job, view: v, partials: map[partialSlot]*partial{}, greatest: map[string]record.Probability{}}
	t.prepareSurveys()
	return t, t.layOut(isOneOfMany)
}

// has reports whether any layout has a column with any of the traits.
func (t *table) has(traits trait) bool {
	return slices.ContainsFunc(t.layouts, func(l *layout) bool { return l.has(traits) })
}

func (t *table) gives(f field) bool {
	return slices.ContainsFunc(t.layouts, func(l *layout) bool { return l.gives(f) })
}

func (t *table) hasForecasts() bool { return t.has(ofOutput) }

func (t *table) describesQuestions() bool {
	return t.has(ofQuestion|isEstimate) || t.gives(colLabel) || len(t.layouts[0].questionTags) > 0 || t.event.isGiven()
}

// fillGaps makes up what the table lacks, says so, and accounts for the options that it uses.
func (t *table) fillGaps() error {
	name := t.view.File.Name
	if !t.gives(colQuestion) && !t.hasForecasts() {
		t.keyLikeForecasts()
	}
	if !t.gives(colQuestion) {
		digest, err := t.view.File.Digest()
		if err != nil {
			return err
		}
		t.digest = digest
		t.job.Report.Cautionf("%s: there is no question column, so each row is a question of its own, which cannot be paired or revised: "+
			"to name the key, import into a new store with %w", name, option.Columns.For("question", "HEADER"))
		if t.hasForecasts() {
			t.findEvents()
		}
	}
	if t.gives(colLower) && !t.gives(colLevel) && !t.gives(colProbability) {
		t.job.Report.Notef("%s: no rule can score an interval whose level is not known: if each is an 80%% interval, give %w", name, option.Set.For("level", "80%"))
	}
	if t.hasForecasts() && !t.gives(colForecaster) {
		t.nameForecasters()
	}
	t.useOptions()
	t.noteUnused()
	return nil
}

// nameForecasters names the forecaster after the file. In a survey, whose
// questions are in its headers, each row is a forecaster unless something else tells the rows apart.
func (t *table) nameForecasters() {
	question := t.layouts[0].origins[colQuestion]
	t.isSurvey = question.cells == nil && question.constant != "" && !question.isChosen() && !t.has(ofForecast) && !t.base.has(ofSeries|isName)
	if !t.isSurvey {
		t.forecaster = t.job.NameAfter(t.view.File, "there is no forecaster column")
		return
	}
	t.forecaster = t.view.File.Stem()
	t.job.Report.Notef("%s: there is no forecaster column, so each row is a forecaster, named by its number: %w names them",
		t.view.File.Name, option.Columns.For("forecaster", "HEADER"))
}

func (t *table) useOptions() {
	unused := t.job.Unused
	for _, l := range append([]*layout{t.base}, t.layouts...) {
		for o := range l.allOrigins() {
			unused.Use(o.by)
		}
	}
	for _, code := range t.job.Missing {
		unused.Use(option.Missing.To(code))
	}
	if t.gives(colProbability) {
		unused.Use(option.Percent)
	}
	if t.has(isTime) || t.view.HasExpressions() {
		unused.Use(option.DateOrder, option.Zone)
	}
	if t.has(isNumber) || t.gives(colOutcome) || t.view.HasExpressions() {
		unused.Use(option.Decimal)
	}
}

// unused returns the file's own cells that have a header and that nothing reads.
func (t *table) unused() []int { return t.cellsBesides(t.view.Consulted()) }

// untaken adds to those the cells that only a condition reads. Choosing rows by a header does not change what it is.
func (t *table) untaken() []int { return t.cellsBesides(t.view.Sources()) }

// cellsBesides returns the cells that have a header, and are neither in a layout nor among some others.
func (t *table) cellsBesides(others []int) (cells []int) {
	used := make([]bool, t.view.Len())
	mark := func(cells []int) {
		for _, i := range cells {
			used[i] = true
		}
	}
	mark(others)
	for _, l := range t.layouts {
		for o := range l.allOrigins() {
			mark(o.cells)
		}
		for _, p := range l.parts {
			used[p.cell] = true
		}
	}
	for i, name := range t.view.Header {
		if name != "" && !used[i] {
			cells = append(cells, i)
		}
	}
	return cells
}

// describe tells the sink about the table's questions. That takes a pass over the rows, so it is skipped
// unless the table gives more than their keys, or may give a probability where another file gives a point.
func (t *table) describe() error {
	meetsEstimates := t.hasForecasts() && slices.ContainsFunc(t.others, func(other *table) bool { return other.has(isEstimate) })
	if !t.describesQuestions() && !meetsEstimates {
		return nil
	}
	p := t.newParser()
	return p.cursor.Each(func() error {
		if p.cursor.Skip != "" || p.cursor.Err != nil {
			return nil // The next pass reports it.
		}
		for _, l := range t.layouts {
			p.load(l)
			if p.fault != nil {
				return nil
			}
			keys := []string{p.values[colQuestion]}
			if t.answers != nil {
				keys = t.answers[withoutMidnight(keys[0])]
			}
			for _, p.values[colQuestion] = range keys {
				if err := t.describeOne(p); err != nil {
					return t.job.Report.Keep(p.cursor.At, err)
				}
			}
		}
		return nil
	})
}

func (t *table) describeOne(p *parser) error {
	said := p.question()
	if p.fault != nil {
		return p.fault
	}
	hasProbability := !cell.Missing(p.values[colProbability])
	if said.Type == record.Binary && !p.layout.gives(colProbability) && isQuantity(p.values[colOutcome]) && t.observesNumbers() {
		said.Type = record.Numeric
	}
	q, err := t.job.Sink.Describe(said, p.cursor.At)
	if hasProbability {
		q.TakesProbability()
	}
	if t.event.isGiven() {
		q.MayHave(record.Question{Cluster: t.clusterOf(p.cursor.Cells)})
	}
	if clash, isClash := errors.AsType[reconcile.Clash](err); isClash {
		return p.layout.withWayOut(p.cursor.At, clash)
	}
	return err
}
