package plan_test

import (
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
	"github.com/scorebook/scorebook/eval/internal/ledger"
	"github.com/scorebook/scorebook/eval/plan"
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

func TestFaultsNameTheirLineAndField(t *testing.T) {
	const start = "name: p\nforecasters: [a, b]\n"
	for text, want := range map[string]string{
		"name: p\nlook: {resolved: 5}":                            ":1: forecasters: must list",
		"name: p\nforecasters: [a, a]\nlook: {resolved: 5}":       ":2: forecasters: must list",
		start + "look: {resolved: 5, date: 2030-01-01}":           ":3: look: must give either",
		start + "look: {date: 01/02/2030}":                        ":3: look.date: must be a date",
		start + "look: {resolved: 5}\npick: best":                 ":4: pick: ",
		start + "look: {resolved: 5}\nwaive: [annulled]":          ":4: waive: may hold only",
		start + "look: {resolved: 5}\ncohort:\n  tag: {a: b}":     ":5: cohort.tag: unknown field",
		start + "look: {resolved: 5}\ncohort: {forecasters: [a]}": ":4: cohort.forecasters: is set by",
	} {
		path := filepath.Join(t.TempDir(), "plan.yaml")
		must(0, os.WriteFile(path, []byte(text), 0o600))
		if _, err := plan.Read(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

// A trial is one question, with a forecast, a plan and an outcome on days of June.
func trial(t *testing.T, planOn int, p analysis.Plan, own ...rules.Rule) *store.Book {
	day := 1
	book := must(store.OpenTemp(store.WithClock(func() time.Time { return record.Day(2025, 6, day).Earliest() })))
	t.Cleanup(func() { book.Close() })
	q := record.Question{Key: "q", Deadline: record.Day(2025, 6, 10)}
	must(book.Append(t.Context(), q, record.Forecast{Question: q.ID(), Forecaster: "a", Output: record.Probability(0.5)}))
	day = planOn
	must(plan.Register(t.Context(), book, p, own...))
	day = 21
	must(book.Append(t.Context(), record.Outcome{Question: q.ID(), Answer: record.Yes, KnownAt: record.Day(2025, 6, 20)}))
	return book
}

var simple = analysis.Plan{Name: "p", Forecasters: []string{"a"}, Waive: rules.Waivable, Look: analysis.Look{Resolved: 1}}

func isConfirmatory(t *testing.T, book *store.Book, spec eval.Spec, summary analysis.SummarySpec) bool {
	return must(analysis.Run(t.Context(), must(eval.Evaluate(t.Context(), book.Snapshot(), spec)), summary)).Confirmatory
}

func TestOnlyThePlannedAnalysisOfATimelyPlanIsConfirmatory(t *testing.T) {
	for day, want := range map[int]bool{10: true, 11: false} {
		book := trial(t, day, simple)
		if spec := must(must(plan.Find(t.Context(), book.Snapshot(), "p")).Spec(time.Now())); isConfirmatory(t, book, spec, analysis.SummarySpec{}) != want {
			t.Errorf("a plan of day %d: want %v", day, want)
		}
	}
	book := trial(t, 1, simple)
	planned := must(must(plan.Find(t.Context(), book.Snapshot(), "p")).Spec(time.Now()))
	for name, change := range map[string]func(*eval.Spec, *analysis.SummarySpec){
		"rule":     func(s *eval.Spec, _ *analysis.SummarySpec) { s.Rule = rules.BinaryLogV1 },
		"waivers":  func(s *eval.Spec, _ *analysis.SummarySpec) { s.Waive &^= rules.Set(rules.IndeterminateTime) },
		"cohort":   func(s *eval.Spec, _ *analysis.SummarySpec) { s.Cohort.Questions = []string{"q"} },
		"balance":  func(s *eval.Spec, _ *analysis.SummarySpec) { s.Balance = "cluster" },
		"late":     func(s *eval.Spec, _ *analysis.SummarySpec) { s.AcceptLateCorrections = true },
		"method":   func(s *eval.Spec, _ *analysis.SummarySpec) { s.Method = "evaluation-v1" },
		"pick":     func(_ *eval.Spec, s *analysis.SummarySpec) { s.Pick = analysis.First },
		"baseline": func(_ *eval.Spec, s *analysis.SummarySpec) { s.Baseline = analysis.BaseRate },
	} {
		spec, summary := planned, analysis.SummarySpec{}
		change(&spec, &summary)
		if isConfirmatory(t, book, spec, summary) {
			t.Errorf("another %s is confirmatory", name)
		}
	}
}

func TestAPlanPinsItsRule(t *testing.T) {
	own, p := rules.BinaryBrierV1, simple
	own.Descriptor.Name, p.Rule = "own-v1", "own-v1"
	book := trial(t, 1, p, own)
	registered := must(plan.Find(t.Context(), book.Snapshot(), "p"))
	if !isConfirmatory(t, book, must(registered.Spec(time.Now(), own)), analysis.SummarySpec{}) {
		t.Error("its own rule is not confirmatory")
	}
	own.Descriptor.Formula = "changed"
	if _, err := registered.Spec(time.Now(), own); !errors.Is(err, rules.ErrNotFound) {
		t.Error(err)
	}
}

func TestARegisteredPlanCannotChange(t *testing.T) {
	own, p := rules.BinaryBrierV1, simple
	own.Descriptor.Name, p.Rule = "own-v1", "own-v1"
	book := trial(t, 1, p, own)
	size := book.Snapshot().Size()
	must(plan.Register(t.Context(), book, p, own))

	later, reworded := p, own
	later.Look.Resolved, reworded.Descriptor.Formula = 2, "changed"
	_, errPlan := plan.Register(t.Context(), book, later, own)
	_, errRule := plan.Register(t.Context(), book, p, reworded)
	if errPlan == nil || errRule == nil || book.Snapshot().Size() != size {
		t.Errorf("another plan gave %v, and another rule %v", errPlan, errRule)
	}
}

// On macOS, an accent is often saved as a character of its own (NFD). An import composes it (NFC).
func TestAccentsHaveOneSpelling(t *testing.T) {
	const composed, decomposed = "caf\u00e9", "cafe\u0301"
	read := func(word string) analysis.Plan {
		path := filepath.Join(t.TempDir(), "plan.yaml")
		text := strings.ReplaceAll("name: X\nforecasters: [X]\ncohort: {tags: {place: X}}\nwaive: [indeterminate_time]\npick: lead=7d\nlook: {date: 2030-06-30}", "X", word)
		must(0, os.WriteFile(path, []byte(text), 0o600))
		return must(plan.Read(path))
	}
	p := read(decomposed)
	if p.Forecasters[0] != composed || p.Cohort.Tags["place"] != composed || p.Pick != "lead=7d" || p.Look.Date != record.Day(2030, 6, 30) {
		t.Errorf("read %+v", p)
	}
	want := must(plan.Find(t.Context(), trial(t, 1, read(composed)).Snapshot(), composed))
	p.Name = decomposed
	if got := must(plan.Find(t.Context(), trial(t, 1, p).Snapshot(), decomposed)); got.ID != want.ID {
		t.Errorf("got %+v, want %+v", got, want)
	}

	// An earlier release stored the name as it was typed. That plan is found, and is not registered twice.
	stored := analysis.RegisteredPlan{Plan: want.Plan, RuleDigest: want.RuleDigest}
	stored.Name = decomposed
	old := record.Document{Type: ledger.PlanType, Key: decomposed, Body: must(record.NewBody(stored))}
	book := trial(t, 1, simple)
	must(book.Append(t.Context(), old))
	if got := must(plan.Register(t.Context(), book, read(decomposed))); got.ID != old.ID() {
		t.Errorf("the old plan was registered again, as %+v", got)
	}
}

func ExampleRegister() {
	ctx, book := context.Background(), must(store.OpenTemp())
	defer book.Close()
	registered := must(plan.Register(ctx, book, analysis.Plan{Name: "spring", Forecasters: []string{"a", "b"}, Look: analysis.Look{Resolved: 100}}))

	report := must(eval.Evaluate(ctx, book.Snapshot(), must(registered.Spec(time.Now()))))
	fmt.Println(must(analysis.Run(ctx, report, analysis.SummarySpec{Grouping: analysis.Grouping{Pick: registered.Pick}})).PlanNote)
	// Output: not yet confirmatory under the plan spring: it looks at 100 resolved questions, and there are 0; other plans that cover these forecasters: 0
}
