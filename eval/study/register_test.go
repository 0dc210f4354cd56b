package study_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/scorebook/scorebook/eval/study"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

func TestRegisterRefuses(t *testing.T) {
	prospective := func(p *study.Protocol) { p.Mode, p.Cutoff = study.Prospective, record.Time{} }
	for want, change := range map[string]func(*study.Protocol){
		`"q0" is already resolved`:  prospective,
		`"q9" closed at 2025-06-01`: func(p *study.Protocol) { prospective(p); p.Questions.Keys = []string{"q9"} },
		`"q9" has no outcome yet`:   func(p *study.Protocol) { p.Questions.Keys = nil },
		`the question "q7"`:         func(p *study.Protocol) { p.Questions.Keys = []string{"q0", "q7"} },
		"selects no question":       func(p *study.Protocol) { p.Questions = study.Selection{Tags: record.Tags{"category": "Art"}} },
		"widen its questions":       func(p *study.Protocol) { p.Questions = study.Selection{DeadlineFrom: record.Day(2025, 6, 2)} },
		"before the simulated":      func(p *study.Protocol) { p.IssuedAt = record.Day(2025, 6, 2) },
		"does not precede":          func(p *study.Protocol) { p.Arms[0].TrainingCutoff = p.Cutoff },
		"training_source":           func(p *study.Protocol) { p.Arms[0].TrainingSource = "" },
		"retrieved_at: is required": func(p *study.Protocol) { p.Evidence = []study.Exhibit{{Question: "q0", Text: "x"}} },
		"is after the cutoff": func(p *study.Protocol) {
			p.Evidence = []study.Exhibit{{Question: "q0", Text: "x", RetrievedAt: record.Day(2025, 5, 2)}}
		},
	} {
		book, p := newBook(t, append(resolved(1), question(9))), protocol("a")
		p.Questions.Keys = []string{"q0"}
		change(&p)
		_, err := study.Register(t.Context(), book, p)
		wantError(t, err, want)
		same(t, book.Snapshot().Size(), 3)
	}
}

func TestAProtocolCannotChange(t *testing.T) {
	p := protocol("a")
	book := registered(t, 2, p)
	must(book.Append(t.Context(), resolved(3)...))
	size := book.Snapshot().Size()
	status := must(study.Register(t.Context(), book, p))
	same(t, status.Questions, 2)
	same(t, book.Snapshot().Size(), size)

	p.Limits.Retries = 1
	_, err := study.Register(t.Context(), book, p)
	wantError(t, err, "needs a new name")

	must(book.Append(t.Context(), record.Correct(status.ID, record.Document{Type: "study-protocol-v1", Key: "s"}, "second thoughts")))
	same(t, must(study.Run(t.Context(), book, "s", steady.build)).Total.Issued, 2)
}

func TestHistoricalStudiesTurnSearchOff(t *testing.T) {
	p := protocol("a")
	p.Arms[0].Custom, p.Arms[0].Model = nil, &study.Model{Name: "m:online", URL: "http://127.0.0.1", Search: true}
	status := must(study.Register(t.Context(), newBook(t, resolved(1)), p))
	same(t, *status.Protocol.Arms[0].Model, study.Model{Name: "m", URL: "http://127.0.0.1"})
	same(t, p.Arms[0].Model.Search, true)
}

func TestArmsSeeTheSameTaskAndNoOutcome(t *testing.T) {
	spoiled := question(0)
	spoiled.Text = "Will it? (It did.)"
	book, p := newBook(t, append(resolved(2), record.Correct(question(0).ID(), spoiled, "hindsight"))), protocol("a", "b")
	p.Evidence = []study.Exhibit{{Question: "q0", Text: "a preview", RetrievedAt: record.Day(2025, 4, 1)}}
	must(study.Register(t.Context(), book, p))
	var seen []string
	must(study.Run(t.Context(), book, "s", func(arm study.Arm) (study.Forecaster, error) {
		return script(func(_ context.Context, task study.Task) (study.Answer, error) {
			line := []string{arm.Name, task.Question.Key, task.Question.Text, task.Cutoff.String()}
			for _, e := range task.Evidence {
				line = append(line, string(e.Content))
				clear(e.Content)
			}
			seen = append(seen, strings.Join(line, " "))
			same(t, task.Question.Tags, record.Tags{"category": "Sport"})
			return costing(0), nil
		}), nil
	}))
	same(t, seen, []string{"a q0 Will it? 2025-05-01 a preview", "b q0 Will it? 2025-05-01 a preview", "b q1 Will it? 2025-05-01", "a q1 Will it? 2025-05-01"})
	report := evaluate(t, book)
	same(t, [2]int{report.Counts.Historical, report.Counts.Prospective}, [2]int{4, 0})
	same(t, report.Row(0).Forecast.IssuedAt, p.Cutoff)
	same(t, report.Row(0).Forecast.Tags["study_mode"], "historical")
}

func TestProspectiveStudySkipsWhatClosesMeanwhile(t *testing.T) {
	now := time.Date(2025, 5, 10, 0, 0, 0, 0, time.UTC)
	early := question(2)
	early.Deadline = record.Day(2025, 5, 11)
	book, p := newBook(t, []record.Record{question(0), question(1), early}, store.WithClock(func() time.Time { return now })), protocol("a")
	p.Mode, p.Cutoff = study.Prospective, record.Time{}
	must(study.Register(t.Context(), book, p))
	now = now.AddDate(0, 0, 5)
	must(book.Append(t.Context(), resolved(1)...))
	same(t, must(study.Run(t.Context(), book, "s", steady.build)).Remaining, 0)
	all := cells(t, book)
	same(t, []study.State{all[0].State, all[1].State, all[2].State}, []study.State{study.NotAttempted, study.Issued, study.NotAttempted})
	same(t, all[0].Note+"; "+all[2].Note, "the question is already resolved; the question closed at 2025-05-11")
	now = now.AddDate(0, 1, 0)
	must(book.Append(t.Context(), resolved(2)...))
	same(t, evaluate(t, book).Counts.Prospective, 1)
}

func TestReadProtocol(t *testing.T) {
	sample, dir := string(must(os.ReadFile("../../fixtures/study/protocol.yaml"))), t.TempDir()
	write := func(name, text string) string {
		path := filepath.Join(dir, name)
		same(t, os.WriteFile(path, []byte(text), 0o600), nil)
		return path
	}
	write("notes.txt", "calm water")
	evidence := "evidence:\n  - {question: CUP-01, file: notes.txt, retrieved_at: 2026-03-01 09:00:00+01:00}\n"
	p := must(study.ReadProtocol(write("p.yaml", "\uFEFF"+strings.ReplaceAll(sample+evidence, "\n", "\r\n"))))
	same(t, p.Limits, study.Limits{Budget: 5, Reserve: 0.02, Concurrency: 4, Timeout: 2 * time.Minute, Retries: 2, Backoff: time.Second})
	same(t, *p.Arms[1].Model, study.Model{Name: "acme/m1", URL: "http://127.0.0.1:8080/v1", KeyEnv: "MODEL_KEY", Harness: true})
	same(t, p.Evidence[0].Text+" "+p.Evidence[0].RetrievedAt.String(), "calm water 2026-03-01T08:00:00Z")

	for _, c := range [][3]string{
		{"key_env: MODEL_KEY", "api_key: sk-secret", "p.yaml:12: arms[0].model.api_key: unknown field"},
		{"MODEL_KEY", "sk-secret", "p.yaml:12: arms[0].model.key_env: must be the name"},
		{"/v1", "/v1?key=sk-secret", "p.yaml:11: arms[0].model.url: must hold no password"},
		{"timeout: 2m", "timeout: 120", "p.yaml:29: limits.timeout: must be a duration"},
		{"retries: 2", "retries: 11", "p.yaml:30: limits.retries: 11 is outside 0 to 10"},
		{"budget_usd: 5", "budget_usd: NaN", "p.yaml:26: limits.budget_usd: NaN is outside"},
		{"  reserve_usd: 0.02\n", "", "p.yaml:25: limits.reserve_usd: is required"},
		{"baseline: direct", "baseline: other", "p.yaml:6: baseline: must name"},
		{"baseline: direct", "name: twice", "p.yaml:6: name: is already given on line 3"},
		{"baseline: direct", "questions:", "p.yaml:6: questions: has no value"},
		{"name: harness", "name: direct", `p.yaml:16: arms[1].name: "direct" names two arms`},
		{"slope: 0.2", "slope: 0.5", "p.yaml:13: arms[0].calibration: base + 2 × slope"},
		{"2025-12-31", "31/12/2025", "p.yaml:14: arms[0].training_cutoff: must be a date"},
		{"{base: 0.05, slope: 0.2}", "&c {categories: {x: *c}}", "nested too deeply"},
		{"notes.txt", "../notes.txt", "p.yaml:33: evidence[0].file"},
		{"limits:", "---\nlimits:", "p.yaml:25: a second document"},
		{sample + evidence, "# nothing", "p.yaml is empty"},
	} {
		_, err := study.ReadProtocol(write("p.yaml", strings.Replace(sample+evidence, c[0], c[1], 1)))
		if wantError(t, err, c[2]); err != nil && strings.Contains(err.Error(), "sk-secret") {
			t.Errorf("the error holds the secret: %v", err)
		}
	}
}

func TestAHistoricalStudyRefusesAnAnswerThatWasKnownEarly(t *testing.T) {
	for knownOn, isRefused := range map[int]bool{9: true, 10: true, 11: false} {
		q, p := question(0), protocol("a")
		p.IssuedAt = record.Day(2025, 5, 10)
		book := newBook(t, []record.Record{q, record.Outcome{Question: q.ID(), Answer: record.Yes, KnownAt: record.Day(2025, 5, knownOn)}})
		if _, err := study.Register(t.Context(), book, p); isRefused {
			wantError(t, err, "had a known outcome")
		} else {
			same(t, err, nil)
		}
	}
}

func TestAForecastsCutoffIsTheNewestThatTheArmCouldKnow(t *testing.T) {
	now, cutoff, trained := time.Date(2025, 5, 10, 0, 0, 0, 0, time.UTC), record.Day(2025, 5, 1), record.Day(2025, 5, 5)
	book, p := newBook(t, []record.Record{question(0)}, store.WithClock(func() time.Time { return now })), protocol("plain", "newer", "searching")
	p.Mode, p.Cutoff, p.Arms[1].TrainingCutoff = study.Prospective, cutoff, trained
	must(study.Register(t.Context(), book, p))
	must(study.Run(t.Context(), book, "s", func(arm study.Arm) (study.Forecaster, error) {
		return script(func(context.Context, study.Task) (study.Answer, error) {
			return study.Answer{Output: record.Probability(0.5), Searched: arm.Name == "searching"}, nil
		}), nil
	}))
	report := evaluate(t, book)
	for i, want := range []record.Time{cutoff, trained, report.Row(2).Forecast.IssuedAt} {
		same(t, report.Row(i).Forecast.Cutoff, want)
	}
}
