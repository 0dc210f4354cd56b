package benchmark

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/scorebook/scorebook/eval/ranking"
	"github.com/scorebook/scorebook/rules/resolve"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// maxPending is how many requests may read the store, or wait to.
const maxPending = 16

// Handler serves a benchmark as JSON. It never writes, and has no authentication.
//
//	GET /questions
//	GET /generations
//	GET /resolutions?question=KEY
//	GET /ranking?date=DATE
//	GET /snapshots/{entity_type}/{entity_id}?start_date=DATE&end_date=DATE
//
// Every parameter is optional. A failure is {"error": message}. Now says which questions are open.
func Handler(lender store.Lender, now func() time.Time) http.Handler {
	s, mux := &server{lender, make(chan struct{}, maxPending)}, http.NewServeMux()
	mux.Handle("/questions", route(s, nil, func(r *http.Request, log store.Snapshot) ([]Question, error) {
		return OpenQuestions(r.Context(), log, now())
	}))
	mux.Handle("/generations", route(s, nil, func(r *http.Request, log store.Snapshot) ([]Question, error) {
		return Generations(r.Context(), log, now())
	}))
	mux.Handle("/resolutions", route(s, []string{"question"}, func(r *http.Request, log store.Snapshot) ([]resolve.Attempt, error) {
		return Resolutions(r.Context(), log, r.URL.Query().Get("question"))
	}))
	mux.Handle("/ranking", route(s, []string{"date"}, func(r *http.Request, log store.Snapshot) (*ranking.Snapshot, error) {
		date, err := dateIn(r, "date")
		if err != nil {
			return nil, err
		}
		return ranking.On(r.Context(), log, date)
	}))
	mux.Handle("/snapshots/{entity_type}/{entity_id...}", route(s, []string{"start_date", "end_date"}, history))
	mux.HandleFunc("POST /forecasts", func(w http.ResponseWriter, _ *http.Request) {
		fail(w, refuse(http.StatusNotFound, "this benchmark is read-only: it was started without entrants"))
	})
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		fail(w, refuse(http.StatusNotFound, "the routes are /questions, /generations, /resolutions, /ranking and /snapshots/{entity_type}/{entity_id}"))
	})
	return mux
}

type server struct {
	lender  store.Lender
	pending chan struct{}
}

// A refusal is a request's fault, with its HTTP status.
type refusal struct {
	status  int
	message string
}

func (r refusal) Error() string { return r.message }

func refuse(status int, format string, args ...any) error {
	return refusal{status, fmt.Sprintf(format, args...)}
}

func history(r *http.Request, log store.Snapshot) ([]ranking.Day, error) {
	entity := ranking.Entity{ID: r.PathValue("entity_id")}
	if err := entity.Type.UnmarshalText([]byte(r.PathValue("entity_type"))); err != nil {
		return nil, refuse(http.StatusBadRequest, "%v", err)
	}
	from, errFrom := dateIn(r, "start_date")
	to, errTo := dateIn(r, "end_date")
	if err := cmp.Or(errFrom, errTo); err != nil {
		return nil, err
	}
	if !to.IsZero() && to.Compare(from) < 0 {
		return nil, refuse(http.StatusBadRequest, "end_date is before start_date")
	}
	return ranking.History(r.Context(), log, entity, from, to)
}

func dateIn(r *http.Request, name string) (record.Time, error) {
	query := r.URL.Query()
	if !query.Has(name) {
		return record.Time{}, nil
	}
	day, err := time.Parse(time.DateOnly, query.Get(name))
	if err != nil {
		return record.Time{}, refuse(http.StatusBadRequest, "%s: want a date like 2031-01-31, not %.40q", name, query.Get(name))
	}
	return record.Day(day.Date()), nil
}

func checkQuery(raw string, allowed []string) error {
	query, err := url.ParseQuery(raw)
	for name, values := range query {
		if !slices.Contains(allowed, name) || len(values) > 1 {
			return fmt.Errorf("the parameter %.40q is unknown or repeated: this route takes %q", name, allowed)
		}
	}
	return err
}

// route serves what read finds in the log. It frees the store before it replies, so that a slow caller cannot keep it locked.
func route[T any](s *server, parameters []string, read func(*http.Request, store.Snapshot) (T, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet && r.Method != http.MethodHead {
			w.Header().Set("Allow", "GET, HEAD")
			fail(w, refuse(http.StatusMethodNotAllowed, "the benchmark is read-only"))
			return
		}
		if err := checkQuery(r.URL.RawQuery, parameters); err != nil {
			fail(w, refuse(http.StatusBadRequest, "%v", err))
			return
		}
		var value T
		err := s.borrow(func(book *store.Book) (err error) {
			value, err = read(r, book.Snapshot())
			return err
		})
		switch {
		case errors.Is(err, store.ErrNotFound):
			fail(w, refuse(http.StatusNotFound, "%v", err))
		case err != nil:
			fail(w, err)
		default:
			reply(w, http.StatusOK, value)
		}
	})
}

func (s *server) borrow(use func(*store.Book) error) error {
	select {
	case s.pending <- struct{}{}:
		defer func() { <-s.pending }()
		return s.lender.Borrow(use)
	default:
		return store.ErrLocked
	}
}

// fail sends an error. Only a refusal's text is sent, since any other error may name the server's files.
func fail(w http.ResponseWriter, err error) {
	told, isRefusal := errors.AsType[refusal](err)
	switch {
	case errors.Is(err, store.ErrLocked):
		w.Header().Set("Retry-After", "5")
		told = refusal{http.StatusServiceUnavailable, "the store is busy"}
	case !isRefusal:
		told = refusal{http.StatusInternalServerError, "the store cannot be used: its owner can run scorebook verify"}
	}
	reply(w, told.status, map[string]string{"error": told.message})
}

func reply[T any](w http.ResponseWriter, status int, value T) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // it fails only if the caller has gone
}
