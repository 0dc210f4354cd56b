package plan

import (
	"fmt"
	"os"
	"slices"

	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/internal/strict"
	"github.com/scorebook/scorebook/rules"
)

const (
	maxFile        = 8 << 20
	maxName        = 200
	maxForecasters = 50
)

// Read reads and checks a plan's file, which is YAML. An error gives the file,
// the line and the field.
func Read(path string) (analysis.Plan, error) {
	text, err := strict.ReadFile(os.Open, path, maxFile)
	if err != nil {
		return analysis.Plan{}, err
	}
	var p analysis.Plan
	lines, faults := strict.Decode(text, &p)
	if len(faults) > 0 {
		return analysis.Plan{}, faults[0].In(path)
	}
	if fault := check(p); fault != nil {
		fault.Line = lines.Of(fault.Field)
		return analysis.Plan{}, fault.In(path)
	}
	return p, nil
}

// check returns the first thing that is wrong with a plan, or nil.
func check(p analysis.Plan) *strict.Fault {
	fault := func(field, format string, args ...any) *strict.Fault {
		return &strict.Fault{Field: field, Problem: fmt.Sprintf(format, args...)}
	}
	names := slices.Compact(slices.Sorted(slices.Values(p.Forecasters)))
	pick := p.Pick
	switch {
	case p.Name == "" || len(p.Name) > maxName:
		return fault("name", "is required, and has at most %d bytes", maxName)
	case len(names) == 0 || len(names) > maxForecasters || len(names) != len(p.Forecasters) || names[0] == "":
		return fault("forecasters", "must list from 1 to %d different names", maxForecasters)
	case p.Waive&^rules.Waivable != 0:
		return fault("waive", "may hold only these: %v", rules.Waivable)
	case pick.UnmarshalText([]byte(p.Pick)) != nil || pick != p.Pick:
		return fault("pick", "must be one that package analysis names")
	case p.Look.Resolved < 0 || (p.Look.Resolved == 0) == p.Look.Date.IsZero():
		return fault("look", "must give either a number of resolved questions or a date, as in {resolved: 100} or {date: 2030-06-30}")
	case p.Cohort.FirstResolved != 0:
		return fault("cohort.first_resolved", "is set by look")
	case !p.Look.Date.IsZero() && !p.Cohort.KnownTo.IsZero():
		return fault("cohort.known_to", "is set by the date to look")
	case p.Families && len(p.Cohort.Families) > 0:
		return fault("cohort.families", "is set by forecasters")
	case !p.Families && len(p.Cohort.Forecasters) > 0:
		return fault("cohort.forecasters", "is set by forecasters")
	}
	return nil
}
