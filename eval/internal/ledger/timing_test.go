package ledger

import (
	"slices"
	"testing"

	"github.com/scorebook/scorebook/internal/imported"
	"github.com/scorebook/scorebook/store/record"
)

// datedElsewhere says on which days another log recorded the retraction and the outcome.
func datedElsewhere(made, answered int) record.Document {
	date := imported.Date{Correction: retract.ID(), Made: noon(made).UnixMicro(), Answered: noon(answered).UnixMicro()}
	return record.Document{Type: imported.DatesType, Key: "k", Body: must(record.NewBody(imported.Dates{Corrections: []imported.Date{date}}))}
}

func extendedTo(day int) record.Correction {
	return record.Correct(rain.ID(), record.Question{Key: rain.Key, Deadline: record.Day(2025, 1, day)}, "extended")
}

func isRetractedLate(l *Ledger) bool {
	corrections := slices.Collect(l.Corrections(0))
	return corrections[slices.IndexFunc(corrections, func(c Correction) bool { return c.ID == retract.ID() })].Late
}

// The question closes with the tenth of January.
func TestWhenAForecastsCorrectionIsLate(t *testing.T) {
	for name, test := range map[string]struct {
		write             func(*diary)
		late, lateAtFirst bool // today, and in the first release
	}{
		"on the last day":             {func(d *diary) { d.on(10, retract).on(21, wet(20)) }, false, false},
		"after the deadline":          {func(d *diary) { d.on(11, retract) }, true, true},
		"in the outcome's write":      {func(d *diary) { d.on(5, retract, wet(20)) }, true, true},
		"on the day of known-at":      {func(d *diary) { d.on(5, retract).on(21, wet(5)) }, true, true},
		"though known-at was put off": {func(d *diary) { d.on(5, retract).on(21, wet(5), record.Correct(wet(5).ID(), wet(20), "r")) }, true, true},
		"after a timely extension":    {func(d *diary) { d.on(9, extendedTo(15)).on(12, retract) }, false, false},
		"after a reopening":           {func(d *diary) { d.on(11, extendedTo(15)).on(12, retract) }, true, false},
	} {
		d := newDiary(t).on(1, rain, seventy)
		test.write(d)
		if late, atFirst := isRetractedLate(d.ledger(Policy{})), isRetractedLate(d.ledger(Policy{FirstRelease: true})); late != test.late || atFirst != test.lateAtFirst {
			t.Errorf("%s: late is %v, and in the first release %v", name, late, atFirst)
		}
	}
}

func TestAMergedCorrectionIsAsLateAsItWasInItsOwnLog(t *testing.T) {
	for name, test := range map[string]struct {
		write func(*diary)
		late  bool
	}{
		"before that log's outcome": {func(d *diary) { d.on(30, rain, seventy, retract, wet(20), datedElsewhere(4, 5)) }, false},
		"after that log's outcome":  {func(d *diary) { d.on(30, rain, seventy, retract, wet(20), datedElsewhere(6, 5)) }, true},
		"after the deadline":        {func(d *diary) { d.on(30, rain, seventy, retract, wet(20), datedElsewhere(11, 21)) }, true},
		// Otherwise anyone could backdate the withdrawal of a forecast that the log already held.
		"of a forecast that was here before": {func(d *diary) { d.on(1, rain, seventy).on(30, retract, wet(20), datedElsewhere(4, 5)) }, true},
		"dated in a later write":             {func(d *diary) { d.on(30, rain, seventy, retract, wet(20)).on(31, datedElsewhere(4, 5)) }, true},
	} {
		d := newDiary(t)
		test.write(d)
		if got := isRetractedLate(d.ledger(Policy{})); got != test.late {
			t.Errorf("%s: late is %v", name, got)
		}
	}
}
