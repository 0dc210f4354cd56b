package disk

import (
	"bytes"
	"encoding/binary"
	"math"

	bolt "go.etcd.io/bbolt"

	"github.com/scorebook/scorebook/store/internal/block"
	"github.com/scorebook/scorebook/store/internal/index"
	"github.com/scorebook/scorebook/store/internal/storage"
	"github.com/scorebook/scorebook/store/proof"
	"github.com/scorebook/scorebook/store/record"
)

// A reader is one read-only transaction. What it returns aliases the mapped file.
type reader struct {
	file    *File
	tx      *bolt.Tx
	intact  map[int64]bool // blocks whose bodies have been checked, by their first positions
	touched int64          // bytes of the blocks that it has made resident
}

// Read implements [storage.Log].
func (f *File) Read() (storage.Reader, error) {
	tx, err := f.db.Begin(false)
	if err != nil {
		return nil, closedError(err)
	}
	return &reader{file: f, tx: tx}, nil
}

func (r *reader) Head() (storage.Head, error) { return readHead(r.tx) }

func (r *reader) CheckLength() error { return r.file.checkLength(r.tx) }

func (r *reader) Block(position int64, kinds block.Kinds) (block.Block, int64, error) {
	key, value, next := r.seek(position)
	b, ok := block.Parse(key, value)
	if !ok || !b.Holds(position) {
		return block.Block{}, next, storage.Damaged(position, "the block is missing or unreadable")
	}
	if r.intact[b.First] {
		return b, b.End(), nil
	}
	r.touch(len(value))
	if b.Kinds&kinds == 0 {
		return b, b.End(), nil
	}
	if !block.Intact(key, value) {
		return b, b.End(), storage.Damaged(b.First, "records %d to %d fail their checksum", b.First, b.End()-1)
	}
	if r.intact == nil {
		r.intact = map[int64]bool{}
	}
	r.intact[b.First] = true
	return b, b.End(), nil
}

// seek returns the last block that begins at or before position. Next is where
// the one after begins, if its key can be believed, and otherwise the largest position.
func (r *reader) seek(position int64) (key, value []byte, next int64) {
	next = math.MaxInt64
	log := r.tx.Bucket(logBucket)
	if log == nil {
		return nil, nil, next
	}
	cursor, want := log.Cursor(), block.Key(position+1)
	after, _ := cursor.Seek(want)
	if after == nil {
		key, value = cursor.Last()
		return key, value, next
	}
	if len(after) == len(want) && bytes.Compare(after, want) >= 0 {
		next = int64(min(binary.BigEndian.Uint64(after), math.MaxInt64))
	}
	key, value = cursor.Prev()
	return key, value, next
}

func (r *reader) Runs(size int64) ([]index.Run, error) {
	root, runs := r.tx.Bucket(indexBucket), []index.Run{}
	for start := int64(0); start < size; start = runs[len(runs)-1].End() {
		var bucket *bolt.Bucket
		if root != nil {
			bucket = root.Bucket(block.Key(start))
		}
		if bucket == nil {
			return nil, storage.Damaged(start, "part of the index is missing")
		}
		ids, slots := index.List(bucket.Get(idsKey)), bucket.Get(slotsKey)
		if ids.Len() == 0 || ids.Len() > index.MaxSpan || len(slots) == 0 {
			return nil, storage.Damaged(start, "part of the index is unreadable")
		}
		runs = append(runs, index.Run{Start: start, Lists: [2]index.List{index.ByID: ids, index.BySlot: slots[len(slotsLead):]}})
	}
	return runs, nil
}

func (r *reader) Node(n proof.Node) (record.Hash, bool) {
	hash, ok := getSealed(r.tx.Bucket(treeBucket), nodeKey(n))
	if !ok || len(hash) != len(record.Hash{}) {
		return record.Hash{}, false
	}
	return record.Hash(hash), true
}

// releaseEvery returns how many bytes may be read before the mapped pages are handed back
// to the system, which keeps little of the file in memory. Each release takes time in
// proportion to the whole file, so one pass over the file releases at most 32 times.
func (r *reader) releaseEvery() int64 { return max(4<<20, r.tx.Size()/32) }

// touch counts a block's bytes as being in memory. Reading only its header brings
// them all in, since the system maps many pages at a time.
func (r *reader) touch(size int) {
	r.touched += int64(size)
	if r.touched >= r.releaseEvery() { // A write keeps one reader open, so Close would come too late.
		r.touched = 0
		releasePages(r.tx)
	}
}

func (r *reader) Close() {
	if r.file.scanned.Add(r.touched) >= r.releaseEvery() {
		r.file.scanned.Store(0)
		releasePages(r.tx)
	}
	_ = r.tx.Rollback() // a read-only transaction has nothing to lose
}
