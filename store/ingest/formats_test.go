package ingest_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/scorebook/scorebook/store/ingest"
	"github.com/scorebook/scorebook/store/record"
)

const formats = "../../fixtures/formats/"

func fixture(name string) string { return string(must(os.ReadFile(formats + name))) }

func wantRefusal(t *testing.T, want string, err error) {
	t.Helper()
	if _, refused := errors.AsType[*ingest.RefusedError](err); !refused || !strings.Contains(err.Error(), want) {
		t.Errorf("got %.500v, want %q", err, want)
	}
}

func TestEveryFormatGivesTheSameRecords(t *testing.T) {
	var want []record.Record
	for i, key := range []string{"007", "b", "c"} {
		q := record.Question{Key: key, Deadline: record.Day(2025, 1, 31)}
		issued := must(time.Parse(time.DateTime, []string{"2025-01-06 09:30:00", "2025-01-07 18:00:05", "2025-01-08 12:00:00"}[i]))
		f := record.Forecast{Question: q.ID(), Forecaster: "Zoë", IssuedAt: record.At(issued)}
		if i < 2 {
			f.Output, f.Cost = []record.Probability{0.07, 0.3125}[i], new([]float64{0.25, 1.5}[i])
			want = append(want, record.Outcome{Question: q.ID(), Answer: record.Number(i)})
		}
		want = append(want, q, f)
	}
	for name, opts := range map[string]ingest.Options{
		"table.csv": {}, "table.csv.gz": {}, "table.csv.zst": {}, "table.zip": {}, "table.parquet": {}, "spark.parquet": {},
		"table.xlsx": {Sheet: "Forecasts", Percent: true}, // A cell that shows a percentage is not divided again.
	} {
		book := newBook(t)
		if _, err := ingest.Import(t.Context(), book, opts, ingest.File(formats+name)); err != nil {
			t.Error(err)
		}
		wantExactly(t, name, book, want...)
	}
}

func TestNestedParquet(t *testing.T) {
	book := newBook(t)
	must(load(t, book, ingest.Options{Labels: map[string]string{"red": "odds.red", "blue": "odds.blue"}}, fixture("nested.parquet")))
	q := record.Question{Key: "q", Type: record.Categorical, Labels: []string{"blue", "red"}}
	wantExactly(t, "nested", book, q, record.Outcome{Question: q.ID(), Answer: record.Labels{"blue", "red"}}, record.Forecast{
		Question: q.ID(), Forecaster: "t", IssuedAt: record.At(time.Date(2025, 1, 6, 14, 30, 0, 0, time.UTC)), Output: record.Distribution{"red": 0.25, "blue": 0.75},
	})
}

func packed(newWriter func(io.Writer) io.WriteCloser, content string, times int) string {
	var out bytes.Buffer
	w := newWriter(&out)
	for range times {
		must(io.WriteString(w, content))
	}
	must(0, w.Close())
	return out.String()
}

func gzipWriter(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) }
func zstdWriter(w io.Writer) io.WriteCloser { return must(zstd.NewWriter(w)) }

func zipOf(namesAndContents ...string) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for i := 0; i < len(namesAndContents); i += 2 {
		must(io.WriteString(must(w.Create(namesAndContents[i])), namesAndContents[i+1]))
	}
	must(0, w.Close())
	return out.String()
}

func TestAZipOfSeveralFiles(t *testing.T) {
	book, q := newBook(t), record.Question{Key: "q"}
	account := must(load(t, book, ingest.Options{}, zipOf("README.md", "Hello", "__MACOSX/._elo.csv", "\x00",
		"elo.csv.gz", packed(gzipWriter, "question,p\nq,0.5\n", 1), "outcomes.csv", "question,y\nq,1\n")))
	wantExactly(t, "zip", book, q, record.Forecast{Question: q.ID(), Forecaster: "elo", Output: record.Probability(0.5)}, record.Outcome{Question: q.ID(), Answer: record.Yes})
	if !strings.Contains(fmt.Sprint(account.Notes), "files not read: README.md") {
		t.Error(account.Notes)
	}
}

func TestPackedAndBinaryFilesAreRefusedByCause(t *testing.T) {
	twice := packed(gzipWriter, packed(gzipWriter, "question,p\n", 1), 1)
	for _, c := range []struct{ want, content, sheet string }{
		{"500 times its size", packed(zstdWriter, strings.Repeat("q,0.5\n", 1<<16), 200), ""},
		{"limit of 4 MiB", packed(gzipWriter, strings.Repeat("x", 1<<20), 9), ""},
		{"deeper than the limit of 2", packed(gzipWriter, twice, 1), ""},
		{"unexpected EOF", fixture("table.csv.gz")[:150], ""},
		{"damaged or cut short", fixture("table.parquet")[:3000], ""},
		{"name one with Options.Sheet", fixture("table.xlsx"), ""},
		{"names no sheet", fixture("table.xlsx"), "Other"},
		{"cell B2: the formula", fixture("table.xlsx"), "Formulas"},
		{"Options.Sheet does not apply", fixture("table.csv"), "Forecasts"},
	} {
		_, err := load(t, newBook(t), ingest.Options{Sheet: c.sheet}, c.content)
		wantRefusal(t, c.want, err)
	}
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

func TestALineThatNeverEndsIsRefusedAsItStreams(t *testing.T) {
	stream := &io.LimitedReader{R: zeros{}, N: 32 << 20}
	_, err := ingest.Prepare(t.Context(), ingest.Options{}, ingest.Reader("zero", stream))
	wantRefusal(t, "limit of 4 MiB", err)
	if stream.N == 0 {
		t.Error("it was read to its end")
	}
}

func TestDamagedBinaryFilesAreRefusedOrRead(t *testing.T) {
	random, book := rand.New(rand.NewPCG(1, 2)), newBook(t)
	for name, sheet := range map[string]string{"table.parquet": "", "spark.parquet": "", "table.xlsx": "Forecasts"} {
		for range 150 {
			content := []byte(fixture(name))
			content[random.IntN(len(content))] ^= 1 << random.IntN(8)
			_, err := load(t, book, ingest.Options{Sheet: sheet, DryRun: true}, string(content))
			if err != nil {
				wantRefusal(t, "t.csv", err)
			}
		}
	}
}
