package proof

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/scorebook/scorebook/store/record"
)

// An Inclusion reveals one record and proves its place in a log, and reveals
// nothing else but hashes. It marshals as JSON.
type Inclusion struct {
	Record   record.Record `json:"record"`
	Position int64         `json:"position"`
	Recorded time.Time     `json:"recorded"`
	Size     int64         `json:"size"` // of the checkpoint that the proof is for
	Path     []record.Hash `json:"path"`
}

// Include proves that r is at position among the log's first size records.
func (nodes Nodes) Include(r record.Record, position int64, recorded time.Time, size int64) (Inclusion, error) {
	path, err := tlog.ProveRecord(size, position, nodes.reader())
	return Inclusion{r, position, recorded, size, convert[record.Hash](path)}, err
}

// Check returns nil if the log with the given prefix holds the record.
func (p Inclusion) Check(log record.Prefix) error {
	if p.Record == nil {
		return errors.New("the proof holds no record")
	}
	if p.Size != log.Size {
		return fmt.Errorf("the proof is for a checkpoint of size %d, not %d", p.Size, log.Size)
	}
	leaf := Leaf(p.Record.ID(), p.Recorded)
	if tlog.CheckRecord(convert[tlog.Hash](p.Path), log.Size, tlog.Hash(log.Root), p.Position, tlog.Hash(leaf)) != nil {
		return errors.New("the proof does not lead from this record to the checkpoint's root")
	}
	return nil
}

// UnmarshalJSON reads a proof, with a record of any kind.
func (p *Inclusion) UnmarshalJSON(text []byte) (err error) {
	type fields Inclusion
	w := struct {
		*fields
		Record json.RawMessage `json:"record"`
	}{fields: (*fields)(p)}
	if err = json.Unmarshal(text, &w); err == nil {
		p.Record, err = record.ParseJSON(w.Record)
	}
	return err
}

// A Consistency proves that a log only grew between two checkpoints. It
// marshals as JSON.
type Consistency struct {
	OldSize int64         `json:"old_size"`
	Size    int64         `json:"size"`
	Path    []record.Hash `json:"path"`
}

// Extend proves that the log's first size records begin with its first oldSize.
func (nodes Nodes) Extend(oldSize, size int64) (Consistency, error) {
	if oldSize == 0 {
		return Consistency{0, size, []record.Hash{}}, nil
	}
	path, err := tlog.ProveTree(size, oldSize, nodes.reader())
	return Consistency{oldSize, size, convert[record.Hash](path)}, err
}

// Check returns nil if the newer prefix extends the older one.
func (p Consistency) Check(older, newer record.Prefix) error {
	if p.OldSize != older.Size || p.Size != newer.Size {
		return fmt.Errorf("the proof is for sizes %d and %d, not %d and %d", p.OldSize, p.Size, older.Size, newer.Size)
	}
	if older == new(Tree).Prefix() {
		return nil // every log extends the empty one
	}
	if tlog.CheckTree(convert[tlog.Hash](p.Path), newer.Size, tlog.Hash(newer.Root), older.Size, tlog.Hash(older.Root)) != nil {
		return errors.New("the newer checkpoint does not extend the older one")
	}
	return nil
}

func convert[To, From ~[32]byte](from []From) []To {
	to := make([]To, len(from))
	for i, hash := range from {
		to[i] = To(hash)
	}
	return to
}
