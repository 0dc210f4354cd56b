package store

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/scorebook/scorebook/store/internal/block"
	"github.com/scorebook/scorebook/store/record"
)

func codeOf(err error) Code {
	p, _ := errors.AsType[Problem](err)
	return p.Code
}

// withFalseNode returns a store whose records are sound, and whose stored tree is not theirs. It also returns the true root.
func withFalseNode(t *testing.T) (*Book, record.Prefix) {
	book := newStore(t)
	must(book.Append(t.Context(), append([]record.Record{rain}, forecasts(0, 299)...)...))
	truth := must(book.Snapshot().Prefix())
	node := append(block.Key(256), storedLevel)
	edit(t, book, treeOf, node, func([]byte) []byte { return sealed(node, make([]byte, 32)...) })
	return book, truth
}

func TestRehashingDoesNotTrustTheStoredTree(t *testing.T) {
	book, truth := withFalseNode(t)
	if must(book.Snapshot().Prefix()) == truth {
		t.Fatal("the stored tree was not changed")
	}
	if got := must(book.Snapshot().Rehash(t.Context())); got != truth {
		t.Errorf("got %v, want %v", got, truth)
	}
	for _, p := range must(book.Verify(t.Context(), truth)) {
		if p.Code != RootMismatch {
			t.Errorf("the records do extend the checkpoint, but Verify says %v", p)
		}
	}
}

func TestNothingIsBuiltOnAFalseTree(t *testing.T) {
	book, _ := withFalseNode(t)
	log, fork := book.Snapshot(), filepath.Join(t.TempDir(), "fork.book")
	for name, err := range map[string]error{
		"export":         log.Export(t.Context(), io.Discard),
		"compact export": log.ExportCompact(t.Context(), io.Discard),
		"fork":           log.Fork(t.Context(), fork),
		"append":         errorOf(book.Append(t.Context(), dry)),
	} {
		if codeOf(err) != RootMismatch {
			t.Errorf("%s: got %v", name, err)
		}
	}
	if _, err := os.Stat(fork); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the refused fork left a file: %v", err)
	}
}

func TestVerifyComparesTheHeadWithTheRecords(t *testing.T) {
	book, key := newStore(t), []byte("head")
	must(book.Append(t.Context(), rain, seventy))
	edit(t, book, metaOf, key, func(head []byte) []byte {
		head[8] ^= 1 // The root follows the size.
		return sealed(key, head[:48]...)
	})
	if problems := must(book.Verify(t.Context())); len(problems) != 1 || problems[0].Code != RootMismatch {
		t.Error(problems)
	}
}

func TestOnlyALogsOwnPrefixIsPinned(t *testing.T) {
	book, other := newBook(t), newBook(t)
	must(book.Append(t.Context(), rain, seventy, dry))
	must(other.Append(t.Context(), rain, dry))
	log := book.Snapshot()
	if pinned := must(log.Pinned(must(log.First(2).Prefix()))); pinned.Size() != 2 {
		t.Errorf("it pins %d records", pinned.Size())
	}
	for name, err := range map[string]error{
		"another log's":            errorOf(log.Pinned(must(other.Snapshot().Prefix()))),
		"a longer one":             errorOf(log.First(2).Pinned(must(log.Prefix()))),
		"a proof from another log": errorOf(log.ProveConsistency(must(other.Snapshot().Prefix()))),
	} {
		if codeOf(err) != CheckpointMismatch {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
