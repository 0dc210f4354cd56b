package audit_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/internal/audit"
	"github.com/scorebook/scorebook/eval/internal/rowtest"
	"github.com/scorebook/scorebook/store/record"
)

func TestEachFieldThatIsSetIsAChoice(t *testing.T) {
	type Common struct {
		Seed int `json:"seed,omitempty"`
	}
	type spec struct {
		Common
		Subject string `audit:"-"`
		Bins    int    `json:"bins"`
		Pick    string
	}
	got := audit.Choices(spec{Common: Common{Seed: 7}, Subject: "ada", Pick: "first"})
	want := []audit.Choice[spec]{
		{Key: "seed", Without: spec{Subject: "ada", Pick: "first"}},
		{Key: "Pick", Without: spec{Common: Common{Seed: 7}, Subject: "ada"}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestWhichQuestionsAreTwins(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*record.Question, *record.Outcome)
		twins  int
	}{
		"only the key differs": {func(*record.Question, *record.Outcome) {}, 2},
		"another cluster":      {func(q *record.Question, _ *record.Outcome) { q.Cluster = "other" }, 2},
		"another text":         {func(q *record.Question, _ *record.Outcome) { q.Text = "Will it snow?" }, 0},
		"another deadline":     {func(q *record.Question, _ *record.Outcome) { q.Deadline = rowtest.Day(12) }, 0},
		"another tag":          {func(q *record.Question, _ *record.Outcome) { q.Tags = record.Tags{"place": "north"} }, 0},
		"another answer":       {func(_ *record.Question, o *record.Outcome) { o.Answer = record.No }, 0},
		"a later answer":       {func(_ *record.Question, o *record.Outcome) { o.KnownAt = rowtest.Day(21) }, 0},
	} {
		first := rowtest.Rain
		first.Text = "Will it rain?"
		second, outcome := first, rowtest.Answer(first, record.Yes)
		second.Key = "rain-again"
		c.change(&second, &outcome)
		outcome.Question = second.ID()
		rows := rowtest.Judged(t, eval.Spec{},
			first, rowtest.Says(first, "ada", 1, record.Probability(0.9)), rowtest.Answer(first, record.Yes),
			second, rowtest.Says(second, "ada", 1, record.Probability(0.9)), outcome)
		if got := len(audit.FindDuplicates(rows)); got != c.twins {
			t.Errorf("%s: %d questions have a twin", name, got)
		}
	}
}

func TestATextThatMostQuestionsShareMakesNoTwins(t *testing.T) {
	for sharing, twins := range map[int]int{3: 3, 4: 0} {
		var records []record.Record
		for i := range 6 {
			q := record.Question{Key: fmt.Sprint("match-", i), Text: "Will the home team win?"}
			if i >= sharing {
				q.Text = fmt.Sprintf("Will match %d be played?", i)
			}
			records = append(records, q, rowtest.Says(q, "ada", 1, record.Probability(0.9)), rowtest.Answer(q, record.Yes))
		}
		if got := len(audit.FindDuplicates(rowtest.Judged(t, eval.Spec{}, records...))); got != twins {
			t.Errorf("when %d of 6 questions share a text, %d have a twin", sharing, got)
		}
	}
}
