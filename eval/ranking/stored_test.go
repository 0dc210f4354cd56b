package ranking

import (
	"testing"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/store/record"
)

// The figures of a released method may never gain or lose a key.
func TestWhatEachMethodStores(t *testing.T) {
	ana := Entity{Human, "ana"}
	s := &Snapshot{
		Date:      record.Day(2031, 1, 1),
		Counts:    Counts{Questions: 2, ByHand: 1},
		Standings: []Standing{{Entity: ana, Resolved: 2, MeanBrier: eval.FigureOf(0.25), Family: "club", FamilySize: 1}},
		Changes:   []Change{{Entity: ana, At: endOf(record.Day(2031, 1, 1)), Event: Revoked, From: Elite, Reason: BelowMinimum, Skill: eval.FigureOf(0)}},
	}
	const changes = `{"changes":[{"at":"2031-01-02T00:00:00Z","entity_id":"ana","entity_type":"human","event":"revoked","from":"elite","reason":"below_minimum"}],`
	const counts = `"late_forecasts":0,"other_questions":0,"overrides":0,"questions":2,"thin_questions":0},"historical":false}`
	for name, want := range map[string]string{
		MethodV1: changes + `"cohorts":{"human":{"entity":["ana"],"mean_brier":[0.25],"resolved":[2]}},"counts":{` + counts,
		MethodV2: changes + `"cohorts":{"human":{"entity":["ana"],"families":{"ana":"club"},"mean_brier":[0.25],"resolved":[2]}},"counts":{"by_hand":1,` + counts,
	} {
		result, err := methods[name].result(s, nil)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := result.Figures.MarshalJSON(); string(got) != want {
			t.Errorf("%s: %v\ngot  %s\nwant %s", name, err, got, want)
		}
	}
}
