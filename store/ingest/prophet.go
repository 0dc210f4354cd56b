package ingest

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/text"
	"github.com/scorebook/scorebook/store/record"
)

// newProphet returns the reader of whichever of Prophet Arena's files f is.
func newProphet(im *importer, f *file) (reader, error) {
	switch s := f.firstObject(im.ctx); {
	case s.isSubmission():
		return newSubmission(im, f)
	case s.isActuals() && !s.names["title"]:
		return &actuals{im, f}, nil
	}
	return &tasks{im, f}, nil
}

// tasks reads Prophet Arena's tasks, or the events that its command retrieves.
type tasks struct {
	im   *importer
	file *file
}

type task struct {
	ID        scalar   `json:"task_id"`
	Title     scalar   `json:"title"`
	Outcomes  []string `json:"outcomes"`
	PredictBy scalar   `json:"predict_by"`
	Context   scalar   `json:"context"`
	Metadata  struct {
		Category scalar `json:"category"`
	} `json:"metadata"`
	Resolved resolution `json:"resolved_outcome"`

	Ticker      scalar `json:"market_ticker"`
	Event       scalar `json:"event_ticker"`
	Subtitle    scalar `json:"subtitle"`
	Description scalar `json:"description"`
	Rules       scalar `json:"rules"`
	Closes      scalar `json:"close_time"`
	Deadline    scalar `json:"deadline"`
	Category    scalar `json:"category"`
}

type resolution struct {
	Value []string `json:"value"`
	At    scalar   `json:"resolved_at"`
}

func (t *task) key() string { return string(cmp.Or(t.ID, t.Ticker)) }

func (r *tasks) each(visit func(*task, place) error) error {
	return text.NewJSON(r.file.text(r.im.ctx)).Rows(func(object json.RawMessage, position text.Position) error {
		at := place{r.file, position}
		var t task
		if err := json.Unmarshal(object, &t); err != nil {
			return at.fault("not a Prophet Arena task: %v", err)
		}
		if t.key() == "" || t.Title == "" || (t.ID != "" && len(t.Outcomes) == 0) {
			return at.fault("a task needs a task_id, a title and a list of outcomes, and an event a market_ticker and a title")
		}
		return r.im.keepFault(at, visit(&t, at))
	})
}

func (r *tasks) describe() error {
	return r.each(func(t *task, at place) error {
		said, extras, err := t.question(at)
		if err != nil {
			return err
		}
		q, err := r.im.describe(said, at)
		if err == nil && said.Labels != nil {
			q.labels.declare(said.Labels)
		}
		q.extras = &extras
		return err
	})
}

// question returns what the first release read of a task, and what stands in where that is blank.
func (t *task) question(at place) (said, extras record.Question, err error) {
	due, err := at.time("predict_by", t.PredictBy)
	if err != nil {
		return said, extras, err
	}
	said = record.Question{
		Key: t.key(), Text: string(t.Title), Labels: t.Outcomes, ResolutionRule: string(t.Context),
		Deadline: due, PeriodEnd: due, Tags: categoryTag(t.Metadata.Category),
	}
	if t.ID == "" {
		said.Text, said.Cluster = paragraphs(t.Title, t.Subtitle), string(t.Event)
		if isYesAndNo(t.Outcomes) {
			said.Labels = nil
		}
	}
	extras = record.Question{ResolutionRule: paragraphs(t.Rules, t.Description), Tags: categoryTag(t.Category)}
	if due.IsZero() {
		extras.Deadline, err = at.time("close_time or deadline", cmp.Or(t.Deadline, t.Closes))
		if err == nil {
			extras.PeriodEnd, err = at.time("close_time", cmp.Or(t.Closes, t.Deadline))
		}
	}
	return said, extras, err
}

func categoryTag(category scalar) record.Tags {
	if category == "" {
		return nil
	}
	return record.Tags{"category": string(category)}
}

func paragraphs(first, second scalar) string {
	if first == second {
		return string(first)
	}
	return strings.TrimSpace(string(first + "\n\n" + second))
}

func isYesAndNo(labels []string) bool {
	return exactLabels([]string{"yes", "no"}).same(labels) && record.FoldLabel(labels[0]) != record.FoldLabel(labels[1])
}

func (r *tasks) deliver() error {
	return r.each(func(t *task, at place) error {
		r.im.account.Rows++
		q, err := r.im.resolve(t.key(), at, false)
		if q == nil {
			return err
		}
		if len(t.Resolved.Value) == 0 {
			q.blank = q.blank || t.ID != "" // An event says nothing of its outcome.
			return nil
		}
		return t.Resolved.answer(q, at)
	})
}

// answer gives a question the winners of a resolution. A binary question's are Yes or No.
func (r resolution) answer(q *question, at place) (err error) {
	said := outcome{answer: q.winners(r.Value), at: at}
	if said.knownAt, err = at.time("resolved_at", r.At); err != nil {
		return err
	}
	number, isBinary := binaryAnswer(r.Value[0])
	isBinary = isBinary && len(r.Value) == 1
	switch {
	case q.labels != nil && (q.labels.unknown(r.Value) == nil || !isBinary):
	case q.labels != nil && isYesAndNo(q.labels.list) && (number == record.Yes || number == record.No):
		said.answer = q.winners([]string{map[record.Number]string{record.Yes: "yes", record.No: "no"}[number]})
	case q.labels != nil:
		said.text = r.Value[0] // It is kept, and excluded as a label that the question lacks.
	case isBinary:
		said.answer = number
	default:
		return at.fault("the outcome of %q is %.200q, and the question has no labels: import its event, with its outcomes, too", q.key, r.Value)
	}
	return q.answer(said)
}
