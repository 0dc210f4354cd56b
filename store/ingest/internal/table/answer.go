package table

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/ingest/internal/format"
	"github.com/scorebook/scorebook/store/ingest/internal/reconcile"
	"github.com/scorebook/scorebook/store/record"
)

// voidOf returns the void answer that s is a word for, or none.
func voidOf(s string) record.Void {
	switch strings.ToLower(s) {
	case "annulled", "cancel", "canceled", "cancelled", "void", "voided", "invalid":
		return record.Annulled
	case "ambiguous":
		return record.Ambiguous
	}
	return ""
}

// answer reads an outcome, which is nil if it is pending. What the text means depends on the question.
func (p *parser) answer(s string, q *reconcile.Question) (record.Answer, error) {
	if q.Labels() != nil {
		if label, ok := q.Labels().Match(s); ok {
			return record.Labels{label}, nil
		}
	}
	switch {
	case format.IsPending(s):
		return nil, nil
	case voidOf(s) != "":
		return voidOf(s), nil
	case q.Type() == record.Categorical:
		return q.Winners(labelsIn(s)), nil
	case q.Type() == record.Numeric:
		x, err := p.view.Number(s)
		if err == nil || errors.Is(err, cell.ErrMarks) {
			return record.Number(x), err
		}
	}
	if answer, ok := format.BinaryAnswer(s); ok {
		return answer, nil
	}
	if slices.Contains([]string{"right", "wrong", "correct", "incorrect"}, strings.ToLower(s)) {
		return nil, errors.New("it says how the forecast did, not what happened: write yes or no")
	}
	if q.Type() == record.Numeric {
		return nil, orMissing(s, errors.New("it is not a number"))
	}
	return nil, p.unreadableOutcome(s)
}

// labelsIn reads one label, or a JSON list of them.
func labelsIn(s string) []string {
	var list []string
	if strings.HasPrefix(s, "[") && json.Unmarshal([]byte(s), &list) == nil {
		return list
	}
	return []string{s}
}
