package benchmark

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/proof"
	"github.com/scorebook/scorebook/store/record"
)

const (
	// pause is how long the store is left free after each write, so that a tick can take its turn.
	pause      = 10 * time.Millisecond
	maxWaiting = 4096
)

// An entry is one submission on its way to a receipt.
type entry struct {
	entrant    Entrant
	submission Submission

	forecast, question record.ID
	isNew              bool
	receipt            proof.Receipt
	err                error
	done               chan struct{}
}

// A registrar writes together the entries that are waiting, so that many share one sync of the disk.
type registrar struct {
	lender store.Lender
	key    proof.PrivateKey

	mu      sync.Mutex
	waiting []*entry
	writing bool

	standing standingForecasts // only for the goroutine that is writing
}

// errNextWrite means that this write already holds a forecast by the same entrant on the same question.
// An update needs a later issue time, so it waits for the next write.
var errNextWrite = errors.New("wait for the next write")

// enter returns once the entry has its receipt, or has been refused.
func (r *registrar) enter(e *entry) error {
	for {
		e.err, e.done = nil, make(chan struct{})
		if !r.enqueue(e) {
			return store.ErrLocked
		}
		<-e.done
		if !errors.Is(e.err, errNextWrite) {
			return e.err
		}
	}
}

func (r *registrar) enqueue(e *entry) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.waiting) == maxWaiting {
		return false
	}
	r.waiting = append(r.waiting, e)
	if !r.writing {
		r.writing = true
		go r.drain()
	}
	return true
}

func (r *registrar) drain() {
	for {
		r.mu.Lock()
		entries := r.waiting
		r.waiting, r.writing = nil, len(entries) > 0
		r.mu.Unlock()
		if len(entries) == 0 {
			return
		}
		// One write serves many requests, so no single request's context may cancel it.
		err := r.lender.Borrow(func(book *store.Book) error { return r.write(context.Background(), book, entries) })
		for _, e := range entries {
			e.err = cmp.Or(err, e.err)
			close(e.done)
		}
		time.Sleep(pause)
	}
}

func (r *registrar) write(ctx context.Context, book *store.Book, entries []*entry) error {
	err := book.Write(ctx, func(b *store.Batch) error {
		if err := r.standing.catchUp(ctx, b.Before()); err != nil {
			return err
		}
		for _, e := range entries {
			e.err = r.stage(b, e)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return r.sign(ctx, book.Snapshot(), entries)
}

// stage adds an entry's forecast, unless it repeats the entrant's last. A repeat
// gets its receipt even after the deadline, since the first reply may have been lost.
func (r *registrar) stage(b *store.Batch, e *entry) error {
	key, output := e.submission.Question, record.Probability(e.submission.Probability)
	g := r.standing.docket.Find(key)
	if g == nil {
		return refuse(http.StatusNotFound, "no generated question has the key %.80q: GET /questions lists the open ones", key)
	}
	e.question = g.Question
	last := r.standing.last[g.Question][e.entrant.Name]
	if last.count > 0 && last.output == output {
		e.forecast = last.id
		return nil
	}
	switch q := describe(g, b.Recorded()); {
	case q.Stage != Open:
		return refuse(http.StatusConflict, "too late: %s closed at the end of %v, UTC", key, q.Deadline)
	case last.count >= maxUpdates:
		return refuse(http.StatusTooManyRequests, "%s has reached the limit of %d forecasts on %s", e.entrant.Name, maxUpdates, key)
	}
	now := record.At(b.Recorded())
	receipt, err := b.Add(record.Forecast{
		Question: g.Question, Forecaster: e.entrant.Name, ForecasterType: e.entrant.Type, Family: e.entrant.Family,
		IssuedAt: now, Cutoff: now, Output: output,
	})
	if _, taken := errors.AsType[*store.ConflictError](err); taken {
		return errNextWrite
	}
	e.forecast, e.isNew = receipt.ID, receipt.Added
	return err
}

// sign gives a receipt to each entry that the log holds.
func (r *registrar) sign(ctx context.Context, log store.Snapshot, entries []*entry) error {
	if err := r.standing.catchUp(ctx, log); err != nil {
		return err
	}
	checkpoint, err := proof.Sign(r.standing.seen, r.key)
	if err != nil {
		return err
	}
	for _, e := range entries {
		if e.err != nil {
			continue
		}
		e.receipt.Checkpoint = string(checkpoint)
		if e.receipt.Proof, err = log.ProveInclusion(e.forecast); err != nil {
			return err
		}
		if e.receipt.Question, err = store.Load[record.Record](log, e.question); err != nil {
			return err
		}
	}
	return nil
}
