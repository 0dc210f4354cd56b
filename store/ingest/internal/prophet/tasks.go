package prophet

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/format"
	"github.com/scorebook/scorebook/store/ingest/internal/reconcile"
	"github.com/scorebook/scorebook/store/ingest/internal/report"
	"github.com/scorebook/scorebook/store/ingest/internal/source"
	"github.com/scorebook/scorebook/store/record"
)

// tasks reads Prophet Arena's tasks, or the events that its command retrieves.
type tasks struct {
	job  *format.Job
	file *source.File
}

type task struct {
	ID        format.Scalar `json:"task_id"`
	Title     format.Scalar `json:"title"`
	Outcomes  []string      `json:"outcomes"`
	PredictBy format.Scalar `json:"predict_by"`
	Context   format.Scalar `json:"context"`
	Metadata  struct {
		Category format.Scalar `json:"category"`
	} `json:"metadata"`
	Resolved resolution `json:"resolved_outcome"`

	Ticker      format.Scalar `json:"market_ticker"`
	Event       format.Scalar `json:"event_ticker"`
	Subtitle    format.Scalar `json:"subtitle"`
	Description format.Scalar `json:"description"`
	Rules       format.Scalar `json:"rules"`
	Closes      format.Scalar `json:"close_time"`
	Deadline    format.Scalar `json:"deadline"`
	Category    format.Scalar `json:"category"`
}

type resolution struct {
	Value []string      `json:"value"`
	At    format.Scalar `json:"resolved_at"`
}

func (t *task) key() string { return string(cmp.Or(t.ID, t.Ticker)) }

func (r *tasks) each(visit func(*task, report.Place) error) error {
	return r.file.Elements(func(object json.RawMessage, at report.Place) error {
		var t task
		if err := json.Unmarshal(object, &t); err != nil {
			return at.Faultf("not a Prophet Arena task: %v", err)
		}
		if t.key() == "" || t.Title == "" || (t.ID != "" && len(t.Outcomes) == 0) {
			return at.Faultf("a task needs a task_id, a title and a list of outcomes, and an event a market_ticker and a title")
		}
		return r.job.Sink.Keep(at, visit(&t, at))
	})
}

func (r *tasks) Describe() error {
	return r.each(func(t *task, at report.Place) error {
		said, extras, err := t.question(at)
		if err != nil {
			return err
		}
		q, err := r.job.Sink.Describe(said, at)
		if err == nil && said.Labels != nil {
			q.DeclareLabels(said.Labels)
		}
		q.MayHave(extras)
		return err
	})
}

// question returns a task's question in two parts. The extras are fields that the first release did not
// read, so they must not change a question that it stored.
func (t *task) question(at report.Place) (said, extras record.Question, err error) {
	due, err := t.PredictBy.Time("predict_by", at)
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
		extras.Deadline, err = cmp.Or(t.Deadline, t.Closes).Time("close_time or deadline", at)
		if err == nil {
			extras.PeriodEnd, err = cmp.Or(t.Closes, t.Deadline).Time("close_time", at)
		}
	}
	return said, extras, err
}

func categoryTag(category format.Scalar) record.Tags {
	if category == "" {
		return nil
	}
	return record.Tags{"category": string(category)}
}

func paragraphs(first, second format.Scalar) string {
	if first == second {
		return string(first)
	}
	return strings.TrimSpace(string(first + "\n\n" + second))
}

func (r *tasks) Deliver() error {
	return r.each(func(t *task, at report.Place) error {
		r.job.Report.Rows++
		q, err := r.job.Sink.Find(t.key(), at)
		if q == nil {
			return err
		}
		if len(t.Resolved.Value) == 0 {
			if t.ID != "" { // An event says nothing of its outcome.
				q.LeaveBlank()
			}
			return nil
		}
		return t.Resolved.answer(q, at)
	})
}

// answer gives a question the winners of a resolution. A binary question's are Yes or No.
func (r resolution) answer(q *reconcile.Question, at report.Place) (err error) {
	said := reconcile.Outcome{Answer: q.Winners(r.Value), At: at}
	if said.KnownAt, err = r.At.Time("resolved_at", at); err != nil {
		return err
	}
	number, isBinary := format.BinaryAnswer(r.Value[0])
	isBinary = isBinary && len(r.Value) == 1
	switch {
	case q.Labels() != nil && (q.Labels().Unknown(r.Value) == nil || !isBinary):
	case asksYesOrNo(q) && (number == record.Yes || number == record.No):
		said.Answer = q.Winners([]string{map[record.Number]string{record.Yes: "yes", record.No: "no"}[number]})
	case q.Labels() != nil:
		said.Text = r.Value[0] // It is kept, and excluded as a label that the question lacks.
	case isBinary:
		said.Answer = number
	default:
		return at.Faultf("the outcome of %q is %.200q, and the question has no labels: import its event, with its outcomes, too", q.Key(), r.Value)
	}
	return q.Answer(said)
}
