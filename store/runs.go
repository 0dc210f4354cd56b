package store

import (
	"bytes"
	"context"
	"errors"
	"sync"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/scorebook/scorebook/store/internal/block"
	"github.com/scorebook/scorebook/store/internal/index"
	"github.com/scorebook/scorebook/store/record"
)

// The log is indexed twice over.
type indexed int

const (
	byID indexed = iota
	bySlot
)

var listKeys = [...][]byte{byID: []byte("ids"), bySlot: []byte("slots")}

// A run indexes consecutive positions. Each has a bucket of its own, because
// bbolt rewrites a value's neighbours with it, and these are large.
type run struct {
	start int64
	lists [2]index.List
}

func (r run) span() int64 { return int64(r.lists[byID].Len()) }
func (r run) end() int64  { return r.start + r.span() }

func indexProblem(position int64, detail string) error {
	return problem(IndexDamaged, position, "%s; no record is lost, and the index can be rebuilt", detail)
}

// loadRuns returns the stored runs, which must cover the first size records.
func loadRuns(tx *bolt.Tx, size int64) (runs []run, err error) {
	root, runs := tx.Bucket(indexBucket), []run{}
	for start := int64(0); start < size; start = runs[len(runs)-1].end() {
		var bucket *bolt.Bucket
		if root != nil {
			bucket = root.Bucket(block.Key(start))
		}
		if bucket == nil {
			return nil, indexProblem(start, "part of the index is missing")
		}
		r := run{start, [2]index.List{bucket.Get(listKeys[byID]), bucket.Get(listKeys[bySlot])}}
		// The slots' list is led by one byte, so that an empty list is told from a lost one.
		if r.span() == 0 || r.span() > index.MaxSpan || len(r.lists[bySlot]) == 0 {
			return nil, indexProblem(start, "part of the index is unreadable")
		}
		r.lists[bySlot] = r.lists[bySlot][1:]
		runs = append(runs, r)
	}
	return runs, nil
}

// saveRuns stores new runs after those that cover the first size records. A
// run absorbs the one before while that is under twice its span, which keeps
// their number logarithmic.
func saveRuns(tx *bolt.Tx, size int64, added []run) error {
	runs, err := loadRuns(tx, size)
	if err != nil {
		return err
	}
	root, err := tx.CreateBucketIfNotExists(indexBucket)
	if err != nil {
		return err
	}
	for _, r := range added {
		for len(runs) > 0 {
			before := runs[len(runs)-1]
			if before.span() >= 2*r.span() || before.span()+r.span() > index.MaxSpan {
				break
			}
			for which := range r.lists {
				if r.lists[which], err = index.Merge(before.lists[which], r.lists[which], r.start-before.start); err != nil {
					return indexProblem(before.start, err.Error())
				}
			}
			r.start = before.start
			runs = runs[:len(runs)-1]
			if err := root.DeleteBucket(block.Key(before.start)); err != nil {
				return err
			}
		}
		bucket, err := root.CreateBucket(block.Key(r.start))
		if err != nil {
			return err
		}
		slots := bytes.Join([][]byte{{0}, r.lists[bySlot]}, nil)
		if err := errors.Join(bucket.Put(listKeys[byID], r.lists[byID]), bucket.Put(listKeys[bySlot], slots)); err != nil {
			return err
		}
		runs = append(runs, r)
	}
	return nil
}

// An indexer makes runs in memory, of positions that it is given in order.
type indexer struct {
	runs       []run
	start, end int64 // of what the tables hold
	tables     [2]index.Table
}

func (x *indexer) add(id record.ID, slot record.Slot) {
	x.tables[byID].Add(index.KeyOf(id), x.end-x.start)
	if slot != (record.Slot{}) {
		x.tables[bySlot].Add(index.KeyOf(slot), x.end-x.start)
	}
	x.end++
	if x.end-x.start == index.MaxSpan {
		x.finish()
	}
}

// finish returns all the runs so far.
func (x *indexer) finish() []run {
	if x.end > x.start {
		r := run{start: x.start}
		var draining sync.WaitGroup
		for which := range r.lists {
			draining.Go(func() { r.lists[which] = x.tables[which].Drain() })
		}
		draining.Wait()
		x.runs = append(x.runs, r)
		x.start = x.end
	}
	return x.runs
}

// Reindex rebuilds the index from the log. It mends [IndexDamaged], and
// changes no record.
func (b *Book) Reindex(ctx context.Context) error {
	return b.exclusively(ctx, func() error {
		var x indexer
		for entry, err := range b.Snapshot().Scan(ctx, Query{}) {
			if err != nil {
				return err
			}
			r, err := entry.Record()
			if err != nil {
				return err
			}
			x.add(entry.ID, record.SlotOf(r))
		}
		return b.update(func(tx *bolt.Tx) error {
			if err := tx.DeleteBucket(indexBucket); err != nil && !errors.Is(err, bolterrors.ErrBucketNotFound) {
				return err
			}
			return saveRuns(tx, 0, x.finish())
		})
	})
}
