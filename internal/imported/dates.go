package imported

import (
	"errors"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// Dates say when corrections that came from another log were made there. They
// all reach this log in one write, so this log's own clock cannot tell which were late.
type Dates struct {
	Corrections []Date `json:"corrections"`
}

// A Date holds the times by which another log judged one correction.
type Date struct {
	Correction record.ID `json:"correction"`
	// Made and Answered are in Unix microseconds. Answered is when that log first
	// recorded the outcome of the correction's question, or zero if it has none.
	Made     int64 `json:"made"`
	Answered int64 `json:"answered,omitempty"`
}

// ReadDates adds to a map those of a document's dates that can be believed.
//
// Anyone can append a document, so a date counts only if the whole chain of its
// correction arrived in the document's own write. Whoever made that write could
// as well have appended the corrected value alone, so a false date gains nothing.
func ReadDates(log store.Snapshot, filed store.Filed, into map[record.ID]Date) error {
	dates, malformed := record.ReadBody[Dates](filed.Document.Body)
	if malformed != nil {
		return nil //nolint:nilerr // A bad document must not stop every evaluation for ever.
	}
	for _, date := range dates.Corrections {
		chain, err := log.First(filed.Entry.Position).Chain(date.Correction)
		switch {
		case errors.Is(err, store.ErrNotFound):
		case err != nil:
			return err
		case chain[0].Recorded.Equal(filed.Entry.Recorded):
			into[date.Correction] = date
		}
	}
	return nil
}
