package llm

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/scorebook/scorebook/eval/study"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// A Server answers a Prophet Arena grader's POST, on any path, and GET /health.
// Every authenticated POST gets HTTP 200 and a valid forecast. If anything goes wrong,
// that forecast is uniform, and is marked as a fallback.
type Server struct {
	Forecaster  study.Forecaster
	Name        string        // of the forecaster in the log; the default is "served"
	Token       string        // if set, callers must send it as a bearer token
	Deadline    time.Duration // for one request; the default is 25 seconds
	MaxBody     int64         // in bytes; the default is 1 MiB
	Concurrency int           // forecasts at once; the default is 8, and 16 times as many may wait
	Log         store.Lender  // if set, every answer is appended to it; it should wait for a store that is in use
	// Warn, if set, is told of each fallback's cause, and of each answer that
	// could not be logged. It is called from several goroutines.
	Warn func(error)
}

const (
	queueFactor = 16
	logPatience = time.Second // how long a reply waits for the log
)

// Handler checks the settings, and returns the server's routes.
func (s Server) Handler() (http.Handler, error) {
	s.Name, s.Deadline = cmp.Or(s.Name, "served"), cmp.Or(s.Deadline, 25*time.Second)
	s.MaxBody, s.Concurrency = cmp.Or(s.MaxBody, 1<<20), cmp.Or(s.Concurrency, 8)
	switch {
	case s.Forecaster == nil:
		return nil, errors.New("the server has no forecaster")
	case s.Deadline < 0 || s.Deadline > time.Hour:
		return nil, errors.New("the deadline must be above zero, and at most an hour")
	case s.MaxBody < 0 || s.MaxBody > 4<<20:
		return nil, errors.New("the limit on a body must be above zero, and at most 4 MiB")
	case s.Concurrency < 0 || s.Concurrency > 1024:
		return nil, errors.New("the concurrency must be from 1 to 1024")
	}
	if err := (study.Arm{Name: s.Name, Uniform: true}).Validate(); err != nil {
		return nil, err
	}
	if s.Warn == nil {
		s.Warn = func(error) {}
	}
	return &handler{Server: s, slots: make(chan struct{}, s.Concurrency)}, nil
}

type handler struct {
	Server
	slots    chan struct{}
	admitted atomic.Int64 // requests that have a slot or wait for one
	requests atomic.Int64
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.URL.Path == "/health" && (r.Method == http.MethodGet || r.Method == http.MethodHead):
		send(w, []byte(`{"status":"ok"}`))
	case !h.authorised(r):
		w.Header().Set("WWW-Authenticate", "Bearer")
		http.Error(w, "a bearer token is required", http.StatusUnauthorized)
	case r.Method != http.MethodPost:
		w.Header().Set("Allow", http.MethodPost)
		http.Error(w, "POST an event to /predict", http.StatusMethodNotAllowed)
	default:
		h.predict(w, r)
	}
}

func (h *handler) authorised(r *http.Request) bool {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	given, wanted := sha256.Sum256([]byte(token)), sha256.Sum256([]byte(h.Token))
	return h.Token == "" || strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare(given[:], wanted[:]) == 1
}

// send writes a whole reply at once. It ignores errors, which mean that the caller has gone.
func send(w http.ResponseWriter, body []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	control := http.NewResponseController(w)
	_ = control.SetWriteDeadline(time.Now().Add(30 * time.Second))
	_, _ = w.Write(body)
	_ = control.Flush()
}

func (h *handler) predict(w http.ResponseWriter, r *http.Request) {
	start := time.Now()
	ctx, cancel := context.WithTimeout(r.Context(), h.Deadline)
	defer cancel()
	task, answer, cause := h.answer(ctx, w, r)
	if p, ok := answer.Output.(record.Probability); ok && clampYes(float64(p)) != float64(p) {
		answer.Raw, answer.Output = rawOf(answer), record.Probability(clampYes(float64(p)))
	}
	if cause != nil {
		answer.Output, answer.Raw, answer.Fallback = task.Uniform(), nil, cause.Error()
		answer.Rationale = "This is a uniform fallback, not a forecast."
		h.Warn(fmt.Errorf("fallback: %w", cause))
	}
	reply := predictionOf(task.Question, answer)
	reply.Fallback = fmt.Sprintf("%.300s", answer.Fallback)
	body, _ := json.Marshal(reply) // This cannot fail, since Ask lets no NaN through.
	logged := make(chan struct{})
	go func() {
		defer close(logged)
		if err := h.log(context.WithoutCancel(ctx), served{task, answer, start, time.Now(), h.requests.Add(1)}); err != nil {
			h.Warn(fmt.Errorf("an answer was not logged: %w", err))
		}
	}()
	select {
	case <-logged:
	case <-time.After(logPatience):
	}
	send(w, body)
	<-logged
}

// answer returns the forecaster's answer to a request, or the cause of a fallback.
func (h *handler) answer(ctx context.Context, w http.ResponseWriter, r *http.Request) (task study.Task, answer study.Answer, cause error) {
	answer.Cost = new(0.0)
	control := http.NewResponseController(w)
	deadline, _ := ctx.Deadline()
	_ = control.SetReadDeadline(deadline) // This fails only if there is no connection that could stall.
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, h.MaxBody))
	if err != nil {
		w.Header().Set("Connection", "close")
		return task, answer, fmt.Errorf("the request could not be read, within the limits of %d bytes and %v: %w", h.MaxBody, h.Deadline, err)
	}
	_ = control.SetReadDeadline(time.Time{})
	if task, err = readEvent(body); err != nil {
		return task, answer, fmt.Errorf("the request is malformed: %w", err)
	}
	defer h.admitted.Add(-1)
	if h.admitted.Add(1) > int64(h.Concurrency*(1+queueFactor)) {
		return task, answer, fmt.Errorf("the server is busy: %d requests are waiting", h.Concurrency*queueFactor)
	}
	select {
	case h.slots <- struct{}{}:
		defer func() { <-h.slots }()
	case <-ctx.Done():
		return task, answer, fmt.Errorf("the server is busy: the request waited %v for its turn", h.Deadline)
	}
	answer, err = study.Ask(ctx, h.Forecaster, task)
	if reason, ok := answer.Output.(record.Abstention); ok {
		err = fmt.Errorf("the forecaster abstained: %s", reason)
	} else if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = fmt.Errorf("no answer within %v: %w", h.Deadline, err)
	}
	return task, answer, err
}
