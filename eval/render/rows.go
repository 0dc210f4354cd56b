// Package render puts an evaluation before people and other programs: one HTML
// page that works offline, plots for a paper, and rows as CSV, JSON Lines or
// Parquet. Text from the log stays text in all of them.
package render

import (
	"bufio"
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store"
	"github.com/scorebook/scorebook/store/record"
)

// A RowFormat is a file format for rows, named by its usual extension.
type RowFormat string

// The formats for rows.
const (
	// CSV is safe to open in a spreadsheet: text that would be a formula gets a leading apostrophe.
	CSV       RowFormat = "csv"
	JSONLines RowFormat = "jsonl"
	Parquet   RowFormat = "parquet"
)

// A flatRow is a row as all three formats have it.
type flatRow struct {
	Position    int64    `json:"position" parquet:"position"`
	ID          string   `json:"id" parquet:"id"`
	Question    string   `json:"question" parquet:"question,dict"`
	Cluster     string   `json:"cluster" parquet:"cluster,dict"`
	Category    string   `json:"category" parquet:"category,dict"`
	Forecaster  string   `json:"forecaster" parquet:"forecaster,dict"`
	Family      string   `json:"family" parquet:"family,dict"`
	Run         string   `json:"run" parquet:"run,dict"`
	Sample      string   `json:"sample" parquet:"sample,dict"`
	IssuedAt    string   `json:"issued_at" parquet:"issued_at,dict"`
	KnownAt     string   `json:"known_at" parquet:"known_at,dict"`
	Probability *float64 `json:"probability" parquet:"probability"`
	Output      string   `json:"output" parquet:"output"` // any other, as JSON
	Outcome     *float64 `json:"outcome" parquet:"outcome"`
	Answer      string   `json:"answer" parquet:"answer,dict"` // any other, as JSON
	Status      string   `json:"status" parquet:"status,dict"`
	Reasons     string   `json:"reasons" parquet:"reasons,dict"`
	Waived      string   `json:"waived" parquet:"waived,dict"`
	Detail      string   `json:"detail" parquet:"detail,dict"`
	Loss        *float64 `json:"-" parquet:"loss"`
	Prospective bool     `json:"prospective" parquet:"prospective"`
	Fallback    bool     `json:"fallback" parquet:"fallback"`
	Cost        *float64 `json:"cost" parquet:"cost"`
	LatencyMS   *float64 `json:"latency_ms" parquet:"latency_ms"`
}

func flatten(row *eval.Row) flatRow {
	f := &row.Forecast
	flat := flatRow{
		Position: row.Position, ID: row.ID.String(), Question: row.Question.Key, Cluster: row.Question.Cluster, Category: row.Tag("category"),
		Forecaster: f.Forecaster, Family: row.Family(), Run: f.Run, Sample: f.Sample, IssuedAt: timeText(f.IssuedAt),
		Status: row.Status.String(), Reasons: row.Reasons.String(), Waived: row.Waived.String(),
		Prospective: row.Prospective, Fallback: f.Fallback, Cost: f.Cost,
	}
	flat.Probability, flat.Output = numberOrJSON[record.Probability](f.Output)
	if row.Outcome != nil {
		flat.KnownAt = timeText(row.Outcome.KnownAt)
		flat.Outcome, flat.Answer = numberOrJSON[record.Number](row.Outcome.Answer)
	}
	if row.Status == rules.Scored {
		flat.Loss = new(row.Loss)
	}
	if f.Latency != nil {
		flat.LatencyMS = new(float64(*f.Latency) / 1e6)
	}
	var details []string
	for _, reason := range row.Reasons.List() {
		details = append(details, row.Explain(reason))
	}
	flat.Detail = strings.Join(details, "; ")
	return flat
}

func numberOrJSON[N ~float64](value any) (*float64, string) {
	if n, ok := value.(N); ok {
		return new(float64(n)), ""
	}
	if value == nil {
		return nil, ""
	}
	text, _ := json.Marshal(value) // outputs and answers were validated
	return nil, string(text)
}

func timeText(t record.Time) string {
	text, _ := t.MarshalText() // it cannot fail
	return string(text)
}

// Rows writes every row of a report, with its status, reasons and loss.
func Rows(ctx context.Context, w io.Writer, report *eval.Report, format RowFormat) error {
	buffered := bufio.NewWriterSize(w, 64<<10)
	write, finish, err := rowWriter(buffered, format)
	if err != nil {
		return err
	}
	done, total := int64(0), int64(report.Counts.Candidates)
	for row := range report.Rows() {
		if err := write(flatten(&row)); err != nil {
			return err
		}
		if done++; done%4096 == 0 || done == total {
			if (store.Progress{Task: "writing rows", Done: done, Total: total}).Report(ctx); ctx.Err() != nil {
				return ctx.Err()
			}
		}
	}
	if err := finish(); err != nil {
		return err
	}
	return buffered.Flush()
}

func rowWriter(w io.Writer, format RowFormat) (write func(flatRow) error, finish func() error, err error) {
	switch format {
	case CSV:
		out := csv.NewWriter(w)
		var header []string
		for _, field := range parquet.SchemaOf(flatRow{}).Fields() {
			header = append(header, field.Name())
		}
		return func(r flatRow) error { return out.Write(r.cells()) }, func() error { out.Flush(); return out.Error() }, out.Write(header)
	case JSONLines:
		out := json.NewEncoder(w)
		return func(r flatRow) error {
			line := struct {
				flatRow
				Loss eval.Figure `json:"loss"` // which can spell infinity
			}{flatRow: r}
			if r.Loss != nil {
				line.Loss = eval.FigureOf(*r.Loss)
			}
			return out.Encode(line)
		}, func() error { return nil }, nil
	case Parquet:
		out := parquet.NewGenericWriter[flatRow](w, parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(1<<17))
		return func(r flatRow) error { _, err := out.Write([]flatRow{r}); return err }, out.Close, nil
	}
	return nil, nil, fmt.Errorf("%q is not a format for rows: use csv, jsonl or parquet", format)
}

func (r flatRow) cells() []string {
	number := func(x *float64) string {
		if x == nil {
			return ""
		}
		return strings.Replace(strconv.FormatFloat(*x, 'g', -1, 64), "+Inf", "Infinity", 1)
	}
	return []string{
		strconv.FormatInt(r.Position, 10), r.ID, inert(r.Question), inert(r.Cluster), inert(r.Category),
		inert(r.Forecaster), inert(r.Family), inert(r.Run), inert(r.Sample), r.IssuedAt, r.KnownAt,
		number(r.Probability), r.Output, number(r.Outcome), r.Answer, r.Status, r.Reasons, r.Waived, r.Detail,
		number(r.Loss), strconv.FormatBool(r.Prospective), strconv.FormatBool(r.Fallback), number(r.Cost), number(r.LatencyMS),
	}
}

// inert stops a spreadsheet from running text as a formula.
func inert(text string) string {
	if strings.IndexAny(strings.TrimLeft(text, " \n"), "=+-@\t\r") == 0 {
		return "'" + text
	}
	return text
}
