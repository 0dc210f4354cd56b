package render_test

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/scorebook/scorebook/eval/render"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/record"
)

func TestRowsStayText(t *testing.T) {
	report := crowd(2, 10)
	var text bytes.Buffer
	must(0, render.Rows(t.Context(), &text, report, render.CSV))
	if rows := must(csv.NewReader(&text).ReadAll()); rows[0][5] != "forecaster" || rows[3][5] != "'=1+1" || rows[1][16] != "awaiting_outcome" {
		t.Error(rows[:4])
	}
}

func TestDuckDBGetsOurMean(t *testing.T) {
	duckdb, report := program(t, "duckdb"), crowd(3, 50)
	for _, format := range []render.RowFormat{render.Parquet, render.CSV, render.JSONLines} {
		var content bytes.Buffer
		must(0, render.Rows(t.Context(), &content, report, format))
		path := filepath.Join(t.TempDir(), "rows."+string(format))
		must(0, os.WriteFile(path, content.Bytes(), 0o600))
		query := fmt.Sprintf("SET autoinstall_known_extensions = false; SELECT count(*), avg(loss) FROM '%s'", path)
		n, mean, _ := strings.Cut(strings.TrimSpace(string(must(exec.CommandContext(t.Context(), duckdb, "-csv", "-noheader", "-c", query).Output()))), ",")
		if n != "151" || math.Abs(must(strconv.ParseFloat(mean, 64))-report.Mean.Value) > 1e-12 {
			t.Errorf("%s: %s rows with mean %s, want 151 with %v", format, n, mean, report.Mean.Value)
		}
	}
}

func ExampleRows() {
	report := evaluate("question,forecaster,probability,outcome\nrain,model,0.75,yes\nwind,model,0.5,annulled", rules.BinaryBrierV1)
	var text bytes.Buffer
	must(0, render.Rows(context.Background(), &text, report, render.CSV))
	for _, cells := range must(csv.NewReader(&text).ReadAll()) {
		fmt.Println(strings.Join([]string{cells[2], cells[15], cells[16], cells[19]}, ","))
	}
	// Output:
	// question,status,reasons,loss
	// rain,scored,,0.0625
	// wind,excluded,annulled,
}

func TestParquetHasNullsAndTimestamps(t *testing.T) {
	duckdb := program(t, "duckdb")
	report := evaluate("question,forecaster,probability,outcome,issued_at,cutoff,cost\nq,a,0.5,1,2025-01-02,2025-01-01T09:30:00Z,0.25\nq,b,0.5,1,,,\n", rules.BinaryBrierV1)
	path := filepath.Join(t.TempDir(), "rows.parquet")
	file := must(os.Create(path))
	must(0, errors.Join(render.Rows(t.Context(), file, report, render.Parquet), file.Close()))
	query := "select count(issued_at), count(cutoff), max(epoch(cutoff))::bigint, count(cost), sum(cost) from '" + path + "'"
	if got := must(exec.CommandContext(t.Context(), duckdb, "-csv", "-noheader", "-c", query).Output()); string(got) != "1,1,1735723800,1,0.25\n" {
		t.Errorf("%s", got)
	}
}

// Parquet is written some rows at a time, and this table ends in the middle of a batch.
func TestEachFormatImportsAsTheSameForecasts(t *testing.T) {
	report := crowd(3, 50)
	for _, format := range []render.RowFormat{render.Parquet, render.CSV, render.JSONLines} {
		var content bytes.Buffer
		must(0, render.Rows(t.Context(), &content, report, format))
		again := evaluate(content.String(), rules.BinaryBrierV1)
		if again.Counts.Candidates != 151 || again.Mean != report.Mean || again.Row(2).Forecast.Forecaster != "=1+1" {
			t.Errorf("%s: %d forecasts, with the mean %v; the third is by %q", format, again.Counts.Candidates, again.Mean, again.Row(2).Forecast.Forecaster)
		}
	}
}

func TestAnInfiniteScoreIsSpelledOut(t *testing.T) {
	infinite := rules.BinaryBrierV1
	infinite.Descriptor.Name, infinite.Max = "infinite-v1", 0
	infinite.Loss = func(record.Output, record.Answer) float64 { return math.Inf(1) }
	report := evaluate("question,forecaster,p,y\nq,a,0,1\n", infinite)
	for format, want := range map[render.RowFormat]string{render.CSV: ",Infinity,", render.JSONLines: `"loss":"Infinity"`} {
		var text strings.Builder
		must(0, render.Rows(t.Context(), &text, report, format))
		if !strings.Contains(text.String(), want) {
			t.Errorf("no %s in %s", want, &text)
		}
	}
}
