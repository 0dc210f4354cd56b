package store_test

import (
	"fmt"
	"testing"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

func TestARehasherGivesEachPrefixItsRoot(t *testing.T) {
	var hashes store.Rehasher
	for _, name := range []string{"one log", "another"} {
		book := must(store.OpenTemp())
		defer book.Close()
		var questions []record.Record
		for i := range 5000 {
			questions = append(questions, record.Question{Key: fmt.Sprint(name, i)})
		}
		must(book.Append(t.Context(), questions...))
		for _, size := range []int64{300, 0, 256, 511, 4097, 1000, 5000, 4096} {
			log := book.Snapshot().First(size)
			if got := must(hashes.Rehash(t.Context(), log)); got != must(log.Prefix()) {
				t.Errorf("%s: the first %d records have %v", name, size, got)
			}
		}
	}
}
