package ingest_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/internal/imported"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest"
	"github.com/scorebook/scorebook/store/record"
)

func exportOf(t testing.TB, book *store.Book) string {
	var export bytes.Buffer
	must(0, book.Snapshot().Export(t.Context(), &export))
	return export.String()
}

func stateOf(book *store.Book, key, forecaster string) store.State {
	log := book.Snapshot()
	q := must(log.Current(record.SlotOf(record.Question{Key: key})))
	return must(log.Current(record.SlotOf(record.Forecast{Question: q.Meaning, Forecaster: forecaster})))
}

func TestAMergedLogKeepsItsLateCorrectionsLate(t *testing.T) {
	theirs, ours := newBook(t), newBook(t)
	must(load(t, theirs, where("p > 0"), "question,forecaster,p,y\na,m,0.9,1\nb,m,0.9,0\nc,m,0.8,1\n"))
	must(load(t, theirs, ingest.Options{Correct: "oops"}, "question,forecaster,p\nb,m,0.01\n"))
	must(load(t, ours, ingest.Options{}, exportOf(t, theirs)))
	if got := scores(t, ours, rules.BinaryBrierV1); got != "m 0.2867/3" { // (0.01 + 0.81 + 0.04) / 3
		t.Error(got)
	}
	var types []string
	for filed, err := range ours.Snapshot().Documents(t.Context(), "import-filter-v1", "import-log-v1") {
		types = append(types, must(filed, err).Document.Type)
	}
	if fmt.Sprint(types) != "[import-filter-v1 import-log-v1]" {
		t.Error(types)
	}
}

func TestALaterExportAddsOnlyWhatIsNew(t *testing.T) {
	theirs, ours := newBook(t), newBook(t)
	bring := func(opts ingest.Options) (ingest.Account, error) { return load(t, ours, opts, exportOf(t, theirs)) }
	must(load(t, theirs, ingest.Options{}, "question,forecaster,p,y\nq,a,0.7,0\nr,b,0.4,\n"))
	_, err := load(t, ours, ingest.Options{}, strings.Replace(exportOf(t, theirs), "0.7", "0.9", 1))
	wantRefusal(t, "does not verify", err)
	must(bring(ingest.Options{}))

	size := ours.Snapshot().Size()
	must(theirs.Append(t.Context(), record.Evidence{Content: []byte("of nothing")}))
	if must(bring(ingest.Options{})); ours.Snapshot().Size() != size {
		t.Error("the same records were appended again")
	}

	must(theirs.WithdrawForecaster(t.Context(), "b", "entered twice"))
	if account := must(bring(ingest.Options{})); account.Withdrawn != 1 || stateOf(ours, "r", "b").Standing() {
		t.Errorf("the withdrawal did not follow: %+v", account)
	}

	must(load(t, theirs, ingest.Options{Correct: "r"}, "question,y\nq,1\n"))
	_, err = bring(ingest.Options{})
	wantRefusal(t, "value 0 → 1", err)
	must(bring(ingest.Options{Correct: "theirs"}))
	if got := scores(t, ours, rules.BinaryBrierV1); got != "a 0.09/1, awaiting_outcome 1, withdrawn 1" {
		t.Error(got)
	}
}

func TestAnotherLogCannotWithdrawOurOwnForecastsUnasked(t *testing.T) {
	theirs, ours := newBook(t), newBook(t)
	must(load(t, ours, ingest.Options{}, "question,forecaster,p\nq,a,0.7\n"))
	must(load(t, theirs, ingest.Options{}, exportOf(t, ours)))
	must(theirs.WithdrawForecaster(t.Context(), "a", "a rival"))
	_, err := load(t, ours, ingest.Options{}, exportOf(t, theirs))
	wantRefusal(t, "standing → withdrawn", err)
}

func TestALateCorrectionStaysLateOnAQuestionThatWeDescribeOurselves(t *testing.T) {
	theirs, ours := newBook(t), newBook(t)
	must(load(t, ours, ingest.Options{}, "question,text\nq,Rain?\nr,Snow?\n"))
	must(load(t, theirs, ingest.Options{}, "question,forecaster,p,y\nq,m,0.9,0\nr,m,0.5,\n"))
	must(load(t, theirs, ingest.Options{Correct: "r"}, "question,forecaster,p\nq,m,0.1\nr,m,0.7\n"))
	must(load(t, theirs, ingest.Options{}, "question,y\nr,1\n"))
	must(load(t, ours, ingest.Options{}, exportOf(t, theirs)))
	if got := scores(t, ours, rules.BinaryBrierV1); got != "m 0.45/2" { // The late one has 0.81, and the timely one 0.09.
		t.Error(got)
	}
}

func TestADateCannotExcuseACorrectionOfWhatWasAlreadyStored(t *testing.T) {
	book := newBook(t)
	must(load(t, book, ingest.Options{}, "question,forecaster,p,y\nq,m,0.9,0\n"))
	stored := stateOf(book, "q", "m")
	better, _ := stored.Value.(record.Forecast)
	better.Output = record.Probability(0)
	correction := record.Correct(stored.Newest, better, "hindsight")
	body := must(record.NewBody(imported.Dates{Corrections: []imported.Date{{Correction: correction.ID(), Made: 1, Answered: 2}}}))
	must(book.Append(t.Context(), correction, record.Document{Type: imported.DatesType, Key: "k", Body: body}))
	if got := scores(t, book, rules.BinaryBrierV1); got != "m 0.81/1" {
		t.Error(got)
	}
}

// verdicts lists how every row ends, apart from where it is in the log.
func verdicts(t *testing.T, book *store.Book, acceptLate bool) (rows []string) {
	report := must(eval.Evaluate(t.Context(), book.Snapshot(), eval.Spec{Waive: rules.Waivable, AcceptLateCorrections: acceptLate}))
	for row := range report.Rows() {
		rows = append(rows, fmt.Sprintf("%s %s %v %v %v", row.ID.Short(), row.Question.ID().Short(), row.Status, row.Reasons, row.Loss))
	}
	return append(rows, fmt.Sprint(report.Counts.LateCorrections, " late, ", report.Counts.OutcomesCorrected, " outcomes corrected"))
}

// messyStep appends one record about one of three questions: an original, a correction, a withdrawal or a new meaning.
func messyStep(t *testing.T, r *rapid.T, book *store.Book, day func(string) record.Time) {
	log, key := book.Snapshot(), rapid.SampledFrom([]string{"a", "b", "c"}).Draw(r, "key")
	asked := must(log.Current(record.SlotOf(record.Question{Key: key})))
	var value record.Record = record.Question{Key: key, Deadline: day("deadline")}
	switch kind := rapid.IntRange(0, 5).Draw(r, "kind"); {
	case asked.Value == nil || kind == 0:
	case kind == 1:
		value = record.Outcome{Question: asked.Meaning, Answer: record.Number(rapid.IntRange(0, 1).Draw(r, "answer")), KnownAt: day("known at")}
	default:
		value = record.Forecast{Question: asked.Meaning, Forecaster: fmt.Sprint("f", kind%2), Output: record.Probability(rapid.Float64Range(0, 1).Draw(r, "p"))}
	}
	if state := must(log.Current(record.SlotOf(value))); state.Value != nil {
		correction := record.Correct(state.Newest, value, "r")
		if how := rapid.IntRange(0, 3).Draw(r, "how"); how == 0 && !state.Withdrawn {
			correction.Replacement = nil
		} else if how == 1 {
			correction.NewMeaning = value.Kind() == record.KindQuestion
		}
		value = correction
	}
	must(book.Append(t.Context(), value))
}

func TestAnExportScoresAsTheLogThatItCameFrom(t *testing.T) {
	seed(t, "40")
	rapid.Check(t, func(r *rapid.T) {
		now := time.Date(2025, 1, 1, 12, 0, 0, 0, time.UTC)
		theirs := must(store.OpenTemp(store.WithClock(func() time.Time { return now })))
		defer theirs.Close()
		day := func(name string) record.Time {
			if n := rapid.IntRange(-10, 30).Draw(r, name); n > 0 {
				return record.Day(2025, 1, n)
			}
			return record.Time{}
		}
		for range rapid.IntRange(10, 30).Draw(r, "steps") {
			now = now.AddDate(0, 0, 1)
			messyStep(t, r, theirs, day)
		}
		from := theirs
		for range 2 { // The second is a merge of a merge.
			ours := must(store.OpenTemp())
			defer ours.Close()
			must(load(t, ours, ingest.Options{}, exportOf(t, from)))
			for _, acceptLate := range []bool{false, true} {
				if got, want := verdicts(t, ours, acceptLate), verdicts(t, theirs, acceptLate); !slices.Equal(got, want) {
					r.Fatalf("got %q, want %q", got, want)
				}
			}
			if again := must(load(t, ours, ingest.Options{}, exportOf(t, from))); again.Appended+again.Corrected+again.Withdrawn > 0 {
				r.Fatalf("again: %+v", again)
			}
			from = ours
		}
	})
}

func TestSourceDatesFollowTheirCorrectionsThroughMerges(t *testing.T) {
	first, second, third := newBook(t), newBook(t), newBook(t)
	revise := func(day int, table string) {
		must(load(t, first, ingest.Options{Correct: "revised", SourceDate: record.Day(2025, 3, day)}, table))
	}
	must(load(t, first, ingest.Options{}, "question,text,p,y\nq,Rain?,0.7,0\n"))
	revise(1, "question,y\nq,1\n")
	revise(2, "question,p\nq,0.8\n")
	must(load(t, second, ingest.Options{}, exportOf(t, first)))
	revise(3, "question,text\nq,Rain today?\n")
	must(load(t, second, ingest.Options{Correct: "theirs"}, exportOf(t, first)))
	must(load(t, third, ingest.Options{SourceDate: record.Day(2025, 4, 1)}, exportOf(t, second)))

	for _, book := range []*store.Book{first, second, third} {
		var dates []string
		for _, c := range must(eval.Evaluate(t.Context(), book.Snapshot(), eval.Spec{Waive: rules.Waivable})).Corrections() {
			dates = append(dates, fmt.Sprint(c.Kind, " ", c.SourceDate))
		}
		slices.Sort(dates)
		if got := strings.Join(dates, ", "); got != "forecast 2025-03-02, outcome 2025-03-01, question 2025-03-03" {
			t.Error(got)
		}
	}
}

func TestAMergeBringsEvidenceInEitherSpellingOfAnExport(t *testing.T) {
	q, note := record.Question{Key: "q"}, record.Evidence{Content: []byte("clouds")}
	records := []record.Record{q, note,
		record.Forecast{Question: q.ID(), Forecaster: "m", Output: record.Probability(0.8), Evidence: []record.ID{note.ID()}},
		record.Outcome{Question: q.ID(), Answer: record.Yes, Evidence: []record.ID{note.ID()}},
	}
	theirs := newBook(t)
	must(theirs.Append(t.Context(), records...))
	var compact bytes.Buffer
	must(0, theirs.Snapshot().ExportCompact(t.Context(), &compact))
	for _, export := range []string{exportOf(t, theirs), compact.String()} {
		ours := newBook(t)
		must(load(t, ours, ingest.Options{}, export))
		wantExactly(t, "merged", ours, records...)
	}
}

func TestAWithdrawalThereLeavesOurOwnVersion(t *testing.T) {
	theirs, ours := newBook(t), newBook(t)
	must(load(t, ours, ingest.Options{}, "question,forecaster,p,y\nq,a,0.8,1\n"))
	must(load(t, theirs, ingest.Options{}, "question,forecaster,p\nq,a,0.7\n"))
	must(theirs.WithdrawForecaster(t.Context(), "a", "a typo"))
	account := must(load(t, ours, ingest.Options{}, exportOf(t, theirs)))
	if got := scores(t, ours, rules.BinaryBrierV1); got != "a 0.04/1" || len(account.Warnings) != 1 {
		t.Error(got, account.Warnings)
	}
}

func TestAWithdrawalDoesNotCarryACorrectionInUnasked(t *testing.T) {
	theirs, ours := newBook(t), newBook(t)
	must(load(t, theirs, ingest.Options{}, "question,forecaster,p\nq,a,0.7\n"))
	must(load(t, ours, ingest.Options{}, exportOf(t, theirs)))
	must(load(t, theirs, ingest.Options{Correct: "a typo"}, "question,forecaster,p\nq,a,0.9\n"))
	must(theirs.WithdrawForecaster(t.Context(), "a", "left"))
	_, err := load(t, ours, ingest.Options{}, exportOf(t, theirs))
	wantRefusal(t, "standing → withdrawn", err)
}
