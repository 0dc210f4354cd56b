package hubverse

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/scorebook/scorebook/store/record"
)

// An edition is the rounds as one version of tasks.json gave them.
type edition struct {
	since  time.Time
	rounds []round
}

// SetHistory gives the hub each version of its tasks.json, by the time at which it took effect.
// A version that cannot be read is passed over, since the hub cannot have judged a submission by it.
func (h *Hub) SetHistory(versions map[time.Time][]byte) {
	h.deadlines = map[string]record.Time{}
	for _, since := range slices.SortedFunc(maps.Keys(versions), time.Time.Compare) {
		var tasks tasksFile
		if decode(TasksFile, versions[since], &tasks) == nil {
			h.editions = append(h.editions, edition{since, tasks.Rounds})
		}
	}
}

// Deadline returns the last moment at which the hub accepted forecasts of a task.
func (h *Hub) Deadline(task Task) record.Time { return h.deadline(h.find(task, "").round, task) }

// deadline is [Hub.Deadline] for a task that is in round r today.
func (h *Hub) deadline(r round, task Task) record.Time {
	if h.editions == nil {
		return h.due(r, task)
	}
	var values []string
	for i, id := range h.TaskIDs {
		if h.isRound(id) || h.NamesTarget(i) {
			values = append(values, task[i])
		}
	}
	key := strings.Join(values, "\x00")
	deadline, isKnown := h.deadlines[key]
	if !isKnown {
		if deadline = h.lastAccepted(task); deadline.IsZero() {
			deadline = h.due(r, task)
		}
		h.deadlines[key] = deadline
	}
	return deadline
}

// lastAccepted goes by each version for as long as it was in effect. A hub that extends a deadline for
// a holiday changes the window of all its rounds and later changes it back, so today's version cannot tell.
// It returns zero if no version took effect before the end of its window for the task.
func (h *Hub) lastAccepted(task Task) record.Time {
	for i, e := range slices.Backward(h.editions) {
		due := h.due(h.findIn(e.rounds, task, "").round, task)
		if due.IsZero() || due.Latest().Before(e.since) {
			continue
		}
		if i+1 < len(h.editions) && h.editions[i+1].since.Before(due.Latest()) {
			return record.At(h.editions[i+1].since)
		}
		return due
	}
	return record.Time{}
}

// due returns the end of a round's window for submissions, in the hub's zone.
func (h *Hub) due(r round, task Task) record.Time {
	last, days := r.Due.End.text, 0
	if r.Due.End.isNumber {
		days, _ = strconv.Atoi(last) // The schema has whole days.
		last = h.valueOf(task, r.Due.RelativeTo)
	}
	day, err := time.ParseInLocation(time.DateOnly, last, h.zone)
	if err != nil {
		return record.Time{}
	}
	return record.At(day.AddDate(0, 0, days+1).Add(-time.Microsecond))
}
