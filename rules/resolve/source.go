package resolve

import (
	"bytes"
	"fmt"
	"math/big"
	"regexp"
	"slices"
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

// Parser returns the name and version of the parser that the source's new
// questions get, or "" if there is no such source.
func (s Source) Parser() string {
	versions := parsers[s]
	if len(versions) == 0 {
		return ""
	}
	return versions[len(versions)-1].name
}

// A parser says what to ask a source, and reads its responses.
type parser struct {
	name     string
	requests func(Release) []string
	// read takes the response to request i into the reading, or says why it cannot.
	read func(r Release, i int, response Response, into *reading) *obstacle
	// looksBack says that the source is asked once more after the last day of
	// revisions, because it can tell what it had published by then.
	looksBack bool
}

// parsers holds every version of each source's parser, oldest first.
var parsers = map[Source][]parser{
	FRED: {
		{name: "fred-v1", requests: fredV1Requests, read: fredReader(fredV1Baseline)},
		{name: "fred-v2", requests: fredRequests, read: fredReader(fredBaseline), looksBack: true},
	},
	CoinGecko:    {{name: "coingecko-v1", requests: coinGeckoRequests, read: readCoinGecko}},
	AlphaVantage: {{name: "alphavantage-v1", requests: alphaVantageRequests, read: readAlphaVantage}},
	Stooq:        {{name: "stooq-v1", requests: stooqRequests, read: readStooq}},
}

// parser returns the version with the given name, or the first if the name is empty.
func (s Source) parser(name string) (parser, bool) {
	i := slices.IndexFunc(parsers[s], func(p parser) bool { return p.name == name || name == "" })
	if i < 0 {
		return parser{}, false
	}
	return parsers[s][i], true
}

// A reading is what a source says about one question.
type reading struct {
	value, baseline string
	knownAt         record.Time
}

// An obstacle is why a response gives no value.
type obstacle struct {
	status     Status
	detail     string
	quotaSpent bool // the source takes no more requests today

	// A lasting obstacle is one that no key or retry removes. It retires the
	// question once the source has reported it for as long as patience.
	lasting  bool
	patience time.Duration
}

// How long a source may say that it lacks a value before it is believed.
const (
	atOnce = 0
	aMonth = 30 * 24 * time.Hour
	aYear  = 365 * 24 * time.Hour
)

func because(status Status, format string, args ...any) *obstacle {
	return &obstacle{status: status, detail: strings.ToValidUTF8(fmt.Sprintf(format, args...), "?")}
}

// retiring marks the obstacle as lasting.
func (o *obstacle) retiring(patience time.Duration) *obstacle {
	o.lasting = true
	o.patience = patience
	return o
}

func quotaSpent() *obstacle {
	return &obstacle{status: RateLimited, detail: "the day's quota is spent", quotaSpent: true}
}

func malformed(format string, args ...any) *obstacle {
	return because(Unavailable, "unexpected response: "+format, args...)
}

// screen catches what any source may send in place of data.
func screen(r Response, message string) *obstacle {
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
