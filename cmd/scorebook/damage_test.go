package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// A damagedStore has three imports of 2,000 questions each, and a byte of the last import is changed.
func damagedStore(t *testing.T) (path string) {
	path = filepath.Join(t.TempDir(), "damaged.book")
	book := must(store.Open(path))
	for _, prefix := range []string{"first", "second", "third"} {
		var questions []record.Record
		for i := range 2000 {
			questions = append(questions, record.Question{Key: fmt.Sprint(prefix, "-", i)})
		}
		must(book.Append(t.Context(), questions...))
	}
	must(0, book.Close())
	content := must(os.ReadFile(path))
	if !bytes.Contains(content, []byte("third-1999")) {
		t.Fatal("the store does not hold the key as it is")
	}
	must(0, os.WriteFile(path, bytes.ReplaceAll(content, []byte("third-1999"), []byte("third-1998")), 0o600))
	return path
}

func TestRescueSavesWhatComesBeforeTheDamage(t *testing.T) {
	damaged := damagedStore(t)
	export, restored := damaged+".jsonl", damaged+".new"
	for _, step := range []struct {
		args   []string
		status status
		says   string
	}{
		{[]string{"verify", "--store", damaged}, refused, "export --rescue"},
		{[]string{"export", export, "--store", damaged}, refused, "export --rescue"},
		{[]string{"export", export, "--rescue", "--store", damaged}, success, "of 6000 records are intact"},
		{[]string{"restore", export, "--store", restored}, success, "restored"},
		{[]string{"verify", "--store", restored}, success, "0 problems"},
		{[]string{"log", "--question", "second-1999", "--store", restored}, success, "3999"},
	} {
		var out strings.Builder
		if got := run(t.Context(), step.args, nil, &out, &out); got != step.status || !strings.Contains(out.String(), step.says) {
			t.Fatalf("%v: status %d, want %d and %q:\n%s", step.args, got, step.status, step.says, &out)
		}
	}
}
