// Package store keeps records in an append-only, content-addressed log in one
// file. There is no server, and nothing here updates or deletes.
//
// [Open] a [Book] and add questions with [Book.Append]. From there,
// [Book.Forecast], [Book.Resolve] and [Book.Question] need only a question's key.
// Read the whole log through a [Snapshot]. A write is all or none, is durable
// when it returns, and is harmless to repeat.
// [Book.Verify] checks the storage; it does no scoring.
//
// A process that has a book open for writing has it to itself; readers share
// with readers. Programs that run for long should use [OnDemand].
//
// Send other people an export ([Snapshot.Export]), not the file: an export is
// checked line by line as it is read, while a file that was crafted to be
// hostile can hang bbolt. [ReadExport] needs no file, and is the one way to open
// a book under WebAssembly. A log cannot prove its own dates: see package proof.
package store

import (
	"errors"
	"fmt"

	"github.com/scorebook/scorebook/store/internal/storage"
	"github.com/scorebook/scorebook/store/record"
)

var (
	// ErrNotFound means that the log has no such record.
	ErrNotFound = errors.New("no such record")
	// ErrLocked means that another process holds the file. Try again later.
	ErrLocked = storage.ErrLocked
	// ErrClosed means that the book has been closed. Open it again.
	ErrClosed = storage.ErrClosed
	// ErrNotStore means that the file is something else. It was not changed.
	ErrNotStore = storage.ErrNotStore
	// ErrDamaged means that stored bytes are not as they were written.
	// [Book.Verify] lists the damage, and [Snapshot.Intact] finds what can be rescued.
	ErrDamaged = errors.New("the store is damaged")
)

// A ConflictError says that a record's slot is taken by a different record.
// To change that one, append a correction of Newest.
type ConflictError struct {
	Kind     record.Kind // of the record that was refused
	Occupant record.ID   // the record in the slot
	Newest   record.ID   // the newest record of the occupant's chain
}

// Error names the occupant and the way out.
func (e *ConflictError) Error() string {
	if e.Kind == record.KindCorrection {
		return fmt.Sprintf("the record was already corrected by %s: correct the newest of its chain, %s",
			e.Occupant.Short(), e.Newest.Short())
	}
	return fmt.Sprintf("conflict: a different %v, %s, holds this slot: to change it, append a correction of %s",
		e.Kind, e.Occupant.Short(), e.Newest.Short())
}
