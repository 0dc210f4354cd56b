package reproduce_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/plan"
	"github.com/scorebook/scorebook/reproduce"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var lenient = eval.Spec{Waive: rules.Waivable}

// newBook returns a store, and its path, with two forecasters on n questions.
func newBook(t testing.TB, n int) (*store.Book, string) {
	path := filepath.Join(t.TempDir(), "b.book")
	book := must(store.Open(path))
	t.Cleanup(func() { book.Close() })
	var records []record.Record
	for i := range n {
		q := record.Question{Key: fmt.Sprint("question-", i)}
		records = append(records, q, record.Outcome{Question: q.ID(), Answer: record.Number(i % 2)},
			record.Forecast{Question: q.ID(), Forecaster: "a", Output: record.Probability(0.7)},
			record.Forecast{Question: q.ID(), Forecaster: "b", Output: record.Probability(float64(i%7+1) / 9)})
	}
	must(book.Append(t.Context(), records...))
	return book, path
}

func save(t testing.TB, book *store.Book, records []record.Record) record.ID {
	return must(book.Append(t.Context(), records...))[len(records)-1].ID
}

func evaluate(t testing.TB, book *store.Book, spec eval.Spec) *eval.Report {
	return must(eval.Evaluate(t.Context(), book.Snapshot(), spec))
}

// forged returns records with their result changed.
func forged(records []record.Record, change func(*record.Result)) []record.Record {
	result, _ := records[len(records)-1].(record.Result)
	change(&result)
	records[len(records)-1] = result
	return records
}

func want(t *testing.T, book *store.Book, id record.ID, status reproduce.Status, reason reproduce.Reason, own ...rules.Rule) reproduce.Finding {
	t.Helper()
	f := must(reproduce.Result(t.Context(), book.Snapshot(), id, own...))
	if f.Status != status || f.Reason != reason {
		t.Errorf("got %+v, want %s %s", f, status, reason)
	}
	return f
}

func TestWrongArithmeticPassesVerifyAndIsAMismatch(t *testing.T) {
	book, _ := newBook(t, 6)
	flattering := lenient
	flattering.Rule = rules.BinaryBrierV1
	flattering.Rule.Loss = func(o record.Output, a record.Answer) float64 {
		if o == record.Probability(0.7) && a == record.Yes {
			return 0.09 // one bit from right would do
		}
		return rules.BinaryBrierV1.Loss(o, a)
	}
	report := evaluate(t, book, flattering)
	summary := save(t, book, must(analysis.Records(t.Context(), report, analysis.SummarySpec{})))
	if problems := must(book.Verify(t.Context())); len(problems) > 0 {
		t.Error(problems)
	}
	if f := want(t, book, report.ID(), reproduce.Mismatch, ""); f.RowsDiffering != 3 || f.Rows[0].Computed.Loss.Value != 0.09000000000000002 {
		t.Errorf("%+v", f)
	}
	want(t, book, summary, reproduce.Mismatch, "")

	hidden := forged(evaluate(t, book, lenient).Records(), func(r *record.Result) { r.References = nil })
	if f := want(t, book, save(t, book, hidden), reproduce.Mismatch, ""); f.RowsDiffering != 12 {
		t.Errorf("%+v", f)
	}
}

func TestToleranceIsTheDescriptors(t *testing.T) {
	for off, status := range map[float64]reproduce.Status{1e-14: reproduce.Match, 1e-10: reproduce.Mismatch} {
		book, _ := newBook(t, 6)
		spec := lenient
		spec.Rule = rules.BinaryLogV1
		spec.Rule.Loss = func(o record.Output, a record.Answer) float64 { return rules.BinaryLogV1.Loss(o, a) + off }
		want(t, book, save(t, book, evaluate(t, book, spec).Records()), status, "")
	}
}

func TestAnalyses(t *testing.T) {
	book, _ := newBook(t, 12)
	report := evaluate(t, book, lenient)
	for _, spec := range []analysis.Spec{
		analysis.SummarySpec{Baseline: "a"}, analysis.SummarySpec{Grouping: analysis.Grouping{Pick: "lead=7d"}},
		analysis.CalibrationSpec{Seed: 3}, analysis.LeaderboardSpec{MinN: 2},
		analysis.ComparisonSpec{Names: []string{"a", "b"}, Pick: analysis.All, Seed: 3}, analysis.AuditSpec{},
	} {
		want(t, book, save(t, book, must(analysis.Records(t.Context(), report, spec))), reproduce.Match, "")
	}
	reseeded := forged(must(analysis.Records(t.Context(), report, analysis.ComparisonSpec{Names: []string{"a", "b"}})), func(r *record.Result) {
		r.Parameters = must(record.NewBody(analysis.ComparisonSpec{Names: []string{"a", "b"}, Seed: 1}))
	})
	if f := want(t, book, save(t, book, reseeded), reproduce.Mismatch, ""); !strings.Contains(f.Detail, "bootstrap_interval") {
		t.Error(f.Detail)
	}
}

func TestUnavailable(t *testing.T) {
	book, _ := newBook(t, 2)
	want(t, book, record.ID{1}, reproduce.Unavailable, reproduce.ResultNotFound)
	want(t, book, record.Question{Key: "question-0"}.ID(), reproduce.Unavailable, reproduce.ResultNotFound)

	own := lenient
	own.Rule = rules.BinaryBrierV1
	own.Rule.Descriptor.Name = "own-v1"
	id := save(t, book, evaluate(t, book, own).Records())
	want(t, book, id, reproduce.Unavailable, reproduce.RuleNotFound)
	want(t, book, id, reproduce.Match, "", own.Rule)
	own.Rule.Descriptor.Formula = "changed"
	want(t, book, id, reproduce.Unavailable, reproduce.RuleNotFound, own.Rule)

	for _, change := range []func(*record.Result){
		func(r *record.Result) { r.Method = "evaluation-v99" },
		func(r *record.Result) { r.Parameters = must(record.NewBody(map[string]int{"novelty": 1})) },
	} {
		want(t, book, save(t, book, forged(evaluate(t, book, lenient).Records(), change)), reproduce.Unavailable, reproduce.UnsupportedVersion)
	}
}

func TestParametersMustBeThoseThatTheMethodPins(t *testing.T) {
	book, _ := newBook(t, 6)
	spec := lenient
	spec.Cohort.Forecasters = []string{"a"}
	// The figures are right, but no evaluation pins a name twice.
	padded := forged(evaluate(t, book, spec).Records(), func(r *record.Result) {
		text := bytes.Replace(must(r.Parameters.MarshalJSON()), []byte(`["a"]`), []byte(`["a","a"]`), 1)
		must(0, r.Parameters.UnmarshalJSON(text))
	})
	want(t, book, save(t, book, padded), reproduce.Mismatch, "")
}

func TestARefusalIsAMismatchAndAClosedBookIsNot(t *testing.T) {
	book, _ := newBook(t, 6)
	report := evaluate(t, book, lenient)
	absent := forged(must(analysis.Records(t.Context(), report, analysis.SummarySpec{})), func(r *record.Result) {
		r.Parameters = must(record.NewBody(analysis.SummarySpec{Baseline: "nobody"}))
	})
	if f := want(t, book, save(t, book, absent), reproduce.Mismatch, ""); !strings.Contains(f.Detail, "refuses") {
		t.Error(f.Detail)
	}
	ctx := store.WithProgress(t.Context(), func(p store.Progress) {
		if p.Task == "reading questions" {
			must(0, book.Close())
		}
	})
	if f, err := reproduce.Result(ctx, book.Snapshot(), report.ID()); !errors.Is(err, store.ErrClosed) {
		t.Errorf("got %+v and %v", f, err)
	}
}

func TestTheFirstMethodsAreSaidToBeSuperseded(t *testing.T) {
	book := must(store.Read(t.Context(), "../fixtures/frozen/v1.book"))
	defer book.Close()
	for _, f := range must(reproduce.All(t.Context(), book.Snapshot())) {
		if f.Status != reproduce.Match || !strings.HasPrefix(f.Superseded.By, strings.TrimSuffix(f.Method, "1")) || f.Superseded.By == f.Method || f.Superseded.Why == "" {
			t.Errorf("%+v", f)
		}
	}
}

func TestALookThatHadNotComeIsAMismatch(t *testing.T) {
	book, _ := newBook(t, 6)
	registered := must(plan.Register(t.Context(), book, analysis.Plan{Name: "p", Forecasters: []string{"a"}, Look: analysis.Look{Date: record.Day(2999, 1, 1)}}))
	want(t, book, save(t, book, evaluate(t, book, must(registered.Spec(time.Now()))).Records()), reproduce.Match, "")
	want(t, book, save(t, book, evaluate(t, book, must(registered.Spec(time.Now().AddDate(1000, 0, 0)))).Records()), reproduce.Mismatch, "")
}

// size is a method of one's own: the number of records, times a parameter.
var size = reproduce.Method{
	Descriptor: rules.Descriptor{Name: "mylab-size-v1", Formula: "records * factor"},
	Figures: func(_ context.Context, log store.Snapshot, parameters record.Body) (record.Body, error) {
		factor, err := record.ReadBody[int64](parameters)
		switch {
		case err != nil:
			return record.Body{}, fmt.Errorf("%w: %w", reproduce.ErrRefused, err)
		case factor < 0:
			return record.Body{}, errors.New("the disk is on fire")
		}
		return record.NewBody(log.Size() * factor)
	},
}

func TestAMethodOfOnesOwn(t *testing.T) {
	ctx := t.Context()
	book, _ := newBook(t, 2)
	result := must(size.Run(ctx, book.Snapshot(), must(record.NewBody(10))))
	id := save(t, book, []record.Record{result})
	if f := want(t, book, id, reproduce.Unavailable, reproduce.MethodNotFound); !strings.Contains(f.Detail, "mylab-size-v1") || strings.Contains(f.Detail, "newer") {
		t.Error(f.Detail)
	}
	checker := reproduce.Checker{Methods: []reproduce.Method{size}}
	with := func(parameters record.Body) record.ID {
		return save(t, book, forged([]record.Record{result}, func(r *record.Result) { r.Parameters = parameters }))
	}
	for id, status := range map[record.ID]reproduce.Status{
		id: reproduce.Match, with(must(record.NewBody(11))): reproduce.Mismatch, with(must(record.NewBody("ten"))): reproduce.Mismatch,
	} {
		if f := must(checker.Result(ctx, book.Snapshot(), id)); f.Status != status {
			t.Errorf("got %+v, want %s", f, status)
		}
	}
	burning := with(must(record.NewBody(-1)))
	if _, err := checker.Result(ctx, book.Snapshot(), burning); err == nil {
		t.Error("a fault of the machine was taken for a finding")
	}
	checker.Methods[0].Descriptor.Formula = "changed"
	if f := must(checker.Result(ctx, book.Snapshot(), id)); f.Reason != reproduce.MethodNotFound {
		t.Errorf("%+v", f)
	}
}

func TestOnlyDamageInThePrefixMatters(t *testing.T) {
	for text, status := range map[string]reproduce.Status{"question-1": reproduce.Unavailable, "a later one": reproduce.Match} {
		book, path := newBook(t, 2)
		save(t, book, evaluate(t, book, lenient).Records())
		must(book.Append(t.Context(), record.Question{Key: "a later one"}))
		must(0, book.Close())
		must(0, os.WriteFile(path, bytes.ReplaceAll(must(os.ReadFile(path)), []byte(text), []byte(strings.ToUpper(text))), 0o600))
		book = must(store.Open(path, store.ReadOnly()))
		findings := must(reproduce.All(t.Context(), book.Snapshot()))
		if len(findings) != 1 || findings[0].Status != status || (findings[0].Reason == reproduce.InputDamaged) != (status != reproduce.Match) {
			t.Errorf("%s: %+v", text, findings)
		}
		if len(must(book.Verify(t.Context()))) == 0 {
			t.Errorf("%s: Verify is clean", text)
		}
		must(0, book.Close())
	}
}

func BenchmarkReproduce(b *testing.B) {
	book, _ := newBook(b, 25_000)
	id := save(b, book, evaluate(b, book, lenient).Records())
	for b.Loop() {
		if f := must(reproduce.Result(b.Context(), book.Snapshot(), id)); f.Status != reproduce.Match {
			b.Fatal(f)
		}
	}
}

func ExampleResult() {
	ctx, book := context.Background(), must(store.OpenTemp())
	defer book.Close()
	q := record.Question{Key: "rain"}
	yes := record.Outcome{Question: q.ID(), Answer: record.Yes}
	must(book.Append(ctx, q, yes, record.Forecast{Question: q.ID(), Forecaster: "model", Output: record.Probability(0.8)}))
	report := must(eval.Evaluate(ctx, book.Snapshot(), eval.Spec{Waive: rules.Waivable}))
	must(book.Append(ctx, report.Records()...))
	must(book.Append(ctx, record.Withdraw(yes.ID(), "the gauge was broken")))

	finding := must(reproduce.Result(ctx, book.Snapshot(), report.ID()))
	fmt.Println(report.Mean, finding.Status, "corrections since:", finding.CorrectionsAfter)
	// Output: 0.04 match corrections since: 1
}

func ExampleChecker() {
	ctx, book := context.Background(), must(store.OpenTemp())
	defer book.Close()
	must(book.Append(ctx, record.Question{Key: "rain"}, record.Question{Key: "snow"}))
	count := reproduce.Method{
		Descriptor: rules.Descriptor{Name: "mylab-count-v1", Formula: "the number of records"},
		Figures: func(_ context.Context, log store.Snapshot, _ record.Body) (record.Body, error) {
			return record.NewBody(log.Size())
		},
	}
	result := must(count.Run(ctx, book.Snapshot(), must(record.NewBody("no parameters"))))
	must(book.Append(ctx, result))

	checker := reproduce.Checker{Methods: []reproduce.Method{count}}
	fmt.Println(must(checker.Result(ctx, book.Snapshot(), result.ID())).Status)
	fmt.Println(must(reproduce.Result(ctx, book.Snapshot(), result.ID())).Reason)
	// Output:
	// match
	// method_not_found
}
