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

// A Witness says which forecasts a valid time-stamp covers. A corrected forecast counts
// once, and is listed under the ID of its newest correction.
type Witness struct {
	Stamp     record.ID     `json:"id"`
	Authority string        `json:"authority"` // the subject of the signer's certificate
	Time      time.Time     `json:"time"`      // by which it saw the checkpoint, its accuracy allowed for
	Prefix    record.Prefix `json:"prefix"`

	// Witnessed holds the forecasts that it saw before their outcome's known-at.
	Witnessed []record.ID `json:"witnessed"`
	// Pending holds those that it saw and that have no outcome yet.
	Pending []record.ID `json:"pending"`
	// NotWitnessed counts those that it saw too late, whose outcome has no
	// known-at, or that have been corrected since it saw them.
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
	correctedAt := map[record.ID]int64{} // the position of each correction, by the record that it corrects
	err := log.Each(ctx, store.Query{Kinds: []record.Kind{record.KindCorrection}}, func(entry store.Entry, r record.Record) error {
		correction, _ := r.(record.Correction)
		correctedAt[correction.Corrects] = entry.Position
		return nil
	})
	if err != nil {
		return err
	}
	lists := map[record.ID]*[]record.ID{} // by question; nil where it is not witnessed
	kinds := []record.Kind{record.KindForecast, record.KindCorrection}
	return log.First(w.Prefix.Size).Each(ctx, store.Query{Kinds: kinds}, func(entry store.Entry, r record.Record) (err error) {
		forecast, isForecast := record.Version{}.Next(entry.ID, r).Value.(record.Forecast)
		position, isCorrected := correctedAt[entry.ID]
		if !isForecast || (isCorrected && position < w.Prefix.Size) {
			return nil
		}
		list, known := lists[forecast.Question]
		if !known {
			if list, err = w.listFor(log, forecast.Question); err != nil {
				return err
			}
			lists[forecast.Question] = list
		}
		if list == nil || isCorrected {
			w.NotWitnessed++
		} else {
			*list = append(*list, entry.ID)
		}
		return nil
	})
}

// listFor returns the list for the forecasts on a question, or nil if the stamp came too late.
// It takes the earliest known-at that the outcome ever had, and the time when the outcome was
// first recorded. So correcting known-at to a later date cannot make a late stamp count.
func (w *Witness) listFor(log store.Snapshot, question record.ID) (*[]record.ID, error) {
	now, err := log.Current(record.SlotOf(record.Outcome{Question: question}))
	if err != nil || now.Value == nil {
		return &w.Pending, err
	}
	history, err := log.History(now.Newest)
	if err != nil {
		return nil, err
	}
	first, err := log.Get(history[0].Newest)
	if err != nil || first.Position < w.Prefix.Size || !w.Time.Before(first.Recorded.Add(clockSlack)) {
		return nil, err
	}
	var list *[]record.ID
	for _, state := range history {
		outcome, _ := state.Value.(record.Outcome)
		if outcome.KnownAt.IsZero() {
			continue
		}
		if !w.Time.Before(outcome.KnownAt.Earliest()) {
			return nil, nil
		}
		list = &w.Witnessed
	}
	return list, nil
}

// clockSlack allows for a token's accuracy, and for the authority's clock being ahead of the log's.
const clockSlack = time.Minute
