package resolve

import (
	"strings"
	"time"

	"github.com/scorebook/scorebook/store/record"
)

// Status is how an attempt ended. Only Resolved gives a yes or a no.
type Status string

// The statuses.
const (
	Resolved      Status = "resolved"
	NoObservation Status = "no_observation" // there will never be a value, as on a holiday: the question is annulled
	Retired       Status = "retired"        // the source can never answer: the question is annulled, and not asked again
	NotPublished  Status = "not_published"  // there is no value yet
	RateLimited   Status = "rate_limited"
	Unavailable   Status = "unavailable" // the source is down, or its response makes no sense
	Refused       Status = "refused"     // a bad key or series, or a bot check
)

// Failed reports whether the source gave no usable answer, not even "not yet".
func (s Status) Failed() bool { return !s.givesOutcome() && s != NotPublished }

func (s Status) givesOutcome() bool { return s == Resolved || s == NoObservation || s == Retired }

// A Response is what came of one of a release's requests.
type Response struct {
	// Evidence has the body with keys removed, and the time. Its Source is the
	// base URL and then the request, or "file:" and then the request for a Stooq
	// file that was saved by hand.
	Evidence   record.Evidence
	HTTPStatus int    // zero for a file
	Failure    string // why there is no body, if there is none
}

func (r Response) byHand() bool { return strings.HasPrefix(r.Evidence.Source, "file:") }

// An Exchange is what an attempt keeps of a [Response].
type Exchange struct {
	URL        string    `json:"url"`
	HTTPStatus int       `json:"http_status,omitzero"`
	Hash       record.ID `json:"hash,omitzero"`     // BLAKE3-256 of the body
	Evidence   record.ID `json:"evidence,omitzero"` // the record that holds the body
}

// An Attempt is one try at resolving a question: an entry of the resolution log.
type Attempt struct {
	Question  string     `json:"question"` // its key
	Source    Source     `json:"source"`
	Parser    string     `json:"parser"`
	At        time.Time  `json:"at"`
	Status    Status     `json:"status"`
	Detail    string     `json:"detail,omitempty"`
	ByHand    bool       `json:"by_hand,omitzero"` // the response is a file that somebody saved
	Exchanges []Exchange `json:"exchanges"`
	// RetryAt is when the source may be asked again, if it said so.
	RetryAt time.Time `json:"retry_at,omitzero"`

	// If it resolved, the answer is whether Value is above Baseline, which is
	// the threshold or the value at release. Both are spelt as they were given.
	Value    string      `json:"value,omitempty"`
	Baseline string      `json:"baseline,omitempty"`
	Answer   *bool       `json:"answer,omitempty"`
	KnownAt  record.Time `json:"known_at,omitzero"`
	// Outcome is the outcome or the correction that it appended, if any.
	Outcome record.ID `json:"outcome,omitzero"`
}

// Attempt parses the responses to [Release.Requests], in their order. It stops
// at the first that gives no value, so the rest need not have been asked for.
// It never retires a question: [Generation.Attempt] does.
func (r Release) Attempt(responses ...Response) Attempt {
	a, _ := r.attempt(responses)
	return a
}

// attempt also returns what stood in the way of a value, if anything did.
func (r Release) attempt(responses []Response) (Attempt, *obstacle) {
	a := Attempt{Question: r.Key(), Source: r.Template.Source, Parser: r.parser().name, Exchanges: []Exchange{}}
	for _, response := range responses {
		a.Exchanges = append(a.Exchanges, response.exchange())
		a.ByHand = a.ByHand || response.byHand()
		a.At = response.Evidence.RetrievedAt.Earliest()
	}
	found := reading{baseline: r.Template.Above}
	if o := r.read(responses, &found); o != nil {
		a.Status = o.status
		a.Detail = o.detail
		if o.quotaSpent {
			a.RetryAt = Offset{Days: 1}.from(a.At)
		}
		return a, o
	}
	value, hasValue := decimal(found.value)
	baseline, hasBaseline := decimal(found.baseline)
	if !hasValue || !hasBaseline {
		a.Status = Refused
		a.Detail = "the template is not valid"
		return a, nil
	}
	a.Status = Resolved
	a.Value = found.value
	a.Baseline = found.baseline
	a.KnownAt = found.knownAt
	a.Answer = new(value.Cmp(baseline) > 0)
	return a, nil
}

func (r Response) exchange() Exchange {
	e := Exchange{URL: r.Evidence.Source, HTTPStatus: r.HTTPStatus}
	if r.Failure == "" {
		e.Hash = record.Sum(r.Evidence.Content)
		e.Evidence = r.Evidence.ID()
	}
	return e
}

// Wants reports whether the next of [Release.Requests] is worth sending, after these responses.
func (r Release) Wants(responses ...Response) bool {
	return r.read(responses, new(reading)) == incomplete
}

var incomplete = because(Unavailable, "a response is missing")

func (r Release) read(responses []Response, into *reading) *obstacle {
	t := r.Template
	for i, request := range r.Requests() {
		if i == len(responses) {
			return incomplete
		}
		response := responses[i]
		switch {
		case response.Failure != "":
			return because(Unavailable, "%.300s", response.Failure)
		case !strings.HasSuffix(response.Evidence.Source, request) || (response.byHand() && t.Source != Stooq):
			return because(Refused, "the response is to another request than %s", request)
		case response.Evidence.RetrievedAt.Earliest().Before(r.on(t.Resolution)):
			return because(NotPublished, "the response is from before the resolution date, %s", r.date(t.Resolution))
		}
		if o := r.parser().read(r, i, response, into); o != nil {
			return o
		}
	}
	return nil
}

// outcome returns the outcome of an attempt that resolved or annulled.
func (a *Attempt) outcome(question record.ID) record.Outcome {
	o := record.Outcome{Question: question, KnownAt: a.KnownAt}
	switch {
	case a.Answer == nil:
		o.Answer = record.Annulled
	case *a.Answer:
		o.Answer = record.Yes
	default:
		o.Answer = record.No
	}
	for _, e := range a.Exchanges {
		o.Evidence = append(o.Evidence, e.Evidence)
	}
	return o
}
