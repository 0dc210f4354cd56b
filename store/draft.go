package store

import (
	"fmt"

	"github.com/scorebook/scorebook/store/internal/draft"
	"github.com/scorebook/scorebook/store/record"
)

// A Draft is a record that has been validated, encoded and hashed. That is most
// of the cost of a write and needs no store, so many goroutines can make drafts
// while one gives them to [Batch.AddDraft]. A draft can be used again.
type Draft struct{ inner draft.Draft }

// Set makes d the draft of r. If r is invalid, [Batch.AddDraft] says why.
func (d *Draft) Set(r record.Record) { d.inner.Set(r) }

// ID returns the record's ID, or zero if it is invalid.
func (d *Draft) ID() record.ID { return d.inner.ID }

var errNoDraft = fmt.Errorf("%w: the draft has not been set", record.ErrInvalid)

// fault says why d cannot be added, if it cannot.
func (d *Draft) fault() error {
	if d.inner.Err == nil && len(d.inner.Data) == 0 {
		return errNoDraft
	}
	return d.inner.Err
}
