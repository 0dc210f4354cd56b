package reconcile

import (
	"cmp"
	"maps"
	"slices"

	"github.com/scorebook/scorebook/store/record"
)

// A filler copies fields into blanks, and keeps the name of the first that
// both sides give differently.
type filler struct{ clash string }

func fill[T comparable](f *filler, name string, into *T, from T) {
	var blank T
	if *into == blank {
		*into = from
	} else if from != blank && from != *into && f.clash == "" {
		f.clash = name
	}
}

func fillPointer[T comparable](f *filler, name string, into **T, from *T) {
	if *into == nil || from == nil || **into != *from {
		fill(f, name, into, from)
	}
}

func (f *filler) tags(into *record.Tags, from record.Tags) {
	for name, value := range from {
		own := (*into)[name]
		fill(f, name, &own, value)
		if own != (*into)[name] {
			*into = maps.Collect(maps.All(*into)) // a copy, which is never nil
			(*into)[name] = own
		}
	}
}

// FillQuestion copies into the blanks of one question from another, and names the
// first field that they give differently. It leaves the key, the type and the
// labels to its callers. A test fails if it does not know of any other field.
func FillQuestion(into, from *record.Question) (clash string) {
	var f filler
	fill(&f, "text", &into.Text, from.Text)
	fill(&f, "resolution_rule", &into.ResolutionRule, from.ResolutionRule)
	fill(&f, "resolution_source", &into.ResolutionSource, from.ResolutionSource)
	fill(&f, "period_start", &into.PeriodStart, from.PeriodStart)
	fill(&f, "period_end", &into.PeriodEnd, from.PeriodEnd)
	fill(&f, "deadline", &into.Deadline, from.Deadline)
	fill(&f, "grading_deadline", &into.GradingDeadline, from.GradingDeadline)
	fill(&f, "opens_at", &into.OpensAt, from.OpensAt)
	fill(&f, "spot_at", &into.SpotAt, from.SpotAt)
	fillPointer(&f, "weight", &into.Weight, from.Weight)
	if into.Order == nil {
		into.Order = from.Order
	} else if from.Order != nil && !slices.Equal(into.Order, from.Order) {
		f.clash = cmp.Or(f.clash, "order")
	}
	fill(&f, "cluster", &into.Cluster, from.Cluster)
	f.tags(&into.Tags, from.Tags)
	return f.clash
}

// FillForecast is [FillQuestion] for forecasts. Outputs are not compared.
func FillForecast(into, from *record.Forecast) (clash string) {
	var f filler
	fill(&f, "question", &into.Question, from.Question)
	fill(&f, "forecaster", &into.Forecaster, from.Forecaster)
	fill(&f, "run", &into.Run, from.Run)
	fill(&f, "sample", &into.Sample, from.Sample)
	fill(&f, "condition", &into.Condition, from.Condition)
	fill(&f, "issued_at", &into.IssuedAt, from.IssuedAt)
	fill(&f, "forecaster_type", &into.ForecasterType, from.ForecasterType)
	fill(&f, "family", &into.Family, from.Family)
	fill(&f, "cutoff", &into.Cutoff, from.Cutoff)
	fill(&f, "expires_at", &into.ExpiresAt, from.ExpiresAt)
	fillPointer(&f, "cost", &into.Cost, from.Cost)
	fillPointer(&f, "latency_ms", &into.Latency, from.Latency)
	f.tags(&into.Tags, from.Tags)
	if into.Output == nil {
		into.Output = from.Output
	}
	if into.Evidence == nil {
		into.Evidence = from.Evidence
	}
	if into.Raw == nil {
		into.Raw = from.Raw
	}
	fill(&f, "fallback", &into.Fallback, from.Fallback)
	return f.clash
}
