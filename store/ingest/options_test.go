package ingest_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/scorebook/scorebook/store/ingest"
	"github.com/scorebook/scorebook/store/record"
)

func TestAFilterIsRecordedOnce(t *testing.T) {
	book := newBook(t)
	const text = "question;Odds;League;Fee\na;1,25;NFL;2,5\nb;x;NBA;1\n"
	opts := ingest.Options{Where: []string{`league == "NFL"`}, Derive: columns{"probability": "1/Odds", "cost": "Fee/1000+1.232"}, Set: columns{"forecaster": "f"}}
	must(load(t, book, opts, text))
	must(ingest.Import(t.Context(), book, opts, ingest.Reader("renamed.csv", strings.NewReader(text))))
	q := record.Question{Key: "a"}
	must(book.Snapshot().Get(record.Forecast{Question: q.ID(), Forecaster: "f", Output: record.Probability(0.8), Cost: new(1.2345)}.ID()))
	var bodies []string
	for filed, err := range book.Snapshot().Documents(t.Context(), "import-filter-v1") {
		bodies = append(bodies, string(must(must(filed, err).Document.Body.MarshalJSON())))
	}
	// The digest is from b3sum.
	want := `{"derive":["cost=Fee/1000+1.232","probability=1/Odds"],"digest":"653ca6759f0f55d93491864410f7f3353074748345ceb216b4a89ae770f1bc72",` +
		`"file":"t.csv","left_out":1,"rows":2,"where":["league == \"NFL\""]}`
	if len(bodies) != 1 || bodies[0] != want || book.Snapshot().Size() != 3 {
		t.Errorf("%d records, with %s", book.Snapshot().Size(), bodies)
	}
}

func TestNoOptionIsIgnoredInSilence(t *testing.T) {
	const table, tasks = "question,p,y\nq,0.5,1\n", `{"task_id":"t","title":"T","outcomes":["a","b"]}`
	for want, c := range map[string]struct {
		text string
		opts ingest.Options
	}{
		`"m{draw}" names no header`:             {table, ingest.Options{Melt: []string{"m{draw}"}}},
		`"bets" names no header`:                {table, ingest.Options{Explode: []string{"bets"}}},
		`"p" does not apply`:                    {tasks, ingest.Options{Columns: columns{"probability": "p"}}},
		`"-99" has no effect`:                   {tasks, ingest.Options{Missing: []string{"-99"}}},
		`names "NFL", which is not among`:       {table, ingest.Options{Where: []string{"question == NFL"}}},
		`line 2: Options.Derive["probability"]`: {table, ingest.Options{Derive: columns{"probability": "1/question"}}},
		`Options.Where = "true" does not apply`: {tasks, ingest.Options{Where: []string{"true"}, Format: ingest.ProphetArena}},
		`Options.ForecasterColumns names ["z"]`: {table, ingest.Options{ForecasterColumns: []string{"p", "z"}}},
		`"p.x" names no header`:                 {table, ingest.Options{Columns: columns{"probability": "p.x"}}},
		"both Options.Derive and Options.Set":   {table, ingest.Options{Derive: columns{"p": "p"}, Set: columns{"probability": "1"}}},
		`"now" is not a function`:               {table, ingest.Options{Derive: columns{"issued_at": "now()"}}},
		"Options.Percent has no effect":         {tasks, ingest.Options{Percent: true}},
		`["cluster"] = "c" has no effect`:       {tasks, ingest.Options{Set: columns{"cluster": "c"}}},
		"Options.Zone has no effect":            {table, ingest.Options{Zone: time.UTC}},
	} {
		account, err := load(t, newBook(t), c.opts, c.text)
		if got := fmt.Sprint(account.Warnings, err); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestOptionsPastTheirLimitsAreRefusedBeforeAnyFileIsRead(t *testing.T) {
	for want, opts := range map[string]ingest.Options{
		"limit of 16 patterns": {Melt: slices.Repeat([]string{"m{draw}"}, 17)},
		"limit of 256 bytes":   {Melt: []string{strings.Repeat("m", 251) + "{draw}"}},
		"limit of 4 lists":     {Explode: []string{"a", "b", "c", "d", "e"}},
	} {
		_, err := ingest.Import(t.Context(), newBook(t), opts, ingest.File("absent.csv"))
		if !errors.Is(err, ingest.ErrOptions) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAHeaderThatWasIgnoredStaysSo(t *testing.T) {
	const text = "question,p,fallback,tag.region,resolution_source\nq,0.5,true,north,gauge\n"
	book, q := newBook(t), record.Question{Key: "q"}
	account := must(load(t, book, ingest.Options{}, text))
	wantExactly(t, "unmapped", book, q, record.Forecast{Question: q.ID(), Forecaster: "t", Output: record.Probability(0.5)})
	if !strings.Contains(fmt.Sprint(account.Notes), `"tag.region" Options.Columns["resolution_source"] = "resolution_source" Options.Columns["fallback"]`) {
		t.Error(account.Notes)
	}
	book, q.ResolutionSource, q.Tags = newBook(t), "gauge", record.Tags{"area": "north"}
	must(load(t, book, ingest.Options{Columns: columns{
		"fallback": "fallback", "tag.Region": "tag.region", "question_tag.area": "tag.region", "resolution_source": "resolution_source"}}, text))
	wantExactly(t, "mapped", book, q, record.Forecast{Question: q.ID(), Forecaster: "t", Output: record.Probability(0.5), Fallback: true, Tags: record.Tags{"Region": "north"}})
}

func TestAnotherNameForUTCGivesTheSameRecords(t *testing.T) {
	const text = "question,deadline\nq,2025-04-03\n"
	book := newBook(t)
	must(load(t, book, ingest.Options{Zone: must(time.LoadLocation("Etc/UTC"))}, text))
	wantExactly(t, "Etc/UTC", book, record.Question{Key: "q", Deadline: record.Day(2025, 4, 3)})
}

func TestAnOldFileDoesNotAnswerANewMeaning(t *testing.T) {
	const first = "question,forecaster,p,y\nq,a,0.7,1\n"
	book, anew := newBook(t), ingest.Options{Correct: "r", NewMeaning: true}
	must(load(t, book, ingest.Options{}, first))
	old := must(book.Snapshot().OutcomeOf("q"))
	must(load(t, book, anew, "question,forecaster,label,p\nq,b,no,0.5\nq,b,snow,0.5\n"))
	amended := must(ingest.Amend(t.Context(), book.Snapshot(), old.Newest, ingest.Options{Correct: "r", Set: columns{"outcome": "no"}}))
	if o, _ := amended.Replacement.(record.Outcome); o.Answer != record.No {
		t.Errorf("the old outcome became %#v", o.Answer)
	}

	book = newBook(t)
	must(load(t, book, ingest.Options{}, first))
	must(load(t, book, anew, "question,text\nq,Snow?\n"))
	if account := must(load(t, book, ingest.Options{Correct: "r"}, first)); account.Appended != 0 || len(account.Warnings) != 1 {
		t.Errorf("%+v", account)
	}
	if account := must(load(t, book, anew, "question,y\nq,1\n")); account.Appended != 1 {
		t.Errorf("the way out: %+v", account)
	}
}

func TestAPreparedImportRunsOnce(t *testing.T) {
	prepared := must(ingest.Prepare(t.Context(), ingest.Options{}, ingest.Reader("t", strings.NewReader("question,p\nq,0.5\n"))))
	defer prepared.Close()
	must(prepared.Import(newBook(t)))
	if _, err := prepared.Import(newBook(t)); err == nil || errors.Is(err, ingest.ErrOptions) {
		t.Error(err)
	}
}
