package publish

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// Beyond says what a folder's log makes public besides its named results.
// The log is always published whole, since a reviewer must see what was left out.
type Beyond struct {
	// Forecasters names those who are in no named result's table, and Forecasts counts theirs.
	Forecasters []string `json:"forecasters"`
	Forecasts   int      `json:"forecasts"`
	// Results counts those that have no name, and are not the evaluation behind one that has.
	Results int `json:"results"`
	// Corrections counts those, each of which holds its reason and leaves the earlier version in the log.
	Corrections int `json:"corrections"`
	// Evidence counts the stored pages and replies.
	Evidence int `json:"evidence"`
	// Documents counts the others, such as plans and studies' protocols, by type.
	Documents map[string]int `json:"documents"`
}

// namesIn returns the forecasters, or the families, that a result's table names.
func namesIn(r *analysis.Result) (names []string) {
	for _, s := range r.Summaries {
		names = append(names, s.Forecaster)
	}
	for _, p := range r.Places {
		names = append(names, p.Forecaster)
	}
	for _, c := range r.Calibrations {
		names = append(names, c.Forecaster)
	}
	for _, s := range r.Standings {
		names = append(names, s.Forecaster)
	}
	for _, c := range r.Comparisons {
		names = append(names, c.A.Forecaster, c.B.Forecaster)
	}
	for _, a := range r.Audits {
		names = append(names, a.Names...)
	}
	if tuning, isTuning := r.Request.Analysis.(analysis.TuningSpec); isTuning {
		names = append(names, tuning.Forecaster)
	}
	return names
}

func (p *paper) beyond(ctx context.Context) (Beyond, error) {
	b := Beyond{Documents: map[string]int{}}
	isPresented, forecasters := map[record.ID]bool{}, map[string]bool{}
	for _, r := range p.results {
		isPresented[r.id] = true
		for _, id := range r.saved.References {
			isPresented[id] = true
		}
	}
	var f record.Forecast
	for entry, err := range p.log.Scan(ctx, store.Query{}) {
		if err != nil {
			return b, err
		}
		switch entry.Kind() {
		case record.KindForecast:
			if err := record.DecodeAs(entry.Data, &f); err != nil {
				return b, err
			}
			if !p.shown[f.Forecaster] && !p.shown[cmp.Or(f.Family, f.Forecaster)] {
				forecasters[f.Forecaster] = true
				b.Forecasts++
			}
		case record.KindResult:
			if !isPresented[entry.ID] && record.TypeOf(entry.Data) != store.NamingMethod {
				b.Results++
			}
		case record.KindCorrection:
			b.Corrections++
		case record.KindEvidence:
			b.Evidence++
		case record.KindDocument:
			b.Documents[record.TypeOf(entry.Data)]++
		}
	}
	b.Forecasters = append([]string{}, slices.Sorted(maps.Keys(forecasters))...)
	return b, nil
}
