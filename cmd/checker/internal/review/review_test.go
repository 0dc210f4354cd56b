package review

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/eval/analysis"
	"github.com/scorebook/scorebook/reproduce"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest"
	"github.com/scorebook/scorebook/store/record"
)

const frozen = "../../../../fixtures/frozen/"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func fileOf(path string, content []byte) File {
	return File{Path: path, Size: int64(len(content)), Content: bytes.NewReader(content)}
}

// paper returns the files of a published folder, with a prefix on each path and one edit in one of them.
func paper(prefix, edited, from, to string) []File {
	return filesOf("v3-paper", prefix, edited, from, to)
}

func filesOf(name, prefix, edited, from, to string) (files []File) {
	published := os.DirFS(frozen + name)
	must(0, fs.WalkDir(published, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			content := must(fs.ReadFile(published, path))
			if path == edited {
				content = bytes.Replace(content, []byte(from), []byte(to), 1)
			}
			files = append(files, fileOf(prefix+path, content))
		}
		return err
	}))
	return files
}

// export returns a log of two forecasts, whose Brier score is (0.2² + 0.3²) / 2, and of whatever is then added.
func export(t *testing.T, add func(*store.Book)) []File {
	book := must(store.OpenTemp())
	defer book.Close()
	const table = "question,forecaster,probability,outcome\nrain,<i>me</i>,0.8,1\nsnow,<i>me</i>,0.3,0\n"
	must(ingest.Import(t.Context(), book, ingest.Options{}, ingest.Reader("table", strings.NewReader(table))))
	add(book)
	var text bytes.Buffer
	must(0, book.Snapshot().Export(t.Context(), &text))
	return []File{fileOf("<b>.jsonl", text.Bytes())}
}

type unreadable struct{}

func (unreadable) ReadAt([]byte, int64) (int, error) { return 0, errors.New("the file has gone") }

func TestWhatAReviewerIsTold(t *testing.T) {
	ctx, lenient := t.Context(), eval.Spec{Waive: rules.Waivable}
	save := func(book *store.Book, spec eval.Spec) *analysis.Result {
		return must(analysis.Request{Evaluation: spec, Analysis: analysis.SummarySpec{}}.Save(ctx, book, "main"))
	}
	ownRule := lenient
	ownRule.Rule = must(rules.Named("binary-brier-v1"))
	ownRule.Rule.Descriptor.Name = "own-v1"
	packed, lines := must(os.ReadFile(frozen+"v2.cbor.gz")), must(os.ReadFile(frozen+"v1.jsonl"))

	for name, test := range map[string]struct {
		files []File
		want  reproduce.Status
		says  []string
	}{
		"a folder":                  {paper("paper/", "", "", ""), reproduce.Match, []string{"Match: <bdi>paper<", "</span> board: ", "So is the table of each", "report.html"}},
		"a folder of an old layout": {filesOf("v2-paper", "p/", "", "", ""), reproduce.Match, []string{"Its tables, page", "tables/main.tex"}},
		"a changed table":           {paper("p/", "tables/main.tex", "& 0.024 &", "& 0.004 &"), reproduce.Mismatch, []string{"tables/main.tex, line", "0.004"}},
		"a folder's files":          {paper("", "", "", ""), reproduce.Match, []string{"numbers.tex", "reproduce --all FOLDER"}},
		"a changed macro":           {paper("p/", "numbers.tex", "main.pairs}{", "main.pairs}{1"), reproduce.Mismatch, []string{"numbers.tex, line", "main.pairs"}},
		"a changed number":          {paper("p/", "numbers.json", `main.pairs": `, `main.pairs": 1`), reproduce.Mismatch, []string{"numbers.json, line", "main.pairs"}},
		"a missing file":            {slices.DeleteFunc(paper("p/", "", "", ""), func(f File) bool { return f.Path == "p/numbers.tex" }), reproduce.Mismatch, []string{"numbers.tex cannot be read"}},
		"a file never needed":       {append(paper("p/", "", "", ""), File{"p/film.mp4", 1 << 40, unreadable{}}), reproduce.Match, []string{"film.mp4"}},
		"a folder above it":         {paper("top/inner/", "", "", ""), reproduce.Unavailable, []string{"seems to be inner"}},
		"some other folder":         {[]File{fileOf("top/notes.txt", nil)}, reproduce.Unavailable, []string{"not a published folder"}},
		"an empty folder":           {nil, reproduce.Unavailable, []string{"no files"}},
		"some other file":           {[]File{fileOf("study.book", must(os.ReadFile(frozen+"v2.book")))}, reproduce.Unavailable, []string{"not an export", "reproduce --all study.book"}},
		"an unreadable file":        {[]File{{"log.cbor.gz", 100, unreadable{}}}, reproduce.Unavailable, []string{"the file has gone"}},
		"a log over the limit":      {[]File{{"big.gz", largestPackedLog + 1, bytes.NewReader(packed)}}, reproduce.Unavailable, []string{"limit of 32 MiB", "reproduce --all big.gz"}},
		"a folder over the limit":   {[]File{{"p/log.cbor.gz", largestPackedLog + 1, bytes.NewReader(packed)}}, reproduce.Unavailable, []string{"limit of 32 MiB"}},
		"text of the same size":     {[]File{{"big.jsonl", largestPackedLog + 1, bytes.NewReader(lines)}}, reproduce.Match, nil},
		"an old export":             {[]File{fileOf("v1.jsonl", lines)}, reproduce.Match, []string{"an export holds only the log"}},
		"an export cut short":       {[]File{fileOf("log.gz", packed[:len(packed)/2])}, reproduce.Mismatch, []string{"export_damaged"}},
		"a later export":            {[]File{fileOf("log", bytes.Replace(lines, []byte(`export":1`), []byte(`export":99`), 1))}, reproduce.Unavailable, nil},
		"a log with no results":     {export(t, func(*store.Book) {}), reproduce.Unavailable, []string{"no result"}},
		"a result":                  {export(t, func(b *store.Book) { save(b, lenient) }), reproduce.Match, []string{"&lt;i&gt;me", "<td>0.065"}},
		"somebody's own rule":       {export(t, func(b *store.Book) { save(b, ownRule) }), reproduce.Unavailable, []string{"rule_not_found", "Do not take this for a match"}},
		"a stale result": {export(t, func(b *store.Book) {
			save(b, lenient)
			more := ingest.Reader("more", strings.NewReader("question,forecaster,probability,outcome\nhail,<i>me</i>,0.9,0\n"))
			must(ingest.Import(ctx, b, ingest.Options{}, more))
		}), reproduce.Match, []string{"Stale: main.", "<td>0.065"}},
		"forged figures": {export(t, func(b *store.Book) {
			forged := *save(b, lenient).Saved
			forged.Figures = must(record.NewBody([]int{}))
			must(b.Append(ctx, forged))
		}), reproduce.Mismatch, []string{"1 did not come out as saved", `<article><h3><span class="status mismatch">`}},
	} {
		t.Run(name, func(t *testing.T) {
			review := Of(ctx, test.files)
			html := must(review.HTML())
			if review.Status() != test.want || !strings.Contains(html, `data-status="`+string(test.want)) {
				t.Errorf("got %s, want %s:\n%s", review.Status(), test.want, html)
			}
			for _, want := range test.says {
				if !strings.Contains(html, want) {
					t.Errorf("%q is not in:\n%.3000s", want, html)
				}
			}
			if strings.Contains(html, "<i>") || strings.Contains(html, "<b>") {
				t.Errorf("a name has become markup:\n%s", html)
			}
		})
	}
}

func TestACheckThatStopsHalfWayIsNoMatch(t *testing.T) {
	matched := Result{Finding: reproduce.Finding{Status: reproduce.Match}}
	review := Review{Results: []Result{matched}, Obstacle: "the file has gone"}
	if review.Status() != reproduce.Unavailable {
		t.Errorf("got %s", review.Status())
	}
}
