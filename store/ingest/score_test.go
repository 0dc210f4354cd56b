package ingest_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest"
	"github.com/scorebook/scorebook/store/record"
)

// losses returns each forecaster's losses under a rule, and how many rows each reason keeps from being scored.
func losses(t testing.TB, book *store.Book, rule rules.Rule) (byForecaster map[string][]float64, reasons map[rules.Reason]int) {
	report := must(eval.Evaluate(t.Context(), book.Snapshot(), eval.Spec{Rule: rule, Waive: rules.Waivable}))
	byForecaster = map[string][]float64{}
	for row := range report.Rows() {
		if row.Status == rules.Scored {
			byForecaster[row.Forecast.Forecaster] = append(byForecaster[row.Forecast.Forecaster], row.Loss)
		}
	}
	return byForecaster, report.Reasons
}

// scores describes a book under a rule, as in "a 0.04/1, b 0.34/2, no_probability 1":
// each forecaster's mean and its number of scored rows, and then the reasons for the others.
func scores(t testing.TB, book *store.Book, rule rules.Rule) string {
	byForecaster, reasons := losses(t, book, rule)
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(byForecaster)) {
		sum := 0.0
		for _, loss := range byForecaster[name] {
			sum += loss
		}
		parts = append(parts, fmt.Sprintf("%s %.4g/%d", name, sum/float64(len(byForecaster[name])), len(byForecaster[name])))
	}
	for _, reason := range slices.Sorted(maps.Keys(reasons)) {
		parts = append(parts, fmt.Sprint(reason, " ", reasons[reason]))
	}
	return strings.Join(parts, ", ")
}

// A scoring is some files, and how they must score. In a file, " / " separates
// rows, and " | " separates the files. Their name is t.csv, so a nameless forecaster is t.
type scoring struct {
	files string
	opts  ingest.Options
	rule  rules.Rule // the binary Brier score if it is zero
	want  string
}

func (s scoring) load(t testing.TB, book *store.Book) (ingest.Account, error) {
	var files []string
	for file := range strings.SplitSeq(s.files, " | ") {
		files = append(files, strings.ReplaceAll(file, " / ", "\n")+"\n")
	}
	return load(t, book, s.opts, files...)
}

// check imports the files, and then again, which must change nothing.
func (s scoring) check(t *testing.T) {
	t.Helper()
	book := newBook(t)
	if _, err := s.load(t, book); err != nil {
		t.Fatal(err)
	}
	if got := scores(t, book, s.rule); got != s.want {
		t.Errorf("got %s, want %s", got, s.want)
	}
	size := book.Snapshot().Size()
	if _, err := s.load(t, book); err != nil || book.Snapshot().Size() != size {
		t.Errorf("the same files again took the log from %d records to %d: %v", size, book.Snapshot().Size(), err)
	}
}

func checkAll(t *testing.T, cases map[string]scoring) {
	for name, c := range cases {
		t.Run(name, c.check)
	}
}

func melt(patterns ...string) ingest.Options { return ingest.Options{Melt: patterns} }
func mapping(c columns) ingest.Options       { return ingest.Options{Columns: c} }
func where(condition string) ingest.Options  { return ingest.Options{Where: []string{condition}} }

// For quartiles of 10, 20 and 30 and an observation of 14, the pinball losses
// are 1, 3 and 4, so the WIS is 2 × 8/3. For draws of 10 and 16 and an
// observation of 12, the CRPS is 3 − 1.5; for 4 and 6 against 5 it is 1 − 0.5.
const (
	quartileWIS = "t 5.333/1"
	pairsCRPS   = "t 1/2"
)

func TestWideTables(t *testing.T) {
	const survey = "user_id,age,Q1,Q2 / ann,30,0.8,0.3 / bob,41,0.6, | question,outcome / 1,yes / 2,no"
	checkAll(t, map[string]scoring{
		"quantiles":            {"question,0.25,0.5,0.75,outcome / a,10,20,30,14", melt("{quantile_level}"), rules.WISV1, quartileWIS},
		"in any order or case": {"question,Q0.75,q0.25,q.5,quality,outcome / a,30,10,20,good,14", melt("q{quantile_level}"), rules.WISV1, quartileWIS},
		"in percent":           {"question,p25,p50,p75,outcome / a,10,20,30,14", melt("p{quantile_level%}"), rules.WISV1, quartileWIS},
		"with percent signs":   {"question,25%,50%,75%,outcome / a,10,20,30,14", melt("{quantile_level}"), rules.WISV1, quartileWIS},
		"under a title":        {"Run 7 / item,0.25,0.5,0.75,obs / a,10,20,30,14", ingest.Options{Melt: []string{"{quantile_level}"}, Columns: columns{"outcome": "obs"}}, rules.WISV1, quartileWIS},
		"a blank row of them":  {"question,0.25,0.5,0.75,outcome / a,10,20,30,14 / b,,,,3", melt("{quantile_level}"), rules.WISV1, quartileWIS},
		"draws":                {"question,m1,m2,outcome / a,10,16,12 / b,4,6,5", melt("m{draw}"), rules.CRPSV1, pairsCRPS},
		"thresholds":           {"question,le-1,le2,outcome / a,0.1,0.8,0", melt("le{threshold}"), rules.RPSV1, "t 0.05/1"},
		"questions":            {survey, melt("Q{question}"), rules.Rule{}, "ann 0.065/2, bob 0.16/1, no_probability 1"},
		"steps of a series":    {"question,f1,f2,y1,y2 / a,10,20,11,25", melt("point=f{question}", "outcome=y{question}"), rules.AbsoluteErrorV1, "t 3/2"},
		"models and quantiles": {"question,a_q0.5,b_q0.5,outcome / q,10,17,14", melt("{forecaster}_q{quantile_level}"), rules.WISV1, "a 4/1, b 3/1"},
		"models in columns, and quantiles in rows": {
			"question,quantile_level,t,outcome / a,0.25,10,14 / a,0.5,20,14 / a,0.75,30,14", melt("{forecaster}"), rules.WISV1, quartileWIS},
		"intervals": {"question,a-lo-80,a-hi-80,outcome / q,1,4,6",
			melt("lower={forecaster}-lo-{level%}", "upper={forecaster}-hi-{level%}"), rules.IntervalV1, "a 23/1"},
		"a point beside quantiles": {"question,mean,0.25,0.75,outcome / a,19,10,30,14",
			ingest.Options{Melt: []string{"{quantile_level}"}, Columns: columns{"point": "mean"}}, rules.AbsoluteErrorV1, "t 5/1, unsupported_output 1"},
		"points of several models": {"day,y,a,b / 1,120,122,121 / 2,130,126,129", ingest.Options{ForecasterColumns: []string{"a", "b"}}, rules.AbsoluteErrorV1, "a 3/2, b 1/2"},
		"labels":                   {"question,p_a,p_b,outcome / q,0.7,0.3,a", melt("p_{label}"), rules.CategoricalBrierV1, "t 0.18/1"},
		"odds for each label": {"question,H,D,A,outcome / g,2,4,4,home",
			ingest.Options{Labels: map[string]string{"home": "1/H", "draw": "1/D", "away": "1/A"}}, rules.CategoricalBrierV1, "t 0.375/1"},
		"a code for none": {"question,a,b,outcome / -99,0.7,0.8,1 / r,-99.0,0.2,1",
			ingest.Options{ForecasterColumns: []string{"a", "b"}, Missing: []string{"-99"}}, rules.Rule{}, "a 0.09/1, b 0.34/2, no_probability 1"},
		"models that differ in their means ask one question": {
			",site,model,mean,0.25,0.5,0.75,y / 0,x,a,20.5,10,20,30,14 / 1,x,b,3.5,14,14,14,14", melt("{quantile_level}"), rules.WISV1, "a 5.333/1, b 0/1"},
	})
}

func TestNixtlasTableNeedsNoOption(t *testing.T) {
	// The windows overlap, so one day is forecast twice. For y = 14 the pinball losses
	// of 10, 20 and 30 at 0.1, 0.5 and 0.9 are 0.4, 3 and 1.6. For y = 20 they are 1, 0 and 1.
	const table = "unique_id,ds,cutoff,y,ETS,ETS-median,ETS-lo-80,ETS-hi-80,Naive / " +
		"s,2025-01-03,2025-01-01,14,17,20,10,30,13 / s,2025-01-03,2025-01-02,14,15,20,10,30,14 / s,2025-01-04,2025-01-02,20,22,20,10,30,15"
	checkAll(t, map[string]scoring{
		"points":                {files: table, rule: rules.AbsoluteErrorV1, want: "ETS 2/3, Naive 2/3, unsupported_output 3"},
		"quantiles":             {files: table, rule: rules.WISV1, want: "ETS 2.667/3, unsupported_output 6"},
		"numbered periods":      {files: "Unnamed: 0,unique_id,ds,cutoff,y,A / 0,s,8,7,0,1 / 1,s,9,7,1,0.5", rule: rules.AbsoluteErrorV1, want: "A 0.75/2"},
		"only a median":         {files: "unique_id,ds,cutoff,y,N-median,N-lo-80.0,N-hi-80.0 / s,8,7,14,20,10,30", rule: rules.AbsoluteErrorV1, want: "N 6/1, unsupported_output 1"},
		"as R renames them":     {files: "unique_id,ds,cutoff,y,N.median,N.LO.80,N.hi.80 / s,8,7,14,20,10,30", rule: rules.WISV1, want: "N 3.333/1, unsupported_output 1"},
		"a median of models":    {files: "unique_id,ds,cutoff,y,all,all_median / s,8,7,14,20,15", rule: rules.AbsoluteErrorV1, want: "all 6/1, all_median 1/1"},
		"a series called Total": {files: "unique_id,ds,cutoff,y,A / Total,8,7,3,4 / Total,9,7,3,6", rule: rules.AbsoluteErrorV1, want: "A 2/2"},
		"actuals apart":         {files: "unique_id,ds,A / s,8,5 / s,9,7 | unique_id,ds,y,price / s,7,3,1.5 / s,8,1,1.5 / s,9,9,2.5", rule: rules.AbsoluteErrorV1, want: "A 3/2"},
	})
}

func TestExplodedLists(t *testing.T) {
	const nested = `{"id":"a","outcome":1,"data":{"forecasts":[{"who":{"name":"ann"},"pct":80},{"who":{"name":"bob"},"pct":60}]}} / ` +
		`{"id":"b","outcome":0,"data":{"forecasts":[]}}`
	checkAll(t, map[string]scoring{
		"fields by their own names": {`{"question":"a","forecasts":[{"user_id":"ann","p":0.8},{"p":0.6,"user_id":"bob"}],"outcome":1}`,
			ingest.Options{Explode: []string{"forecasts"}}, rules.Rule{}, "ann 0.04/1, bob 0.16/1"},
		"paths and expressions": {nested, ingest.Options{
			Explode: []string{"data.forecasts"}, Columns: columns{"question": "id", "forecaster": "data.forecasts.who.name"},
			Derive: columns{"probability": "data.forecasts.pct/100"}, Where: []string{`data.forecasts.who.name != "bob"`}}, rules.Rule{}, "ann 0.04/1"},
		"a list within a list": {`{"questions":[{"qid":"a","y":1,"bets":[{"model":"m","p":0.8}]},{"qid":"b","y":0,"bets":[{"model":"m","p":0.3}]}]}`,
			ingest.Options{Explode: []string{"questions", "questions.bets"}}, rules.Rule{}, "m 0.065/2"},
	})
}

func TestFilesThatWereOnceMisread(t *testing.T) {
	const times = "question,p,y,made,closes / late,0.9,1,2025-01-09T23:00:00-05:00,2025-01-10T01:00:00Z / timely,0.2,0,1/9/2025,1/20/2025 / blank,0.5,0,,1/20/2025"
	const numbers = "question,p,y,x,id / a,0.9,1,3,9007199254740993 / b,0.2,0,4,9007199254740992"
	const quartiles = "question,quantile_level,predicted / q1,0.25,10 / q1,0.5,20 / q1,0.75,30"
	checkAll(t, map[string]scoring{
		"times compare as times":     {files: times, opts: where("made < closes"), want: "t 0.04/1"},
		"a date is its whole day":    {files: times, opts: ingest.Options{Where: []string{`made <= "2025-01-09" || made == "2025-01-10"`}, DateOrder: ingest.MonthFirst}, want: "t 0.025/2"},
		"a remainder":                {files: numbers, opts: where("x % 2 == 1"), want: "t 0.01/1"},
		"a long ID":                  {files: numbers, opts: where("id == 9007199254740993"), want: "t 0.01/1"},
		"a long ID's remainder":      {files: numbers, opts: where("id % 2 == 0"), want: "t 0.04/1"},
		"a status that is not ours":  {files: "question,p / a,0.8 | question,outcome,status / a,1,ok", want: "t 0.04/1"},
		"our name over a synonym":    {files: "question,prediction,probability,y,outcome / a,1,0.8,7,1", want: "t 0.04/1"},
		"a short row with one sense": {files: "question,model,p,y / a,m,0.8,1 / b,m,0.3", want: "m 0.04/1, awaiting_outcome 1"},
		"a mapped header has no second meaning": {
			"day,actual,forecast / 1,120,122 / 2,130,126", mapping(columns{"point": "forecast"}), rules.AbsoluteErrorV1, "t 3/2"},
		"nor has a mapped label":         {files: "question,p,label / a,0.8,1 / b,0.3,0", opts: mapping(columns{"outcome": "label"}), want: "t 0.065/2"},
		"a column that is switched off":  {files: "question,p,y,label / a,0.8,1,sport", opts: ingest.Options{Set: columns{"label": ""}}, want: "t 0.04/1"},
		"values by our own names":        {files: "question,draw,value,y / a,1,10,12 / a,2,16,12 / b,1,4,5 / b,2,6,5", rule: rules.CRPSV1, want: pairsCRPS},
		"the older name for levels":      {files: "site,quantile,value,y / x,0.25,10,14 / x,0.5,20,14 / x,0.75,30,14", rule: rules.WISV1, want: quartileWIS},
		"more observed than is forecast": {files: quartiles + " | question,observed / q0,11 / q1,14", rule: rules.WISV1, want: quartileWIS},
		"one header in two roles": {"site,quantile_level,value / x,0.25,10 / x,0.5,20 / x,0.75,30 | site,value / w,0 / x,14",
			ingest.Options{Columns: columns{"value": "value", "outcome": "value"}, Set: columns{"forecaster": "t"}}, rules.WISV1, quartileWIS},
		"a level for only one file": {"question,lower,upper / a,1,4 / b,5,3 | question,outcome / a,6 / b,4 / c,7",
			ingest.Options{Set: columns{"level": "80%"}}, rules.IntervalV1, "t 23/1, inverted_interval 1"},
		"a mark for each label":   {files: "question,label,p,y / q,a,0.7,1 / q,b,0.3,0", rule: rules.CategoricalBrierV1, want: "t 0.18/1"},
		"a date and its midnight": {files: "question,p / 2025-01-02 00:00:00,0.8 | question,y / 2025-01-02,1", want: "t 0.04/1"},
		"a draw's number that is unique across sites": {
			"site,sample_id,predicted,observed / x,1,10,12 / x,2,16,12 / z,3,4,5 / z,4,6,5", mapping(columns{"draw": "sample_id"}), rules.CRPSV1, pairsCRPS},
	})
}

func TestAConditionDoesNotChangeWhatAHeaderIs(t *testing.T) {
	checkAll(t, map[string]scoring{
		"levels":  {"question,quantile_level,predicted,y / a,0.1,0,1 / a,0.5,0.25,1", where("quantile_level == 0.5"), rules.WISV1, "t 0.75/1"},
		"values":  {"question,draw,value,y / a,1,10,12 / a,2,-1,12", where("value >= 0"), rules.CRPSV1, "t 2/1"},
		"a model": {"unique_id,ds,cutoff,y,A,B / s,8,7,5,6,7 / s,9,7,5,-1,5", where("A > 0"), rules.AbsoluteErrorV1, "A 1/1, B 2/1"},
		"a part of the key": {"site,step,m1,m2,y / x,0,1,1,1 / x,1,10,16,12 / x,2,4,6,5",
			ingest.Options{Melt: []string{"m{draw}"}, Where: []string{"step > 0"}}, rules.CRPSV1, pairsCRPS},
	})
}

func TestACountOfZeroDoesNotMakeAQuestionBinary(t *testing.T) {
	const observed = "question,outcome / q0,0 / q1,14"
	const q0, q1 = "question,0.25,0.5,0.75 / q0,0,3,6", "question,0.25,0.5,0.75 / q1,10,20,30"
	for _, imports := range [][]string{{observed + " | " + q1, q0}, {observed, q0, q1}, {q0, observed, q1}, {q1, q0, observed}} {
		book := newBook(t)
		for _, files := range imports {
			s := scoring{files: files}
			if files != observed {
				s.opts = melt("{quantile_level}")
			}
			must(s.load(t, book))
		}
		if got := scores(t, book, rules.WISV1); got != "t 3.667/2" { // (2 + 16/3) / 2
			t.Errorf("%q: %s", imports, got)
		}
	}
}

func TestAQuestionThatHasForecastsIsNotRedefined(t *testing.T) {
	book := newBook(t)
	must(load(t, book, ingest.Options{}, "question,p,y\nq,0.8,1\n"))
	_, err := load(t, book, ingest.Options{}, "question,deadline\nq,2025-01-01\n")
	wantRefusal(t, "deadline none →", err)
}

func TestAQuestionWithAProbabilityStaysBinary(t *testing.T) {
	book := newBook(t)
	must(load(t, book, ingest.Options{}, "question,model,p,y\nq,a,0.8,1\n"))
	must(load(t, book, ingest.Options{}, "question,model,point\nq,b,3\n"))
	if got := scores(t, book, rules.BinaryBrierV1); got != "a 0.04/1, unsupported_output 1" {
		t.Error(got)
	}
}

// Each store is as the last release made it of the file.
func TestWhatAReleaseMisreadIsListedAndMended(t *testing.T) {
	binary, unclustered := record.Question{Key: "q"}, record.Question{Key: "q"}
	for want, c := range map[string]struct {
		stored []record.Record
		scoring
	}{
		`type none → "numeric"`: {
			[]record.Record{binary, record.Outcome{Question: binary.ID(), Answer: record.No}, record.Forecast{Question: binary.ID(), Forecaster: "t", Output: record.Point(3)}},
			scoring{files: "question,point / q,3", rule: rules.AbsoluteErrorV1, want: "t 3/1, unsupported_output 1"}},
		`cluster none → "c"`: {
			[]record.Record{unclustered, record.Forecast{Question: unclustered.ID(), Forecaster: "t", Output: record.Probability(0.8)}},
			scoring{files: "question,cluster,p / q,c,0.8", want: "awaiting_outcome 1"}},
	} {
		book := newBook(t)
		must(book.Append(t.Context(), c.stored...))
		_, err := c.load(t, book)
		wantRefusal(t, want, err)
		c.opts.Correct = "it was misread"
		must(c.load(t, book))
		c.opts.Correct = ""
		if again := must(c.load(t, book)); again.Appended > 0 || scores(t, book, c.rule) != c.want {
			t.Errorf("%s: %+v, %s", want, again, scores(t, book, c.rule))
		}
	}
}

func TestKeysAndTimesAsAReleaseSpelledThemAreFound(t *testing.T) {
	midnight := record.At(time.Date(2025, 1, 2, 0, 0, 0, 0, time.UTC))
	for today, formerly := range map[string]string{
		"1.1": "1.1000000000000001", "x+2025-01-02": "x+2025-01-02 00:00:00", "00112233-4455-6677-8899-aabbccddeeff": "00112233445566778899aabbccddeeff",
	} {
		book, q := newBook(t), record.Question{Key: formerly}
		f := record.Forecast{Question: q.ID(), Forecaster: "t", IssuedAt: midnight, Cutoff: midnight, Output: record.Probability(0.8)}
		must(book.Append(t.Context(), q, f))
		must(load(t, book, ingest.Options{}, `{"question":"`+today+`","p":0.8,"y":1,"issued_at":"2025-01-02 00:00:00","cutoff":"2025-01-02 00:00:00"}`))
		wantExactly(t, today, book, q, f, record.Outcome{Question: q.ID(), Answer: record.Yes})
	}
}

func TestAmbiguousFilesAreRefused(t *testing.T) {
	for want, c := range map[string]scoring{
		`line 4, column "w"`:                                       {files: "question,point,outcome,w / a,10,13,0.2 / b,10,11,0.6 / c,10,30,NaN", opts: mapping(columns{"weight": "w"})},
		`"1" here and "1.0" at t.csv, line 2`:                      {files: "question,p / 1,0.8 / x,0.2 | question,y / 1.0,1 / x,0"},
		`keys are like "Q1", and those of the forecasts like "q1"`: {files: "question,p / q1,0.8 | question,y / Q1,1"},
		`"1" could be its "probability" or its "outcome"`:          {files: "question,category,probability,outcome / a,sport,0.3,0 / b,0.1,1"},
		"cannot apply to this file's forecasts":                    {files: "question,p,split / a,0.8,test | question,p / b,0.9", opts: where(`split == "test"`)},
		"is a date":                                                {files: "question,p,made / a,0.8,1/20/2025", opts: where(`made > "2025"`)},
		`it says the same as "0.5"`:                                {files: "question,0.5,0.50 / a,1,2", opts: melt("{quantile_level}")},
		`line 2, column "m2", value "x"`:                           {files: "question,m1,m2 / a,1,x", opts: melt("m{draw}")},
		"needs a JSON list":                                        {files: `{"question":"a","p":0.5,"bets":7}`, opts: ingest.Options{Explode: []string{"bets"}}},
		"no column is taken from the list":                         {files: `{"question":"a","p":0.5,"bets":[{"after":0.7}]}`, opts: ingest.Options{Explode: []string{"bets"}}},
		`both "probability" and "bets.p"`:                          {files: `{"question":"a","probability":0.5,"bets":[{"p":0.7}]}`, opts: ingest.Options{Explode: []string{"bets"}}},
		"over the limit of 100000 rows":                            {files: `{"question":"a","p":[` + strings.Repeat("1,", 100_000) + `1]}`, opts: ingest.Options{Explode: []string{"p"}}},
	} {
		book := newBook(t)
		_, err := c.load(t, book)
		wantRefusal(t, want, err)
		wantExactly(t, want, book)
	}
}

func TestKeysThatMissAStoresAreRefused(t *testing.T) {
	for want, outcomes := range map[string]string{`"1.0" here and "1" in the store`: "question,y\n2,0\n1.0,1\n", `like "one"`: "question,y\none,1\n"} {
		book := newBook(t)
		must(load(t, book, ingest.Options{}, "question,p\n1,0.8\n2,0.3\n"))
		_, err := load(t, book, ingest.Options{}, outcomes)
		wantRefusal(t, want, err)
	}
}

func TestTheLogRecordsHowATableWasRearranged(t *testing.T) {
	book := newBook(t)
	must(load(t, book, ingest.Options{Explode: []string{"runs"}, Melt: []string{"runs.m{draw}"}, Missing: []string{"-9"}}, `{"question":"a","runs":[{"m1":3,"m2":-9}]}`))
	var bodies []string
	for filed, err := range book.Snapshot().Documents(t.Context(), "import-filter-v1") {
		bodies = append(bodies, string(must(must(filed, err).Document.Body.MarshalJSON())))
	}
	if len(bodies) != 1 || !strings.Contains(bodies[0], `"layout":["explode runs","melt runs.m{draw}","missing -9"]`) {
		t.Error(bodies)
	}
}

func TestWhatOnlyLooksLikeAMistakeIsRead(t *testing.T) {
	checkAll(t, map[string]scoring{
		"the keys 1 and 1.0, each with its outcome": {files: "question,p,y / 1,0.8,1 / 1.0,0.3,0", want: "t 0.065/2"},
		"a total that is not the last row":          {files: "shop,point,y / Total,34,30 / a,12,10", rule: rules.AbsoluteErrorV1, want: "t 3/2"},
		"draws that are numbered across outcomes":   {files: "site,day,draw,value,y / x,1,1,10,12 / x,1,2,16,12 / x,2,3,4,5 / x,2,4,6,5", rule: rules.CRPSV1, want: pairsCRPS},
		"the outcome beside an empty list": {`{"question":"a","y":1,"bets":[]} / {"question":"a","bets":[{"model":"m","p":0.8}]}`,
			ingest.Options{Explode: []string{"bets"}}, rules.Rule{}, "m 0.04/1"},
	})
}

func TestAMidnightIsADateOnlyWhereAFrameCouldNotWriteOne(t *testing.T) {
	checkAll(t, map[string]scoring{
		"CSV":  {files: "question,p,y,issued_at,deadline / q,0.8,1,2025-01-02 10:00:00,2025-01-02 00:00:00", want: "issued_after_deadline 1"},
		"JSON": {files: `{"question":"q","p":0.8,"y":1,"issued_at":"2025-01-02 10:00:00","deadline":"2025-01-02 00:00:00"}`, want: "t 0.04/1"},
	})
}

func TestAForecastOnADayIsNotAnotherAtItsMidnight(t *testing.T) {
	book := newBook(t)
	must(load(t, book, ingest.Options{}, "question,p,issued_at\nq,0.8,2025-01-02T00:00:00Z\n"))
	if account, err := load(t, book, ingest.Options{}, "question,p,issued_at\nq,0.6,2025-01-02\n"); err != nil || account.Appended != 1 {
		t.Errorf("%+v, %v", account, err)
	}
}

func TestNixtlasStepsFromOneCutoffAreACluster(t *testing.T) {
	book := newBook(t)
	must(scoring{files: "unique_id,ds,cutoff,y,A / s,8,7,1,2 / s,9,7,1,2 / s,9,8,1,2 / u,9,8,1,2"}.load(t, book))
	var clusters []string
	for _, q := range recordsOf[record.Question](t, book) {
		clusters = append(clusters, q.Cluster)
	}
	if got := strings.Join(clusters, " "); got != "s+7 s+7 s+8 u+8" {
		t.Error(got)
	}
}
