package hubverse

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/scorebook/scorebook/store/record"
)

// PMF is the output type whose questions are categorical.
const PMF = "pmf"

// A Task holds a value for each of a hub's task IDs. One that is missing is empty.
type Task []string

// NewTask returns a task with no values, but for the round if a file's name is all that gives it.
func (h *Hub) NewTask(fileName string) Task {
	task := make(Task, len(h.TaskIDs))
	i := slices.Index(h.TaskIDs, roundID)
	for _, r := range h.rounds {
		if !r.FromVariable && strings.HasPrefix(fileName, r.ID+"-") && len(r.ID) > len(task[i]) {
			task[i] = r.ID
		}
	}
	return task
}

func (h *Hub) valueOf(task Task, id string) string {
	if i := slices.Index(h.TaskIDs, id); i >= 0 {
		return task[i]
	}
	return ""
}

// Key returns the key of the question that a task asks.
func (h *Hub) Key(task Task, outputType string) string {
	key := h.spell(task)
	if outputType == PMF {
		key += " (categories)"
	}
	return key
}

// spell writes a task's values with their names, but for those that are left out.
func (h *Hub) spell(task Task, leftOut ...string) string {
	var b strings.Builder
	for i, id := range h.TaskIDs {
		if task[i] == "" || slices.Contains(leftOut, id) {
			continue
		}
		if b.Len() > 0 {
			b.WriteString(", ")
		}
		b.WriteString(id)
		b.WriteByte('=')
		if strings.ContainsAny(task[i], `=("`) {
			b.WriteString(strconv.Quote(task[i])) // No two tasks may have one key.
		} else {
			b.WriteString(task[i])
		}
	}
	return b.String()
}

// A match is the part of the configuration that describes a task.
type match struct {
	round  round
	task   modelTask
	target target
}

// find returns the model task that has the task's target and round, and lists most of its values.
func (h *Hub) find(task Task, outputType string) match { return h.findIn(h.rounds, task, outputType) }

func (h *Hub) findIn(rounds []round, task Task, outputType string) (best match) {
	most := -1
	for _, r := range rounds {
		for _, candidate := range r.Tasks {
			i := slices.IndexFunc(candidate.Targets, func(t target) bool { return h.isOn(task, t) })
			if i < 0 || (!r.FromVariable && r.ID != h.valueOf(task, roundID)) {
				continue
			}
			listed := 0
			if _, hasType := candidate.OutputTypes[outputType]; hasType {
				listed++
			}
			for id, own := range candidate.TaskIDs {
				if slices.Contains(own.all, h.valueOf(task, id)) {
					listed++
				}
			}
			if listed > most {
				most, best = listed, match{r, candidate, candidate.Targets[i]}
			}
		}
	}
	return best
}

func (h *Hub) isOn(task Task, t target) bool {
	for id, values := range t.Keys {
		if !slices.ContainsFunc(values, func(s scalar) bool { return s.text == h.valueOf(task, id) }) {
			return false
		}
	}
	return true
}

// Question returns the question that a task asks. Labels are those that a
// forecast of it uses, which the configuration may lack.
func (h *Hub) Question(task Task, outputType string, labels []string) record.Question {
	m := h.find(task, outputType)
	q := record.Question{
		Key:            h.Key(task, outputType),
		Type:           record.Numeric,
		Text:           strings.TrimPrefix(m.target.Name+": "+h.spell(task), ": "),
		ResolutionRule: cmp.Or(m.target.Description, "As the hub's target data has it."),
		PeriodEnd:      h.Day(task),
		Deadline:       h.deadline(m.round, task),
		Tags:           record.Tags{},
	}
	for i, id := range h.TaskIDs {
		if task[i] != "" {
			q.Tags[id] = task[i]
		}
	}
	// A hub may name its target by other IDs, or by several.
	if name := h.targetName(task, m.target); q.Tags["target"] == "" && name != "" {
		q.Tags["target"] = name
	}
	// Places move together, and a season's peak is observed once for all its rounds.
	q.Cluster = cmp.Or(h.valueOf(task, h.DateID), q.Tags["target"])
	q.ResolutionSource = h.spell(task)
	observed := h.spell(task, m.round.ID, m.round.Due.RelativeTo, roundID, horizonID)
	switch {
	case outputType == PMF:
		m.addLabels(&q, labels)
	case h.DateID != "":
		q.ResolutionSource = observed
	case !q.PeriodEnd.IsZero():
		q.ResolutionSource = strings.TrimPrefix(observed+", date="+q.PeriodEnd.String(), ", ")
	}
	switch {
	case h.DateID != "":
	case q.PeriodEnd.IsZero():
		q.Cluster = cmp.Or(h.valueOf(task, m.round.ID), h.valueOf(task, roundID))
	default:
		q.Cluster = q.PeriodEnd.String()
	}
	return q
}

func (h *Hub) targetName(task Task, t target) string {
	var values []string
	for i, id := range h.TaskIDs {
		if _, isKey := t.Keys[id]; isKey {
			values = append(values, task[i])
		}
	}
	return strings.Join(values, " ")
}

func (m match) addLabels(q *record.Question, used []string) {
	ids := m.task.OutputTypes[PMF].IDs
	listed := ids.all
	q.Type = record.Categorical
	q.Labels = slices.Compact(slices.Sorted(slices.Values(slices.Concat(listed, used))))
	// Two lists of labels do not say how they interleave.
	isWhole := len(listed) == len(q.Labels) && (len(ids.required) == 0 || len(ids.optional) == 0)
	switch {
	case m.target.Type == "ordinal" && isWhole:
		q.Order = listed
	case m.target.Type == "date" && !slices.ContainsFunc(q.Labels, func(label string) bool { return !IsDate(label) }):
		q.Order = q.Labels
	}
}

// Asks reports whether a stored question is one of this hub's, in a round that the hub still lists.
func (h *Hub) Asks(q *record.Question) bool {
	task := make(Task, len(h.TaskIDs))
	for i, id := range h.TaskIDs {
		task[i] = q.Tags[id]
	}
	isListed := func(r round) bool {
		if i := slices.Index(h.TaskIDs, r.ID); r.FromVariable && i >= 0 {
			return h.listed[i].values[task[i]]
		}
		return r.ID == q.Tags[roundID]
	}
	return (q.Key == h.Key(task, "") || q.Key == h.Key(task, PMF)) && slices.ContainsFunc(h.rounds, isListed)
}
