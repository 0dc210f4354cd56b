package analysis

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/eval/internal/rowset"
	"github.com/scorebook/scorebook/store/record"
)

// An answerList holds the answers to try on each question.
type answerList map[int32][]record.Answer

// maxAnswers bounds how many are tried on one question.
const maxAnswers = 20

// plausibleAnswers returns each question's outcome, or every answer that it could have if it has
// none. For a number, or among very many labels, those are the ones that the forecasts single out.
func plausibleAnswers(rows *rowset.Set, held []rowset.Row) answerList {
	list := answerList{}
	var q ledger.Question
	for i := range held {
		row := &held[i]
		rows.Ledger.Read(row.Question, &q)
		if q.Outcome != nil {
			if _, isVoid := q.Outcome.Answer.(record.Void); !isVoid {
				list[row.Question] = []record.Answer{q.Outcome.Answer}
				continue
			}
		}
		for _, answer := range answersTo(&q.Fields, rows.Output(row)) {
			own := list[row.Question]
			if len(own) < maxAnswers && !slices.ContainsFunc(own, func(other record.Answer) bool { return reflect.DeepEqual(other, answer) }) {
				list[row.Question] = append(own, answer)
			}
		}
	}
	return list
}

func answersTo(q *record.Question, output record.Output) (answers []record.Answer) {
	var numbers []float64
	switch output := output.(type) {
	case record.Probability:
		return []record.Answer{record.Yes, record.No}
	case record.Distribution:
		labels := q.Labels
		if len(labels) > maxAnswers {
			labels = []string{slices.MaxFunc(labels, func(a, b string) int { return cmp.Compare(output[a], output[b]) })}
		}
		for _, label := range labels {
			answers = append(answers, record.Labels{label})
		}
		return answers
	case record.Quantiles:
		numbers = output.Values
	case record.Draws:
		numbers = output
	case record.CDF:
		numbers = output.Thresholds
	case record.CentralInterval:
		numbers = []float64{output.Lower, output.Upper}
	case record.Interval:
		numbers = []float64{output.Lower, output.Upper}
	case record.Point:
		numbers = []float64{float64(output)}
	case record.Mean:
		numbers = []float64{float64(output)}
	case record.Median:
		numbers = []float64{float64(output)}
	default:
		return nil
	}
	sorted := slices.Sorted(slices.Values(numbers))
	return []record.Answer{record.Number(sorted[0]), record.Number(sorted[len(sorted)/2]), record.Number(sorted[len(sorted)-1])}
}

func (list answerList) most() (n int) {
	for _, answers := range list {
		n = max(n, len(answers))
	}
	return n
}

// at returns one answer for each question. A question with fewer repeats its last.
func (list answerList) at(turn int) map[int32]record.Answer {
	chosen := make(map[int32]record.Answer, len(list))
	for question, answers := range list {
		chosen[question] = answers[min(turn, len(answers)-1)]
	}
	return chosen
}
