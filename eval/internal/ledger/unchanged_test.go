package ledger

import (
	"testing"

	"github.com/scorebook/scorebook/store/record"
)

func TestWhatChangesAnEarlierForecast(t *testing.T) {
	snow := record.Question{Key: "snow"}
	for name, test := range map[string]struct {
		write   func(*diary)
		changes bool
	}{
		"another question's outcome":   {func(d *diary) { d.on(5, snow, record.Outcome{Question: snow.ID(), Answer: record.No}) }, false},
		"another forecast":             {func(d *diary) { d.on(5, record.Forecast{Question: rain.ID(), Forecaster: "g"}) }, false},
		"a later stamp":                {func(d *diary) { d.on(5, d.stamp(noon(5))) }, false},
		"its outcome":                  {func(d *diary) { d.on(21, wet(20)) }, true},
		"its withdrawal":               {func(d *diary) { d.on(5, retract) }, true},
		"a withdrawal that is late":    {func(d *diary) { d.on(11, retract) }, true},
		"a correction of its question": {func(d *diary) { d.on(5, extendedTo(15)) }, true},
		"a study's cell that claims it": {func(d *diary) {
			d.on(5, record.Document{Type: cellType, Key: "s#0", References: []record.ID{seventy.ID()}})
		}, true},
	} {
		d := newDiary(t).on(1, rain, seventy)
		before := d.on(3, d.stamp(noon(3))).ledger(Policy{})
		test.write(d)
		after := d.ledger(Policy{})
		for _, u := range []Unchanged{after.UnchangedFrom(before), before.UnchangedFrom(after)} {
			if u.Holds(0, 1) == test.changes {
				t.Errorf("%s: unchanged is %v", name, test.changes)
			}
		}
	}
}

func TestAnEarlierStampOfTheSameRecordsChangesThem(t *testing.T) {
	d := newDiary(t).on(1, rain, seventy)
	sooner, later := d.stamp(noon(2)), d.stamp(noon(25))
	before := d.on(25, later).ledger(Policy{})
	if u := d.on(26, sooner).ledger(Policy{}).UnchangedFrom(before); u.Holds(0, 1) {
		t.Error("the forecast is unchanged")
	}
}

// Late corrections are accepted here, so the same one applies under both policies, and only its lateness differs.
func TestAPolicyThatCallsACorrectionLateChangesItsForecast(t *testing.T) {
	ending := record.Question{Key: "rain", PeriodEnd: record.Day(2025, 1, 10)}
	forecast := record.Forecast{Question: ending.ID(), Forecaster: "f"}
	d := newDiary(t).on(1, ending, forecast).on(11, record.Withdraw(forecast.ID(), "r"))
	today, first := d.ledger(Policy{AcceptLate: true}), d.ledger(Policy{AcceptLate: true, FirstRelease: true})
	if u := today.UnchangedFrom(first); u.Holds(0, 1) {
		t.Error("the forecast is unchanged")
	}
}
