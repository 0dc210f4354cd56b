package ingest

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/scorebook/scorebook/store/ingest/internal/cell"
	"github.com/scorebook/scorebook/store/record"
)

func isPending(s string) bool {
	return cell.Missing(s) || strings.EqualFold(s, "pending") || strings.EqualFold(s, "unresolved")
}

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

// binaryAnswer reads yes, no or a fraction.
func binaryAnswer(s string) (record.Number, bool) {
	if yes, ok := cell.Truth(s); ok {
		if yes {
			return record.Yes, true
		}
		return record.No, true
	}
	x, err := cell.Fraction(s, false)
	return record.Number(x), err == nil && 0 <= x && x <= 1
}

// answer reads an outcome, which is nil if it is pending. What the text means depends on the question.
func (p *parser) answer(s string, q *question) (record.Answer, error) {
	if q.labels != nil {
		if label, ok := q.labels.match(s); ok {
			return record.Labels{label}, nil
		}
	}
	switch {
	case isPending(s):
		return nil, nil
	case voidOf(s) != "":
		return voidOf(s), nil
	case q.questionType() == record.Categorical:
		return q.winners(labelsIn(s)), nil
	case q.questionType() == record.Numeric:
		x, err := p.readNumber(s)
		if err == nil || errors.Is(err, cell.ErrMarks) {
			return record.Number(x), err
		}
	}
	if answer, ok := binaryAnswer(s); ok {
		return answer, nil
	}
	if slices.Contains([]string{"right", "wrong", "correct", "incorrect"}, strings.ToLower(s)) {
		return nil, errors.New("it says how the forecast did, not what happened: write yes or no")
	}
	if q.questionType() == record.Numeric {
		return nil, errors.New("it is not a number")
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

// winners returns the labels as the question spells them, or nil for none.
func (q *question) winners(labels []string) record.Answer {
	if len(labels) == 0 {
		return nil
	}
	var own record.Labels
	for _, label := range labels {
		if q.labels != nil {
			label = q.labels.matchWinner(label)
		}
		own = append(own, strings.Clone(label))
	}
	slices.Sort(own)
	return slices.Compact(own)
}
