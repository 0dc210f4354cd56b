package store

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/scorebook/scorebook/store/proof"
	"github.com/scorebook/scorebook/store/record"
)

// Restore fills an empty book from an export, with the same IDs, times and
// root. It checks each line, and refuses the whole export at the first that
// was edited, moved or cut. It is the only way in for a recorded-at time from
// outside the logs at hand.
func (b *Book) Restore(ctx context.Context, export io.Reader) error {
	return b.Write(ctx, func(batch *Batch) error {
		if batch.view.size > 0 {
			return errors.New("restore needs an empty store")
		}
		lines := lineReader{from: bufio.NewReaderSize(transform.NewReader(export, unicode.BOMOverride(transform.Nop)), shortLine)}
		r := restorer{batch: batch}
		for number := 1; ; number++ {
			line, err := lines.next()
			switch {
			case errors.Is(err, io.EOF) && r.ended:
				return nil
			case errors.Is(err, io.EOF):
				return r.refuse(number, errors.New("the export is cut short: it does not end in a checkpoint"))
			case errors.Is(err, errLongLine):
				return r.refuse(number, err)
			case err != nil:
				return err
			}
			if err := r.take(line); err != nil {
				return r.refuse(number, err)
			}
		}
	})
}

type restorer struct {
	batch        *Batch
	begun, ended bool
	sound        int64 // how many records have passed
}

// refuse blames the line for err, unless the fault lies elsewhere.
func (r *restorer) refuse(line int, err error) error {
	if r.batch.broken != nil || errors.Is(err, record.ErrNewerVersion) {
		return err
	}
	return problem(ExportDamaged, r.sound, "line %d: %.300v", line, err)
}

func (r *restorer) take(text []byte) error {
	if len(bytes.TrimSpace(text)) == 0 {
		return nil
	}
	var line exportLine
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&line)
	switch {
	case !r.begun && line.Version > record.NewestFormat():
		return fmt.Errorf("export format %d: %w", line.Version, record.ErrNewerVersion)
	case !r.begun && line.Version < 1:
		return errors.New("not a Scorebook export")
	case err != nil:
		return fmt.Errorf("edited or cut short: %w", err)
	case r.ended || len(bytes.TrimSpace(text[decoder.InputOffset():])) > 0:
		return errors.New("there is more after the end")
	case !r.begun:
		r.begun = true
		return nil
	case line.Position != nil:
		return r.takeRecord(line)
	}
	r.ended = true
	checkpoint, err := proof.ParseCheckpoint([]byte(line.Checkpoint))
	if actual := r.batch.staged.grow().Prefix(); err == nil && actual != checkpoint.Prefix {
		err = fmt.Errorf("the checkpoint, of %d records, is not that of the %d records above it", checkpoint.Size, actual.Size)
	}
	return err
}

func (r *restorer) takeRecord(line exportLine) error {
	position, recorded := r.batch.view.size, line.Recorded.UnixMicro()
	if *line.Position != position {
		return fmt.Errorf("position %d where %d belongs: lines were removed, added or moved", *line.Position, position)
	}
	parsed, err := record.ParseJSON(line.Record)
	if err != nil {
		return err
	}
	if position > 0 && recorded < r.batch.staged.recorded {
		return errors.New("recorded earlier than the line before")
	}
	r.batch.staged.recorded = recorded
	receipt, err := r.batch.Add(parsed)
	switch {
	case err != nil:
		return err
	case receipt.ID != line.ID:
		return fmt.Errorf("edited: the record's ID is %s, not %s", receipt.ID.Short(), line.ID.Short())
	case !receipt.Added:
		return fmt.Errorf("it repeats position %d", receipt.Position)
	case shortLeaf(proof.Leaf(line.ID, line.Recorded)) != line.Leaf || line.Recorded.Nanosecond()%1000 != 0:
		return errors.New("edited: the ID and the recorded time do not give the leaf")
	}
	r.sound++
	return nil
}

// isExport reports whether a file that begins with these bytes is an export.
// The first 512 are enough.
func isExport(start []byte) bool {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), start)
	first, _, _ := bytes.Cut(bytes.TrimSpace(text), []byte("\n"))
	return bytes.HasPrefix(first, []byte("{")) && bytes.Contains(first, []byte(`"scorebook_export"`))
}

// Read opens the file at path for reading, whether it is a store or an export.
// An export is restored to a temporary book.
func Read(ctx context.Context, path string, opts ...Option) (*Book, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content := bufio.NewReader(file)
	if start, _ := content.Peek(512); !isExport(start) {
		return Open(path, slices.Concat(opts, []Option{ReadOnly()})...)
	}
	book, err := OpenTemp(opts...)
	if err != nil {
		return nil, err
	}
	if err := book.Restore(ctx, content); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), book.Close())
	}
	book.options.readOnly = true
	return book, nil
}
