package resolve

import (
	"bytes"
	"fmt"
	"math/big"
	"regexp"
	"strings"
	"time"

	"github.com/scorebook/scorebook/store/record"
)

// A Source is a provider of data.
type Source string

// The sources.
const (
	FRED         Source = "fred"
	CoinGecko    Source = "coingecko"
	AlphaVantage Source = "alphavantage"
	Stooq        Source = "stooq"
)

// Parser returns the name and version of the source's parser, or "" if there is no such source.
func (s Source) Parser() string { return parsers[s].version }

type parser struct {
	version  string
	requests func(Release) []string
	// read takes the response to request i into the reading, or says why it cannot.
	read func(r Release, i int, response Response, into *reading) *setback
}

var parsers = map[Source]parser{
	FRED:         {"fred-v1", fredRequests, readFRED},
	CoinGecko:    {"coingecko-v1", coinGeckoRequests, readCoinGecko},
	AlphaVantage: {"alphavantage-v1", alphaVantageRequests, readAlphaVantage},
	Stooq:        {"stooq-v1", stooqRequests, readStooq},
}

// A reading is what a source says about one question.
type reading struct {
	value, baseline string
	knownAt         record.Time
}

// A setback is why a response gives no value.
type setback struct {
	status   Status
	detail   string
	tomorrow bool // the day's quota is spent
}

func because(status Status, format string, args ...any) *setback {
	return &setback{status: status, detail: strings.ToValidUTF8(fmt.Sprintf(format, args...), "?")}
}

func quotaSpent() *setback { return &setback{RateLimited, "the day's quota is spent", true} }

func malformed(format string, args ...any) *setback {
	return because(Unavailable, "unexpected response: "+format, args...)
}

// screen catches what any source may send in place of data.
func screen(r Response, message string) *setback {
	said := strings.TrimSuffix(fmt.Sprintf("HTTP %d: %.200s", r.HTTPStatus, message), ": ")
	body := bytes.TrimSpace(r.Evidence.Content)
	switch code := r.HTTPStatus; {
	case code == 429:
		return because(RateLimited, "%s", said)
	case code == 408 || code == 423 || code >= 500:
		return because(Unavailable, "%s", said)
	case code != 200 && !r.byHand():
		return because(Refused, "%s", said)
	case len(body) == 0:
		return malformed("it is empty")
	case body[0] == '<':
		return because(Refused, "a web page came in place of data, as from a bot check")
	}
	return nil
}

var decimalPattern = regexp.MustCompile(`^-?\d{1,40}(\.\d{1,40})?([eE][+-]?\d{1,2})?$`)

func decimal(text string) (*big.Rat, bool) {
	if !decimalPattern.MatchString(text) {
		return nil, false
	}
	return new(big.Rat).SetString(text)
}

const (
	noValue = "." // how sources spell a missing value
	// margin is how many days a run of holidays may last.
	margin = 14
)

// closes are daily values by ISO date, which sorts as text does.
type closes map[string]string

func (c closes) add(date, value string) *setback {
	if _, err := time.Parse(time.DateOnly, date); err != nil {
		return malformed("%.40q is not a date like 2031-01-31", date)
	}
	if value != noValue && !decimalPattern.MatchString(value) {
		return malformed("%.40q, on %s, is not a number like 1234.5", value, date)
	}
	if earlier, ok := c[date]; ok && earlier != value {
		return malformed("%s has two values", date)
	}
	c[date] = value
	return nil
}

// before returns the last date before the given one that has a value, or "".
func (c closes) before(date string) (last string) {
	for d, value := range c {
		if d < date && d > last && value != noValue {
			last = d
		}
	}
	return last
}

// after returns the first date after the given one, or "".
func (c closes) after(date string) (next string) {
	for d := range c {
		if d > date && (next == "" || d < next) {
			next = d
		}
	}
	return next
}

// read takes a release's values. A date is a holiday only if the days around it
// have values: otherwise the list may just be too short.
func (c closes) read(r Release, into *reading) *setback {
	t := r.Template
	date := r.date(t.Observation)
	value, listed := c[date]
	switch {
	case !listed && c.after(date) == "":
		return because(NotPublished, "there is no value for %s yet", date)
	case !listed && c.before(date) < r.date(t.Observation.plus(-margin)):
		return because(Refused, "the data does not reach back to %s", date)
	case !listed || value == noValue:
		return because(NoObservation, "there is no value for %s, as on a holiday", date)
	}
	if t.Above == AtRelease {
		last := c.before(r.date(Offset{}))
		if last < r.date(Offset{Days: -margin}) {
			return because(Refused, "the data has no value in the %d days before the release on %v", margin, r.Date)
		}
		into.baseline = c[last]
	}
	into.value, into.knownAt = value, r.day(t.Observation)
	return nil
}
