package ingest_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"
	"pgregory.net/rapid"

	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/ingest"
)

// A frame is a table of typed cells: text, numbers, dates, or nil for a blank.
type frame struct {
	header []string
	rows   [][]any
}

// These write a frame as pandas does. Only in CSV is a date no midnight.
var writers = map[string]func(frame) string{"csv": frame.csv, "jsonl": frame.jsonLines, "parquet": frame.parquet, "xlsx": frame.workbook}

func (f frame) csv() string {
	var out strings.Builder
	w := csv.NewWriter(&out)
	must(0, w.Write(f.header))
	for _, row := range f.rows {
		cells := make([]string, len(row))
		for i, value := range row {
			if day, isDay := value.(time.Time); isDay {
				cells[i] = strings.TrimSuffix(day.Format(time.DateTime), " 00:00:00")
			} else if value != nil {
				cells[i] = fmt.Sprint(value)
			}
		}
		must(0, w.Write(cells))
	}
	w.Flush()
	return out.String()
}

func (f frame) jsonLines() (lines string) {
	for _, row := range f.rows {
		object := map[string]any{}
		for i, value := range row {
			if object[f.header[i]] = value; reflect.TypeOf(value) == reflect.TypeFor[time.Time]() {
				object[f.header[i]] = value.(time.Time).Format("2006-01-02T15:04:05.000")
			}
		}
		lines += string(must(json.Marshal(object))) + "\n"
	}
	return lines
}

func (f frame) parquet() string {
	group := parquet.Group{}
	for i, name := range f.header {
		group[name] = parquet.Optional(parquet.Leaf(parquet.DoubleType))
		switch f.rows[0][i].(type) {
		case string:
			group[name] = parquet.Optional(parquet.String())
		case time.Time:
			group[name] = parquet.Optional(parquet.TimestampAdjusted(parquet.Microsecond, false))
		}
	}
	var out bytes.Buffer
	w := parquet.NewWriter(&out, parquet.NewSchema("frame", group))
	for _, row := range f.rows {
		var values parquet.Row
		for column, name := range slices.Sorted(slices.Values(f.header)) {
			value, isGiven := row[slices.Index(f.header, name)], 1
			if at, isTime := value.(time.Time); isTime {
				value = at.UnixMicro()
			} else if value == nil {
				isGiven = 0
			}
			values = append(values, parquet.ValueOf(value).Level(0, isGiven, column))
		}
		must(w.WriteRows([]parquet.Row{values}))
	}
	must(0, w.Close())
	return out.String()
}

func (f frame) sheet() *excelize.File {
	book := excelize.NewFile()
	must(0, book.SetSheetRow("Sheet1", "A1", &f.header))
	for i, row := range f.rows {
		must(0, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+2), &row))
	}
	return book
}

func (f frame) workbook() string { return must(f.sheet().WriteToBuffer()).String() }

// A shape is a sort of forecast, as a long table and a wide one give it.
type shape struct {
	rule    rules.Rule
	by      string // the long table's column that the wide one has in its headers
	value   string // and that of its cells
	entries []any
	pattern string
	// loss is the rule's definition, worked out here apart from it.
	loss func(values []float64, y float64) float64
}

var shapes = map[string]shape{
	"probability": {rules.BinaryBrierV1, "run", "probability", []any{"r"}, "p_{forecaster}_{run}", func(p []float64, y float64) float64 { return (p[0] - y) * (p[0] - y) }},
	"quantiles": {rules.WISV1, "quantile_level", "value", []any{0.1, 0.5, 0.9}, "p_{forecaster}_{quantile_level}", func(q []float64, y float64) (sum float64) {
		for i, level := range []float64{0.1, 0.5, 0.9} {
			sum += max(level*(y-q[i]), (level-1)*(y-q[i]))
		}
		return 2 * sum / 3
	}},
	"draws": {rules.CRPSV1, "draw", "value", []any{1.0, 2.0}, "p_{forecaster}_{draw}", func(x []float64, y float64) float64 {
		return (math.Abs(x[0]-y)+math.Abs(x[1]-y))/2 - math.Abs(x[0]-x[1])/4
	}},
}

// A world is generated forecasts and outcomes, and the losses that they must have.
type world struct {
	shape
	forecasts map[string][][]float64 // by forecaster, then question
	outcomes  []any                  // nil while pending
	want      map[string][]float64
}

var forecasters = []string{"ets", "zoë"}

func generate(t *rapid.T) world {
	w := world{shape: shapes[rapid.SampledFrom(slices.Sorted(maps.Keys(shapes))).Draw(t, "shape")], forecasts: map[string][][]float64{}, want: map[string][]float64{}}
	values, outcomes := rapid.IntRange(-300, 3000), rapid.IntRange(0, 4) // Many counts are 0 or 1.
	if w.value == "probability" {
		values, outcomes = rapid.IntRange(0, 100), rapid.IntRange(0, 1)
	}
	for question := range rapid.IntRange(2, 5).Draw(t, "questions") {
		y := float64(outcomes.Draw(t, "outcome"))
		if question == 0 && w.value != "probability" {
			y = 17.5 // Outcomes of only 0, 1 and 2 are refused until something shows that they are counts.
		}
		w.outcomes = append(w.outcomes, y)
		if question > 0 && rapid.IntRange(0, 4).Draw(t, "pending") == 0 {
			w.outcomes[question] = nil
		}
		for _, name := range forecasters {
			var forecast []float64
			for range w.entries {
				forecast = append(forecast, float64(values.Draw(t, "value"))/100)
			}
			slices.Sort(forecast)
			w.forecasts[name] = append(w.forecasts[name], forecast)
			if w.outcomes[question] != nil {
				w.want[name] = append(w.want[name], w.loss(forecast, y))
			}
		}
	}
	return w
}

func keyOf(question int) string { return fmt.Sprintf("%03d", question) }

// table returns some questions' forecasts. Each is made at 10:00 on the day of its deadline, and so is in time.
func (w world) table(from, to int, isWide, hasOutcomes bool) (f frame) {
	deadline := time.Date(2025, 3, 4, 0, 0, 0, 0, time.UTC)
	for question := from; question < to; question++ {
		header, shared := []string{"question", "issued_at", "deadline"}, []any{keyOf(question), deadline.Add(10 * time.Hour), deadline}
		if hasOutcomes {
			header, shared = append(header, "outcome"), append(shared, w.outcomes[question])
		}
		wideHeader, wideRow := slices.Clone(header), slices.Clone(shared)
		for _, name := range forecasters {
			for i, entry := range w.entries {
				value := w.forecasts[name][question][i]
				wideHeader, wideRow = append(wideHeader, fmt.Sprint("p_", name, "_", entry)), append(wideRow, value)
				if !isWide {
					f.header, f.rows = slices.Concat(header, []string{"forecaster", w.by, w.value}), append(f.rows, slices.Concat(shared, []any{name, entry, value}))
				}
			}
		}
		if isWide {
			f.header, f.rows = wideHeader, append(f.rows, wideRow)
		}
	}
	return f
}

func TestOneTableScoresTheSameHoweverItIsWritten(t *testing.T) {
	seed(t, "60")
	rapid.Check(t, func(r *rapid.T) {
		w := generate(r)
		n, isWide, outcomesApart := len(w.outcomes), rapid.Bool().Draw(r, "wide"), rapid.Bool().Draw(r, "outcomes apart")
		frames := []frame{w.table(0, n, isWide, !outcomesApart)}
		if cut := rapid.IntRange(0, n-1).Draw(r, "cut"); cut > 0 {
			frames = []frame{w.table(0, cut, isWide, !outcomesApart), w.table(cut, n, isWide, !outcomesApart)}
		}
		if outcomesApart {
			answers := frame{header: []string{"question", "outcome"}}
			for question, y := range w.outcomes {
				answers.rows = append(answers.rows, []any{keyOf(question), y})
			}
			frames = append(frames, answers)
		}

		book := must(store.OpenTemp())
		defer book.Close()
		var opts ingest.Options
		var files []string
		for i, f := range rapid.Permutation(frames).Draw(r, "order") {
			f.rows = rapid.Permutation(f.rows).Draw(r, "rows")
			files = append(files, writers[rapid.SampledFrom(slices.Sorted(maps.Keys(writers))).Draw(r, "format")](f))
			if isWide && len(f.header) > 2 {
				opts = melt(w.pattern)
			}
			if i < len(frames)-1 && rapid.Bool().Draw(r, "in one import") {
				continue
			}
			if _, err := load(t, book, opts, files...); err != nil {
				r.Fatal(err)
			}
			opts, files = ingest.Options{}, nil
		}

		got, _ := losses(t, book, w.rule)
		isNear := func(a, b float64) bool { return math.Abs(a-b) < 1e-12 }
		for _, name := range forecasters {
			if !slices.EqualFunc(slices.Sorted(slices.Values(got[name])), slices.Sorted(slices.Values(w.want[name])), isNear) {
				r.Fatalf("%s has the losses %v, want %v", name, got[name], w.want[name])
			}
		}
	})
}

// seed makes a property test repeatable and quick, unless its flags are given.
func seed(t *testing.T, checks string) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		must(0, flag.Set("rapid.seed", "1"))
		must(0, flag.Set("rapid.checks", checks))
		t.Cleanup(func() { must(0, flag.Set("rapid.seed", "0")) })
	}
}

// BenchmarkMelt reads the same 900,000 quantiles as a long table and as a wide one.
func BenchmarkMelt(b *testing.B) {
	long, wide := []byte("question,forecaster,outcome,quantile_level,value\n"), []byte("question,forecaster,outcome,0.1,0.2,0.3,0.4,0.5,0.6,0.7,0.8,0.9\n")
	for i := range 100_000 {
		start := fmt.Sprintf("q%d,f%d,%d", i/10, i%10, i/10%50)
		wide = append(wide, start...)
		for level := 1; level <= 9; level++ {
			long = fmt.Appendf(long, "%s,0.%d,%d.25\n", start, level, i%40+level)
			wide = fmt.Appendf(wide, ",%d.25", i%40+level)
		}
		wide = append(wide, '\n')
	}
	run := func(table []byte, opts ingest.Options) func(*testing.B) {
		return func(b *testing.B) {
			for b.Loop() {
				must(load(b, newBook(b), opts, string(table)))
			}
		}
	}
	b.Run("long", run(long, ingest.Options{}))
	b.Run("wide", run(wide, melt("{quantile_level}")))
}
