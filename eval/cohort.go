package eval

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/store/record"
)

// A Cohort chooses forecasts. One must meet every field that is set; an unknown
// time meets none. The others are counted as outside the cohort.
type Cohort struct {
	Forecasters    []string `json:"forecasters,omitempty"`
	NotForecasters []string `json:"not_forecasters,omitempty"`
	Families       []string `json:"families,omitempty"`
	Run            string   `json:"run,omitempty"`
	Questions      []string `json:"questions,omitempty"` // by key

	// A tag is the forecast's, or else its question's, or else its forecaster's.
	// Each of Tags must have its value, each of AnyTags one of its values, and each of NotTags none.
	Tags    record.Tags         `json:"tags,omitempty"`
	AnyTags map[string][]string `json:"any_tags,omitempty"`
	NotTags map[string][]string `json:"not_tags,omitempty"`

	// Baseline names a forecaster or a family to keep, although the lists of names, or
	// the tags of forecasters, would leave it out. A request sets it for the baseline that it names.
	Baseline string `json:"baseline,omitempty"`

	// IssuedFrom and IssuedTo bound the issue time, and are both inclusive.
	IssuedFrom record.Time `json:"issued_from,omitzero"`
	IssuedTo   record.Time `json:"issued_to,omitzero"`
	// KnownFrom and KnownTo bound the outcome's known-at in the same way.
	KnownFrom record.Time `json:"known_from,omitzero"`
	KnownTo   record.Time `json:"known_to,omitzero"`
	// PeriodEndedBy keeps questions whose target period had ended by then.
	// Without it, questions that resolve early are overrepresented.
	PeriodEndedBy   record.Time `json:"period_ended_by,omitzero"`
	ProspectiveOnly bool        `json:"prospective_only,omitzero"`

	// Last keeps the newest rounds, or the like, of the forecasts that the fields above leave.
	Last Last `json:"last,omitzero"`
	// FirstResolved keeps so many of the questions that the other fields leave:
	// those whose outcomes were known first. Until so many have one, it keeps all.
	FirstResolved int `json:"first_resolved,omitzero"`
	// AsRecorded makes FirstResolved go first by when the log got each outcome,
	// so that once there are enough, no later record changes which they are.
	AsRecorded bool `json:"as_recorded,omitzero"`
}

func sortedSet(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

func (c Cohort) normal() Cohort {
	c.Forecasters = sortedSet(c.Forecasters)
	c.NotForecasters = sortedSet(c.NotForecasters)
	c.Families = sortedSet(c.Families)
	c.Questions = sortedSet(c.Questions)
	c.AnyTags = normalTagSets(c.AnyTags)
	c.NotTags = normalTagSets(c.NotTags)
	c.Tags = maps.Clone(c.Tags)
	if len(c.Tags) == 0 {
		c.Tags = nil
	}
	return c
}

func normalTagSets(sets map[string][]string) map[string][]string {
	if len(sets) == 0 {
		return nil
	}
	normal := map[string][]string{}
	for name, values := range sets {
		normal[name] = sortedSet(values)
	}
	return normal
}

// holds applies every field but Last and FirstResolved.
func (c *Cohort) holds(l *ledger.Ledger, f *record.Forecast, q *ledger.Question, prospective bool) bool {
	var knownAt record.Time
	if q.Outcome != nil {
		knownAt = q.Outcome.KnownAt
	}
	return c.holdsAsAsked(l, f, &q.Fields) && within(knownAt, c.KnownFrom, c.KnownTo) && (prospective || !c.ProspectiveOnly)
}

// holdsAsAsked applies the fields that no outcome bears on.
func (c *Cohort) holdsAsAsked(l *ledger.Ledger, f *record.Forecast, q *record.Question) bool {
	isNamed := allows(c.Forecasters, f.Forecaster) && !contains(c.NotForecasters, f.Forecaster) && allows(c.Families, family(f))
	return (isNamed || c.isBaseline(f)) &&
		(c.Run == "" || f.Run == c.Run) &&
		allows(c.Questions, q.Key) &&
		within(f.IssuedAt, c.IssuedFrom, c.IssuedTo) &&
		within(q.PeriodEnd, record.Time{}, c.PeriodEndedBy) &&
		c.holdsTags(l, f, q)
}

func (c *Cohort) isBaseline(f *record.Forecast) bool {
	return c.Baseline != "" && (f.Forecaster == c.Baseline || f.Family == c.Baseline)
}

func (c *Cohort) holdsTags(l *ledger.Ledger, f *record.Forecast, q *record.Question) bool {
	if c.Tags == nil && c.AnyTags == nil && c.NotTags == nil {
		return true // Starting a loop over a map costs more than all the other checks.
	}
	tag := func(name string) string { return cmp.Or(f.Tags[name], q.Tags[name], l.Forecasters[f.Forecaster][name]) }
	applies := func(name string) bool { return !c.isBaseline(f) || !describesForecasters(l, name) }
	for name, value := range c.Tags {
		if tag(name) != value && applies(name) {
			return false
		}
	}
	for name, values := range c.AnyTags {
		if !contains(values, tag(name)) && applies(name) {
			return false
		}
	}
	for name, values := range c.NotTags {
		if contains(values, tag(name)) && applies(name) {
			return false
		}
	}
	return true
}

// describesForecasters reports whether a tag is one that forecasters have, such as a hub's designated_model.
func describesForecasters(l *ledger.Ledger, name string) bool {
	for _, tags := range l.Forecasters {
		if tags[name] != "" {
			return true
		}
	}
	return false
}

func contains(sorted []string, name string) bool {
	_, found := slices.BinarySearch(sorted, name)
	return found
}

func allows(sorted []string, name string) bool { return len(sorted) == 0 || contains(sorted, name) }

func within(t, from, to record.Time) bool {
	if !from.IsZero() && (t.IsZero() || t.Earliest().Before(from.Earliest())) {
		return false
	}
	return to.IsZero() || (!t.IsZero() && !t.Latest().After(to.Latest()))
}

func family(f *record.Forecast) string { return cmp.Or(f.Family, f.Forecaster) }

// String says in words which forecasts the cohort holds.
func (c Cohort) String() string {
	var conditions []string
	add := func(isSet bool, format string, args ...any) {
		if isSet {
			conditions = append(conditions, fmt.Sprintf(format, args...))
		}
	}
	add(len(c.Forecasters) > 0, "by %s", anyOf(c.Forecasters))
	add(len(c.NotForecasters) > 0, "not by %s", anyOf(c.NotForecasters))
	add(len(c.Families) > 0, "of the family %s", anyOf(c.Families))
	add(c.Run != "", "in the run %s", c.Run)
	add(len(c.Questions) > 0, "on the question %s", anyOf(c.Questions))
	for _, name := range slices.Sorted(maps.Keys(c.Tags)) {
		add(true, "whose %s is %s", name, c.Tags[name])
	}
	for _, name := range slices.Sorted(maps.Keys(c.AnyTags)) {
		add(true, "whose %s is %s", name, anyOf(c.AnyTags[name]))
	}
	for _, name := range slices.Sorted(maps.Keys(c.NotTags)) {
		add(true, "whose %s is not %s", name, anyOf(c.NotTags[name]))
	}
	add(!c.IssuedFrom.IsZero(), "issued from %v", c.IssuedFrom)
	add(!c.IssuedTo.IsZero(), "issued by %v", c.IssuedTo)
	add(!c.KnownFrom.IsZero(), "whose outcome was known from %v", c.KnownFrom)
	add(!c.KnownTo.IsZero(), "whose outcome was known by %v", c.KnownTo)
	add(!c.PeriodEndedBy.IsZero(), "whose period had ended by %v", c.PeriodEndedBy)
	add(c.ProspectiveOnly, "that are prospective")
	add(c.Last.N > 0, "whose %s is among the last %d with outcomes", c.Last.Tag, c.Last.N)
	add(c.FirstResolved > 0, "on the first %d questions to be resolved", c.FirstResolved)
	if len(conditions) == 0 {
		return "every forecast in the log"
	}
	text := "only forecasts " + strings.Join(conditions, ", and ")
	if c.Baseline != "" {
		text += fmt.Sprintf(" (the baseline %s is kept)", c.Baseline)
	}
	return text
}

func anyOf(names []string) string {
	const most = 5
	if len(names) > most+1 {
		return fmt.Sprintf("%s or %d others", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, " or ")
}
