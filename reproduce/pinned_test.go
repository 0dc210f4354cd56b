package reproduce_test

import (
	"encoding/binary"
	"hash/crc32"
	"slices"
	"testing"

	bolt "go.etcd.io/bbolt"

	"github.com/scorebook/scorebook/reproduce"
	"github.com/scorebook/scorebook/store"
)

// The forger follows doc/format.md, so every checksum and every ID still holds. Only the root shows it.
func TestABackdatedWriteDoesNotHaveThePinnedRoot(t *testing.T) {
	book, path := newBook(t, 6)
	id := save(t, book, evaluate(t, book, lenient).Records())
	must(0, book.Close())
	file := must(bolt.Open(path, 0o600, nil))
	must(0, file.Update(func(tx *bolt.Tx) error {
		log, key := tx.Bucket([]byte("log")), make([]byte, 8)
		value := slices.Clone(log.Get(key))
		binary.BigEndian.PutUint64(value[4:], binary.BigEndian.Uint64(value[4:])-1)
		binary.BigEndian.PutUint32(value[12:], crc32.Checksum(slices.Concat(key, value[:12]), crc32.MakeTable(crc32.Castagnoli)))
		return log.Put(key, value)
	}))
	must(0, file.Close())
	book = must(store.Open(path))
	defer book.Close()
	if evaluate(t, book, lenient).Counts.Scored != 12 {
		t.Fatal("the forgery cannot be read")
	}
	want(t, book, id, reproduce.Unavailable, reproduce.InputDamaged)
}
