package eval_test

import (
	"context"
	"fmt"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// A rule of your own passes through the same checks as the built-in ones.
func ExampleEvaluate_ownRule() {
	squaredError := rules.Rule{
		Descriptor: rules.Descriptor{Name: "squared-error-v1", Formula: "(x - y)^2"},
		Takes:      []rules.Form{rules.Points},
		Loss: func(o record.Output, a record.Answer) float64 {
			miss := float64(o.(record.Point)) - float64(a.(record.Number))
			return float64(miss * miss)
		},
	}
	ctx, book := context.Background(), must(store.OpenTemp())
	defer book.Close()
	q := record.Question{Key: "rainfall", Type: record.Numeric}
	must(book.Append(ctx, q, record.Outcome{Question: q.ID(), Answer: record.Number(12)},
		record.Forecast{Question: q.ID(), Forecaster: "model", Output: record.Point(9)},
		record.Forecast{Question: q.ID(), Forecaster: "pundit", Output: record.Narrative("plenty")}))

	report := must(eval.Evaluate(ctx, book.Snapshot(), eval.Spec{Rule: squaredError, Waive: rules.Waivable}))
	for row := range report.Rows() {
		fmt.Println(row.Forecast.Forecaster, row.Status, row.Reasons.Has(rules.NoProbability))
	}
	fmt.Println(report.Mean)
	// Output:
	// model scored false
	// pundit excluded true
	// 9
}
