package eval_test

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/scorebook/scorebook/eval"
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

func june(day int) record.Time { return record.Day(2025, 6, day) }

// A diary is a book whose clock the test sets.
type diary struct {
	testing.TB
	*store.Book
	now time.Time
}

func newDiary(t testing.TB) *diary {
	d := &diary{TB: t}
	d.Book = must(store.OpenTemp(store.WithClock(func() time.Time { return d.now })))
	t.Cleanup(func() { d.Close() })
	return d
}

func (d *diary) on(day int, records ...record.Record) *diary {
	d.now = june(day).Earliest()
	must(d.Append(d.Context(), records...))
	return d
}

func (d *diary) evaluate(spec eval.Spec) *eval.Report {
	return must(eval.Evaluate(d.Context(), d.Snapshot(), spec))
}

// want checks each row's loss or reasons, and the late corrections.
func (d *diary) want(spec eval.Spec, want string, late int) {
	d.Helper()
	report := d.evaluate(spec)
	var got []string
	for row := range report.Rows() {
		if row.Status == rules.Scored {
			got = append(got, fmt.Sprintf("%.2f", row.Loss))
		} else {
			got = append(got, row.Reasons.String())
		}
	}
	if strings.Join(got, "; ") != want || report.Counts.LateCorrections != late {
		d.Errorf("got %q with %d late, want %q with %d", got, report.Counts.LateCorrections, want, late)
	}
}

var (
	rain = record.Question{Key: "rain", Text: "Rain?", ResolutionRule: "The gauge.", PeriodEnd: june(20), Deadline: june(10)}
	bad  = says("f", 0.1)
	yes  = record.Outcome{Question: rain.ID(), Answer: record.Yes, KnownAt: june(20)}
	no   = record.Outcome{Question: rain.ID(), Answer: record.No, KnownAt: june(20)}

	strict, mending, lenient = eval.Spec{}, eval.Spec{AcceptLateCorrections: true}, eval.Spec{Waive: rules.Waivable}
)

func says(forecaster string, p float64) record.Forecast {
	return record.Forecast{Question: rain.ID(), Forecaster: forecaster, IssuedAt: june(1), Cutoff: june(1), Output: record.Probability(p)}
}

func TestHindsightChangesNothingUnseen(t *testing.T) {
	better, shut := record.Correct(bad.ID(), says("f", 0.9), "typo"), rain
	shut.Deadline = record.Day(2025, 5, 1)
	for i, correction := range []record.Correction{
		better, record.Withdraw(bad.ID(), "regret"), record.Withdraw(rain.ID(), "regret"), record.Correct(rain.ID(), shut, "regret"),
	} {
		accepted := []string{"0.01", "withdrawn", "withdrawn", "issued_after_deadline"}[i]
		newDiary(t).on(1, rain, bad).on(10, correction).on(21, yes).want(strict, accepted, 0)
		for _, d := range []*diary{
			newDiary(t).on(1, rain, bad).on(21, yes).on(22, correction),
			newDiary(t).on(1, rain, bad).on(20, correction).on(25, yes), // known, and not yet recorded
			newDiary(t).on(1, rain, bad).on(5, correction, yes),         // in the outcome's own write
		} {
			d.want(strict, "0.81", 1)
			d.want(mending, accepted, 1)
		}
	}
	newDiary(t).on(1, rain, bad).on(11, better).on(21, yes).want(strict, "0.81", 1) // past the deadline

	// Nor does extending the deadline, or moving known-at, afterwards.
	open, later := rain, yes
	open.Deadline, later.KnownAt = june(15), june(30)
	newDiary(t).on(1, rain, bad).on(11, better).on(12, record.Correct(rain.ID(), open, "r")).on(21, yes).want(strict, "0.81", 1)
	newDiary(t).on(1, rain, bad).on(10, record.Correct(rain.ID(), open, "r")).on(12, better).on(21, yes).want(strict, "0.01", 0)
	reopened := newDiary(t).on(1, rain, bad).on(11, record.Correct(rain.ID(), open, "r")).on(12, better).on(21, yes)
	reopened.want(strict, "0.81", 1)
	reopened.want(eval.Spec{Method: "evaluation-v1"}, "0.01", 0)
	sooner := yes
	sooner.KnownAt = june(3)
	newDiary(t).on(1, rain, bad).on(4, better).on(21, sooner).on(22, record.Correct(sooner.ID(), later, "r")).want(strict, "0.81", 1)

	// Backdating known-at takes a row out of a prospective cohort, and is counted.
	d := newDiary(t).on(4, rain, bad).on(21, yes).on(22, record.Correct(yes.ID(), sooner, "r"))
	if c := d.evaluate(eval.Spec{Cohort: eval.Cohort{ProspectiveOnly: true}}).Counts; c.OutsideCohort != 1 || c.OutcomesCorrected != 1 {
		t.Errorf("%+v", c)
	}

	// Withdrawing the outcome for a while does not make a correction timely.
	gone := record.Withdraw(yes.ID(), "hiding")
	newDiary(t).on(1, rain, bad).on(2, yes).on(3, gone).on(4, better).on(5, record.Correct(gone.ID(), yes, "back")).want(strict, "0.81", 1)
}

func TestAChangeOfMeaningKeepsForecastsWithTheOldOne(t *testing.T) {
	snow := rain
	snow.Text = "Snow?"
	newDiary(t).on(1, rain, bad).on(2, record.Correct(rain.ID(), snow, "typo")).on(21, yes).want(strict, "0.81", 0)

	revision := record.Correction{Corrects: rain.ID(), Replacement: snow, Reason: "r", NewMeaning: true}
	second := says("g", 0.2)
	second.Question = revision.ID()
	d := newDiary(t).on(1, rain, bad).on(2, revision, second).on(21, record.Outcome{Question: revision.ID(), Answer: record.No})
	d.want(strict, "awaiting_outcome question_revised; 0.04", 0)
	d.on(22, yes).want(strict, "0.81; 0.04", 0)

	// A change of meaning is late by the old meaning's outcome, even one that was then withdrawn.
	d = newDiary(t).on(1, rain, bad).on(21, yes).on(22, record.Withdraw(yes.ID(), "r"), revision)
	d.want(strict, "awaiting_outcome", 1)
	d.want(mending, "awaiting_outcome question_revised", 1)
}

func TestWhatIsProspective(t *testing.T) {
	undated, periodOnly, extended, unbounded := rain, rain, rain, rain
	undated.Deadline, undated.PeriodEnd = record.Time{}, record.Time{}
	periodOnly.Deadline = record.Time{}
	extended.Deadline, unbounded.Deadline = june(15), record.Time{}
	for name, c := range map[string]struct {
		question       record.Question
		extendOn       int // the day on which it becomes the question below
		to             record.Question
		forecastOn     int
		knownAt        record.Time
		first, current bool // by each method
	}{
		"on the day of the deadline":       {question: rain, forecastOn: 10, knownAt: june(20), first: true, current: true},
		"after the deadline":               {question: rain, forecastOn: 11, knownAt: june(20), first: true},
		"with no known-at":                 {question: rain, forecastOn: 2},
		"on the day of known-at":           {question: rain, forecastOn: 5, knownAt: june(5)},
		"in the outcome's write":           {question: rain, forecastOn: 25, knownAt: record.Day(2099, 1, 1)},
		"within the period":                {question: periodOnly, forecastOn: 19, knownAt: june(24), first: true, current: true},
		"after the period":                 {question: periodOnly, forecastOn: 21, knownAt: june(24), first: true},
		"with no deadline and no period":   {question: undated, forecastOn: 2, knownAt: june(20), first: true},
		"after a timely extension":         {question: rain, extendOn: 10, to: extended, forecastOn: 12, knownAt: june(20), first: true, current: true},
		"after a late extension":           {question: rain, extendOn: 11, to: extended, forecastOn: 12, knownAt: june(20), first: true},
		"after a deadline is removed late": {question: rain, extendOn: 11, to: unbounded, forecastOn: 12, knownAt: june(20), first: true},
	} {
		f := bad
		f.Question = c.question.ID()
		outcome := record.Outcome{Question: f.Question, Answer: record.Yes, KnownAt: c.knownAt}
		d := newDiary(t).on(1, c.question)
		if c.extendOn > 0 {
			d.on(c.extendOn, record.Correct(f.Question, c.to, "r"))
		}
		if c.forecastOn == 25 {
			d.on(25, f, outcome)
		} else {
			d.on(c.forecastOn, f).on(25, outcome)
		}
		first, current := d.evaluate(eval.Spec{Waive: rules.Waivable, Method: "evaluation-v1"}), d.evaluate(lenient)
		if first.Row(0).Prospective != c.first || current.Row(0).Prospective != c.current || (current.Counts.Prospective == 1) != c.current {
			t.Errorf("%s: %v by the first method, and %v", name, first.Row(0).Prospective, current.Row(0).Prospective)
		}
	}
}

func TestARuleThatPanicsIsAnError(t *testing.T) {
	spec := eval.Spec{Rule: rules.BinaryBrierV1}
	spec.Rule.Loss = func(o record.Output, _ record.Answer) float64 { return float64(o.(record.Point)) }
	if _, err := eval.Evaluate(t.Context(), newDiary(t).on(1, rain, bad, yes).Snapshot(), spec); !errors.Is(err, rules.ErrPanic) {
		t.Error(err)
	}
}

func TestFiguresPrintAsNumbers(t *testing.T) {
	x, none, endless := eval.FigureOf(0.04213), eval.Figure{}, eval.FigureOf(math.Inf(1))
	if got := fmt.Sprintf("%.3f %v %7.2f|%-5.1f|%.2g %s", x, x, x, none, endless, x); got != "0.042 0.04213    0.04|n/a  |Infinity 0.04213" {
		t.Error(got)
	}
}

func TestChoosingByTagsTimesAndOrder(t *testing.T) {
	var records []record.Record
	for i, region := range []string{"north", "south", "east", ""} {
		q := record.Question{Key: fmt.Sprint(i)}
		if region != "" {
			q.Tags = record.Tags{"region": region}
		}
		records = append(records, q, record.Forecast{Question: q.ID(), Forecaster: fmt.Sprint("f", i%2), Output: record.Probability(0.5)})
		if i < 3 {
			records = append(records, record.Outcome{Question: q.ID(), Answer: record.Yes, KnownAt: june(10 - i)})
		}
	}
	d := newDiary(t).on(20, records...)
	type regions = map[string][]string
	for _, c := range []struct {
		cohort     eval.Cohort
		want, says string
	}{
		{eval.Cohort{AnyTags: regions{"region": {"south", "north"}}}, "01", "whose region is north or south"},
		{eval.Cohort{NotTags: regions{"region": {"north"}}}, "123", "whose region is not north"},
		{eval.Cohort{NotForecasters: []string{"f0"}}, "13", "not by f0"},
		{eval.Cohort{KnownFrom: june(9)}, "01", "whose outcome was known from 2025-06-09"},
		{eval.Cohort{KnownTo: june(9)}, "12", "whose outcome was known by 2025-06-09"},
		{eval.Cohort{Questions: []string{"3", "0"}}, "03", "on the question 0 or 3"},
		{eval.Cohort{FirstResolved: 2}, "12", "on the first 2 questions to be resolved"},
		{eval.Cohort{FirstResolved: 3}, "012", "on the first 3 questions to be resolved"},
		{eval.Cohort{FirstResolved: 4}, "0123", "on the first 4 questions to be resolved"},
	} {
		got, report := "", d.evaluate(eval.Spec{Cohort: c.cohort})
		for row := range report.Rows() {
			got += row.Question.Key
		}
		if got != c.want || report.Counts.OutsideCohort != 4-len(got) || report.Spec.Cohort.String() != "only forecasts "+c.says {
			t.Errorf("%v holds %q, want %q", report.Spec.Cohort, got, c.want)
		}
	}
}

func TestCountsAndCohorts(t *testing.T) {
	fallback, after, vague := says("g", 0.5), says("h", 0.5), says("i", 0.5)
	fallback.Fallback, fallback.Family, fallback.Run, fallback.Tags = true, "f", "r1", record.Tags{"size": "big"}
	vague.Output, vague.IssuedAt, after.Cutoff = record.Narrative("maybe"), june(3), record.Time{}
	d := newDiary(t).on(1, rain, bad, fallback, vague).on(21, no).on(22, after, record.Correct(no.ID(), yes, "revised"))
	report := d.evaluate(lenient)
	if diff := cmp.Diff(eval.Counts{Candidates: 4, Forecasts: 3, Eligible: 3, Scored: 3, Excluded: 1, IndependentQuestions: 1,
		ForecastFamilies: 3, OutcomesCorrected: 1, Fallbacks: 1, Prospective: 2, Historical: 1}, report.Counts); diff != "" {
		t.Error(diff)
	}
	if got := fmt.Sprint(report.Reasons, report.Waived); got != "map[no_probability:1] map[missing_time:1]" {
		t.Error(got)
	}
	for want, cohort := range map[string]eval.Cohort{
		"gh": {Forecasters: []string{"h", "g"}}, "fg": {Families: []string{"f"}}, "g": {Run: "r1", Tags: record.Tags{"size": "big"}},
		"i": {IssuedFrom: june(2)}, "fgh": {IssuedTo: june(1)}, "fgi": {ProspectiveOnly: true}, "": {PeriodEndedBy: june(19)}, "fgih": {PeriodEndedBy: june(20)},
	} {
		got, report := "", d.evaluate(eval.Spec{Cohort: cohort})
		for row := range report.Rows() {
			got += row.Forecast.Forecaster
		}
		if got != want || report.Counts.OutsideCohort != 4-len(want) {
			t.Errorf("%+v holds %q, want %q", cohort, got, want)
		}
	}
	if _, err := eval.Evaluate(t.Context(), d.Snapshot(), eval.Spec{Waive: rules.Set(rules.Annulled)}); err == nil {
		t.Error("a known violation was waived")
	}
}

func TestCountsAddUpAndOrderDoesNotMatter(t *testing.T) {
	must(0, flag.Set("rapid.seed", "1"))
	rapid.Check(t, func(rt *rapid.T) {
		var questions, rest []record.Record
		for i := range 3 {
			q := record.Question{Key: fmt.Sprint(i)}
			questions = append(questions, q)
			if answer := rapid.SampledFrom([]record.Answer{record.Yes, record.No, record.Annulled, nil}).Draw(rt, "answer"); answer != nil {
				rest = append(rest, record.Outcome{Question: q.ID(), Answer: answer})
			}
		}
		probabilities := rapid.SliceOf(rapid.Float64Range(0, 1)).Draw(rt, "probabilities")
		for i, p := range probabilities {
			output := rapid.SampledFrom([]record.Output{record.Probability(p), record.Probability(1 - p), record.Point(p), nil}).Draw(rt, "output")
			rest = append(rest, record.Forecast{Question: questions[i%3].ID(), Forecaster: fmt.Sprint(i), Output: output})
		}
		a := newDiary(t).on(1, slices.Concat(questions, rest)...).evaluate(lenient)
		b := newDiary(t).on(1, slices.Concat(questions, rapid.Permutation(rest).Draw(rt, "order"))...).evaluate(lenient)
		c := a.Counts
		if c.Candidates != len(probabilities) || c.Candidates != c.Scored+c.Unresolved+c.Excluded || c.Eligible != c.Scored+c.Unresolved ||
			c.Scored != c.Prospective+c.Historical || c.Eligible > c.Forecasts || c != b.Counts || a.Mean != b.Mean {
			rt.Fatalf("%+v %v\n%+v %v", c, a.Mean, b.Counts, b.Mean)
		}
	})
}

func crowd(t testing.TB, n int) *diary {
	records := []record.Record{rain, yes}
	for i := range n {
		records = append(records, says(fmt.Sprint(i%100), math.Mod(float64(i)*math.Phi, 1)))
		f, _ := records[len(records)-1].(record.Forecast)
		f.IssuedAt = record.At(june(2).Earliest().Add(time.Duration(i) * time.Second))
		records[len(records)-1] = f
	}
	return newDiary(t).on(1, records...)
}

func TestSavingIsRepeatableAndSharesBlocks(t *testing.T) {
	d := crowd(t, 10_000)
	report := d.evaluate(strict)
	d.on(2, report.Records()...)
	size := d.Snapshot().Size()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(7))
	if again := d.evaluate(strict); again.ID() != report.ID() || d.on(3, again.Records()...).Snapshot().Size() != size {
		t.Error("the same evaluation, on other cores, was saved again")
	}
	d.on(4, says("late", 0.3))
	if added := d.on(5, d.evaluate(strict).Records()...).Snapshot().Size() - size; added != 3 {
		t.Errorf("%d records added, want a forecast, one block and a result", added)
	}
	block, _ := d.evaluate(eval.Spec{Method: "evaluation-v1"}).Records()[1].(record.Block)
	want := eval.RetainedRow{Position: 4100, Forecast: 4100, Outcome: 1, Status: rules.Scored, Loss: eval.FigureOf(report.Row(4098).Loss)}
	if got := must(eval.ReadBlock(block))[4]; got != want {
		t.Errorf("retained %+v, want %+v", got, want)
	}
}

func TestNightlySavesStaySmall(t *testing.T) {
	const questions, forecasters, nights = 500, 100, 10
	var records []record.Record
	for i := range questions {
		records = append(records, record.Question{Key: fmt.Sprint(i)})
	}
	ids := make([]record.ID, questions)
	for i := range ids {
		ids[i] = records[i].ID()
	}
	for i := range forecasters * questions {
		records = append(records, record.Forecast{Question: ids[i%questions], Forecaster: fmt.Sprint(i / questions), Output: record.Probability(0.3)})
	}
	d := newDiary(t).on(1, records...)
	d.on(1, d.evaluate(lenient).Records()...)
	added := 0
	for night := range nights {
		for i := range 5 {
			d.on(2, record.Outcome{Question: ids[(night*5+i)*97%questions], Answer: record.Yes})
		}
		saved := d.evaluate(lenient).Records()
		for i, receipt := range must(d.Append(t.Context(), saved...)) {
			if receipt.Added {
				added += len(must(record.Encode(nil, saved[i])))
			}
		}
	}
	if perNight := added / nights; perNight > 40_000 { // A hundred nights then add under 4 MB.
		t.Errorf("a night adds %d bytes", perNight)
	}
}

func TestDiffKeepsCorrectionsApartFromNews(t *testing.T) {
	other := func(key string) (record.Question, record.Forecast, record.Outcome) {
		q := record.Question{Key: key}
		return q, record.Forecast{Question: q.ID(), Forecaster: "f", Output: record.Probability(0.2)}, record.Outcome{Question: q.ID(), Answer: record.No}
	}
	q1, f1, news := other("news")
	q2, f2, vanishes := other("vanishes")
	d := newDiary(t).on(1, rain, bad, yes, q1, f1, q2, f2, vanishes)
	before := d.evaluate(lenient)
	after := d.on(2, news, record.Correct(yes.ID(), no, "revised"), record.Withdraw(vanishes.ID(), "gone")).evaluate(lenient)
	diff := eval.Diff(before, after)
	got := fmt.Sprint(len(diff.Corrected), len(diff.NewlyScored), len(diff.NoLongerScored), len(diff.Rescored), diff.Moves,
		[]string{diff.Corrected[0].Question, diff.NewlyScored[0].Question, diff.NoLongerScored[0].Question, diff.Corrections[0].Change})
	if want := "1 1 1 0 [{f  map[] 1 0.81 0.01 1 1}] [rain news vanishes value 1 → 0]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	diff = eval.Diff(after, d.evaluate(eval.Spec{Rule: rules.BinaryLogV1}))
	if len(diff.Spec) != 2 || len(diff.Rescored) != 1 || len(diff.Corrected) != 0 || len(diff.NoLongerScored) != 1 {
		t.Errorf("%+v", diff)
	}
}

func BenchmarkEvaluate(b *testing.B) {
	d := crowd(b, 100_000)
	for b.Loop() {
		d.evaluate(strict)
	}
}
