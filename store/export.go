package store

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"time"

	"github.com/scorebook/scorebook/store/proof"
	"github.com/scorebook/scorebook/store/record"
)

// exportLine is any line of an export: the header, a record, or the checkpoint.
type exportLine struct {
	Version int `json:"scorebook_export,omitzero"`

	Position *int64          `json:"position,omitzero"`
	ID       record.ID       `json:"id,omitzero"`
	Recorded time.Time       `json:"recorded,omitzero"`
	Leaf     string          `json:"leaf,omitzero"` // enough of it to catch an edited time at its line
	Record   json.RawMessage `json:"record,omitzero"`

	Checkpoint string `json:"checkpoint,omitzero"`
}

func shortLeaf(leaf record.Hash) string { return hex.EncodeToString(leaf[:4]) }

// Export writes the snapshot as JSON Lines that end in its checkpoint, checking
// each record on the way. [Book.Restore] reads them. The export has the lowest
// version that holds its records, so an older release reads it if it can, and
// otherwise says that it needs an upgrade.
func (s Snapshot) Export(ctx context.Context, w io.Writer) error {
	buffered := bufio.NewWriterSize(w, 64<<10)
	encoder := json.NewEncoder(buffered)
	encoder.SetEscapeHTML(false)
	version, err := s.format(ctx)
	if err != nil {
		return err
	}
	if err := encoder.Encode(exportLine{Version: version}); err != nil {
		return err
	}
	var tree proof.Tree
	for entry, err := range s.Scan(ctx, Query{}) {
		if err != nil {
			return err
		}
		text, err := entry.json()
		if err != nil {
			return err
		}
		leaf := proof.Leaf(entry.ID, entry.Recorded)
		tree.Append(0, leaf, nil)
		line := exportLine{Position: &entry.Position, ID: entry.ID, Recorded: entry.Recorded, Leaf: shortLeaf(leaf), Record: text}
		if err := encoder.Encode(line); err != nil {
			return err
		}
		if done := entry.Position + 1; done%stretch == 0 || done == s.size {
			Progress{"exporting", done, s.size}.Report(ctx)
		}
	}
	// A stored root that cannot be read is no reason to refuse a rescue; one that differs is.
	if kept, err := s.Prefix(); err == nil && kept != tree.Prefix() {
		return problem(RootMismatch, 0, "the records do not lead to the stored root")
	}
	if err := encoder.Encode(exportLine{Checkpoint: proof.Checkpoint{Prefix: tree.Prefix()}.String()}); err != nil {
		return err
	}
	return buffered.Flush()
}

// format returns the newest format that any of the snapshot's records needs.
func (s Snapshot) format(ctx context.Context) (int, error) {
	format := 1
	for entry, err := range s.Scan(ctx, Query{}) {
		if err != nil || format == record.NewestFormat() {
			return format, err
		}
		format = max(format, record.FormatOf(entry.Data))
	}
	return format, nil
}

// ExportPrefix returns the size and root that an export states at its end. It
// checks none of the records.
func ExportPrefix(export *io.SectionReader) (record.Prefix, error) {
	const room = 512 // for the first line, and for the last
	start, errStart := io.ReadAll(io.NewSectionReader(export, 0, room))
	end, errEnd := io.ReadAll(io.NewSectionReader(export, max(export.Size()-room, 0), room))
	if err := cmp.Or(errStart, errEnd); err != nil {
		return record.Prefix{}, err
	}
	end = bytes.TrimSpace(end)
	var last exportLine
	if !isExport(start) || json.Unmarshal(end[bytes.LastIndexByte(end, '\n')+1:], &last) != nil {
		return record.Prefix{}, errors.New("not a whole Scorebook export")
	}
	checkpoint, err := proof.ParseCheckpoint([]byte(last.Checkpoint))
	return checkpoint.Prefix, err
}

func (e Entry) json() ([]byte, error) {
	if err := e.checkID(); err != nil {
		return nil, err
	}
	r, err := e.Record()
	if err != nil {
		return nil, err
	}
	return r.MarshalJSON()
}

// Intact returns the longest prefix of the snapshot that has no damage. Export
// it to rescue what a damaged store still holds.
func (s Snapshot) Intact(ctx context.Context) (Snapshot, error) {
	sound := int64(0)
	for entry, err := range s.Scan(ctx, Query{}) {
		if err == nil {
			_, err = entry.json()
		}
		if errors.Is(err, ErrDamaged) {
			break
		}
		if err != nil {
			return Snapshot{}, err
		}
		sound++
	}
	return s.First(sound), nil
}
