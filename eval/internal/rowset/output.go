package rowset

import (
	"maps"
	"slices"

	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

// A row has room for an author, two times and a probability. The rest of a forecast is kept
// in the row's stretch. If the rest is only an output, such as a hub's quantiles, the stretch
// keeps that output. Otherwise it keeps the whole forecast, which is called an extra.

// A keptOutput is an output as a stretch holds it. A distribution is two
// lists, since its map would take ten times the room.
type keptOutput struct {
	whole        record.Output
	distribution *keptDistribution
}

type keptDistribution struct {
	labels        []string
	probabilities []float64
}

// pack puts a forecast in a row, or beside it if it does not fit.
func (s *source) pack(row *Row, f *record.Forecast) {
	probability, isProbability := f.Output.(record.Probability)
	row.Issued = f.IssuedAt
	row.Cutoff = f.Cutoff
	row.probability = float64(probability)
	row.Marks |= markIf(rules.FormOf(f.Output) != "", Scorable)
	switch own := s.stretchOf(row); {
	case !isPlain(f) || !row.Marks.Has(Scorable):
		extra := *f
		extra.Output = own.shareLevels(f.Output)
		row.extra = own.addExtra(&extra)
	case !isProbability:
		row.extra = own.addOutput(own.keep(f.Output))
	}
}

// isPlain reports whether [source.Forecast] can put a forecast together from its row and its output.
func isPlain(f *record.Forecast) bool {
	return f.Condition == "" && f.ExpiresAt.IsZero() && f.Raw == nil && !f.Fallback &&
		f.Cost == nil && f.Latency == nil && f.Evidence == nil && f.Tags == nil
}

func (s *stretch) addExtra(f *record.Forecast) int16 {
	s.extras = append(s.extras, *f)
	return int16(len(s.extras))
}

func (s *stretch) addOutput(output keptOutput) int16 {
	s.outputs = append(s.outputs, output)
	return -int16(len(s.outputs))
}

// keep lets an output share the labels or the levels of the one before, if they are the same.
func (s *stretch) keep(output record.Output) keptOutput {
	distribution, isDistribution := output.(record.Distribution)
	if !isDistribution {
		return keptOutput{whole: s.shareLevels(output)}
	}
	isMissing := func(label string) bool { _, has := distribution[label]; return !has }
	if len(s.labels) != len(distribution) || slices.ContainsFunc(s.labels, isMissing) {
		s.labels = slices.Collect(maps.Keys(distribution))
	}
	kept := &keptDistribution{s.labels, make([]float64, len(s.labels))}
	for i, label := range s.labels {
		kept.probabilities[i] = distribution[label]
	}
	return keptOutput{distribution: kept}
}

func (s *stretch) shareLevels(output record.Output) record.Output {
	quantiles, areQuantiles := output.(record.Quantiles)
	if !areQuantiles {
		return output
	}
	if !slices.Equal(quantiles.Levels, s.levels) {
		s.levels = quantiles.Levels
	}
	return record.Quantiles{Levels: s.levels, Values: quantiles.Values}
}

// Extra returns a row's forecast if it has more than an author, times and an output that could be scored, and otherwise nil.
func (s *source) Extra(row *Row) *record.Forecast {
	if row.extra <= 0 {
		return nil
	}
	return &s.stretchOf(row).extras[row.extra-1]
}

// IsBare reports whether a row's forecast is only an author, times and a probability.
func (row *Row) IsBare() bool { return row.extra == 0 }

// Output returns the output of a row's forecast.
func (s *source) Output(row *Row) record.Output {
	switch {
	case row.IsBare():
		return record.Probability(row.probability)
	case row.extra > 0:
		return s.Extra(row).Output
	}
	kept := s.stretchOf(row).outputs[-row.extra-1]
	if kept.distribution == nil {
		return kept.whole
	}
	distribution := make(record.Distribution, len(kept.distribution.labels))
	for i, label := range kept.distribution.labels {
		distribution[label] = kept.distribution.probabilities[i]
	}
	return distribution
}
