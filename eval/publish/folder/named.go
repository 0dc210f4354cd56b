package folder

import (
	"context"
	"slices"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/internal/figures"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// Named returns the results that a folder of this log presents. That is the last
// naming of each name, in the order in which the names were first given.
func Named(ctx context.Context, log store.Snapshot) (named []store.Naming, _ error) {
	namings, err := log.Namings(ctx)
	places := map[string]int{}
	for _, naming := range namings {
		if i, isKnown := places[naming.Name]; isKnown {
			named[i] = naming
		} else {
			places[naming.Name] = len(named)
			named = append(named, naming)
		}
	}
	return named, err
}

// NamesByResult gives the names of each result that has any, in the order of the namings.
func NamesByResult(named []store.Naming) map[record.ID][]string {
	names := map[record.ID][]string{}
	for _, naming := range named {
		names[naming.Result] = append(names[naming.Result], naming.Name)
	}
	return names
}

// savedNumbers returns a named result's figures as the log holds them, with no rounding.
func savedNumbers(log store.Snapshot, naming store.Naming) (numbers []Number, _ error) {
	saved, err := store.Load[record.Result](log, naming.Result)
	if err != nil {
		return nil, err
	}
	var evaluated record.Result
	isBuiltIn := slices.ContainsFunc(analysis.Methods(), func(m analysis.Method) bool { return m.Name == saved.Method })
	if isBuiltIn && !eval.IsEvaluation(saved) && len(saved.References) > 0 {
		evaluated, err = store.Load[record.Result](log, saved.References[0])
	}
	for _, f := range figures.Of(saved, evaluated) {
		numbers = append(numbers, Number{Key: naming.Name + "." + f.Key, Value: eval.FigureOf(f.Value)})
	}
	return numbers, err
}
