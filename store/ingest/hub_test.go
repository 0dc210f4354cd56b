package ingest_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/scorebook/scorebook/eval"
	"github.com/scorebook/scorebook/rules"
	"github.com/scorebook/scorebook/store/ingest"
)

const (
	monthlyTasks = `{"schema_version": "v5.0.0", "rounds": [{"round_id_from_variable": true, "round_id": "origin_date", "model_tasks": [
		{"task_ids": {"origin_date": {"optional": ["2031-01-31"]}, "horizon": {"optional": [1]}}, "target_metadata": [{"time_unit": "month"}]}]}]}`
	monthlyHeader = "origin_date,horizon,output_type,output_type_id,value\n"
)

// monthlyHub writes a hub in which 10 was observed at the end of February, with the given files of forecasts.
func monthlyHub(t *testing.T, forecasts map[string]string) ingest.Source {
	t.Helper()
	files := fstest.MapFS{
		"hub-config/tasks.json":       {Data: []byte(monthlyTasks)},
		"target-data/time-series.csv": {Data: []byte("date,observation\n2031-02-28,10\n2031-03-03,99\n")},
	}
	for name, content := range forecasts {
		files["model-output/"+name] = &fstest.MapFile{Data: []byte(content)}
	}
	folder := t.TempDir()
	if err := os.CopyFS(folder, files); err != nil {
		t.Fatal(err)
	}
	return ingest.File(folder)
}

func arrowForecast(t *testing.T) string {
	t.Helper()
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "origin_date", Type: arrow.FixedWidthTypes.Date32},
		{Name: "horizon", Type: arrow.PrimitiveTypes.Int32},
		{Name: "output_type", Type: &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}},
		{Name: "output_type_id", Type: arrow.PrimitiveTypes.Float64, Nullable: true},
		{Name: "value", Type: arrow.PrimitiveTypes.Float32},
	}, nil)
	const rows = `[{"origin_date": "2031-01-31", "horizon": 1, "output_type": "median", "output_type_id": null, "value": 10.1}]`
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(rows))
	if err != nil {
		t.Fatal(err)
	}
	var file bytes.Buffer
	writer := must(ipc.NewFileWriter(&file, ipc.WithSchema(schema), ipc.WithLZ4()))
	if err := errors.Join(writer.Write(batch), writer.Close()); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func TestAnArrowFileIsScoredAgainstTheEndOfItsMonth(t *testing.T) {
	book, file := newBook(t), arrowForecast(t)
	must(ingest.Import(t.Context(), book, ingest.Options{}, monthlyHub(t, map[string]string{"a/2031-01-31-a.arrow": file})))
	report := must(eval.Evaluate(t.Context(), book.Snapshot(), eval.Spec{Rule: rules.AbsoluteErrorV1, Waive: rules.Waivable}))
	if got := fmt.Sprintf("%.9f", report.Mean.Value); got != "0.100000000" {
		t.Errorf("the error is %s", got)
	}

	_, err := ingest.Import(t.Context(), book, ingest.Options{}, monthlyHub(t, map[string]string{"a/2031-01-31-a.arrow": file[:len(file)-20]}))
	wantRefusal(t, "the Arrow file is damaged", err)
}

func TestAHubIsRefusedSoonAfterItsFirstBadFile(t *testing.T) {
	files := map[string]string{}
	for i := range 60 {
		files[fmt.Sprintf("m%02d/f.csv", i)] = monthlyHeader + "2031-01-31,1,median,,3\n"
	}
	for _, bad := range []string{"m02/f.csv", "m05/f.csv", "m59/f.csv"} {
		files[bad] = monthlyHeader + "2031-01-31,1,median,,three\n"
	}
	book := newBook(t)
	_, err := ingest.Import(t.Context(), book, ingest.Options{}, monthlyHub(t, files))
	refusal, _ := errors.AsType[*ingest.RefusedError](err)
	if refusal == nil || len(refusal.Faults) != 2 || !refusal.More || book.Snapshot().Size() != 0 {
		t.Errorf("got %v", err)
	}
}

func TestMostOfAHubIsWithdrawnOnlyByForce(t *testing.T) {
	files := map[string]string{}
	for i := range 7 {
		files[fmt.Sprintf("m%d/f.csv", i)] = monthlyHeader + "2031-01-31,1,median,,3\n"
	}
	book := newBook(t)
	must(ingest.Import(t.Context(), book, ingest.Options{}, monthlyHub(t, files)))
	partial := monthlyHub(t, map[string]string{"m0/f.csv": files["m0/f.csv"]})
	_, err := ingest.Import(t.Context(), book, ingest.Options{WithdrawMissing: true}, partial)
	wantRefusal(t, "6 stored forecasts are missing and only 1 are left", err)
	if account := must(ingest.Import(t.Context(), book, ingest.Options{WithdrawMissing: true, Force: true}, partial)); account.Withdrawn != 6 {
		t.Errorf("%d were withdrawn", account.Withdrawn)
	}
}

func TestLessThanHalfOfAHubIsWithdrawnWithoutForce(t *testing.T) {
	hubOf := func(models int) ingest.Source {
		files := map[string]string{}
		for i := range models {
			files[fmt.Sprintf("m%d/f.csv", i)] = monthlyHeader + "2031-01-31,1,median,,3\n"
		}
		return monthlyHub(t, files)
	}
	book := newBook(t)
	must(ingest.Import(t.Context(), book, ingest.Options{}, hubOf(11)))
	if account := must(ingest.Import(t.Context(), book, ingest.Options{WithdrawMissing: true}, hubOf(6))); account.Withdrawn != 5 {
		t.Errorf("%d were withdrawn", account.Withdrawn)
	}
}
