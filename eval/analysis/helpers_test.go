package analysis_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest"
	"github.com/scorebook/scorebook/store/record"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var lenient = eval.Spec{Waive: rules.Waivable}

func evaluateRecords(t testing.TB, spec eval.Spec, records ...record.Record) *eval.Report {
	book := must(store.OpenTemp())
	defer book.Close()
	must(book.Append(t.Context(), records...))
	return must(eval.Evaluate(t.Context(), book.Snapshot(), spec))
}

func evaluate(t testing.TB, source ingest.Source, rule rules.Rule, opts ingest.Options) *eval.Report {
	book := must(store.OpenTemp())
	defer book.Close()
	must(ingest.Import(t.Context(), book, opts, source))
	return must(eval.Evaluate(t.Context(), book.Snapshot(), eval.Spec{Rule: rule, Waive: rules.Waivable}))
}

func scoreTable(t testing.TB, rule rules.Rule, csv string) *eval.Report {
	return evaluate(t, ingest.Reader("t", strings.NewReader(csv)), rule, ingest.Options{})
}

func brier(t testing.TB, csv string) *eval.Report { return scoreTable(t, rules.BinaryBrierV1, csv) }

func near(got eval.Figure, want float64) bool { return got.Defined && math.Abs(got.Value-want) < 1e-9 }

func has(warnings []analysis.Warning, code analysis.WarningCode) bool {
	return slices.ContainsFunc(warnings, func(w analysis.Warning) bool { return w.Code == code })
}

func found(findings []analysis.Finding, code analysis.FindingCode) bool {
	return slices.ContainsFunc(findings, func(f analysis.Finding) bool { return f.Code == code })
}

// crowd returns a table in which forecasters answer each question with the given chance.
func crowd(forecasters, questions int, chance float64) string {
	random, text := rand.New(rand.NewPCG(3, 3)), []byte("question,forecaster,p,y\n")
	for q := range questions {
		for f := range forecasters {
			if random.Float64() < chance {
				text = fmt.Appendf(text, "%d,f%d,%.4f,1\n", q, f, 1-random.Float64()*float64(f+1)/float64(forecasters))
			}
		}
	}
	return string(text)
}

func figures[T any](ctx context.Context, report *eval.Report, spec analysis.SpecFor[T]) ([]T, error) {
	result, err := analysis.Run(ctx, report, spec)
	return result.Figures, err
}

// byMethod returns the figures that an earlier version of a spec's method gives.
func byMethod[T any](t testing.TB, version int, report *eval.Report, spec analysis.SpecFor[T]) []T {
	kind := strings.ToLower(strings.TrimSuffix(reflect.TypeOf(spec).Name(), "Spec"))
	return spec.FiguresOf(must(analysis.Request{Report: report, Analysis: spec, Method: fmt.Sprint(kind, "-v", version)}.Run(t.Context(), store.Snapshot{})))
}
