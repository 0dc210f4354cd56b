package disk

import (
	"bytes"
	"errors"
	"maps"
	"slices"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/scorebook/scorebook/store/internal/block"
	"github.com/scorebook/scorebook/store/internal/index"
	"github.com/scorebook/scorebook/store/internal/storage"
	"github.com/scorebook/scorebook/store/proof"
	"github.com/scorebook/scorebook/store/record"
)

// Write implements [storage.Log], in one transaction that is synced before it returns.
func (f *File) Write(s *storage.Segment) error {
	return closedError(f.db.Update(func(tx *bolt.Tx) error {
		if err := f.putBlocks(tx, s.Blocks); err != nil {
			return err
		}
		if err := putRuns(tx, s.Runs); err != nil || s.Head == nil {
			return err
		}
		f.buffer = nil // The write ends here.
		if err := putNodes(tx, s.Nodes); err != nil {
			return err
		}
		return writeHead(tx, *s.Head)
	}))
}

func (f *File) putBlocks(tx *bolt.Tx, blocks []block.Block) error {
	if len(blocks) == 0 {
		return nil
	}
	log := tx.Bucket(logBucket)
	log.FillPercent = 1
	if err := deleteFrom(log, blocks[0].First, log.Delete); err != nil { // the leftovers of a write that never finished
		return err
	}
	size := 0
	for i := range blocks {
		size += blocks[i].Footprint()
	}
	f.scanned.Add(int64(size)) // bbolt reads back what it wrote last
	f.buffer = slices.Grow(f.buffer[:0], size)
	for i := range blocks {
		start := len(f.buffer)
		f.buffer = blocks[i].Append(f.buffer)
		if err := log.Put(block.Key(blocks[i].First), f.buffer[start:]); err != nil {
			return err
		}
	}
	return nil
}

// putRuns gives each run a bucket of its own, because bbolt rewrites a value's
// neighbours with it, and these are large.
func putRuns(tx *bolt.Tx, runs []index.Run) error {
	if len(runs) == 0 {
		return nil
	}
	if runs[0].Start == 0 { // The old index may be damaged, so none of its keys is relied on.
		if err := tx.DeleteBucket(indexBucket); err != nil && !errors.Is(err, bolterrors.ErrBucketNotFound) {
			return err
		}
	}
	root, err := tx.CreateBucketIfNotExists(indexBucket)
	if err != nil {
		return err
	}
	if err := deleteFrom(root, runs[0].Start, root.DeleteBucket); err != nil {
		return err
	}
	for _, r := range runs {
		bucket, err := root.CreateBucket(block.Key(r.Start))
		if err != nil {
			return err
		}
		slots := slices.Concat([]byte(slotsLead), r.Lists[index.BySlot])
		if err := errors.Join(bucket.Put(idsKey, r.Lists[index.ByID]), bucket.Put(slotsKey, slots)); err != nil {
			return err
		}
	}
	return nil
}

// deleteFrom calls remove with each of a bucket's keys from position on.
func deleteFrom(bucket *bolt.Bucket, position int64, remove func(key []byte) error) error {
	var keys [][]byte
	cursor := bucket.Cursor()
	for key, _ := cursor.Seek(block.Key(position)); key != nil; key, _ = cursor.Next() {
		keys = append(keys, bytes.Clone(key))
	}
	for _, key := range keys {
		if err := remove(key); err != nil {
			return err
		}
	}
	return nil
}

func putNodes(tx *bolt.Tx, nodes map[proof.Node]record.Hash) error {
	tree := tx.Bucket(treeBucket)
	tree.FillPercent = 1
	inOrder := func(a, b proof.Node) int { return bytes.Compare(nodeKey(a), nodeKey(b)) }
	for _, n := range slices.SortedFunc(maps.Keys(nodes), inOrder) {
		hash := nodes[n]
		if err := putSealed(tree, nodeKey(n), hash[:]); err != nil {
			return err
		}
	}
	return nil
}
