package disk

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	bolt "go.etcd.io/bbolt"

	"github.com/scorebook/scorebook/store/internal/seal"
	"github.com/scorebook/scorebook/store/internal/storage"
	"github.com/scorebook/scorebook/store/record"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestTheFormatIsChecked(t *testing.T) {
	unreadable := storage.Damaged(0, "the format version is unreadable")
	sealed := func(version ...byte) []byte { return seal.Append(version, formatKey, version) }
	for name, test := range map[string]struct {
		format []byte
		want   error
	}{
		"this version":     {sealed(formatVersion), nil},
		"the next version": {sealed(formatVersion + 1), record.ErrNewerVersion},
		"a broken seal":    {[]byte{formatVersion, 0, 0, 0, 0}, unreadable},
		"no version":       {sealed(), unreadable},
		"a longer version": {sealed(formatVersion, 0), unreadable},
	} {
		path := filepath.Join(t.TempDir(), "b.book")
		file := must(Open(path, Options{}))
		must(0, file.db.Update(func(tx *bolt.Tx) error { return tx.Bucket(metaBucket).Put(formatKey, test.format) }))
		must(0, file.Close())
		before := must(os.ReadFile(path))

		file = must(Open(path, Options{}))
		reader := must(file.Read())
		_, err := reader.Head()
		reader.Close()
		must(0, file.Close())
		if !errors.Is(err, test.want) {
			t.Errorf("%s: got %v, want %v", name, err, test.want)
		}
		if !bytes.Equal(before, must(os.ReadFile(path))) {
			t.Errorf("%s: opening changed the file", name)
		}
	}
}
