package disk

import (
	"encoding/binary"
	"fmt"

	bolt "go.etcd.io/bbolt"

	"github.com/scorebook/scorebook/store/internal/seal"
	"github.com/scorebook/scorebook/store/internal/storage"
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
	idsKey    = []byte("ids")
	slotsKey  = []byte("slots")
)

// slotsLead comes before a run's list of slots, so that an empty list is told from a lost one.
const slotsLead = "\x00"

// nodeKey sorts nodes in the order in which they are completed.
func nodeKey(n proof.Node) []byte {
	return append(binary.BigEndian.AppendUint64(nil, uint64((n.Index+1)<<n.Level)), byte(n.Level))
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
	return writeHead(tx, storage.EmptyHead())
}

func readHead(tx *bolt.Tx) (h storage.Head, err error) {
	meta := tx.Bucket(metaBucket)
	if meta == nil && tx.Bucket(indexBucket) == nil {
		return h, storage.ErrNotStore
	}
	format, ok := getSealed(meta, formatKey)
	if !ok || len(format) != 1 {
		return h, storage.Damaged(0, "the format version is unreadable")
	}
	if format[0] > formatVersion {
		return h, fmt.Errorf("store format %d: %w", format[0], record.ErrNewerVersion)
	}
	value, ok := getSealed(meta, headKey)
	if _, err := binary.Decode(value, binary.BigEndian, &h); !ok || err != nil {
		return storage.Head{}, storage.Damaged(0, "the log's size and root are unreadable")
	}
	return h, nil
}

func writeHead(tx *bolt.Tx, h storage.Head) error {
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
