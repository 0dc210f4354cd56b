package ingest

import (
	"encoding/json"

	"github.com/scorebook/scorebook/store/ingest/internal/text"
	"github.com/scorebook/scorebook/store/record"
)

// prophet reads Prophet Arena's tasks.
type prophet struct {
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
	Resolved struct {
		Value []string `json:"value"`
		At    scalar   `json:"resolved_at"`
	} `json:"resolved_outcome"`
}

func (p *prophet) each(visit func(*task, place) error) error {
	return text.NewJSON(p.file.text(p.im.ctx)).Rows(func(object json.RawMessage, line int) error {
		at := place{p.file, line}
		var t task
		if err := json.Unmarshal(object, &t); err != nil {
			return at.fault("not a Prophet Arena task: %v", err)
		}
		if t.ID == "" || t.Title == "" || len(t.Outcomes) == 0 {
			return at.fault("a task needs a task_id, a title and a list of outcomes")
		}
		return p.im.note(at, visit(&t, at))
	})
}

func (p *prophet) describe() error {
	return p.each(func(t *task, at place) error {
		closes, err := at.time("predict_by", t.PredictBy)
		if err != nil {
			return err
		}
		said := record.Question{Key: string(t.ID), Text: string(t.Title), Labels: t.Outcomes,
			ResolutionRule: string(t.Context), Deadline: closes, PeriodEnd: closes}
		if category := string(t.Metadata.Category); category != "" {
			said.Tags = record.Tags{"category": category}
		}
		q, err := p.im.describe(said, at)
		if err == nil {
			q.labels.declare(t.Outcomes)
		}
		return err
	})
}

func (p *prophet) deliver() error {
	return p.each(func(t *task, at place) error {
		p.im.account.Rows++
		q, err := p.im.resolve(string(t.ID), at, false)
		if q == nil {
			return err
		}
		said := outcome{answer: q.winners(t.Resolved.Value), at: at}
		if q.blank = q.blank || said.answer == nil; said.answer == nil {
			return nil
		}
		if said.knownAt, err = at.time("resolved_at", t.Resolved.At); err != nil {
			return err
		}
		return q.answer(said)
	})
}
