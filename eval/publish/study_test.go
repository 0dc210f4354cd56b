package publish_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/eval/publish"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest"
)

// A study has twelve questions that all came true. Forecaster a gave them about 80%, and b about 60%.
type study struct {
	*testing.T
	book *store.Book
	dir  string // where it publishes
}

func newStudy(t *testing.T) *study {
	s := &study{T: t, book: must(store.OpenTemp()), dir: filepath.Join(t.TempDir(), "paper")}
	t.Cleanup(func() { s.book.Close() })
	table := "question,forecaster,p,y\n"
	for q := range 12 {
		table += fmt.Sprintf("q%d,a,0.8%d,1\nq%[1]d,b,0.6%[3]d,1\n", q, q%3, q%4)
	}
	s.load(table, "")
	return s
}

func (s *study) load(table, reason string) {
	must(ingest.Import(s.Context(), s.book, ingest.Options{Correct: reason}, ingest.Reader("t", strings.NewReader(table))))
}

// flip corrects the outcomes of some questions to no.
func (s *study) flip(questions ...int) {
	for _, q := range questions {
		s.load(fmt.Sprintf("question,y\nq%d,0", q), fmt.Sprint("misread ", q))
	}
}

func (s *study) name(name string, spec analysis.Spec) {
	must(analysis.Request{Evaluation: eval.Spec{Waive: rules.Waivable}, Analysis: spec}.Save(s.Context(), s.book, name))
}

func (s *study) publish() publish.Account {
	return must(publish.Write(s.Context(), s.book.Snapshot(), s.dir))
}

func (s *study) check() *publish.Checked {
	checked := must(publish.Check(s.Context(), s.dir))
	s.Cleanup(func() { checked.Close() })
	return checked
}

func save(dir, name, content string) {
	path := filepath.Join(dir, name)
	must(0, os.MkdirAll(filepath.Dir(path), 0o777))
	must(0, os.WriteFile(path, []byte(content), 0o666))
}

// contents returns every plain file under a folder.
func contents(dir string) map[string]string {
	all := map[string]string{}
	must(0, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			all[name] = string(must(os.ReadFile(filepath.Join(dir, name))))
		}
		return err
	}))
	return all
}
