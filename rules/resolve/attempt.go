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
	NotPublished  Status = "not_published"  // there is no value yet
	RateLimited   Status = "rate_limited"
	Unavailable   Status = "unavailable" // the source is down, or its response makes no sense
	Refused       Status = "refused"     // a bad key or series, or a bot check
)

// Failed reports whether the source gave no usable answer, not even "not yet".
func (s Status) Failed() bool { return s != Resolved && s != NoObservation && s != NotPublished }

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
func (r Release) Attempt(responses ...Response) Attempt {
	t := r.Template
	a := Attempt{Question: r.Key(), Source: t.Source, Parser: t.Source.Parser(), Exchanges: []Exchange{}}
	for _, response := range responses {
		e := Exchange{URL: response.Evidence.Source, HTTPStatus: response.HTTPStatus}
		if response.Failure == "" {
			e.Hash, e.Evidence = record.Sum(response.Evidence.Content), response.Evidence.ID()
		}
		a.Exchanges, a.ByHand, a.At = append(a.Exchanges, e), a.ByHand || response.byHand(), response.Evidence.RetrievedAt.Earliest()
	}
	found := reading{baseline: t.Above}
	if s := r.read(responses, &found); s != nil {
		if a.Status, a.Detail = s.status, s.detail; s.tomorrow {
			a.RetryAt = Offset{Days: 1}.from(a.At)
		}
		return a
	}
	value, hasValue := decimal(found.value)
	baseline, hasBaseline := decimal(found.baseline)
	if !hasValue || !hasBaseline {
		a.Status, a.Detail = Refused, "the template is not valid"
		return a
	}
	a.Status, a.Value, a.Baseline, a.KnownAt, a.Answer = Resolved, found.value, found.baseline, found.knownAt, new(value.Cmp(baseline) > 0)
	return a
}

// Wants reports whether the next of [Release.Requests] is worth sending, after these responses.
func (r Release) Wants(responses ...Response) bool {
	return r.read(responses, new(reading)) == incomplete
}

var incomplete = because(Unavailable, "a response is missing")

func (r Release) read(responses []Response, into *reading) *setback {
	t := r.Template
	for i, request := range r.Requests() {
		if i == len(responses) {
			return incomplete
		}
		switch response := responses[i]; {
		case response.Failure != "":
			return because(Unavailable, "%.300s", response.Failure)
		case !strings.HasSuffix(response.Evidence.Source, request) || (response.byHand() && t.Source != Stooq):
			return because(Refused, "the response is to another request than %s", request)
		case response.Evidence.RetrievedAt.Earliest().Before(r.on(t.Resolution)):
			return because(NotPublished, "the response is from before the resolution date, %s", r.date(t.Resolution))
		}
		if s := parsers[t.Source].read(r, i, responses[i], into); s != nil {
			return s
		}
	}
	return nil
}

// outcome returns the outcome of an attempt that resolved or annulled.
func (a *Attempt) outcome(question record.ID) record.Outcome {
	o := record.Outcome{Question: question, Answer: record.Annulled, KnownAt: a.KnownAt}
	if a.Answer != nil {
		if o.Answer = record.No; *a.Answer {
			o.Answer = record.Yes
		}
	}
	for _, e := range a.Exchanges {
		o.Evidence = append(o.Evidence, e.Evidence)
	}
	return o
}
