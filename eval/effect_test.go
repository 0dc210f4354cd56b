package eval_test

import (
	"maps"
	"testing"

	"github.com/scorebook/scorebook/store/record"
)

func TestACorrectionThatIsIgnoredHasNoEffect(t *testing.T) {
	d := newDiary(t).on(1, rain, says("me", 0.5)).on(21, yes).on(22, record.Correct(says("me", 0.5).ID(), says("me", 1), "I knew it"))
	if e := must(d.evaluate(strict).Effects())[0]; !e.Ignored || e.Rescored != 0 {
		t.Errorf("by default, got %+v", e)
	}
	if e := must(d.evaluate(mending).Effects())[0]; e.Ignored || e.Rescored != 1 || e.Before != 0.25 || e.After != 0 {
		t.Errorf("with late corrections accepted, got %+v", e)
	}
}

func TestAnOutcomeThatIsWithdrawnAndReinstatedLosesAndGainsItsForecasts(t *testing.T) {
	withdrawal := record.Withdraw(yes.ID(), "in doubt")
	d := newDiary(t).on(1, rain, says("a", 0.5), says("b", 0.25)).on(21, yes).on(22, withdrawal).on(23, record.Correct(withdrawal.ID(), yes, "confirmed"))
	got := map[string][2]int{}
	for _, e := range must(d.evaluate(strict).Effects()) {
		got[e.Change] = [2]int{e.Gained, e.Lost}
	}
	if want := (map[string][2]int{"withdrawn": {0, 2}, "reinstated": {2, 0}}); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
