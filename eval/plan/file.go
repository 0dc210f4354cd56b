package plan

import (
	"encoding/json"
	"slices"

	"golang.org/x/text/unicode/norm"

	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/internal/strict"
	"github.com/scorebook/scorebook/rules"
)

const (
	maxName        = 200
	maxForecasters = 50
)

// Read reads and checks a plan's file, which is YAML. An error gives the file, the line and the field.
// Accents are composed (NFC), as an import composes them, so that the plan's names match the log's.
func Read(path string) (analysis.Plan, error) {
	return strict.Load(path, func(p *analysis.Plan) error {
		text, err := composedJSON(*p)
		if err != nil {
			return err
		}
		*p = analysis.Plan{}
		if err := json.Unmarshal(text, p); err != nil {
			return err
		}
		return check(*p)
	})
}

// composedJSON spells a plan so that text which looks the same has the same bytes.
func composedJSON(p analysis.Plan) ([]byte, error) {
	text, err := json.Marshal(p)
	return norm.NFC.Bytes(text), err
}

// check returns the first thing that is wrong with a plan.
func check(p analysis.Plan) error {
	var c strict.Checker
	names := slices.Compact(slices.Sorted(slices.Values(p.Forecasters)))
	pick := p.Pick
	c.Need(p.Name != "" && len(p.Name) <= maxName, "name", "is required, and may have at most %d bytes", maxName)
	c.Need(len(names) > 0 && len(names) <= maxForecasters && len(names) == len(p.Forecasters) && names[0] != "",
		"forecasters", "must list from 1 to %d different names", maxForecasters)
	c.Need(p.Waive&^rules.Waivable == 0, "waive", "may hold only these: %v", rules.Waivable)
	c.Need(pick.UnmarshalText([]byte(p.Pick)) == nil && pick == p.Pick, "pick", "must be one of the picks in package analysis")
	c.Need(p.Look.Resolved >= 0 && (p.Look.Resolved > 0) == p.Look.Date.IsZero(),
		"look", "must give either a number of resolved questions or a date, as in {resolved: 100} or {date: 2030-06-30}")
	c.Need(p.Cohort.FirstResolved == 0 && !p.Cohort.AsRecorded, "cohort.first_resolved", "is set by look, so leave it out")
	c.Need(p.Look.Date.IsZero() || p.Cohort.KnownTo.IsZero(), "cohort.known_to", "is set by look.date, so leave it out")
	c.Need(!p.Families || len(p.Cohort.Families) == 0, "cohort.families", "is set by forecasters, so leave it out")
	c.Need(p.Families || len(p.Cohort.Forecasters) == 0, "cohort.forecasters", "is set by forecasters, so leave it out")
	return c.Err
}
