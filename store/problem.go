package store

import (
	"errors"
	"fmt"

	"github.com/scorebook/scorebook/store/internal/storage"
	"github.com/scorebook/scorebook/store/record"
)

// A Problem is one fault in a store. As an error it is [ErrDamaged], except
// that a record from a later release is [record.ErrNewerVersion].
type Problem struct {
	Code     Code   `json:"code"`
	Position int64  `json:"position"` // of the first record concerned
	Detail   string `json:"detail"`
}

// A Code names a sort of [Problem].
type Code string

// The sorts of problem.
const (
	FileDamaged        Code = "file_damaged"        // the file is cut short, or bbolt's pages are broken
	BlockDamaged       Code = "block_damaged"       // a stretch of the log is missing or fails its checksum
	IDMismatch         Code = "id_mismatch"         // a record's bytes do not hash to its ID
	InvalidRecord      Code = "invalid_record"      // a record is not valid and canonical
	BadReference       Code = "bad_reference"       // a record names nothing earlier, or the wrong sort of thing
	SlotConflict       Code = "slot_conflict"       // a record repeats an earlier one's slot or ID
	TimeReversed       Code = "time_reversed"       // recorded-at decreases
	RootMismatch       Code = "root_mismatch"       // the Merkle tree does not match the records
	IndexDamaged       Code = "index_damaged"       // no data is lost: Book.Reindex mends it
	CheckpointMismatch Code = "checkpoint_mismatch" // the log does not extend the checkpoint
	ExportDamaged      Code = "export_damaged"      // a line of an export was edited, moved or cut
	UnsupportedVersion Code = "unsupported_version" // not damage: a later release wrote the record
)

func problem(code Code, position int64, format string, args ...any) Problem {
	return Problem{code, position, fmt.Sprintf(format, args...)}
}

// asProblem gives damage to the storage its code. Any other error is returned as it is.
func asProblem(code Code, err error) error {
	if damage, ok := errors.AsType[storage.Damage](err); ok {
		return Problem{code, damage.Position, damage.Detail}
	}
	return err
}

// Error gives the code, the position and the detail.
func (p Problem) Error() string {
	return fmt.Sprintf("%s at position %d: %s", p.Code, p.Position, p.Detail)
}

// Unwrap returns [ErrDamaged] or [record.ErrNewerVersion].
func (p Problem) Unwrap() error {
	if p.Code == UnsupportedVersion {
		return record.ErrNewerVersion
	}
	return ErrDamaged
}
