package resolve

import "time"

const (
	// noValue is how sources spell a missing value.
	noValue = "."
	// longestHoliday is how many days in a row a market may be closed.
	longestHoliday = 14
)

// datedValues are decimals by ISO date, which sorts as text does.
type datedValues map[string]string

func checkDatedValue(date, value string) *obstacle {
	if _, err := time.Parse(time.DateOnly, date); err != nil {
		return malformed("%.40q is not a date like 2031-01-31", date)
	}
	if value != noValue && !decimalPattern.MatchString(value) {
		return malformed("%.40q, on %s, is not a number like 1234.5", value, date)
	}
	return nil
}

func (v datedValues) add(date, value string) *obstacle {
	if o := checkDatedValue(date, value); o != nil {
		return o
	}
	if earlier, ok := v[date]; ok && earlier != value {
		return malformed("%s has two values", date)
	}
	v[date] = value
	return nil
}

// before returns the last date before the given one that has a value, or "".
func (v datedValues) before(date string) string {
	last := ""
	for d, value := range v {
		if d < date && d > last && value != noValue {
			last = d
		}
	}
	return last
}

// after returns the first date after the given one, or "".
func (v datedValues) after(date string) string {
	next := ""
	for d := range v {
		if d > date && (next == "" || d < next) {
			next = d
		}
	}
	return next
}

// readDaily takes a release's values from a list of trading days. A date is a
// holiday only if the days around it have values: otherwise the list may just be
// too short. A list that begins too late retires the question, with the given patience.
func (v datedValues) readDaily(r Release, into *reading, patience time.Duration) *obstacle {
	t := r.Template
	date := r.date(t.Observation)
	value, listed := v[date]
	switch {
	case !listed && v.after(date) == "":
		return because(NotPublished, "there is no value for %s yet", date).retiring(aMonth)
	case !listed && v.before(date) < r.date(t.Observation.plus(-longestHoliday)):
		return because(Refused, "the data does not reach back to %s", date).retiring(patience)
	case !listed || value == noValue:
		return because(NoObservation, "there is no value for %s, as on a holiday", date)
	}
	if t.Above == AtRelease {
		last := v.before(r.date(Offset{}))
		if last < r.date(Offset{Days: -longestHoliday}) {
			return because(Refused, "the data has no value in the %d days before the release on %v", longestHoliday, r.Date).retiring(patience)
		}
		into.baseline = v[last]
	}
	into.value = value
	into.knownAt = r.day(t.Observation)
	return nil
}
