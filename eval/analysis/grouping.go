package analysis

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/table"
)

// A Unit is whose rows are taken together.
type Unit string

// The units. Forecaster is the zero value.
const (
	Forecaster Unit = ""
	Family     Unit = "family"
	Pooled     Unit = "pooled" // everyone's
)

var tableUnits = map[Unit]table.Unit{Forecaster: table.Forecaster, Family: table.Family, Pooled: table.Pooled}

// A Grouping says which rows an analysis takes, and how it groups them. The
// zero value is each forecaster's latest row on each question. Forecasts of
// numbers on several targets are always split by the tag "target".
type Grouping struct {
	Pick Pick   `json:"pick"`
	Unit Unit   `json:"unit,omitempty"`
	Tag  string `json:"tag,omitempty"` // if set, each unit is split by this tag's value
	// ThenBy names more tags to split by, separated by commas.
	ThenBy string `json:"then_by,omitempty"`
}

// Tags returns the names of all the tags that split a unit.
func (g Grouping) Tags() []string {
	names := append([]string{g.Tag}, strings.Split(g.ThenBy, ",")...)
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// A Group says whose figures follow, and accounts for the rows behind them.
type Group struct {
	Forecaster string `json:"forecaster"`    // or the family, or "pooled"
	Tag        string `json:"tag,omitempty"` // the values of the grouping's tags, separated by " / "
	Pick       Pick   `json:"pick"`
	N          int    `json:"n"`          // how many values the figures rest on
	Scored     int    `json:"scored"`     // rows
	NotPicked  int    `json:"not_picked"` // scored rows that the pick left out
	Unresolved int    `json:"unresolved"`
	Excluded   int    `json:"excluded"`
	// Members counts the forecasters behind an aggregate, and FewestMembers the
	// least that stood behind one of its scored rows.
	Members       int `json:"members,omitzero"`
	FewestMembers int `json:"fewest_members,omitzero"`
}

// Name returns the forecaster, with the tag's value if there is one.
func (g Group) Name() string {
	if g.Tag == "" {
		return g.Forecaster
	}
	return g.Forecaster + " / " + g.Tag
}

func describeGroup(t *table.Table, g *table.Group, pick Pick) Group {
	return Group{
		Forecaster:    g.Name,
		Tag:           strings.ReplaceAll(g.Tag, table.Separator, " / "),
		Pick:          pick,
		N:             len(g.Points),
		Scored:        g.Scored,
		NotPicked:     g.NotPicked,
		Unresolved:    g.Unresolved,
		Excluded:      g.Excluded,
		Members:       t.Aggregates[g.Name],
		FewestMembers: g.FewestMembers,
	}
}

// tabulate groups the report's rows as g says.
func (a *analyser) tabulate(ctx context.Context, g Grouping) (*table.Table, error) {
	unit, known := tableUnits[g.Unit]
	if !known {
		return nil, fmt.Errorf("unknown unit %q", g.Unit)
	}
	pick, err := g.Pick.parse()
	if err != nil {
		return nil, err
	}
	tags := g.Tags()
	if a.rows.MixesTargets && !slices.Contains(tags, rowset.TargetTag) {
		tags = append(tags, rowset.TargetTag)
	}
	t, err := table.Of(ctx, a.report, table.Spec{Unit: unit, Tags: strings.Join(tags, table.Separator), Pick: pick})
	if err != nil {
		return nil, err
	}
	for i, name := range tags {
		hasValue := func(g *table.Group) bool { return strings.Split(g.Tag, table.Separator)[i] != "" }
		switch {
		case len(t.Groups) == 0 || slices.ContainsFunc(t.Groups, hasValue):
		case name == ByLead:
			return nil, errors.New("only a summary can be split by lead time: for one lead, give a pick such as lead=7d")
		default:
			return nil, fmt.Errorf("no forecast or question has the tag %q", name)
		}
	}
	return t, nil
}
