package ingest_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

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

func newBook(t testing.TB) *store.Book {
	book := must(store.OpenTemp())
	t.Cleanup(func() { book.Close() })
	return book
}

func load(t testing.TB, book *store.Book, opts ingest.Options, files ...string) (ingest.Account, error) {
	var sources []ingest.Source
	for _, content := range files {
		sources = append(sources, ingest.Reader("t.csv", strings.NewReader(content)))
	}
	return ingest.Import(t.Context(), book, opts, sources...)
}

// wantExactly checks that the log holds these records, and no others but documents.
func wantExactly(t *testing.T, name string, book *store.Book, records ...record.Record) {
	t.Helper()
	size := 0
	for entry, err := range book.Snapshot().Scan(t.Context(), store.Query{}) {
		if must(entry, err).Kind() == record.KindDocument {
			continue
		}
		size++
		if id := entry.ID; !slices.ContainsFunc(records, func(r record.Record) bool { return r.ID() == id }) {
			t.Errorf("%s: unexpected %s", name, must(must(entry.Record()).MarshalJSON()))
		}
	}
	if size != len(records) {
		t.Errorf("%s: %d records, want %d", name, size, len(records))
	}
}

type columns = map[ingest.Column]string

func TestSpellingsGiveTheCleanResult(t *testing.T) {
	q := record.Question{Key: "007"}
	f := record.Forecast{Question: q.ID(), Forecaster: "Zoë B", IssuedAt: record.At(time.Date(2016, 11, 8, 21, 0, 0, 0, time.UTC)), Output: record.Probability(0.07)}
	const header = "question,forecaster,issued_at,probability,outcome\n"
	const clean = header + "007,Zoë B,2016-11-08T21:00:00Z,0.07,1\n"
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	at := func(when string) string { return with("2016-11-08T21:00:00Z", when) }
	const object = `{"question": "007", "model": "Zo\u00eb B", "issued_at": "2016-11-08 21:00", "p": 7e-2, "y": true, "cost": NaN, "x": [{}]}`
	for name, c := range map[string]struct {
		text string
		opts ingest.Options
	}{
		"clean":            {text: clean},
		"Windows":          {text: "\ufeff" + with("\n", "\r\n")},
		"old Mac":          {text: with("\n", "\r", "ë B", "e\u0308\u00a0B")},
		"UTF-16":           {text: must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(with(",", "\t")))},
		"Latin":            {with("ë", "\xeb"), ingest.Options{Encoding: "windows-1252"}},
		"semicolons":       {text: "sep=;\n" + with(",", ";", "0.07", "0,07")},
		"title and blanks": {text: "Forecast\n,,,\n\n" + clean + ",,,,\n# a note\n" + clean},
		"padding":          {text: with(",Zoë B,", `, "Zoë B", `, ",1\n", ", YES \n")},
		"synonyms":         {text: with(header, "Question ID,Model,Issued At,Predicted,Observed\n", "0.07", ".07")},
		"percent sign":     {text: with("0.07", "7 %")},
		"bare percent":     {with("0.07", "7"), ingest.Options{Percent: true}},
		"offset":           {text: at("2016-11-08 16:00:00 -0500")},
		"month name":       {text: at(`"Tue, Nov 8th, 2016 9:00 PM"`)},
		"zone":             {at("8 Nov 2016 22:00"), ingest.Options{Zone: time.FixedZone("", 3600)}},
		"date order":       {at("11/8/16 21:00"), ingest.Options{DateOrder: ingest.MonthFirst}},
		"JSON Lines":       {text: object + "\n\n"},
		"JSON array":       {text: "[\n" + object + "\n]"},
		"mapped": {"id,d,t,p1,won\n007,2016-11-08,21:00,0.07,1.0\n", ingest.Options{
			Columns: columns{"question": "id", "issued_at": "d+t", "probability": "P1", "outcome": "won"}, Set: columns{"forecaster": "Zoë B"}}},
	} {
		book := newBook(t)
		if _, err := load(t, book, c.opts, c.text); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		wantExactly(t, name, book, q, f, record.Outcome{Question: q.ID(), Answer: record.Yes})
	}
}

func TestQuotesAndAccentsFarIntoAFileAreRead(t *testing.T) {
	start := "question,model,p\n" + strings.Repeat("q,m,0.5\n", 10_000)
	for _, last := range []string{"q, \"Zoë\",0.8\n", "q,Zoe\u0308,0.8\n"} {
		book := newBook(t)
		must(load(t, book, ingest.Options{}, start+last))
		if got := recordsOf[record.Forecast](t, book)[1].Forecaster; got != "Zoë" {
			t.Errorf("%q has the forecaster %+q", last, got)
		}
	}
}

func TestTheFileSettlesWhatARowCannot(t *testing.T) {
	book := newBook(t)
	must(load(t, book, ingest.Options{Columns: columns{"cutoff": "issued_at"}}, "question;forecaster;issued_at;p;latency_ms\nq;a;03/04/2025;0,5;1.234\nq;b;13/04/2025;;\n"))
	q, third, thirteenth := record.Question{Key: "q"}, record.Day(2025, 4, 3), record.Day(2025, 4, 13)
	wantExactly(t, "day first", book, q, record.Forecast{Question: q.ID(), Forecaster: "b", IssuedAt: thirteenth, Cutoff: thirteenth},
		record.Forecast{Question: q.ID(), Forecaster: "a", IssuedAt: third, Cutoff: third, Output: record.Probability(0.5), Latency: new(1234 * time.Millisecond)})

	book = newBook(t)
	must(load(t, book, ingest.Options{Zone: time.FixedZone("", -5*3600)}, "question,deadline\nq,2025-04-03\n"))
	q.Deadline = record.At(time.Date(2025, 4, 4, 4, 59, 59, 999_999_000, time.UTC))
	wantExactly(t, "a deadline's day ends in its zone", book, q)
}

func TestRefusalsNameTheCause(t *testing.T) {
	for want, text := range map[string]string{
		`line 2, column "prob", value "65": a probability is in [0, 1]: if`: "question,prob\nq,65\n",
		`value "-0.1"`:               "question,p\nq,-0.1\n",
		"Options.DateOrder":          "question,p,issued_at\nq,0.5,03/04/2025\n",
		"without guessing":           "question,p,issued_at\nq,0.5,2025-02-30\n",
		"Options.Decimal":            "question,point\nq,\"1,234\"\n",
		"not what happened":          "question,p,outcome\nq,0.5,right\n",
		`value "2": it does not say`: "question,p,outcome\nq,0.5,1\nr,0.5,2\n",
		"line 3: question \"q\" has two outcomes: 0 here, and 1 at t.csv, line 2": "question,model,p,y\nq,a,0.5,yes\nq,b,0.5,no\n",
		"a sample column":                   "question,p\nq,0.5\nq,0.6\n",
		`both "p" and "prob"`:               "question,p,prob\nq,0.5,0.6\n",
		"no probability column":             "question,model,chance\nq,a,0.5\n",
		"line 3: the row has 3 cells":       "question,p\nq,0.5\nquestion,p,cost\nr,0.5,1\n",
		"line 2: the file looks cut off":    "question,model,p,y\nq1,b,0.",
		"line 2: a quote is not closed, or": "question\ttext\nq\t\"open\nr\tshut\n",
		"no header names":                   "q,0.5,1\n",
		"3 cells and the header 2":          "question,p\nq,0,5\n",
		"line 2: a quote is not closed":     "question,text\nq,\"open\nr,shut\n",
		"Options.Encoding":                  "question,p\nZo\xeb,0.5\n",
		"not a valid zip file":              "PK\x03\x04",
		"another cluster":                   "question,cluster\nq,a\nq,b\n",
		"two probabilities":                 "question,label,p\nq,a,0.5\nq,A,0.6\nq,b,0.5\n",
		"line 2: the object has the":        "{\"question\":\"q\",\"p\":1}\n{\"question\":\"q\",\"p\":0.5,\"p\":0.6}",
		"line 3: the JSON is cut short":     "[\n{\"question\":\"q\",\"p\":1},\n{\"question\"",
		"limit of 64 levels":                strings.Repeat("[", 1<<20),
		"limit of 4 MiB":                    "question,p\n" + strings.Repeat("x", 5<<20),
		"over the limit of 1048576":         "question,text\nq," + strings.Repeat("x", 2<<20),
		"there may be other faults":         "question,p\n" + strings.Repeat("q,x\n", 5000),
	} {
		book := newBook(t)
		_, err := load(t, book, ingest.Options{}, "question,p\nfine,0.5\n", text)
		if _, ok := errors.AsType[*ingest.RefusedError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("got %.300v, want %q", err, want)
		}
		wantExactly(t, want, book)
	}
}

func TestFilesMayComeInAnyOrder(t *testing.T) {
	files := []string{
		"question,outcome\nsky,CAFÉ  NOIR\n",
		"question,forecaster,label,p\nsky,a,Café noir,0.75\nsky,b,blue,1\nsky,a,blue,0.25\n",
		"question,text\nsky,Which colour?\n",
	}
	q := record.Question{Key: "sky", Text: "Which colour?", Type: record.Categorical, Labels: []string{"Café noir", "blue"}}
	for range files {
		book := newBook(t)
		must(load(t, book, ingest.Options{}, files...))
		files = append(files[1:], files[0])
		if again := must(load(t, book, ingest.Options{}, files...)); again.Appended != 0 || again.Present != 4 {
			t.Errorf("again: %+v", again)
		}
		wantExactly(t, files[0], book, q, record.Outcome{Question: q.ID(), Answer: record.Labels{"Café noir"}},
			record.Forecast{Question: q.ID(), Forecaster: "a", Output: record.Distribution{"Café noir": 0.75, "blue": 0.25}},
			record.Forecast{Question: q.ID(), Forecaster: "b", Output: record.Distribution{"blue": 1}})
	}
}

func TestAProbabilityInAnyFileMakesAQuestionBinary(t *testing.T) {
	book, q := newBook(t), record.Question{Key: "q"}
	must(load(t, book, ingest.Options{}, "question,model,point\nq,a,3", "question,model,p\nq,b,0.7"))
	wantExactly(t, "mixed", book, q, record.Forecast{Question: q.ID(), Forecaster: "a", Output: record.Point(3)},
		record.Forecast{Question: q.ID(), Forecaster: "b", Output: record.Probability(0.7)})
}

func TestNightlyImports(t *testing.T) {
	book, correct := newBook(t), ingest.Options{Correct: "revised"}
	for i, night := range []struct {
		text string
		opts ingest.Options
		want string // appended, present, corrected, withdrawn, missing and the log's size; or the refusal
	}{
		{"question,text,p,y,known_at\nq,Rain?,0.7,0,2025-01-01", ingest.Options{}, "3 0 0 0 [] 3"},
		{"question,text,p,y\nq,,,0", ingest.Options{}, "0 3 0 0 [] 3"}, // blank means as stored
		{"question,y\nq,1", ingest.Options{}, "value 0 → 1; to accept the change, give Options.Correct"},
		{"question,y\nq,1", ingest.Options{Correct: "r", DryRun: true}, "0 0 1 0 [] 3"},
		{"question,y\nq,1", correct, "0 0 1 0 [] 5"}, // the correction, and the record of its file
		{"question,y\nq,0", ingest.Options{}, "value 1 → 0"},
		{"question,y\nq,0", correct, "0 0 1 0 [] 7"},
		{"question,p\nq,0.7\nq,0.8", correct, "an earlier row gives a different forecast"},
		{"question,p,issued_at\nq,0.7,2024-12-01", correct, "counted twice"},
		{"question,y\nq,", ingest.Options{}, "0 0 0 0 [q] 7"},
		{"question,y\nother,", ingest.Options{WithdrawMissing: true}, "1 0 0 0 [] 8"},
		{"question,y\nq,", ingest.Options{WithdrawMissing: true}, "0 0 0 1 [q] 10"},
		{"question,y\nq,0", ingest.Options{}, "withdrawn → reinstated"},
		{"question,text,p,y\nq,Snow?,0.7,1", ingest.Options{Correct: "r", NewMeaning: true}, "2 0 1 0 [] 14"},
		{"question,text\nq,Hail?", ingest.Options{Correct: "r", NewMeaning: true}, "0 0 1 0 [] 16"},
		{"question,p\nq,0.7", ingest.Options{}, "0 1 0 0 [] 16"}, // it was about snow
	} {
		a, err := load(t, book, night.opts, night.text)
		got := fmt.Sprint(a.Appended, a.Present, a.Corrected, a.Withdrawn, a.Missing, book.Snapshot().Size())
		if (err == nil && got != night.want) || (err != nil && !strings.Contains(err.Error(), night.want)) {
			t.Fatalf("night %d: got %s, %v; want %s", i, got, err, night.want)
		}
	}
}

// An import is mostly cancelled while its parser waits for the slower writer.
func TestACancelledImportEndsAndChangesNothing(t *testing.T) {
	text := []byte("question,p\n")
	for i := range 100_000 {
		text = fmt.Appendf(text, "%d,0.7\n", i)
	}
	book := newBook(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ctx = store.WithProgress(ctx, func(store.Progress) { time.AfterFunc(time.Millisecond, cancel) })
	if _, err := ingest.Import(ctx, book, ingest.Options{}, ingest.Reader("t", bytes.NewReader(append(text, text[11:]...)))); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
	wantExactly(t, "cancelled", book)
}

// FuzzImport checks that any file is refused, or is stored soundly and is then already present.
func FuzzImport(f *testing.F) {
	for _, seed := range []string{
		"question,model,p,y,issued_at,cost\nq,a,25%,yes,8 Nov 2016 4:00pm,\"1,5\"\n", "question;label;p;y\nq;a;,5;[\"a\",\"b\"]\n",
		"question,point,lower,upper,y,narrative\nq,2,1,3,7,n\n", `[{"question":1,"p":NaN,"status":"failed"}]`,
		`{"forecast_due_date":"2031-01-01","questions":[{"id":"a","source":"s","freeze_datetime_value":"0.5"}]}`,
		`{"task_id":"t","title":"T","outcomes":["a","b"],"resolved_outcome":{"value":["A"]}}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		book := newBook(t)
		if _, err := load(t, book, ingest.Options{}, text); err != nil {
			if _, ok := errors.AsType[*ingest.RefusedError](err); !ok || book.Snapshot().Size() > 0 {
				t.Fatal(err)
			}
			return
		}
		again, err := load(t, book, ingest.Options{}, text)
		if problems := must(book.Verify(t.Context())); err != nil || again.Appended > 0 || len(problems) > 0 {
			t.Fatal(again, err, problems)
		}
	})
}

// BenchmarkImport reads the same rows as a program writes them and as a spreadsheet does.
func BenchmarkImport(b *testing.B) {
	for _, style := range []struct{ name, header, row string }{
		{"clean", "question,forecaster,issued_at,probability,outcome\n", "q%d,f%d,2024-01-%02dT00:00:00Z,0.%04d,1\n"},
		{"messy", "\ufeffTitle\r\n\r\nQuestion;Model;Issued At;Prob;Observed\r\n", "q%d; f%d ;%d Jan 2024 00:00;0,%04d;Yes\r\n"},
	} {
		text := []byte(style.header)
		for i := range 1_000_000 {
			text = fmt.Appendf(text, style.row, i/100, i%100, 1+i/100%28, i*7919%10000)
		}
		b.Run(style.name, func(b *testing.B) {
			for b.Loop() {
				must(load(b, newBook(b), ingest.Options{}, string(text)))
			}
		})
	}
}

func ExampleImport() {
	ctx, book := context.Background(), must(store.OpenTemp())
	defer book.Close()
	night := func(opts ingest.Options, table string) {
		account, err := ingest.Import(ctx, book, opts, ingest.Reader("night.csv", strings.NewReader(table)))
		fmt.Println(account.Appended, "appended,", account.Corrected, "corrected, refused:", err != nil, account.Changes)
	}
	night(ingest.Options{}, "question,forecaster,probability,outcome\nrain,model,70%,yes")
	night(ingest.Options{}, "question,outcome\nrain,no")
	night(ingest.Options{Correct: "the gauge was misread"}, "question,outcome\nrain,no")
	// Output:
	// 3 appended, 0 corrected, refused: false []
	// 0 appended, 0 corrected, refused: true [outcome "rain": value 1 → 0]
	// 0 appended, 1 corrected, refused: false [outcome "rain": value 1 → 0]
}
