package store

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/scorebook/scorebook/store/internal/block"
	"github.com/scorebook/scorebook/store/internal/pipeline"
	"github.com/scorebook/scorebook/store/record"
)

// A Query chooses what to scan. The zero value is everything.
type Query struct {
	From  int64         // the first position
	Kinds []record.Kind // the kinds to yield, or all if it is empty; a kind from a later release is always yielded
	// ReuseData lets the scan overwrite an entry's Data once the loop has moved on,
	// which saves memory. A record that was decoded from it stays good.
	ReuseData bool
}

// Scan yields entries in the order of the log. Where a stretch is damaged it
// yields a [Problem], and goes on after it if the loop does. The loop's body
// runs outside any transaction, so it may append.
func (s Snapshot) Scan(ctx context.Context, q Query) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		c, _ := scanners.Get().(*scanner)
		defer scanners.Put(c)
		c.position, c.kinds, c.reusesData = max(q.From, 0), block.All, q.ReuseData
		if len(q.Kinds) > 0 {
			c.kinds = block.KindsOf(q.Kinds...) | block.Unknown
		}
		for c.position < s.size {
			if err := ctx.Err(); err != nil {
				yield(Entry{}, err)
				return
			}
			c.entries, c.resume = c.entries[:0], s.size
			err := s.read(c.advance)
			for _, entry := range c.entries {
				if !yield(entry, nil) {
					return
				}
			}
			if err != nil {
				if !yield(Entry{}, err) {
					return
				}
				c.position = c.resume
			}
		}
	}
}

// Each decodes the records that [Snapshot.Scan] yields, and calls visit with
// each. It stops at the first error, whether that is the log's or visit's.
func (s Snapshot) Each(ctx context.Context, q Query, visit func(Entry, record.Record) error) error {
	for entry, err := range s.Scan(ctx, q) {
		if err != nil {
			return err
		}
		r, err := entry.Record()
		if err != nil {
			return err
		}
		if err := visit(entry, r); err != nil {
			return err
		}
	}
	return nil
}

// A scanner copies entries out of the file, a block at a time.
type scanner struct {
	kinds    block.Kinds
	position int64 // the next to look at
	resume   int64 // where to go on after an error
	entries  []Entry

	reusesData bool
	arena      []byte // for the entries' data, if that is reused
}

var scanners = sync.Pool{New: func() any { return new(scanner) }}

// advance reads on until it has some entries.
func (c *scanner) advance(v *view) error {
	const maxSkipped = 1024 // blocks, to keep the transaction short
	for range maxSkipped {
		if len(c.entries) > 0 || c.position >= v.size {
			break
		}
		b, end, err := v.seek(c.position, c.kinds)
		c.resume = end
		if err != nil {
			return err
		}
		if b.Kinds&c.kinds != 0 {
			c.copyOut(&b, end)
		}
		c.position, c.resume = end, v.size
	}
	return nil
}

func (c *scanner) copyOut(b *block.Block, end int64) {
	size, recorded := 0, time.UnixMicro(b.Recorded).UTC()
	for position := c.position; position < end; position++ {
		if data := b.Data(position); block.KindsOf(record.KindOf(data))&c.kinds != 0 {
			c.entries = append(c.entries, Entry{position, *b.ID(position), recorded, data})
			size += len(data)
		}
	}
	var arena []byte
	if c.reusesData {
		c.arena = slices.Grow(c.arena[:0], size)
		arena = c.arena
	} else {
		arena = make([]byte, 0, size)
	}
	for i := range c.entries {
		start := len(arena)
		arena = append(arena, c.entries[i].Data...)
		c.entries[i].Data = arena[start:len(arena):len(arena)]
	}
}

// stretch is how many records one core takes at a time. It is a whole number of the stored subtrees.
const stretch = 16 << storedLevel

// eachStretch calls work with the bounds of each stretch of the snapshot, on
// all cores. It stops at the first error, and reports its progress as task.
func (s Snapshot) eachStretch(ctx context.Context, task string, work func(from, to int64) error) error {
	type job struct {
		from, to int64
		err      error
	}
	line := pipeline.New(func(j *job) { j.err = work(j.from, j.to) }, func(j *job) error {
		Progress{task, j.to, s.size}.Report(ctx)
		return cmp.Or(j.err, ctx.Err())
	})
	for from := int64(0); from < s.size; from += stretch {
		*line.Job() = job{from: from, to: min(from+stretch, s.size)}
		if err := line.Send(0); err != nil {
			return err
		}
	}
	return cmp.Or(line.Flush(), ctx.Err())
}
