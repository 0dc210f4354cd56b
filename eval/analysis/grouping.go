package analysis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/eval/internal/table"
)

// A Unit is whose rows are taken together.
type Unit = table.Unit

// The units. Forecaster is the zero value.
const (
	Forecaster = table.Forecaster
	Family     = table.Family
	Pooled     = table.Pooled // everyone's
)

// A Grouping says which rows an analysis takes, and how it groups them. The
// zero value is each forecaster's latest row on each question. Forecasts of
// numbers on several targets are always split by the tag "target".
type Grouping struct {
	Pick Pick `json:"pick" audit:"-"`
	Unit Unit `json:"unit,omitempty" audit:"-"`
	// Tags names the tags whose values split each unit.
	Tags []string `json:"tags,omitempty" audit:"-"`
}

// inWords returns the grouping as the end of a title, such as " by category, on the latest forecasts".
func (g Grouping) inWords() string {
	picks := map[Pick]string{
		Latest: "on the latest forecasts", First: "on the first forecasts", All: "on all forecasts",
		TimeAverage: "averaged over time", Window: "averaged over each question's window",
	}
	pick := cmp.Or(picks[g.Pick], "at a lead time of "+strings.TrimPrefix(string(g.Pick), table.LeadPrefix))
	by := slices.DeleteFunc(append([]string{string(g.Unit)}, g.Tags...), func(name string) bool { return name == "" })
	if len(by) == 0 {
		return ", " + pick
	}
	return fmt.Sprintf(" by %s, %s", strings.Join(by, " and "), pick)
}

// A Group says whose figures follow, and accounts for the rows behind them.
type Group struct {
	Forecaster string `json:"forecaster"`    // or the family, or "pooled"
	Tag        string `json:"tag,omitempty"` // the values of the grouping's tags, separated by " / "
	// Split holds the same values, by the names of their tags.
	Split map[string]string `json:"split,omitempty"`

	Pick       Pick `json:"pick"`
	N          int  `json:"n"`          // how many values the figures rest on
	Scored     int  `json:"scored"`     // rows
	NotPicked  int  `json:"not_picked"` // scored rows that the pick left out
	Unresolved int  `json:"unresolved"`
	Excluded   int  `json:"excluded"`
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

func describeGroup(t *table.Table, g *table.Group) Group {
	return Group{
		Forecaster:    g.Name,
		Tag:           g.Label(),
		Split:         t.Spec.Split(g.Key),
		Pick:          t.Spec.Pick,
		N:             len(g.Points),
		Scored:        g.Scored,
		NotPicked:     g.NotPicked,
		Unresolved:    g.Unresolved,
		Excluded:      g.Excluded,
		Members:       t.Aggregates[g.Name],
		FewestMembers: g.FewestMembers,
	}
}

// tabulate groups the rows as g says.
func (a *analyser) tabulate(ctx context.Context, g Grouping) (*table.Table, error) {
	if !slices.Contains([]Unit{Forecaster, Family, Pooled}, g.Unit) {
		return nil, fmt.Errorf("unknown unit %q", g.Unit)
	}
	if a.rows.MixesTargets {
		g = g.byTarget()
	}
	if err := a.checkTags(g.Tags); err != nil {
		return nil, err
	}
	rows, err := a.withAggregates(ctx, a.crowd, g.Pick)
	if err != nil {
		return nil, err
	}
	return table.New(ctx, rows, table.Spec{Unit: g.Unit, Tags: g.Tags, Pick: g.Pick})
}

func (g Grouping) byTarget() Grouping {
	if !slices.Contains(g.Tags, rowset.TargetTag) {
		g.Tags = append(slices.Clip(g.Tags), rowset.TargetTag)
	}
	return g
}

// checkTags refuses a tag that would split nothing. A what-if may have lost the rows that had it.
func (a *analyser) checkTags(names []string) error {
	for i, name := range names {
		switch {
		case name == "" || (i > 0 && strings.Contains(name, ",")) || slices.Contains(names[:i], name):
			return fmt.Errorf("cannot split by %q: each tag is named once, and only the first may hold a comma", name)
		case a.isWhatIf || len(a.rows.Rows) == 0 || hasTag(a.rows, name):
		case name == ByLead:
			return errors.New("only a summary can be split by lead time: for one lead, give a pick such as lead=7d")
		default:
			return fmt.Errorf("no forecast or question has the tag %q", name)
		}
	}
	return nil
}

func hasTag(rows *rowset.Set, name string) bool {
	return slices.ContainsFunc(rows.Rows, func(row rowset.Row) bool { return rows.Tag(&row, name) != "" })
}
