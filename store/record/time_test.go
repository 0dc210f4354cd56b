package record_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/scorebook/scorebook/store/record"
)

func TestATimeIsReadInAnyZoneAndKeptToTheMicrosecond(t *testing.T) {
	for text, want := range map[string]string{
		"2025-06-01":                     "2025-06-01",
		"1969-12-31":                     "1969-12-31",
		"2025-06-01T00:00:00Z":           "2025-06-01T00:00:00Z",
		"2025-06-01T01:30:00+02:00":      "2025-05-31T23:30:00Z",
		"2025-06-01T09:30:00.123456789Z": "2025-06-01T09:30:00.123456Z",
		"9999-12-31T23:59:59.999999Z":    "9999-12-31T23:59:59.999999Z",
		"":                               "unknown",
	} {
		var got record.Time
		if err := got.UnmarshalText([]byte(text)); err != nil || got.String() != want {
			t.Errorf("%q: got %v, %v; want %s", text, got, err, want)
		}
		q := record.Question{Key: "q", Deadline: got}
		data, _ := record.Encode(nil, q)
		if again, err := record.Decode(data); err != nil || again.(record.Question).Deadline != got {
			t.Errorf("%q came back as %+v, %v", text, again, err)
		}
	}
	for _, text := range []string{"2025-06-01T09:30:00", "2025-02-30", "01/06/2025"} {
		if new(record.Time).UnmarshalText([]byte(text)) == nil {
			t.Errorf("%q was read", text)
		}
	}
}

func TestTimesSortByTheirEarliestMoment(t *testing.T) {
	day := record.Day(2025, 6, 1)
	want := []record.Time{{}, record.Day(1969, 12, 31), record.At(day.Earliest().Add(-time.Microsecond)), day, record.At(day.Latest()), record.Day(2025, 6, 2)}
	got := slices.Clone(want)
	slices.Reverse(got)
	if slices.SortFunc(got, record.Time.Compare); !slices.Equal(got, want) {
		t.Error(got)
	}
}

func TestATimeOutsideTheCalendarIsInvalid(t *testing.T) {
	for _, deadline := range []record.Time{record.Day(10000, 1, 1), record.Day(0, 12, 31), record.At(time.Unix(1<<50, 0))} {
		if _, err := record.Encode(nil, record.Question{Key: "q", Deadline: deadline}); !errors.Is(err, record.ErrInvalid) {
			t.Errorf("%#v: got %v", deadline, err)
		}
	}
}
