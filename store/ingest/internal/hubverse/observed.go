package hubverse

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/scorebook/scorebook/store/record"
)

// This file says which observation a task is about.

// horizonID is the task ID that counts the steps from a round's date to the day observed.
const horizonID = "horizon"

// DateHeaders returns the names that target data may give the day observed, the likeliest first.
func (h *Hub) DateHeaders() []string {
	return slices.DeleteFunc([]string{h.DateID, h.dateHeader, "target_end_date", "target_date", "date"}, func(name string) bool {
		return name == "" || (name != h.DateID && slices.Contains(h.TaskIDs, name))
	})
}

// Day returns the day that a task is about, if it has one. Where no task ID
// gives it, it is so many of the target's time units after the round's date.
func (h *Hub) Day(task Task) (day record.Time) {
	date := h.valueOf(task, h.DateID)
	if h.DerivesDays() {
		date = h.deriveDay(task)
	}
	_ = day.UnmarshalText([]byte(date)) // What is no date is unknown.
	return day
}

// DerivesDays reports whether the day observed follows from a round's date and a horizon.
func (h *Hub) DerivesDays() bool { return h.DateID == "" && slices.Contains(h.TaskIDs, horizonID) }

func (h *Hub) deriveDay(task Task) string {
	m := h.find(task, "")
	origin, errOrigin := time.Parse(time.DateOnly, h.valueOf(task, h.originOf(m.round)))
	steps, errSteps := strconv.Atoi(h.valueOf(task, horizonID))
	days, isInDays := map[string]int{"day": 1, "week": 7}[m.target.TimeUnit]
	switch {
	case errOrigin != nil || errSteps != nil:
		return ""
	case isInDays:
		return origin.AddDate(0, 0, days*steps+h.DateOffset).Format(time.DateOnly)
	case m.target.TimeUnit == "month":
		return addMonths(origin, steps).AddDate(0, 0, h.DateOffset).Format(time.DateOnly)
	}
	return ""
}

// Settled returns the earliest time at which a task's outcome can have been known. That is the day
// observed, except in a nowcast, which asks about a day no later than the round's own date.
// The hub would not ask if the answer were known, so it counts as unknown until the deadline.
func (h *Hub) Settled(task Task) record.Time {
	day, r := h.Day(task), h.find(task, "").round
	origin, err := time.Parse(time.DateOnly, h.valueOf(task, h.originOf(r)))
	deadline := h.deadline(r, task)
	if err != nil || day.IsZero() || deadline.IsZero() || day.Earliest().After(origin) || day.Earliest().After(deadline.Latest()) {
		return day
	}
	return record.At(deadline.Latest().Add(time.Microsecond))
}

// addMonths adds n months to a day. The last day of a month becomes the last day of the new month, as does a day that the new month lacks.
func addMonths(day time.Time, n int) time.Time {
	end := time.Date(day.Year(), day.Month()+time.Month(n+1), 0, 0, 0, 0, 0, time.UTC)
	if isEnd := day.AddDate(0, 0, 1).Day() == 1; isEnd || day.Day() > end.Day() {
		return end
	}
	return day.AddDate(0, n, 0)
}

// originOf returns the task ID that holds the date from which a round's horizons count.
func (h *Hub) originOf(r round) string {
	for _, id := range []string{"origin_date", "reference_date", "forecast_date"} {
		if slices.Contains(h.TaskIDs, id) {
			return id
		}
	}
	if r.FromVariable {
		return r.ID
	}
	return cmp.Or(r.Due.RelativeTo, roundID)
}

// NeedsDay reports whether target data that has some of the task IDs must also give
// the day observed. It need not if it has all that the day would follow from.
func (h *Hub) NeedsDay(has func(id string) bool) bool {
	hasHorizon := slices.Contains(h.TaskIDs, horizonID)
	if !hasHorizon {
		return h.DateID != ""
	}
	return !has(horizonID) || slices.ContainsFunc(h.rounds, func(r round) bool { return !has(h.originOf(r)) })
}

// HasRounds reports whether target data that has some of the task IDs tells the rounds apart.
func (h *Hub) HasRounds(has func(id string) bool) bool {
	return slices.ContainsFunc(h.TaskIDs, func(id string) bool { return h.isRound(id) && has(id) })
}

func (h *Hub) isRound(id string) bool {
	return id == roundID || slices.ContainsFunc(h.rounds, func(r round) bool { return id == r.ID || id == r.Due.RelativeTo || id == h.originOf(r) })
}

// Distinguishes reports whether the i-th task ID says what is observed, as a location does. The
// others give the day, or say when or on what assumption the forecast was made.
func (h *Hub) Distinguishes(i int) bool {
	switch id := h.TaskIDs[i]; {
	case id == h.DateID || id == horizonID || h.isRound(id):
		return false
	case h.observable != nil:
		return slices.Contains(h.observable, id)
	default:
		return id != "scenario_id" && id != "origin_epiweek"
	}
}

// Observed returns the values that the i-th task ID has among the targets that are numbers, in order.
func (h *Hub) Observed(i int) (values []string) {
	for _, r := range h.rounds {
		for _, task := range r.Tasks {
			if _, isCategorical := task.OutputTypes[PMF]; !isCategorical || len(task.OutputTypes) > 1 {
				values = append(values, task.TaskIDs[h.TaskIDs[i]].all...)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(values)))
}

// Lists reports whether the configuration gives the i-th task ID a value.
func (h *Hub) Lists(i int, value string) bool { return h.listed[i].values[value] }

// NamesTarget reports whether the i-th task ID is one of those that say which target a task is on.
func (h *Hub) NamesTarget(i int) bool { return h.listed[i].namesTarget }

// IsShare reports whether a task is on a target whose values are shares of a whole: one that is compositional, or whose unit is "proportion".
func (h *Hub) IsShare(task Task) bool {
	return slices.ContainsFunc(h.shares, func(t target) bool { return h.isOn(task, t) })
}

// IsRoundOrHorizon reports whether a task ID says when a forecast was made, and not what it is about.
func (h *Hub) IsRoundOrHorizon(i int) bool {
	id := h.TaskIDs[i]
	return id != h.DateID && (id == horizonID || h.isRound(id))
}
