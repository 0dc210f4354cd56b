package stamp

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"time"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/proof"
	"github.com/scorebook/scorebook/store/record"
)

// A Witness is what a sound stamp shows. Forecasts are named by the record that
// holds them, which for a corrected version is the correction.
type Witness struct {
	Stamp     record.ID     `json:"id"`
	Authority string        `json:"authority"` // the subject of the signer's certificate
	Time      time.Time     `json:"time"`      // by which it saw the checkpoint, its accuracy allowed for
	Prefix    record.Prefix `json:"prefix"`

	// Witnessed holds the forecasts that it saw before their outcome's known-at.
	Witnessed []record.ID `json:"witnessed"`
	// Pending holds those that it saw and that have no outcome yet.
	Pending []record.ID `json:"pending"`
	// NotWitnessed counts those that it saw too late, or whose outcome has no known-at.
	NotWitnessed int `json:"not_witnessed"`
}

// List returns the IDs of the log's stamps, oldest first.
func List(ctx context.Context, log store.Snapshot) (ids []record.ID, err error) {
	for d, err := range log.Documents(ctx, documentType) {
		if err != nil {
			return nil, err
		}
		ids = append(ids, d.Entry.ID)
	}
	return ids, nil
}

// Check verifies the stamp with the given ID: its hash, its signature, its chain
// to one of roots at the time that it states, and that the log begins with its checkpoint.
func Check(ctx context.Context, log store.Snapshot, id record.ID, roots *x509.CertPool) (Witness, error) {
	w := Witness{Stamp: id, Witnessed: []record.ID{}, Pending: []record.ID{}}
	if err := w.check(ctx, log, roots); err != nil {
		return Witness{}, fmt.Errorf("stamp %s: %w", id.Short(), err)
	}
	return w, nil
}

func (w *Witness) check(ctx context.Context, log store.Snapshot, roots *x509.CertPool) error {
	document, err := store.Load[record.Document](log, w.Stamp)
	if err != nil {
		return err
	}
	b, err := record.ReadBody[body](document.Body)
	if err != nil || document.Type != documentType {
		return errors.New("the record is not a time-stamp")
	}
	seen, signer, err := b.verify(roots)
	if err != nil {
		return err
	}
	checkpoint, err := proof.ParseCheckpoint([]byte(b.Checkpoint))
	if err != nil {
		return err
	}
	w.Time, w.Authority = seen, signer.Subject.String()
	if w.Prefix, err = log.First(checkpoint.Size).Rehash(ctx); err != nil {
		return err
	}
	if w.Prefix != checkpoint.Prefix {
		return errors.New("the log does not begin with the checkpoint that was stamped")
	}
	return w.sortForecasts(ctx, log)
}

func (w *Witness) sortForecasts(ctx context.Context, log store.Snapshot) error {
	lists := map[record.ID]*[]record.ID{} // by question; nil where it is not witnessed
	kinds := []record.Kind{record.KindForecast, record.KindCorrection}
	for entry, err := range log.First(w.Prefix.Size).Scan(ctx, store.Query{Kinds: kinds}) {
		if err != nil {
			return err
		}
		r, err := entry.Record()
		if err != nil {
			return err
		}
		if correction, ok := r.(record.Correction); ok {
			r = correction.Replacement
		}
		forecast, ok := r.(record.Forecast)
		if !ok {
			continue
		}
		list, known := lists[forecast.Question]
		if !known {
			if list, err = w.listFor(log, forecast.Question); err != nil {
				return err
			}
			lists[forecast.Question] = list
		}
		if list == nil {
			w.NotWitnessed++
		} else {
			*list = append(*list, entry.ID)
		}
	}
	return nil
}

func (w *Witness) listFor(log store.Snapshot, question record.ID) (*[]record.ID, error) {
	slot := record.SlotOf(record.Outcome{Question: question})
	if then, err := log.First(w.Prefix.Size).Current(slot); err != nil || then.Value != nil {
		return nil, err // the stamped log already held an answer, whatever its known-at says
	}
	now, err := log.Current(slot)
	outcome, answered := now.Value.(record.Outcome)
	switch {
	case !answered:
		return &w.Pending, err
	case w.Time.Before(outcome.KnownAt.Earliest()):
		return &w.Witnessed, err
	}
	return nil, err
}
