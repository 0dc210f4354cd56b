package store

import (
	"encoding/binary"
	"fmt"
	"math"

	bolt "go.etcd.io/bbolt"

	"github.com/scorebook/scorebook/store/internal/seal"
	"github.com/scorebook/scorebook/store/proof"
	"github.com/scorebook/scorebook/store/record"
)

// formatVersion covers the records, the log and the tree. The index is derived
// from them, and has its version in its bucket's name.
const formatVersion = 1

var (
	metaBucket  = []byte("scorebook")
	logBucket   = []byte("log")
	treeBucket  = []byte("tree")
	indexBucket = []byte("index-v1")

	formatKey = []byte("format")
	headKey   = []byte("head")
)

// The head says how much of the log is published. Blocks past it are the
// leftovers of a write that never finished.
type head struct {
	record.Prefix
	Recorded int64 // when the last write was, in Unix microseconds
}

func initialize(tx *bolt.Tx) error {
	for _, name := range [][]byte{metaBucket, logBucket, treeBucket, indexBucket} {
		if _, err := tx.CreateBucket(name); err != nil {
			return err
		}
	}
	if err := putSealed(tx.Bucket(metaBucket), formatKey, []byte{formatVersion}); err != nil {
		return err
	}
	return writeHead(tx, head{new(proof.Tree).Prefix(), math.MinInt64})
}

func readHead(tx *bolt.Tx) (h head, err error) {
	meta := tx.Bucket(metaBucket)
	if meta == nil && tx.Bucket(indexBucket) == nil {
		return h, ErrNotStore
	}
	format, ok := getSealed(meta, formatKey)
	if !ok || len(format) != 1 {
		return h, problem(FileDamaged, 0, "the format version is unreadable")
	}
	if format[0] > formatVersion {
		return h, fmt.Errorf("store format %d: %w", format[0], record.ErrNewerVersion)
	}
	value, ok := getSealed(meta, headKey)
	if _, err := binary.Decode(value, binary.BigEndian, &h); !ok || err != nil {
		return head{}, problem(FileDamaged, 0, "the log's size and root are unreadable")
	}
	return h, nil
}

func writeHead(tx *bolt.Tx, h head) error {
	value, err := binary.Append(nil, binary.BigEndian, h)
	if err != nil {
		return err
	}
	return putSealed(tx.Bucket(metaBucket), headKey, value)
}

func putSealed(bucket *bolt.Bucket, key, value []byte) error {
	return bucket.Put(key, seal.Append(value, key, value))
}

func getSealed(bucket *bolt.Bucket, key []byte) ([]byte, bool) {
	if bucket == nil {
		return nil, false
	}
	return seal.Open(key, bucket.Get(key))
}
