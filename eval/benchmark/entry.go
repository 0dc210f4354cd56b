package benchmark

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/proof"
	"github.com/scorebook/scorebook/store/record"
)

// Limits on what an entrant sends.
const (
	maxSubmission = 4 << 10 // bytes
	perSecond     = 20
	burst         = 100
	maxUpdates    = 100 // forecasts on one question; the log keeps them all for ever
)

// A Submission is the body of POST /forecasts.
type Submission struct {
	Question    string  `json:"question"` // its key
	Probability float64 `json:"probability"`
	// Forecaster may be left out. If it is given, it must be the token's entrant.
	Forecaster string `json:"forecaster,omitempty"`
}

// EntryHandler is [Handler] that also takes a [Submission] at POST /forecasts, with an
// entrant's bearer token. Once the forecast is safely on disk, it answers with a [proof.Receipt]
// that is signed with key. The status is 201 for a new forecast, and 200 for a repeat of the entrant's last.
func EntryHandler(lender store.Lender, now func() time.Time, entrants []Entrant, key proof.PrivateKey) (http.Handler, error) {
	if err := checkEntrants(entrants); err != nil {
		return nil, err
	}
	if _, err := proof.Sign(record.Prefix{}, key); err != nil {
		return nil, err
	}
	h := &entryHandler{accounts: map[record.Hash]*account{}, registrar: &registrar{lender: lender, key: key}}
	for _, e := range entrants {
		h.accounts[e.TokenHash] = &account{e, rate.NewLimiter(perSecond, burst)}
	}
	mux := http.NewServeMux()
	mux.Handle("/", Handler(lender, now))
	mux.Handle("/forecasts", h)
	return mux, nil
}

type entryHandler struct {
	accounts  map[record.Hash]*account // by the token's hash, so that the time of a lookup reveals nothing of the token
	registrar *registrar
}

type account struct {
	Entrant
	pace *rate.Limiter
}

func (h *entryHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	e, err := h.read(w, r)
	if err == nil {
		err = h.registrar.enter(e)
	}
	switch {
	case err != nil:
		fail(w, err)
	case e.isNew:
		reply(w, http.StatusCreated, e.receipt)
	default:
		reply(w, http.StatusOK, e.receipt)
	}
}

func (h *entryHandler) read(w http.ResponseWriter, r *http.Request) (*entry, error) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	sender := h.accounts[sha256.Sum256([]byte(token))]
	switch {
	case r.Method != http.MethodPost:
		w.Header().Set("Allow", http.MethodPost)
		return nil, refuse(http.StatusMethodNotAllowed, "POST a forecast here")
	case sender == nil || !strings.EqualFold(scheme, "Bearer"):
		w.Header().Set("WWW-Authenticate", "Bearer")
		return nil, refuse(http.StatusUnauthorized, "an entrant's bearer token is required")
	case !sender.pace.Allow():
		w.Header().Set("Retry-After", "1")
		return nil, refuse(http.StatusTooManyRequests, "too frequent: an entrant may send %d requests a second, after a burst of %d", perSecond, burst)
	case r.URL.RawQuery != "":
		return nil, refuse(http.StatusBadRequest, "this route takes no parameters: send the forecast as JSON")
	}
	s, err := readSubmission(http.MaxBytesReader(w, r.Body, maxSubmission))
	if err == nil && s.Forecaster != "" && s.Forecaster != sender.Name {
		err = refuse(http.StatusForbidden, "this token writes only as %q", sender.Name)
	}
	return &entry{entrant: sender.Entrant, submission: s}, err
}

func readSubmission(body io.Reader) (Submission, error) {
	const shape = `send one object like {"question": "KEY", "probability": 0.7}`
	text, err := io.ReadAll(body)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return Submission{}, refuse(http.StatusRequestEntityTooLarge, "the body is over the limit of %d bytes", maxSubmission)
	}
	var fields struct {
		Submission
		Probability *float64 `json:"probability"` // A missing one is not zero.
	}
	decoder := json.NewDecoder(strings.NewReader(string(text)))
	decoder.DisallowUnknownFields()
	if err == nil {
		err = decoder.Decode(&fields)
	}
	switch {
	case err != nil:
		return Submission{}, refuse(http.StatusBadRequest, "%s: %.200v", shape, err)
	case !json.Valid(text) || fields.Question == "" || fields.Probability == nil:
		return Submission{}, refuse(http.StatusBadRequest, shape)
	case *fields.Probability < 0 || *fields.Probability > 1:
		return Submission{}, refuse(http.StatusBadRequest, "the probability is %v, which is not from 0 to 1", *fields.Probability)
	}
	fields.Submission.Probability = *fields.Probability
	return fields.Submission, nil
}
