package record

import "testing"

// Here the last key of a forecast, and the last output, stand for what a later release adds.
func TestOnlyARecordThatUsesANewKeyNeedsANewFormat(t *testing.T) {
	older := func(lastKey int) []format { return []format{{KindForecast: lastKey, KindCorrection: 4}} }
	plain := Forecast{Question: ID{1}, Forecaster: "f", Output: Probability(0.5)}
	tagged := plain
	tagged.Tags = Tags{"a": "b"}
	for _, c := range []struct {
		record        Record
		lastKey, want int
	}{
		{plain, 21, 1}, {tagged, 22, 1}, {tagged, 21, 2},
		{Correct(ID{1}, plain, "r"), 21, 1}, {Correct(ID{1}, tagged, "r"), 21, 2},
		{Question{Key: "of a kind that it lacks"}, 22, 2},
	} {
		data, err := Encode(nil, c.record)
		if got := formatOf(older(c.lastKey), data); err != nil || got != c.want {
			t.Errorf("%+v after key %d: format %d, %v; want %d", c.record, c.lastKey, got, err, c.want)
		}
	}
	if newestOf(older(21)) != 2 || NewestFormat() < len(released) {
		t.Error("a release with a new key does not read its own format")
	}
}
