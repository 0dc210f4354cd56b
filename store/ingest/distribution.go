package ingest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/store/record"
)

// distributions gathers categorical forecasts, whose rows may be far apart.
// Each is passed on as soon as it has a row for every label.
type distributions map[record.Slot]*distribution

type distribution struct {
	question      *question
	first         parsedRow
	probabilities record.Distribution
	labels        map[string]bool // those that have a row, even a blank one
}

func (all *distributions) add(im *importer, q *question, row *parsedRow) error {
	f := &row.forecast
	p, given := f.Output.(record.Probability)
	if given {
		f.Output = nil
	}
	f.Question = q.id
	slot := record.SlotOf(*f)
	d := (*all)[slot]
	if d == nil {
		if *all == nil {
			*all = distributions{}
		}
		d = &distribution{q, *row, record.Distribution{}, map[string]bool{}}
		(*all)[slot] = d
	}
	if clash := fillForecast(&d.first.forecast, f); clash != "" {
		return row.at.fault("the rows of one forecast differ in %s: here, and at %s", clash, d.first.at.within())
	}
	if !strings.Contains(d.first.remarks, row.remarks) {
		d.first.remarks += row.remarks
	}
	label, _ := q.labels.match(row.label)
	if before, ok := d.probabilities[label]; d.labels[label] && (ok != given || before != float64(p)) {
		return row.at.fault("the forecast by %q on %q that begins at %s has two probabilities for %q", f.Forecaster, q.key, d.first.at.within(), label)
	}
	d.labels[label] = true
	if given {
		d.probabilities[label] = float64(p)
	}
	if len(d.labels) < q.labels.inFiles {
		return nil
	}
	delete(*all, slot)
	return d.finish(im)
}

func (d *distribution) finish(im *importer) error {
	f := &d.first.forecast
	if len(d.probabilities) > 0 {
		if f.Output != nil {
			return d.first.at.fault("the forecast by %q on %q has probabilities on some rows and another output on others", f.Forecaster, d.question.key)
		}
		f.Output = d.probabilities
	}
	if 0 < len(d.probabilities) && len(d.probabilities) < len(d.labels) {
		// A label with a blank has an unknown probability, and not one of zero.
		given, _ := json.Marshal(d.probabilities) // They are finite.
		f.Output = nil
		d.first.remarks += fmt.Sprintf("incomplete distribution: %s\n", given)
	}
	return im.forecast(d.question, f, d.first.remarks, d.first.at)
}

// flush passes on those that leave labels out.
func (all *distributions) flush(im *importer) error {
	byPlace := func(a, b *distribution) int {
		return cmp.Or(a.first.at.Line-b.first.at.Line, a.first.at.Object-b.first.at.Object)
	}
	for _, d := range slices.SortedFunc(maps.Values(*all), byPlace) {
		if err := im.keepFault(d.first.at, d.finish(im)); err != nil {
			return err
		}
	}
	return nil
}
