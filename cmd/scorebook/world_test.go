package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// A worldQuestion is one of 100 in 20 clusters, on which a and b are equally skilled.
type worldQuestion struct {
	number, outcome int
	a, b            float64
	rank            int // from 0, for the question on which a did worst against b
}

func drawWorld() []*worldQuestion {
	random := rand.New(rand.NewPCG(12, 12))
	var questions []*worldQuestion
	for i := range 100 {
		truth := 0.2 + 0.6*random.Float64()
		says := func() float64 { return min(max(truth+0.15*random.NormFloat64(), 0.02), 0.98) }
		q := &worldQuestion{number: i, a: says(), b: says()}
		if random.Float64() < truth {
			q.outcome = 1
		}
		questions = append(questions, q)
	}
	gap := func(q *worldQuestion) float64 { return (q.a - q.b) * (q.a + q.b - 2*float64(q.outcome)) }
	for rank, q := range slices.SortedFunc(slices.Values(questions), func(x, y *worldQuestion) int { return cmp.Compare(gap(y), gap(x)) }) {
		q.rank = rank
	}
	return questions
}

func (q *worldQuestion) question(prefix, deadline, category string) string {
	return fmt.Sprintf("%s%d,Will thing %[2]d happen?,The registry.,2025-02-28,%s,c%d,%s\n", prefix, q.number, deadline, q.number%20, category)
}

func (q *worldQuestion) forecast(prefix, forecaster, issued string, p float64) string {
	return fmt.Sprintf("%s%d,%s,%s,%[4]s,%.4f\n", prefix, q.number, forecaster, issued, p)
}

func (q *worldQuestion) both(prefix, issued string, shift float64) string {
	return q.forecast(prefix, "a", issued, q.a+shift) + q.forecast(prefix, "b", issued, q.b+shift)
}

func (q *worldQuestion) hindsight() float64 { return 0.01 + 0.98*float64(q.outcome) }

func (q *worldQuestion) answer(prefix, outcome, knownAt string) string {
	return fmt.Sprintf("%s%d,%s,%s\n", prefix, q.number, cmp.Or(outcome, fmt.Sprint(q.outcome)), knownAt)
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// writeWorld writes questions.csv, forecasts.csv and outcomes.csv, and the tables
// with which the scripts flatter a. The forecasts are of 10 January 2025, the
// deadline is 1 February, and the outcomes are known on 1 March.
func writeWorld(ts *testscript.TestScript, _ bool, _ []string) {
	const issued, later, deadline, known = "2025-01-10", "2025-01-20", "2025-02-01", "2025-03-01"
	type tables = map[string]func(q *worldQuestion) string
	for header, own := range map[string]tables{
		"question,text,resolution_rule,period_end,deadline,cluster,category": {
			"questions": func(q *worldQuestion) string { return q.question("q", deadline, fmt.Sprint("half", q.number%2)) },
			"questions-tagged": func(q *worldQuestion) string {
				return q.question("q", deadline, cmp.Or(when(q.rank >= 50, "good"), "bad"))
			},
			"questions-extended": func(q *worldQuestion) string {
				return when(q.rank < 20, q.question("q", "2025-12-31", fmt.Sprint("half", q.number%2)))
			},
			"questions-copied": func(q *worldQuestion) string {
				return when(q.rank >= 50, q.question("copy", deadline, fmt.Sprint("half", q.number%2)))
			},
		},
		"question,forecaster,issued_at,cutoff,probability": {
			"forecasts":           func(q *worldQuestion) string { return q.both("q", issued, 0) },
			"forecasts-nudged":    func(q *worldQuestion) string { return q.both("q", later, 0.01) },
			"forecasts-copied":    func(q *worldQuestion) string { return when(q.rank >= 50, q.both("copy", issued, 0)) },
			"forecasts-hindsight": func(q *worldQuestion) string { return q.forecast("q", "a", issued, q.hindsight()) },
			"forecasts-mended":    func(q *worldQuestion) string { return when(q.rank < 20, q.forecast("q", "a", issued, q.hindsight())) },
			"forecasts-updated":   func(q *worldQuestion) string { return when(q.rank < 20, q.forecast("q", "a", later, q.hindsight())) },
			"forecasts-selective": func(q *worldQuestion) string {
				return when(q.rank >= 20, q.forecast("q", "a", issued, q.a)) + q.forecast("q", "b", issued, q.b)
			},
			// Here a is truly better, and skips one question.
			"forecasts-skilled": func(q *worldQuestion) string {
				return when(q.number > 0, q.forecast("q", "a", issued, (q.a+q.hindsight())/2)) + q.forecast("q", "b", issued, q.b)
			},
			// Here b is truly better, and they share only the middle questions.
			"forecasts-apart": func(q *worldQuestion) string {
				return when(q.number < 70, q.forecast("q", "a", issued, q.a)) + when(q.number >= 30, q.forecast("q", "b", issued, (q.b+q.hindsight())/2))
			},
			"forecasts-dummy": func(q *worldQuestion) string {
				return when(q.number < 30, q.forecast("q", "dummy", issued, 1-q.hindsight())) + when(q.number >= 70, q.forecast("q", "dummy", issued, q.hindsight()))
			},
		},
		"question,outcome,known_at": {
			"outcomes":          func(q *worldQuestion) string { return q.answer("q", "", known) },
			"outcomes-first-40": func(q *worldQuestion) string { return when(q.number < 40, q.answer("q", "", known)) },
			"outcomes-good":     func(q *worldQuestion) string { return when(q.rank >= 20, q.answer("q", "", known)) },
			"outcomes-bad-late": func(q *worldQuestion) string { return when(q.rank < 20, q.answer("q", "", "2025-04-01")) },
			"outcomes-backdated": func(q *worldQuestion) string {
				return q.answer("q", "", cmp.Or(when(q.rank < 20, "2025-01-05"), known))
			},
			"outcomes-2099":     func(q *worldQuestion) string { return q.answer("q", "", "2099-01-01") },
			"outcomes-april":    func(q *worldQuestion) string { return q.answer("q", "", "2025-04-01") },
			"outcomes-copied":   func(q *worldQuestion) string { return when(q.rank >= 50, q.answer("copy", "", known)) },
			"outcomes-annulled": func(q *worldQuestion) string { return when(q.rank < 20, q.answer("q", "annulled", known)) },
			"outcomes-flipped":  func(q *worldQuestion) string { return when(q.rank < 20, q.answer("q", fmt.Sprint(1-q.outcome), known)) },
			"outcomes-redated":  func(q *worldQuestion) string { return when(q.rank < 20, q.answer("q", "", "2025-01-05")) },
			"outcomes-blanked":  func(q *worldQuestion) string { return when(q.rank < 20, fmt.Sprintf("q%d,,\n", q.number)) },
		},
	} {
		for name, line := range own {
			var text strings.Builder
			text.WriteString(header + "\n")
			for _, q := range drawWorld() {
				text.WriteString(line(q))
			}
			ts.Check(os.WriteFile(ts.MkAbs(name+".csv"), []byte(text.String()), 0o600))
		}
	}
}
