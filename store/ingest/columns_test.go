package ingest_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/ingest"
	"github.com/scorebook/scorebook/store/record"
)

func TestWhatARowsCellsBecome(t *testing.T) {
	for files, want := range map[string]record.Forecast{
		"question,lower,upper,level / q,1,4,80%":             {Output: record.CentralInterval{Lower: 1, Upper: 4, Level: 0.8}},
		"question,status,error / q,Abstained,no view":        {Output: record.Abstention("no view")},
		"question,error / q,timeout":                         {Output: record.Failure("timeout")},
		"question,narrative / q,likely":                      {Output: record.Narrative("likely")},
		"question,p,cost,condition / q,0.5,$0.25,NA":         {Output: record.Probability(0.5), Cost: new(0.25)},
		"question,p,forecaster_type,imputed / q,0.5,HUMAN,1": {Output: record.Probability(0.5), ForecasterType: record.Human, Fallback: true},
		"question,threshold,value / q,5,0.75 / q,1,0.25":     {Output: record.CDF{Thresholds: []float64{1, 5}, Probabilities: []float64{0.25, 0.75}}},
		"question,draw,value,family / q,10,7, / q,9,8,big":   {Output: record.Draws{8, 7}, Family: "big"},
	} {
		book, opts := newBook(t), mapping(columns{})
		for column, header := range (columns{"level": "level", "fallback": "imputed"}) {
			if strings.Contains(files, ","+header) {
				opts.Columns[column] = header
			}
		}
		must(scoring{files: files, opts: opts}.load(t, book))
		got := recordsOf[record.Forecast](t, book)[0]
		if want.Question, want.Forecaster = got.Question, "t"; got.ID() != want.ID() {
			t.Errorf("%s: got %+v", files, got)
		}
	}
}

func TestWhatDoesNotFitAForecastIsKeptAsEvidence(t *testing.T) {
	for files, want := range map[string]string{
		"question,p,point,narrative / q,0.5,3,likely": "point: 3\nnarrative: likely\n",
		"question,point,lower,upper / q,3,1,4":        "point: 3\n",
		"question,label,p / q,a,0.7 / q,b,":           "incomplete distribution: {\"a\":0.7}\n",
	} {
		book := newBook(t)
		must(scoring{files: files}.load(t, book))
		if evidence := recordsOf[record.Evidence](t, book); len(evidence) != 1 || string(evidence[0].Content) != want {
			t.Errorf("%s: got %q", files, evidence)
		}
	}
}

func TestRowsThatContradictThemselvesOrEachOtherAreRefused(t *testing.T) {
	for want, c := range map[string]scoring{
		"needs both lower and upper":            {files: "question,lower,upper / q,1,"},
		"level like 0.9 or 90%":                 {files: "question,lower,upper / q,1,4", opts: ingest.Options{Set: columns{"level": "90"}}},
		"blank one or the other":                {files: "question,p,status / q,0.5,failed"},
		"it is not human or agent":              {files: "question,p,forecaster_type / q,0.5,bot"},
		"not a latency":                         {files: "question,p,latency_ms / q,0.5,-1"},
		"the row names no question":             {files: "question,p / ,0.5"},
		"differ in family":                      {files: "question,draw,value,family / q,1,7,a / q,2,8,b"},
		"another output on others":              {files: "question,label,p,narrative / q,a,1, / q,b,,unlikely"},
		"has both quantile_level and draw":      {files: "question,k,d,value / q,0.5,1,3", opts: mapping(columns{"quantile_level": "k", "draw": "d"})},
		"already has a row for each":            {files: "question,quantile_level,m1,m2 / q,0.5,1,2", opts: melt("m{draw}")},
		"marked as both won and lost":           {files: "question,model,label,p,y / q,m,a,0.7,1 / q,m,b,0.3,0 / q,n,a,0.7,0"},
		"two times for known_at":                {files: "question,y,known_at / q,1,2025-01-01 / q,1,2025-01-02"},
		"happened twice or never":               {files: "question,p,issued_at / q,0.5,2025-11-02 01:30", opts: ingest.Options{Zone: must(time.LoadLocation("America/New_York"))}},
		"the row has one cell":                  {files: "question,p,y / q,0.5,1 / Source: us"},
		"is in the future":                      {files: "question,p / q,0.5", opts: ingest.Options{SourceDate: record.Day(2999, 1, 1)}},
		"differ in length":                      {files: `{"question":"q","b.p":[0.5,0.6],"b.model":["m"]}`, opts: ingest.Options{Explode: []string{"b"}}},
		"is not an object":                      {files: "[[0.5, 1]]"},
		"cannot have a comment or a code fence": {files: "```json / {\"question\":\"q\",\"p\":0.5} / ```"},
	} {
		_, err := c.load(t, newBook(t))
		wantRefusal(t, want, err)
	}
}

func TestLabelsAndTheirWinners(t *testing.T) {
	const forecasts = "question,label,p / q,1,0.75 / q,2,0.25 | "
	pairs := melt("outcome=p{label}_won", "probability=p{label}")
	checkAll(t, map[string]scoring{
		"a winner as a data frame writes it": {files: forecasts + "question,y / q,2.0", rule: rules.CategoricalBrierV1, want: "t 1.125/1"},
		"a winner that nobody forecast":      {files: forecasts + "question,y / q,1 / r,red", rule: rules.CategoricalBrierV1, want: "t 0.125/1"},
		"marks, and a question with no winner": {files: "question,label,p,y / q,a,0.75,1 / q,b,0.25,0 / r,a,0.5,0 / r,b,0.5,0",
			rule: rules.CategoricalBrierV1, want: "t 0.125/1, awaiting_outcome 1"},
		"a mark is not the label 1":   {"question,p1,p1_won,p2,p2_won / q,0.75,0,0.25,1", pairs, rules.CategoricalBrierV1, "t 1.125/1"},
		"a winner beside wide labels": {"question,p0,p1,y / q,0.75,0.25,1", melt("p{label}"), rules.CategoricalBrierV1, "t 1.125/1"},
		// The cumulative probabilities are 0.5 and 0.75, against 0 and 1.
		"labels in an order": {"question,label,p,y / q,high,0.25,mid / q,low,0.5,mid / q,mid,0.25,mid",
			ingest.Options{Set: columns{"order": "low, mid, high"}}, rules.RPSV1, "t 0.3125/1"},
	})
}

func TestAnOutcomeAndItsTimeMayComeApart(t *testing.T) {
	book, q := newBook(t), record.Question{Key: "q"}
	must(scoring{files: "question,y,known_at / q,,2025-01-02 / q,1, / r,,2025-01-03"}.load(t, book))
	wantExactly(t, "one import", book, q, record.Question{Key: "r"}, record.Outcome{Question: q.ID(), Answer: record.Yes, KnownAt: record.Day(2025, 1, 2)})

	account := must(scoring{files: "question,known_at / q,2025-01-05", opts: ingest.Options{Correct: "later than we thought"}}.load(t, book))
	if got := fmt.Sprint(account.Changes); got != `[outcome "q": known_at "2025-01-02" → "2025-01-05"]` {
		t.Error(got)
	}
}

func TestALabelThatTheStoredQuestionLacks(t *testing.T) {
	const later = "question,model,label,p,y\nq,b,red,0.25,blue\nq,b,blue,0.75,blue\n"
	for reason, want := range map[string]string{"": "unknown_label", "blue entered": "b 0.125/1"} {
		book := newBook(t)
		must(load(t, book, ingest.Options{}, "question,model,label,p\nq,a,red,0.5\nq,a,other,0.5\n"))
		account := must(load(t, book, ingest.Options{Correct: reason}, later))
		if got := scores(t, book, rules.CategoricalBrierV1); !strings.Contains(got, want) || (len(account.Warnings) == 1) != (reason == "") {
			t.Errorf("with the reason %q: %s, and %q", reason, got, account.Warnings)
		}
	}
}

func TestAmendChangesOnlyTheColumnsThatItIsGiven(t *testing.T) {
	q := record.Question{Key: "q", Text: "Rain?", Cluster: "north"}
	f := record.Forecast{Question: q.ID(), Forecaster: "m", Output: record.Probability(0.8), Fallback: true, Cost: new(2.0)}
	o := record.Outcome{Question: q.ID(), Answer: record.Yes, KnownAt: record.Day(2025, 1, 2)}
	book := newBook(t)
	must(book.Append(t.Context(), q, f, o))
	for _, c := range []struct {
		stored record.Record
		set    columns
		want   string // the change, or the error
	}{
		{q, columns{"text": "Snow?"}, `text "Rain?" → "Snow?"`},
		{f, columns{"probability": "70%"}, "probability 0.8 → 0.7"},
		{f, columns{"fallback": "no"}, "fallback true → none"},
		{o, columns{"outcome": "no"}, "value 1 → 0"},
		{f, columns{"probability": "0.8"}, "the forecast already has those values"},
		{f, columns{"probability": "0.7", "point": "3"}, "a forecast has one output"},
		{o, columns{"outcome": "pending"}, "withdraw it"},
		{o, columns{"text": "Snow?"}, "text is not among"},
		{f, columns{"question_tag.site": "x"}, "question_tag.site is not among"},
	} {
		correction, err := ingest.Amend(t.Context(), book.Snapshot(), c.stored.ID(), ingest.Options{Set: c.set, Correct: "a slip"})
		if err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v: got %v, want %s", c.set, err, c.want)
		}
		if err == nil && record.Changes(c.stored, correction.Replacement) != c.want {
			t.Errorf("%v: got %s, want %s", c.set, record.Changes(c.stored, correction.Replacement), c.want)
		}
	}
}
