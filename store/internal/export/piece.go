package export

import (
	"context"
	"slices"

	"github.com/scorebook/scorebook/store/internal/draft"
	"github.com/scorebook/scorebook/store/internal/pipeline"
)

// A decoder reads one form of export, in three steps for each item. An item is
// a line of JSON Lines, or a record of a compact export.
type decoder interface {
	// next appends the next item's text to the piece.
	next(*piece, *item) error
	// prepare validates and hashes an item's record. It may run on any core.
	prepare(*piece, *item)
	// take adds an item's record to the log. Items come to it in order.
	take(*piece, *item) error
	// finish is given the error at which next stopped, which is io.EOF at the end.
	finish(stop error) error
}

// A piece is as many consecutive items as one core prepares at a time.
type piece struct {
	items []item
	text  []byte // of all the items
	data  []byte // the encodings of their records, if those differ from the text
}

type item struct {
	start, end int // in the piece's text
	position   int64
	recorded   int64 // in Unix microseconds
	draft      draft.Draft
}

func (p *piece) textOf(it *item) []byte { return p.text[it.start:it.end] }

// fill reads until the piece is full, or there is an error.
func (p *piece) fill(d decoder) error {
	const overhead = 32 // for each item, so that empty items fill a piece too
	p.items, p.text, p.data = slices.Delete(p.items, 0, len(p.items)), p.text[:0], p.data[:0]
	for len(p.text)+overhead*len(p.items) < pieceBytes {
		n := len(p.items)
		p.items = append(p.items, item{start: len(p.text)})
		if err := d.next(p, &p.items[n]); err != nil {
			p.items = p.items[:n]
			return err
		}
		p.items[n].end = len(p.text)
	}
	return nil
}

// decode takes every item of an export through the decoder's steps.
func decode(ctx context.Context, d decoder) error {
	prepare := func(p *piece) {
		for i := range p.items {
			d.prepare(p, &p.items[i])
		}
	}
	line := pipeline.New(prepare, func(p *piece) error {
		for i := range p.items {
			if err := d.take(p, &p.items[i]); err != nil {
				return err
			}
		}
		return ctx.Err()
	})
	var stop error
	for stop == nil {
		stop = line.Job().fill(d)
		if err := line.Send(len(line.Job().text)); err != nil {
			return err
		}
	}
	if err := line.Flush(); err != nil {
		return err
	}
	return d.finish(stop)
}
